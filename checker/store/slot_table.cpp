// Growth. The thread that finds the table too full raises `growing_` and waits for every visit to end. It and
// each thread that arrives meanwhile then move the entries, a part each. So no entry is added during a move.
#include "checker/store/slot_table.h"

#include <algorithm>
#include <new>
#include <thread>
#include <utility>

namespace trawl::checker {
namespace {

constexpr unsigned first_log_size = 12;
/// Smaller tables grow fourfold, since their memory matters less than the time to move them.
constexpr unsigned large_log_size = 21;
constexpr std::uint64_t least_reservation = 1024;
constexpr std::size_t part_slots = Pages::huge_page_bytes / sizeof(model::Word);

constexpr std::uint64_t bytes_at(unsigned log_size) {
  return sizeof(model::Word) << log_size;
}

constexpr std::uint64_t usual_capacity(unsigned log_size) {
  return (std::uint64_t{1} << log_size) / 4 * 3;
}

/// For a table that cannot grow: slower, but better than giving up.
constexpr std::uint64_t greatest_capacity(unsigned log_size) {
  return (std::uint64_t{1} << log_size) / 16 * 15;
}

}  // namespace

SlotTable::SlotTable(MemoryBudget& budget, unsigned greatest_log_size)
    : budget_(budget),
      charge_(budget, bytes_at(first_log_size)),
      pages_(bytes_at(first_log_size)),
      slots_(pages_.as<model::Word>(), first_log_size),
      log_size_(first_log_size),
      greatest_log_size_(greatest_log_size),
      capacity_(usual_capacity(first_log_size)) {}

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
  const unsigned log_size = log_size_ + (log_size_ + 2 <= large_log_size ? 2 : 1);
  if (log_size > greatest_log_size_ || !budget_.has_room_for(bytes_at(log_size))) {
    if (capacity_ == greatest_capacity(log_size_)) {
      throw std::bad_alloc();
    }
    capacity_ = greatest_capacity(log_size_);
    return;
  }
  Pages pages(bytes_at(log_size));
  charge_.add(bytes_at(log_size));
  const Slots target(pages.as<model::Word>(), log_size);
  start_moving(target);
  while (moved_ < slots_.size()) {
    if (!move_one_part()) {
      std::this_thread::yield();
    }
  }
  charge_.remove(bytes_at(log_size_));
  pages_ = std::move(pages);
  slots_ = target;
  log_size_ = log_size;
  capacity_ = usual_capacity(log_size);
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
  end_of_move_ = slots_.size();
  moved_ = 0;
}

/// Returns false if no part is left to start.
bool SlotTable::move_one_part() {
  std::unique_lock lock(mutex_);
  if (next_to_move_ == end_of_move_) {
    return false;
  }
  const std::size_t begin = next_to_move_;
  const std::size_t end = std::min(begin + part_slots, end_of_move_);
  next_to_move_ = end;
  const Slots source = slots_;
  const Slots target = target_;
  lock.unlock();

  for (std::size_t slot = begin; slot < end; ++slot) {
    if (const model::Word entry = source.at(slot)) {
      std::size_t place = target.home(entry);
      while (target.at(place) != 0 || target.claim(place, entry) != 0) {
        place = target.after(place);
      }
    }
  }
  // Entries keep their order, so the new table fills as the old one empties.
  pages_.discard(begin * sizeof(model::Word), (end - begin) * sizeof(model::Word));
  moved_ += end - begin;
  return true;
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
