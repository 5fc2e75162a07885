#include "checker/symmetry/renaming_table.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace trawl::checker {
namespace {

using ir::Word;
using ImageLists = std::vector<std::vector<Slot>>;

/// These keep the table within a core's second-level cache.
constexpr std::size_t most_renamings = 48;
constexpr std::size_t widest_chunk = 6;

/// Combines each of `renamings` with every order of `slots`. Stops early once they are too many.
ImageLists with_every_order(const ImageLists& renamings, const std::vector<Slot>& slots) {
  ImageLists combined;
  std::vector<Slot> order = slots;
  bool has_order = true;
  while (has_order && combined.size() <= most_renamings) {
    for (std::vector<Slot> images : renamings) {
      for (std::size_t index = 0; index < slots.size(); ++index) {
        images[slots[index]] = order[index];
      }
      combined.push_back(std::move(images));
    }
    has_order = std::next_permutation(order.begin(), order.end());
  }
  return combined;
}

}  // namespace

std::optional<RenamingTable> RenamingTable::build(const IdentityLayout& layout,
                                                  std::span<const Slot> pinned) {
  const auto fits_a_chunk = [](const Cell& cell) {
    return cell.codes.count == 0 || cell.width <= widest_chunk;
  };
  if (layout.state_words() != 1 || !std::ranges::all_of(layout.cells(), fits_a_chunk)) {
    return std::nullopt;
  }
  ImageLists renamings(1, std::vector<Slot>(layout.slot_count()));
  std::iota(renamings.front().begin(), renamings.front().end(), 0);
  for (const ir::Type* type : layout.reduced_types()) {
    renamings = with_every_order(renamings, layout.unpinned_slots(type, pinned));
    if (renamings.size() > most_renamings) {
      return std::nullopt;
    }
  }
  return RenamingTable(layout, std::move(renamings));
}

RenamingTable::RenamingTable(const IdentityLayout& layout, ImageLists renamings)
    : renamings_(std::move(renamings)), blocks_per_row_((renamings_.size() + lanes - 1) / lanes) {
  const std::vector<Slot> identity = renamings_.front();
  renamings_.resize(blocks_per_row_ * lanes, identity);
  for (std::size_t begin = 0; begin < model::word_bits;) {
    if (layout.cell_at(begin) == nullptr) {
      ++begin;
      continue;
    }
    std::size_t end = std::min(begin + widest_chunk, model::word_bits);
    // An identity is renamed as a whole, so no chunk may end inside one.
    if (const Cell* next = layout.cell_at(end); next != nullptr && next->codes.count != 0) {
      end = next->offset;
    }
    add_chunk(layout, begin, end);
    begin = end;
  }
}

void RenamingTable::add_chunk(const IdentityLayout& layout, std::size_t begin, std::size_t end) {
  const Chunk chunk{.shift = begin, .mask = model::low_mask(end - begin), .first_block = blocks_.size()};
  chunks_.push_back(chunk);
  fixed_bits_ &= ~(chunk.mask << chunk.shift);
  for (Word value = 0; value <= chunk.mask; ++value) {
    const Word state = value << chunk.shift;
    for (std::size_t number = 0; number < renamings_.size(); ++number) {
      if (number % lanes == 0) {
        blocks_.emplace_back();
      }
      layout.apply(renamings_[number].data(), &state, &blocks_.back()[number % lanes]);
    }
  }
}

std::span<const Slot> RenamingTable::minimise(Word& state) const {
  std::array<const Block*, model::word_bits> rows;  // NOLINT(*-member-init): only the first few are used
  std::size_t row_count = 0;
  for (const Chunk& chunk : chunks_) {
    rows[row_count++] = &blocks_[chunk.first_block + ((state >> chunk.shift) & chunk.mask) * blocks_per_row_];
  }
  Word least = ~Word{0};
  std::size_t least_number = 0;
  for (std::size_t block = 0; block < blocks_per_row_; ++block) {
    Block renamed{};
    for (const Block* row : std::span(rows).first(row_count)) {
#pragma GCC unroll 4
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        renamed[lane] |= row[block][lane];
      }
    }
#pragma GCC unroll 4
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      least_number = renamed[lane] < least ? block * lanes + lane : least_number;
      least = std::min(least, renamed[lane]);
    }
  }
  state = (state & fixed_bits_) | least;
  return renamings_[least_number];
}

}  // namespace trawl::checker
