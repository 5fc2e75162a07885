// Numbers must have no gaps, so a state gets one only once it has a slot. A writer claims slots with pending
// entries, takes as many numbers, writes the states, and then completes the entries. Another writer that
// meets a pending entry with its own tag waits for it, but never while it has pending entries itself.
#include "checker/store/flat_table.h"

#include <algorithm>
#include <new>
#include <thread>
#include <utility>

namespace trawl::checker {

using model::Word;

FlatTable::FlatTable(std::size_t state_words, MemoryBudget& budget)
    : words_(state_words),
      index_(budget, model::word_bits - number_bits, Thrift::Time),
      states_(budget, state_words) {}

inline bool FlatTable::holds(std::uint64_t number, const Word* state) const {
  const Word* const stored = states_.row(number);
  Word difference = 0;
  for (std::size_t word = 0; word < words_; ++word) {
    difference |= stored[word] ^ state[word];
  }
  return difference == 0;
}

[[gnu::always_inline]] inline void FlatTable::prefetch_state(std::uint64_t number) const {
  const Word* const stored = states_.row(number);
  __builtin_prefetch(stored);
  __builtin_prefetch(stored + words_ - 1);
}

/// The plain way, one slot at a time.
FlatTable::Found FlatTable::find(const Slots& slots, Word tag, const Word* state) const {
  for (std::size_t slot = slots.home(tag);; slot = slots.after(slot)) {
    Word entry = slots.at(slot);
    for (; entry == (tag | pending); entry = slots.at(slot)) {
      std::this_thread::yield();
    }
    if (entry == 0) {
      return {slot, absent};
    }
    if (const Word number = entry ^ tag; number < absent && holds(number, state)) {
      return {slot, number};
    }
  }
}

void FlatTable::look_up(std::span<const Word> states, std::uint64_t* numbers) const {
  const Slots slots = index_.slots();
  const std::size_t count = states.size() / words_;
  // Each of `numbers` is a tag at first.
  for (std::size_t index = 0; index < count; ++index) {
    numbers[index] = tag_of(&states[index * words_]);
    slots.prefetch_slot(slots.home(numbers[index]));
  }
  for (const Word tag : std::span(numbers, count)) {
    if (const Slots::TagMatch line = slots.match(slots.home(tag), tag); line.rest < absent) {
      prefetch_state(line.rest);
    }
  }
  for (std::size_t index = 0; index < count; ++index) {
    numbers[index] = find(slots, numbers[index], &states[index * words_]).number;
  }
}

FlatWriter::FlatWriter(FlatTable& table)
    : table_(table), handle_(table.index_), waiting_(batch_size * table.words_) {}

/// It works in rounds, each of which reads one line for every state that is left.
void FlatWriter::flush() {
  const std::uint32_t count = std::exchange(waiting_count_, 0);
  if (count == 0) {
    return;
  }
  const SlotTable::Visit visit(handle_, count);
  const Slots slots = visit.slots();
  for (std::uint32_t position = 0; position < count; ++position) {
    to_read_[position] = {position, slots.home(tags_[position])};
  }
  read_count_ = count;
  confirm_count_ = 0;
  while (read_count_ != 0) {
    read_lines(slots);
    claim_slots(visit);
  }
  confirm_matches(visit);
}

/// Sorts probes by what their lines hold: their tag, or else a free slot, or neither.
inline void FlatWriter::read_lines(Slots slots) {
  std::size_t reads = 0;
  std::size_t claims = 0;
  std::size_t confirms = confirm_count_;
  for (const Probe probe : std::span(to_read_).first(read_count_)) {
    const Slots::TagMatch line = slots.match(probe.place, tags_[probe.position]);
    const std::size_t lacks_tag = line.rest > FlatTable::number_mask ? 1 : 0;
    const std::size_t is_full = line.fill / Slots::line_slots;
    to_confirm_[confirms] = {probe.position, line.rest};
    confirms += 1 - lacks_tag;
    to_claim_[claims] = {probe.position, probe.place + line.fill};
    claims += lacks_tag & ~is_full;
    to_read_[reads] = probe;
    reads += lacks_tag & is_full;
  }
  for (Probe& probe : std::span(to_read_).first(reads)) {
    probe.place = slots.line_after(probe.place);
    slots.prefetch_slot(probe.place);
  }
  for (const Probe& probe : std::span(to_confirm_).first(confirms).subspan(confirm_count_)) {
    if (probe.place < FlatTable::absent) {
      table_.prefetch_state(probe.place);
    }
  }
  read_count_ = static_cast<std::uint32_t>(reads);
  claim_count_ = static_cast<std::uint32_t>(claims);
  confirm_count_ = static_cast<std::uint32_t>(confirms);
}

inline void FlatWriter::claim_slots(const SlotTable::Visit& visit) {
  const Slots slots = visit.slots();
  std::size_t reads = read_count_;
  std::size_t claimed = 0;
  for (const Probe probe : std::span(to_claim_).first(claim_count_)) {
    const std::size_t is_won =
        slots.claim(probe.place, tags_[probe.position] | FlatTable::pending) == 0 ? 1 : 0;
    to_claim_[claimed] = probe;
    claimed += is_won;
    // The slot has been taken, most often by the same state, so the line is read again.
    to_read_[reads] = {probe.position, probe.place - probe.place % Slots::line_slots};
    reads += 1 - is_won;
  }
  read_count_ = static_cast<std::uint32_t>(reads);
  if (claimed != 0) {
    publish(visit, std::span(to_claim_).first(claimed));
  }
}

/// Numbers and writes the states whose entries are pending.
void FlatWriter::publish(const SlotTable::Visit& visit, std::span<const Probe> claimed) {
  const Slots slots = visit.slots();
  visit.count_added(claimed.size());
  std::uint64_t number = 0;
  try {
    number = table_.states_.extend(claimed.size(), FlatTable::absent);
  } catch (const std::bad_alloc&) {
    for (const Probe& probe : claimed) {
      slots.replace(probe.place, tags_[probe.position] | FlatTable::absent);
    }
    throw;
  }
  const std::size_t words = table_.words_;
  for (const Probe probe : claimed) {
    std::copy_n(waiting(probe.position), words, table_.states_.row(number));
    slots.replace(probe.place, tags_[probe.position] | number++);
  }
}

inline void FlatWriter::confirm_matches(const SlotTable::Visit& visit) {
  for (const Probe probe : std::span(to_confirm_).first(confirm_count_)) {
    if (probe.place >= FlatTable::absent || !table_.holds(probe.place, waiting(probe.position))) {
      insert(visit, probe.position);
    }
  }
}

/// For when tags collide, or another thread is writing a state with the same tag.
void FlatWriter::insert(const SlotTable::Visit& visit, std::uint32_t position) {
  const Slots slots = visit.slots();
  while (true) {
    const auto [slot, number] = table_.find(slots, tags_[position], waiting(position));
    if (number != FlatTable::absent) {
      return;
    }
    if (slots.claim(slot, tags_[position] | FlatTable::pending) == 0) {
      const Probe claimed{position, slot};
      publish(visit, {&claimed, 1});
      return;
    }
  }
}

}  // namespace trawl::checker
