// One cache line of a RowTable's index. See docs/internals/store.md.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "checker/store/memory.h"
#include "model/base/bits.h"

namespace trawl::checker {

/// Up to twelve numbers of rows, each with a tag: one byte of its row's hash, never 0. It fills from its
/// first slot. Any thread may read it, and one that has claimed it may add to it. All zeros is an empty one.
class alignas(cache_line_bytes) Bucket {
 public:
  static constexpr std::uint32_t slots = 12;

  /// What a bucket held at one moment.
  struct Glance {
    /// A bit for each slot with the tag that was sought.
    model::Word matches;
    std::uint32_t fill;

    [[nodiscard]] bool is_full() const { return fill >= slots; }
  };

  [[nodiscard, gnu::always_inline]] Glance glance(model::Word hash) {
    // The fill is read first, so no slot below it can be missed.
    const std::uint32_t fill = load(control_) & ~claimed;
    const model::Word tags = tag_of(hash) * each_byte;
    const auto high_matches = static_cast<std::uint32_t>(zero_bytes(load(high_tags_) ^ tags));
    return {zero_bytes(load(low_tags_) ^ tags) >> 4 | high_matches, fill};
  }

  /// The number in the slot that the lowest of `matches` stands for.
  [[nodiscard]] std::uint32_t first_of(model::Word matches) {
    const auto bit = static_cast<unsigned>(std::countr_zero(matches));
    return load(numbers_[bit / 8 + (bit & 4) * 2]);
  }

  /// Fails if another thread holds it, or it no longer has this `fill`.
  [[nodiscard]] bool claim(std::uint32_t fill) {
    return std::atomic_ref(control_).compare_exchange_strong(fill, fill | claimed, std::memory_order_acquire);
  }
  /// These two end a claim that was made at `fill`.
  void abandon(std::uint32_t fill) { store(control_, fill); }
  void add(std::uint32_t fill, model::Word hash, std::uint32_t number) {
    store(numbers_[fill], number);
    const model::Word tag = tag_of(hash) << fill % 8 * 8;
    const model::Word is_low = fill < 8 ? ~model::Word{0} : 0;
    store(low_tags_, load(low_tags_) | (tag & is_low));
    store(high_tags_, load(high_tags_) | static_cast<std::uint32_t>(tag & ~is_low));
    store(control_, fill + 1);
  }

  /// For an index that is being built, when threads may add at once but none reads. Fails if it is full.
  [[nodiscard]] bool add_unread(model::Word hash, std::uint32_t number) {
    static_assert(std::endian::native == std::endian::little, "a tag is written as a byte");
    const std::uint32_t slot = std::atomic_ref(control_).fetch_add(1, std::memory_order_relaxed);
    if (slot >= slots) {
      return false;
    }
    reinterpret_cast<unsigned char*>(this)[slot] = static_cast<unsigned char>(tag_of(hash));
    numbers_[slot] = number;
    return true;
  }

 private:
  static constexpr std::uint32_t claimed = 1U << 31;
  static constexpr model::Word each_byte = 0x0101'0101'0101'0101;

  static model::Word tag_of(model::Word hash) { return (hash & 0xff) + ((hash & 0xff) == 0 ? 1 : 0); }

  /// The top bit of each byte that is zero.
  static model::Word zero_bytes(model::Word word) {
    constexpr model::Word low_bits = 0x7f * each_byte;
    return ~(((word & low_bits) + low_bits) | word | low_bits);
  }

  template <typename Field>
  static Field load(Field& field) {
    return std::atomic_ref(field).load(std::memory_order_acquire);
  }
  template <typename Field>
  static void store(Field& field, Field value) {
    std::atomic_ref(field).store(value, std::memory_order_release);
  }

  model::Word low_tags_;
  std::uint32_t high_tags_;
  /// The fill, which is `slots` or more if it is full, and `claimed`.
  std::uint32_t control_;
  std::array<std::uint32_t, slots> numbers_;
};

static_assert(sizeof(Bucket) == cache_line_bytes);

/// An index at one size. A number lies in the first bucket that had room, from the one that its hash names.
struct Buckets {
  Bucket* first = nullptr;
  std::uint32_t count = 0;

  [[nodiscard]] std::uint32_t home(model::Word hash) const {
    return static_cast<std::uint32_t>((hash >> 32) * count >> 32);
  }
  [[nodiscard]] std::uint32_t after(std::uint32_t place) const { return place + 1 == count ? 0 : place + 1; }
  Bucket& operator[](std::uint32_t place) const { return first[place]; }
  /// GCC drops a call to it, as having no effect, unless it is
  /// inlined first; the same goes for its callers.
  [[gnu::always_inline]] void prefetch(std::uint32_t place) const { __builtin_prefetch(first + place); }
};

}  // namespace trawl::checker
