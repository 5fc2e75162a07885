// Programs that have variables and no code, with a plain renaming to compare the real one against.
#pragma once

#include <algorithm>
#include <memory>
#include <random>
#include <vector>

#include "checker/symmetry/symmetry.h"

namespace trawl::checker::testing {

using ir::Bits;
using ir::Type;
using ir::Word;
using model::TypeKind;

struct Shape {
  std::shared_ptr<model::TypeTable> types = std::make_shared<model::TypeTable>(5);
  ir::Program program{.types = types};

  const Type* symmetric(std::int64_t count) {
    program.symmetric_types.push_back({types->new_symmetric("Id", count)});
    return program.symmetric_types.back().type;
  }

  /// Returns its offset.
  std::size_t add(const Type* type) {
    program.variables.push_back({.type = type, .offset = program.state_bits});
    program.state_bits += type->bits;
    return program.variables.back().offset;
  }

  /// Makes the state too wide for a RenamingTable.
  void widen() { add(types->set(types->range(0, 70))); }

  [[nodiscard]] Bits blank() const { return Bits(program.state_words()); }
};

inline Permutation random_permutation(const Symmetry& symmetry, std::mt19937& random) {
  Permutation permutation = symmetry.identity();
  auto first = permutation.images.begin();
  for (const Type* type : symmetry.reduced_types()) {
    std::shuffle(first, first + type->hi, random);
    first += type->hi;
  }
  return permutation;
}

inline Bits applied(const Symmetry& symmetry, const Permutation& permutation, const Bits& state) {
  Bits result(state.size(), ~Word{0});
  symmetry.apply(permutation, state.data(), result.data());
  return result;
}

/// Calls `visit(type, from, to)` for each scalar in a value at `from`, which renaming moves to `to`.
template <typename Rename, typename Visit>
void for_each_scalar(const Shape& shape, const Type* type, std::size_t from, std::size_t to, Rename rename,
                     Visit visit) {
  const auto part = [&](const Type* part_type, std::size_t from_part, std::size_t to_part) {
    for_each_scalar(shape, part_type, from + from_part, to + to_part, rename, visit);
  };
  if (type->is_scalar) {
    visit(type, from, to);
  } else if (type->kind == TypeKind::Optional) {
    part(shape.types->boolean(), 0, 0);
    part(type->element, 1, 1);
  } else if (type->kind == TypeKind::Struct) {
    for (const model::Field& field : type->fields) {
      part(field.type, field.offset, field.offset);
    }
  } else if (type->kind == TypeKind::Queue) {
    part(shape.types->range(0, static_cast<std::int64_t>(type->capacity)), 0, 0);
    for (std::size_t offset = type->length_bits(); offset < type->bits; offset += type->element->bits) {
      part(type->element, offset, offset);
    }
  } else {
    const Type* element = type->kind == TypeKind::Set ? shape.types->boolean() : type->element;
    for (std::int64_t key = type->key->lo; key <= type->key->hi; ++key) {
      part(element, (key - type->key->lo) * element->bits,
           (rename(type->key, key) - type->key->lo) * element->bits);
    }
  }
}

/// Renames one scalar at a time, straight from the types.
inline Bits plainly_applied(const Shape& shape, const Symmetry& symmetry, const Permutation& permutation,
                            const Bits& state) {
  const auto rename = [&](const Type* type, std::int64_t value) {
    return symmetry.map_value(permutation, type, value);
  };
  Bits result = shape.blank();
  for (const ir::Variable& variable : shape.program.variables) {
    for_each_scalar(shape, variable.type, variable.offset, variable.offset, rename,
                    [&](const Type* type, std::size_t from, std::size_t to) {
                      const auto value =
                          static_cast<std::int64_t>(model::read_bits(state.data(), from, type->bits));
                      model::write_bits(result.data(), to, type->bits, rename(type, value));
                    });
  }
  return result;
}

/// Leaves all but about `percent` of the scalars zero.
inline Bits random_state(const Shape& shape, unsigned percent, std::mt19937& random) {
  Bits state = shape.blank();
  const auto unchanged = [](const Type*, std::int64_t value) { return value; };
  for (const ir::Variable& variable : shape.program.variables) {
    for_each_scalar(shape, variable.type, variable.offset, variable.offset, unchanged,
                    [&](const Type* type, std::size_t offset, std::size_t) {
                      std::uniform_int_distribution<Word> codes(0, type->hi - type->bias());
                      model::write_bits(state.data(), offset, type->bits,
                                        random() % 100 < percent ? codes(random) : 0);
                    });
  }
  return state;
}

inline const Type* random_type(Shape& shape, int depth, std::mt19937& random) {
  model::TypeTable& types = *shape.types;
  const Type* identity = shape.program.symmetric_types[random() % shape.program.symmetric_types.size()].type;
  const auto inner = [&] { return random_type(shape, depth - 1, random); };
  switch (random() % (depth == 0 ? 5 : 12)) {
    case 0:
      return identity;
    case 1:
      return types.optional(identity);
    case 2:
      return types.boolean();
    case 3:
      return types.range(-1, random() % 8 == 0 ? std::int64_t{1} << 40 : 2);
    case 4:
      return types.set(identity);
    case 5:
      return types.optional(inner());
    case 6:
      return types.queue(inner(), 2);
    case 7:
      return types.new_struct("Record", {{"a", inner()}, {"b", inner()}, {"c", inner()}});
    case 8:
      return types.array(types.boolean(), inner());
    default:
      return types.array(identity, inner());
  }
}

inline Shape random_shape(std::mt19937& random) {
  Shape shape;
  for (std::size_t count = 1 + random() % 3; count > 0; --count) {
    shape.symmetric(1 + static_cast<std::int64_t>(random() % 5));
  }
  for (std::size_t count = 1 + random() % 3; count > 0; --count) {
    shape.add(random_type(shape, static_cast<int>(random() % 4), random));
  }
  return shape;
}

}  // namespace trawl::checker::testing
