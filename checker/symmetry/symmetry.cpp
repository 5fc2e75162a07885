#include "checker/symmetry/symmetry.h"

#include <algorithm>
#include <cassert>
#include <numeric>

#include "checker/symmetry/identity_layout.h"
#include "model/ir/path.h"

namespace trawl::checker {
namespace {

std::vector<const ir::Type*> reducible_types(const ir::Program& program) {
  std::vector<const ir::Type*> types;
  for (const ir::SymmetricType& symmetric : program.symmetric_types) {
    if (!symmetric.ordered_by && symmetric.type->count() > 1) {
      types.push_back(symmetric.type);
    }
  }
  return types;
}

/// Whether a binding's distinct identities come, for each type, in the order 1, 2, 3...
bool is_first_of_orbit(const std::vector<Identity>& identities) {
  for (auto identity = identities.begin(); identity != identities.end(); ++identity) {
    if (identity->value !=
        1 + std::ranges::count(identities.begin(), identity, identity->type, &Identity::type)) {
      return false;
    }
  }
  return true;
}

}  // namespace

Permutation Permutation::inverse() const {
  Permutation result = *this;
  for (Slot slot = 0; slot < images.size(); ++slot) {
    result.images[images[slot]] = slot;
  }
  return result;
}

Permutation Permutation::then(const Permutation& next) const {
  assert(images.size() == next.images.size());
  Permutation result = *this;
  for (Slot& image : result.images) {
    image = next.images[image];
  }
  return result;
}

Symmetry::Symmetry(const ir::Program& program, bool enabled)
    : program_(&program),
      layout_(std::make_shared<IdentityLayout>(
          program, enabled ? reducible_types(program) : std::vector<const ir::Type*>{})) {}

const std::vector<const ir::Type*>& Symmetry::reduced_types() const {
  return layout_->reduced_types();
}

Permutation Symmetry::identity() const {
  Permutation result{std::vector<Slot>(layout_->slot_count())};
  std::iota(result.images.begin(), result.images.end(), 0);
  return result;
}

void Symmetry::apply(const Permutation& permutation, const ir::Word* state, ir::Word* result) const {
  assert(permutation.images.size() == layout_->slot_count() && state != result);
  layout_->apply(permutation.images.data(), state, result);
}

std::int64_t Symmetry::map_value(const Permutation& permutation, const ir::Type* type,
                                 std::int64_t value) const {
  assert(permutation.images.size() == layout_->slot_count());
  const IdentityCodes codes = layout_->codes_of(type);
  return static_cast<std::int64_t>(codes.rename(static_cast<ir::Word>(value), permutation.images.data()));
}

ir::Arguments Symmetry::map_binding(const Permutation& permutation, const ir::Parameters& parameters,
                                    std::span<const std::int64_t> binding) const {
  ir::Arguments result(binding.size());
  for (std::size_t position = 0; position < binding.size(); ++position) {
    result[position] = map_value(permutation, parameters.types[position], binding[position]);
  }
  return result;
}

ir::InstanceId Symmetry::map_instance(const Permutation& permutation, ir::InstanceId instance) const {
  if (instance == ir::time_passes) {
    return instance;
  }
  const ir::Action& action = program_->action_of(instance);
  const ir::Arguments& arguments = program_->instances[instance].arguments;
  std::uint64_t number = 0;
  for (std::size_t position = 0; position < arguments.size(); ++position) {
    const ir::Type* type = action.parameters.types[position];
    const std::int64_t renamed = map_value(permutation, type, arguments[position]);
    number = number * type->count() + static_cast<std::uint64_t>(renamed - type->lo);
  }
  return action.first_instance + static_cast<ir::InstanceId>(number);
}

std::size_t Symmetry::map_timer(const Permutation& permutation, std::size_t offset) const {
  const Cell* cell = layout_->cell_at(offset);
  return cell == nullptr ? offset : cell->destination(permutation.images.data()) + (offset - cell->offset);
}

Permutation Symmetry::to_representative(const ir::Parameters& parameters,
                                        std::span<const std::int64_t> binding) const {
  const std::vector<Identity> identities = identities_in(parameters, binding);
  // Lists each type's identities in their new order, which is the inverse of the renaming.
  Permutation order = identity();
  for (const ir::Type* type : reduced_types()) {
    const IdentityCodes codes = layout_->codes_of(type);
    auto next = order.images.begin() + codes.first_slot;
    for (const Identity& bound : identities) {
      if (bound.type == type) {
        const auto found =
            std::find(next, order.images.end(), codes.slot_of(static_cast<ir::Word>(bound.value)));
        std::rotate(next, found, found + 1);
        ++next;
      }
    }
  }
  return order.inverse();
}

std::vector<ir::Arguments> Symmetry::representative_bindings(const ir::Parameters& parameters) const {
  std::vector<ir::Arguments> bindings;
  const std::size_t count = parameters.binding_count();
  for (std::size_t number = 0; number < count; ++number) {
    ir::Arguments binding = parameters.binding(number);
    if (is_first_of_orbit(identities_in(parameters, binding))) {
      bindings.push_back(std::move(binding));
    }
  }
  return bindings;
}

std::size_t Symmetry::first_of_orbit(const ir::Parameters& parameters, std::size_t number) const {
  const ir::Arguments binding = parameters.binding(number);
  return parameters.number_of(map_binding(to_representative(parameters, binding), parameters, binding));
}

std::vector<Identity> Symmetry::identities_in(const ir::Parameters& parameters,
                                              std::span<const std::int64_t> binding) const {
  std::vector<Identity> identities;
  for (std::size_t position = 0; position < binding.size(); ++position) {
    const ir::Type* type = parameters.types[position];
    const IdentityCodes codes = layout_->codes_of(type);
    if (!codes.contains(static_cast<ir::Word>(binding[position]))) {
      continue;
    }
    while (type->kind == model::TypeKind::Optional) {
      type = type->element;
    }
    const Identity bound{type, binding[position] - codes.first_code + 1};
    if (std::ranges::find(identities, bound) == identities.end()) {
      identities.push_back(bound);
    }
  }
  return identities;
}

}  // namespace trawl::checker
