#include "model/interpreter/initial_state.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/diagnostic.h"

namespace trawl::model {
namespace {

bool is_assigned(const Type& type, const Word* state, std::size_t offset);

bool cells_assigned(const Type& cell, std::size_t count, const Word* state, std::size_t offset) {
  for (std::size_t index = 0; index < count; ++index) {
    if (!is_assigned(cell, state, offset + index * cell.bits)) {
      return false;
    }
  }
  return true;
}

bool fields_assigned(const Type& type, const Word* state, std::size_t offset) {
  const auto field_assigned = [&](const Field& field) {
    return is_assigned(*field.type, state, offset + field.offset);
  };
  if (type.form == TypeForm::Plain) {
    return std::ranges::all_of(type.fields, field_assigned);
  }
  const Word first_field = read_bits(state, offset, type.fields.front().type->bits);
  if (type.form == TypeForm::Tagged) {
    return field_assigned(type.fields[first_field + 1]);
  }
  return first_field != 0 || field_assigned(type.fields.back());
}

bool is_assigned(const Type& type, const Word* state, std::size_t offset) {
  if (!type.has_identity) {
    return true;
  }
  switch (type.kind) {
    case TypeKind::Symmetric:
      return read_bits(state, offset, type.bits) != 0;
    case TypeKind::Optional:
      return type.is_scalar || read_bits(state, offset, 1) == 0 ||
             is_assigned(*type.element, state, offset + 1);
    case TypeKind::Struct:
      return fields_assigned(type, state, offset);
    case TypeKind::Array:
      return cells_assigned(*type.element, type.key->count(), state, offset);
    case TypeKind::Queue:
      return cells_assigned(*type.element, read_bits(state, offset, type.length_bits()), state,
                            offset + type.length_bits());
    default:
      return true;
  }
}

}  // namespace

void require_assigned(const ir::Program& program, const Word* state) {
  for (const ir::Variable& variable : program.variables) {
    if (variable.role == ir::VariableRole::Declared && !is_assigned(*variable.type, state, variable.offset)) {
      throw InputError({variable.span, fmt::format("'{}' can be left without an identity", variable.name),
                        "a symmetric type has no default: assign it on every path of 'init', or use ?T"});
    }
  }
}

void reject_missing_initial_state(const ir::Program& program) {
  throw InputError({program.init_span, "the model has no initial state", "every path of 'init' is dropped"});
}

}  // namespace trawl::model
