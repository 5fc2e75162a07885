#include "checker/symmetry/identity_layout.h"

#include <algorithm>
#include <cassert>
#include <limits>
#include <numeric>
#include <utility>

namespace trawl::checker {

using ir::Type;
using ir::Word;
using model::TypeKind;
using model::word_bits;

IdentityLayout::IdentityLayout(const ir::Program& program, std::vector<const Type*> reduced_types)
    : reduced_types_(std::move(reduced_types)), fixed_bits_(program.state_words(), ~Word{0}) {
  assert(program.state_bits <= std::numeric_limits<std::uint32_t>::max());
  if (reduced_types_.empty()) {
    return;
  }
  for (const Type* type : reduced_types_) {
    slot_count_ += type->count();
  }
  std::vector<CellKey> keys;
  for (const ir::Variable& variable : program.variables) {
    add_value(variable.type, variable.offset, keys);
  }
  index_cells();
}

IdentityCodes IdentityLayout::codes_of(const Type* type) const {
  if (type->kind == TypeKind::Optional && type->is_scalar) {
    IdentityCodes codes = codes_of(type->element);
    codes.first_code += static_cast<std::uint32_t>(1 - type->element->lo);
    return codes.count == 0 ? IdentityCodes{} : codes;
  }
  Slot first_slot = 0;
  for (const Type* reduced : reduced_types_) {
    const auto count = static_cast<std::uint32_t>(reduced->count());
    if (reduced == type) {
      return {.first_code = 1, .count = count, .first_slot = first_slot};
    }
    first_slot += count;
  }
  return {};
}

std::vector<Slot> IdentityLayout::unpinned_slots(const Type* type, std::span<const Slot> pinned) const {
  const IdentityCodes codes = codes_of(type);
  std::vector<Slot> slots(codes.count);
  std::iota(slots.begin(), slots.end(), codes.first_slot);
  std::erase_if(slots, [&](Slot slot) { return std::ranges::find(pinned, slot) != pinned.end(); });
  return slots;
}

const Cell* IdentityLayout::cell_at(std::size_t offset) const {
  const auto after = std::ranges::upper_bound(cells_, offset, {}, &Cell::offset);
  if (after == cells_.begin()) {
    return nullptr;
  }
  const Cell& cell = *std::prev(after);
  return offset < cell.offset + cell.width ? &cell : nullptr;
}

void IdentityLayout::copy_fixed_bits(const Word* state, Word* result) const {
  for (const Word fixed : fixed_bits_) {
    *result++ = *state++ & fixed;
  }
}

void IdentityLayout::apply(const Slot* images, const Word* state, Word* result) const {
  copy_fixed_bits(state, result);
  for_each_nonzero(state, [&](const Cell& cell, Word value) { place(cell, value, images, result); });
}

void IdentityLayout::add_value(const Type* type, std::size_t offset, std::vector<CellKey>& keys) {
  if (type->bits == 0) {
    return;
  }
  if (const IdentityCodes codes = codes_of(type); codes.count != 0) {
    add_cell(offset, type->bits, codes, keys);
  } else if (type->is_scalar || !type->has_identity) {
    add_plain(offset, type->bits, keys);
  } else if (type->kind == TypeKind::Optional) {
    add_plain(offset, 1, keys);
    add_value(type->element, offset + 1, keys);
  } else if (type->kind == TypeKind::Struct) {
    for (const model::Field& field : type->fields) {
      add_value(field.type, offset + field.offset, keys);
    }
  } else if (type->kind == TypeKind::Queue) {
    add_plain(offset, type->length_bits(), keys);
    for (std::size_t index = 0; index < type->capacity; ++index) {
      add_value(type->element, offset + type->length_bits() + index * type->element->bits, keys);
    }
  } else {
    add_keyed(type, offset, keys);
  }
}

void IdentityLayout::add_keyed(const Type* type, std::size_t offset, std::vector<CellKey>& keys) {
  assert(type->kind == TypeKind::Array || type->kind == TypeKind::Set);
  const bool is_set = type->kind == TypeKind::Set;
  const std::size_t stride = is_set ? 1 : type->element->bits;
  const IdentityCodes codes = codes_of(type->key);
  for (std::size_t index = 0; index < type->key->count(); ++index) {
    const Word code = static_cast<Word>(type->key->lo) + index;
    if (codes.contains(code)) {
      keys.push_back({codes.slot_of(code), static_cast<std::uint32_t>(stride)});
    }
    if (is_set) {
      add_plain(offset + index, 1, keys);
    } else {
      add_value(type->element, offset + index * stride, keys);
    }
    if (codes.contains(code)) {
      keys.pop_back();
    }
  }
}

void IdentityLayout::add_plain(std::size_t offset, std::size_t width, const std::vector<CellKey>& keys) {
  if (keys.empty()) {
    return;
  }
  if (!cells_.empty()) {
    Cell& last = cells_.back();
    const bool continues_last = last.codes.count == 0 && last.offset + last.width == offset &&
                                std::ranges::equal(std::span(keys_).subspan(key_starts_.back()), keys);
    if (continues_last && last.width + width <= word_bits) {
      last.width += static_cast<std::uint32_t>(width);
      return;
    }
  }
  for (std::size_t done = 0; done < width; done += word_bits) {
    add_cell(offset + done, std::min(word_bits, width - done), {}, keys);
  }
}

void IdentityLayout::add_cell(std::size_t offset, std::size_t width, IdentityCodes codes,
                              const std::vector<CellKey>& keys) {
  cells_.push_back({.offset = static_cast<std::uint32_t>(offset),
                    .width = static_cast<std::uint32_t>(width),
                    .codes = codes});
  key_starts_.push_back(keys_.size());
  keys_.insert(keys_.end(), keys.begin(), keys.end());
}

void IdentityLayout::index_cells() {
  std::vector<Slot> first_of_type;
  for (const Type* type : reduced_types_) {
    first_of_type.resize(first_of_type.size() + type->count(), static_cast<Slot>(first_of_type.size()));
  }
  key_starts_.push_back(keys_.size());
  for (std::size_t index = 0; index < cells_.size(); ++index) {
    Cell& cell = cells_[index];
    cell.keys = std::span(keys_).subspan(key_starts_[index], key_starts_[index + 1] - key_starts_[index]);
    cell.salt = signature_hash(1 + cell.destination(first_of_type.data()));
  }
  std::ranges::sort(cells_, {}, &Cell::offset);

  for (const Cell& cell : cells_) {
    model::write_bits(fixed_bits_.data(), cell.offset, cell.width, 0);
    if (windows_.empty() || cell.offset + cell.width > windows_.back().offset + word_bits) {
      windows_.push_back({.offset = cell.offset});
      cell_by_top_bit_.resize(windows_.size() * word_bits);
    }
    Window& window = windows_.back();
    window.width = cell.offset + cell.width - window.offset;
    window.top_bits |= Word{1} << (window.width - 1);
    window.lower_bits |= model::low_mask(cell.width - 1) << (cell.offset - window.offset);
    cell_by_top_bit_[(windows_.size() - 1) * word_bits + window.width - 1] = &cell;
  }
}

}  // namespace trawl::checker
