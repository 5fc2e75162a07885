// Growth. The thread that finds the table too full raises `growing_` and waits for every visit to end. It and
// each thread that arrives meanwhile then move the entries, a part each. So no entry is added during a move.
// Entries keep their order, so each part has a share of the new table to itself, and needs no atomic writes.
#include "checker/store/slot_table.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <new>
#include <span>
#include <thread>
#include <utility>

#include "support/huge_pages.h"

namespace trawl::checker {
namespace {

using model::Word;

constexpr std::size_t first_lines = 512;
/// Smaller tables grow fourfold, since their memory matters less than the time to move them.
constexpr std::size_t large_lines = std::size_t{1} << 17;
constexpr std::size_t greatest_growth = 4;
constexpr std::uint64_t least_reservation = 1024;
constexpr std::size_t part_lines = huge_page_bytes / cache_line_bytes;
/// Room for the entries that overflow their part during a move: a few dozen, unless the table is nearly full.
constexpr std::size_t ample_strays_of_part = 1024;

constexpr std::size_t lines_after(std::size_t lines, Thrift thrift) {
  if (lines < large_lines) {
    return lines * greatest_growth;
  }
  const std::size_t parts = lines / part_lines;
  const bool doubles = thrift == Thrift::Time || lines == large_lines;
  return (parts + (doubles ? parts : (parts + 1) / 2)) * part_lines;
}

constexpr std::uint64_t bytes_of(std::size_t lines) {
  return lines * cache_line_bytes;
}

constexpr std::uint64_t usual_capacity(std::size_t lines, Thrift thrift) {
  const std::uint64_t slots = lines * Slots::line_slots;
  return thrift == Thrift::Time ? slots / 4 * 3 : slots / 5 * 4;
}

/// For a table that cannot grow: slower, but better than giving up.
constexpr std::uint64_t greatest_capacity(std::size_t lines) {
  return lines * Slots::line_slots / 16 * 15;
}

}  // namespace

SlotTable::SlotTable(MemoryBudget& budget, unsigned hash_bits, Thrift thrift)
    : budget_(budget),
      charge_(budget, bytes_of(first_lines)),
      thrift_(thrift),
      hash_mask_(~model::low_mask(model::word_bits - hash_bits)),
      pages_(bytes_of(first_lines)),
      slots_(pages_.as<Word>(), first_lines, hash_mask_),
      capacity_(usual_capacity(first_lines, thrift)) {}

void SlotTable::reserve(std::uint64_t entries) {
  const std::uint64_t needed = reserved_ += entries;
  while (needed > capacity_) {
    if (growing_.exchange(true)) {
      help_to_grow();
      continue;
    }
    try {
      if (needed > capacity_) {
        grow();
      }
    } catch (...) {
      growing_ = false;
      throw;
    }
    growing_ = false;
  }
}

void SlotTable::grow() {
  const std::size_t lines = lines_after(slots_.lines(), thrift_);
  if (!budget_.has_room_for(bytes_of(lines))) {
    if (capacity_ == greatest_capacity(slots_.lines())) {
      throw std::bad_alloc();
    }
    capacity_ = greatest_capacity(slots_.lines());
    return;
  }
  strays_.reserve((slots_.lines() / part_lines + 1) * ample_strays_of_part);
  Pages pages(bytes_of(lines));
  charge_.add(bytes_of(lines));
  start_moving(Slots(pages.as<Word>(), lines, hash_mask_));
  while (moved_ < slots_.lines()) {
    if (!move_one_part()) {
      std::this_thread::yield();
    }
  }
  place_strays();
  charge_.remove(bytes_of(slots_.lines()));
  pages_ = std::move(pages);
  slots_ = target_;
  capacity_ = usual_capacity(lines, thrift_);
  assert(capacity_ < slots_.size() && "a probe ends only at a free slot");
}

void SlotTable::start_moving(const Slots& target) {
  const std::scoped_lock lock(mutex_);
  for (const Handle* handle : handles_) {
    while (handle->is_inside_) {
      std::this_thread::yield();
    }
  }
  target_ = target;
  next_to_move_ = 0;
  end_of_move_ = slots_.lines();
  moved_ = 0;
}

/// Returns false if no part is left to start.
bool SlotTable::move_one_part() {
  std::unique_lock lock(mutex_);
  if (next_to_move_ == end_of_move_) {
    return false;
  }
  const std::size_t begin = next_to_move_;
  const std::size_t end = std::min(begin + part_lines, end_of_move_);
  next_to_move_ = end;
  lock.unlock();

  move_lines(begin, end);
  // The new table fills as the old one empties.
  pages_.discard(bytes_of(begin), bytes_of(end - begin));
  moved_ += end - begin;
  return true;
}

void SlotTable::move_lines(std::size_t begin, std::size_t end) noexcept {
  const Slots source = slots_;
  const Slots target = target_;
  const auto share_from = [&](std::size_t line) {
    return static_cast<std::size_t>(__uint128_t{line} * target.lines() / source.lines());
  };
  const std::size_t first = share_from(begin);
  const std::size_t share = share_from(end) - first;
  assert(growing_ && share <= greatest_growth * part_lines);
  std::array<std::uint8_t, greatest_growth * part_lines> fills;  // NOLINT(*-member-init): mostly unused
  std::fill_n(fills.begin(), share, 0);

  constexpr std::size_t run_slots = 256;
  std::array<Word, run_slots> entries{};
  for (std::size_t run = begin * Slots::line_slots; run < end * Slots::line_slots; run += run_slots) {
    // Gathered without a branch, since nothing predicts which slots are free.
    std::size_t count = 0;
    for (std::size_t slot = run; slot < run + run_slots; ++slot) {
      const Word entry = source.at(slot);
      entries[count] = entry;
      count += entry != 0 ? 1 : 0;
    }
    for (const Word entry : std::span(entries).first(count)) {
      // For an entry that had overflowed from the part before, the subtraction wraps, which makes it a stray.
      std::size_t line = target.home(entry) / Slots::line_slots - first;
      while (line < share && fills[line] == Slots::line_slots) {
        ++line;
      }
      if (line < share) {
        target.put((first + line) * Slots::line_slots + fills[line]++, entry);
      } else {
        const std::scoped_lock lock(mutex_);
        strays_.push_back(entry);
      }
    }
  }
}

void SlotTable::place_strays() {
  for (const Word entry : strays_) {
    std::size_t slot = target_.home(entry);
    while (target_.at(slot) != 0) {
      slot = target_.after(slot);
    }
    target_.put(slot, entry);
  }
  strays_.clear();
}

void SlotTable::help_to_grow() {
  while (growing_) {
    if (!move_one_part()) {
      std::this_thread::yield();
    }
  }
}

SlotTable::Handle::Handle(SlotTable& table) : table_(table) {
  const std::scoped_lock lock(table.mutex_);
  table.handles_.push_back(this);
}

SlotTable::Handle::~Handle() {
  table_.reserved_ -= room_;
  const std::scoped_lock lock(table_.mutex_);
  std::erase(table_.handles_, this);
}

SlotTable::Visit::Visit(Handle& handle, std::size_t most_entries) : handle_(handle) {
  assert(!handle.is_inside_);
  SlotTable& table = handle.table_;
  if (handle.room_ < most_entries) {
    const std::uint64_t entries = std::max<std::uint64_t>(most_entries, least_reservation);
    table.reserve(entries);
    handle.room_ += entries;
  }
  // Both flags are sequentially consistent: either the grower sees this visit, or the visit sees the grower.
  handle.is_inside_ = true;
  while (table.growing_) {
    handle.is_inside_ = false;
    table.help_to_grow();
    handle.is_inside_ = true;
  }
  handle.slots_ = table.slots_;
}

}  // namespace trawl::checker
