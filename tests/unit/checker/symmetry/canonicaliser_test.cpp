#include "checker/symmetry/canonicaliser.h"

#include <doctest/doctest.h>

#include <set>

#include "tests/unit/checker/symmetry/shapes.h"

namespace trawl::checker::testing {
namespace {

/// Also checks that the reported renaming is the one that was used, and that asking for it changes nothing.
Bits representative(const Symmetry& symmetry, Canonicaliser& canonicaliser, const Bits& state) {
  Bits result = state;
  Permutation used;
  canonicaliser.canonicalise(result.data(), used);
  REQUIRE(applied(symmetry, used, state) == result);
  Bits again = state;
  canonicaliser.canonicalise(again.data());
  REQUIRE(again == result);
  return result;
}

void require_one_representative(const Shape& shape, const Bits& state, std::mt19937& random) {
  const Symmetry symmetry(shape.program);
  Canonicaliser canonicaliser(symmetry);
  const Bits expected = representative(symmetry, canonicaliser, state);
  for (int round = 0; round < 6; ++round) {
    const Bits renamed = applied(symmetry, random_permutation(symmetry, random), state);
    REQUIRE(representative(symmetry, canonicaliser, renamed) == expected);
  }
}

/// Over every state whose first `cells` cells each take all of `values` values.
std::size_t count_orbits(const Shape& shape, std::size_t cells, std::size_t width, Word values,
                         std::span<const Identity> pinned = {}) {
  Canonicaliser canonicaliser(Symmetry(shape.program), pinned);
  std::set<Word> representatives;
  for (Word number = 0;; ++number) {
    Bits state = shape.blank();
    Word rest = number;
    for (std::size_t cell = 0; cell < cells; ++cell, rest /= values) {
      model::write_bits(state.data(), cell * width, width, rest % values);
    }
    if (rest != 0) {
      return representatives.size();
    }
    canonicaliser.canonicalise(state.data());
    representatives.insert(state.front());
  }
}

TEST_CASE("the representatives of small structures are as many as their known classes") {
  for (const bool is_wide : {false, true}) {
    CAPTURE(is_wide);
    const auto sized = [&](Shape& shape) -> const Shape& {
      if (is_wide) {
        shape.widen();
      }
      return shape;
    };
    Shape relation;
    const Type* element = relation.symmetric(4);
    relation.add(relation.types->array(element, relation.types->set(element)));
    CHECK(count_orbits(sized(relation), 16, 1, 2) == 3044);

    Shape matrix;
    const Type* row = matrix.symmetric(3);
    matrix.add(matrix.types->array(row, matrix.types->set(matrix.symmetric(4))));
    CHECK(count_orbits(sized(matrix), 12, 1, 2) == 87);

    Shape partial_map;
    const Type* point = partial_map.symmetric(5);
    partial_map.add(partial_map.types->array(point, partial_map.types->optional(point)));
    CHECK(count_orbits(sized(partial_map), 5, 3, 6) == 121);

    // The pinned member is in or out, and 0 to 3 of the others are in.
    Shape subset;
    const Type* member = subset.symmetric(4);
    subset.add(subset.types->set(member));
    CHECK(count_orbits(sized(subset), 4, 1, 2, std::vector<Identity>{{member, 2}}) == 8);
  }
}

TEST_CASE("all renamings of a random state have one representative") {
  std::mt19937 random(2);
  for (int round = 0; round < 1500; ++round) {
    CAPTURE(round);
    const Shape shape = random_shape(random);
    require_one_representative(shape, random_state(shape, round % 2 == 0 ? 15 : 100, random), random);
  }
}

TEST_CASE("states that signatures cannot order have one representative") {
  std::mt19937 random(3);
  for (int round = 0; round < 300; ++round) {
    CAPTURE(round);
    // Each pod points at another and owns a UID that a cache also holds: all look alike from close by.
    Shape shape;
    const Type* pod = shape.symmetric(2 + round % 9);
    const Type* uid = shape.symmetric(12);
    const std::size_t next = shape.add(shape.types->array(pod, pod));
    const std::size_t owned = shape.add(shape.types->array(pod, uid));
    const std::size_t cached = shape.add(shape.types->array(pod, uid));
    const Symmetry symmetry(shape.program);
    const Permutation successors = random_permutation(symmetry, random);
    const Permutation lag = round % 2 == 0 ? symmetry.identity() : random_permutation(symmetry, random);
    Bits state = shape.blank();
    for (std::int64_t index = 0; index < pod->hi; ++index) {
      const Word successor = round % 3 == 0 ? 0 : symmetry.map_value(successors, pod, index + 1);
      model::write_bits(state.data(), next + index * pod->bits, pod->bits, successor);
      model::write_bits(state.data(), owned + index * uid->bits, uid->bits, index + 1);
      model::write_bits(state.data(), cached + index * uid->bits, uid->bits,
                        symmetry.map_value(lag, pod, index + 1));
    }
    require_one_representative(shape, state, random);
  }
}

TEST_CASE("pinned identities keep their names, and the rest are still canonical") {
  std::mt19937 random(4);
  for (int round = 0; round < 600; ++round) {
    CAPTURE(round);
    const Shape shape = random_shape(random);
    const Symmetry symmetry(shape.program);
    const Type* type = shape.program.symmetric_types.front().type;
    const Identity pinned{type, 1 + round % type->hi};
    Canonicaliser canonicaliser(symmetry, {&pinned, 1});
    const Bits state = random_state(shape, 50, random);

    Bits result = state;
    Permutation used;
    canonicaliser.canonicalise(result.data(), used);
    REQUIRE(symmetry.map_value(used, type, pinned.value) == pinned.value);

    Permutation renaming = random_permutation(symmetry, random);
    while (symmetry.map_value(renaming, type, pinned.value) != pinned.value) {
      renaming = random_permutation(symmetry, random);
    }
    REQUIRE(representative(symmetry, canonicaliser, applied(symmetry, renaming, state)) == result);
  }
}

TEST_CASE("past the caps the representative is still a renaming, and does not depend on earlier calls") {
  std::mt19937 random(5);
  Shape shape;
  const Type* point = shape.symmetric(120);
  shape.add(shape.types->array(point, point));
  Bits rings = shape.blank();
  for (std::size_t first = 0, length = 2; first < 120; first += length, length = 5 - length) {
    for (std::size_t step = 0; step < length; ++step) {
      model::write_bits(rings.data(), (first + step) * point->bits, point->bits,
                        1 + first + (step + 1) % length);
    }
  }
  const Symmetry symmetry(shape.program);
  Canonicaliser used(symmetry);
  for (int round = 0; round < 3; ++round) {
    const Bits state = applied(symmetry, random_permutation(symmetry, random), rings);
    Canonicaliser fresh(symmetry);
    CHECK(representative(symmetry, used, state) == representative(symmetry, fresh, state));
  }
}

TEST_CASE("without symmetry every state stands for itself") {
  Shape shape;
  shape.add(shape.types->set(shape.symmetric(3)));
  const Symmetry symmetry(shape.program, false);
  Canonicaliser canonicaliser(symmetry);
  CHECK(representative(symmetry, canonicaliser, {0b010}) == Bits{0b010});
}

}  // namespace
}  // namespace trawl::checker::testing
