#include "counterexamples/story/cells.h"

#include <algorithm>
#include <set>

namespace trawl::counterexamples {
namespace {

using model::TypeKind;

constexpr std::int64_t most_variations = 5;

}  // namespace

StateCell StateCell::at(std::int64_t key) const {
  StateCell cell = *this;
  cell.keys.emplace_back(type->key, key);
  cell.type = type->element;
  cell.offset += static_cast<std::size_t>(key - type->key->lo) * cell.type->bits;
  return cell;
}

StateCell whole_of(const ir::Variable& variable) {
  return {.variable = &variable, .type = variable.type, .offset = variable.offset};
}

std::vector<StateCell> cells_in(const StateCell& within, const ir::Bits& mask) {
  if (within.in(mask).is_default()) {
    return {};
  }
  if (within.type->kind != TypeKind::Array || within.type->form != model::TypeForm::Plain) {
    return {within};
  }
  std::vector<StateCell> cells;
  for (std::int64_t key = within.type->key->lo; key <= within.type->key->hi; ++key) {
    std::ranges::move(cells_in(within.at(key), mask), std::back_inserter(cells));
  }
  return cells;
}

StateCell original_of(const ir::Program& program, const StateCell& cell) {
  StateCell original = cell;
  // A cache may mirror another cache.
  for (std::size_t links = 0; original.variable->mirrors && links < program.variables.size(); ++links) {
    const StateCell copy = std::exchange(original, whole_of(program.variables[*original.variable->mirrors]));
    for (std::size_t key = copy.variable->per_instance ? 1 : 0; key < copy.keys.size(); ++key) {
      original = original.at(copy.keys[key].second);
    }
  }
  return original;
}

bool is_users(const ir::Variable& variable) {
  return variable.is_shown && !variable.span.in_library();
}

std::vector<ir::Bits> variations(const ir::Bits& state, const ir::Type& type, std::size_t offset) {
  std::vector<ir::Bits> states;
  if (type.has_timer || (type.has_rank && type.is_scalar)) {
    return states;
  }
  if (type.is_scalar) {
    const std::int64_t actual = model::read_scalar(type, state.data(), offset);
    std::set<std::int64_t> values = {type.hi, actual - (actual > type.lo ? 1 : 0),
                                     actual + (actual < type.hi ? 1 : 0)};
    for (std::int64_t rise = 0; rise < most_variations && type.lo + rise < type.hi; ++rise) {
      values.insert(type.lo + rise);
    }
    values.erase(actual);
    for (const std::int64_t value : values) {
      model::write_bits(states.emplace_back(state).data(), offset, type.bits,
                        static_cast<ir::Word>(value) - static_cast<ir::Word>(type.bias()));
    }
  } else if (type.kind == TypeKind::Set) {
    for (std::size_t bit = offset; bit < offset + std::min<std::size_t>(type.bits, most_variations); ++bit) {
      model::write_bits(states.emplace_back(state).data(), bit, 1,
                        1 - model::read_bits(state.data(), bit, 1));
    }
  } else if (type.has_default && model::count_ones(state.data(), offset, type.bits) != 0) {
    model::clear_bits(states.emplace_back(state).data(), offset, type.bits);
  }
  return states;
}

}  // namespace trawl::counterexamples
