#include "checker/symmetry/symmetry.h"

#include <doctest/doctest.h>

#include <algorithm>

#include "model/ir/path.h"
#include "tests/unit/checker/symmetry/shapes.h"

namespace trawl::checker::testing {
namespace {

TEST_CASE("only unordered types with two identities or more are reduced") {
  Shape shape;
  const Type* pod = shape.symmetric(3);
  shape.symmetric(1);
  const Type* node = shape.symmetric(2);
  shape.program.symmetric_types.back().ordered_by.emplace();
  shape.add(shape.types->array(node, pod));

  const Symmetry symmetry(shape.program);
  CHECK(symmetry.reduced_types() == std::vector{pod});
  CHECK(applied(symmetry, {{1, 2, 0}}, {0b11'01}) == Bits{0b01'10});
  CHECK(Symmetry(shape.program, false).is_trivial());
}

TEST_CASE("renaming a value leaves none alone, at any depth of optionals") {
  Shape shape;
  const Type* pod = shape.symmetric(3);
  const Type* maybe = shape.types->optional(pod);
  const Symmetry symmetry(shape.program);
  const Permutation rotation{{1, 2, 0}};

  CHECK(symmetry.map_value(rotation, pod, 3) == 1);
  CHECK(symmetry.map_value(rotation, maybe, 0) == 0);
  CHECK(symmetry.map_value(rotation, maybe, 1) == 2);
  CHECK(symmetry.map_value(rotation, shape.types->optional(maybe), 1) == 1);
  CHECK(symmetry.map_value(rotation, shape.types->optional(maybe), 4) == 2);
  CHECK(symmetry.map_value(rotation, shape.types->range(-3, 3), -1) == -1);
}

TEST_CASE("applying agrees with renaming scalar by scalar, and with composing and inverting") {
  std::mt19937 random(1);
  for (int round = 0; round < 400; ++round) {
    CAPTURE(round);
    const Shape shape = random_shape(random);
    const Symmetry symmetry(shape.program);
    const Bits state = random_state(shape, 80, random);
    const Permutation first = random_permutation(symmetry, random);
    const Permutation second = random_permutation(symmetry, random);
    const Bits renamed = applied(symmetry, first, state);

    REQUIRE(renamed == plainly_applied(shape, symmetry, first, state));
    REQUIRE(applied(symmetry, first.then(second), state) == applied(symmetry, second, renamed));
    REQUIRE(applied(symmetry, first.inverse(), renamed) == state);
    REQUIRE(std::ranges::is_sorted(first.then(first.inverse()).images));
  }
}

TEST_CASE("a timer moves with its keys") {
  Shape shape;
  const Type* pod = shape.symmetric(3);
  const Type* timer = shape.types->timer();
  const std::size_t lone = shape.add(timer);
  const Type* record = shape.types->new_struct("Probe", {{"up", shape.types->boolean()}, {"wait", timer}});
  const std::size_t probes = shape.add(shape.types->array(pod, record));
  const std::size_t last = shape.add(timer);
  const Symmetry symmetry(shape.program);
  const Permutation rotation{{1, 2, 0}};

  CHECK(symmetry.map_timer(rotation, lone) == lone);
  CHECK(symmetry.map_timer(rotation, probes + 1) == probes + record->bits + 1);
  CHECK(symmetry.map_timer(rotation, probes + 2 * record->bits + 1) == probes + 1);
  CHECK(symmetry.map_timer(rotation, last) == last);
}

TEST_CASE("an instance maps to the one with the renamed arguments") {
  Shape shape;
  const Type* pod = shape.symmetric(3);
  const ir::Parameters parameters{.types = {pod, shape.types->range(-1, 0), pod}};
  shape.program.actions = {{}, {.parameters = parameters, .first_instance = 1}};
  shape.program.instances = {{}};
  for (std::size_t number = 0; number < parameters.binding_count(); ++number) {
    shape.program.instances.push_back({1, parameters.binding(number)});
  }
  const Symmetry symmetry(shape.program);
  const Permutation rotation{{1, 2, 0}};

  CHECK(symmetry.map_instance(rotation, 0) == 0);
  CHECK(symmetry.map_instance(rotation, ir::time_passes) == ir::time_passes);
  const auto instance = static_cast<ir::InstanceId>(1 + parameters.number_of(ir::Arguments{3, -1, 1}));
  CHECK(shape.program.instances[symmetry.map_instance(rotation, instance)].arguments ==
        ir::Arguments{1, -1, 2});
}

TEST_CASE("there is one representative binding for each pattern of equal identities") {
  Shape shape;
  const Type* pod = shape.symmetric(4);
  const Type* node = shape.symmetric(2);
  const Symmetry symmetry(shape.program);

  CHECK(symmetry.representative_bindings({}) == std::vector<ir::Arguments>{{}});
  CHECK(symmetry.representative_bindings({.types = {pod, shape.types->boolean(), pod}}) ==
        std::vector<ir::Arguments>{{1, 0, 1}, {1, 0, 2}, {1, 1, 1}, {1, 1, 2}});

  // Three pods fall into five patterns; three nodes, of which there are just two, into four.
  const ir::Parameters mixed{.types = {pod, node, pod, node, pod, node}};
  const std::vector<ir::Arguments> representatives = symmetry.representative_bindings(mixed);
  CHECK(representatives.size() == 20);
  for (std::size_t number = 0; number < mixed.binding_count(); ++number) {
    const ir::Arguments binding = mixed.binding(number);
    const Permutation renaming = symmetry.to_representative(mixed, binding);
    REQUIRE(std::ranges::count(representatives, symmetry.map_binding(renaming, mixed, binding)) == 1);
  }
  CHECK(symmetry.identities_in(mixed, ir::Arguments{3, 2, 1, 2, 3, 2}) ==
        std::vector<Identity>{{pod, 3}, {node, 2}, {pod, 1}});
}

}  // namespace
}  // namespace trawl::checker::testing
