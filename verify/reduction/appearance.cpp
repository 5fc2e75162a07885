#include "verify/reduction/appearance.h"

#include <algorithm>
#include <tuple>

namespace trawl::verify {
namespace {

bool appears(const ir::Variable& variable) {
  const bool is_memory = variable.span.in_library() && (variable.per_instance || !variable.is_shown);
  return variable.role == ir::VariableRole::Budget ||
         (variable.role == ir::VariableRole::Declared && !is_memory);
}

}  // namespace

Appearance::Appearance(const ir::Program& program, const ir::Program& other) {
  const auto name_of = [](const ir::Variable& each) {
    return std::tie(each.component, each.name, each.role);
  };
  for (const ir::Variable& variable : program.variables) {
    if (appears(variable) && std::ranges::count(other.variables, name_of(variable), name_of) != 0) {
      add_fields(*variable.type, variable.offset);
    }
  }
  std::erase_if(fields_, [](const Field& field) { return field.width == 0; });
  for (const Field& field : fields_) {
    bits_ += field.width;
  }
}

ir::Bits Appearance::of(const ir::Word* state) const {
  ir::Bits packed(model::words_for(bits_));
  std::size_t end = 0;
  for (const auto& [offset, width] : fields_) {
    model::copy_bits(packed.data(), end, state, offset, width);
    end += width;
  }
  return packed;
}

void Appearance::add_fields(const ir::Type& type, std::size_t offset) {
  if (!type.has_rank) {
    fields_.push_back({offset, type.bits});
    return;
  }
  if (type.is_scalar) {
    return;
  }
  for (const model::Field& field : type.fields) {
    add_fields(*field.type, offset + field.offset);
  }
  if (type.element != nullptr) {
    const std::size_t head = type.kind == model::TypeKind::Queue      ? type.length_bits()
                             : type.kind == model::TypeKind::Optional ? 1
                                                                      : 0;
    fields_.push_back({offset, head});
    for (std::size_t cell = head; cell < type.bits; cell += type.element->bits) {
      add_fields(*type.element, offset + cell);
    }
  }
}

}  // namespace trawl::verify
