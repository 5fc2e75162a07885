// Which bits of the state a piece of code may touch, found without running it.
#pragma once

#include <atomic>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>
#include <span>
#include <vector>

#include "checker/partial_order/bit_set.h"
#include "checker/partial_order/outline.h"
#include "model/ir/program.h"

namespace trawl::checker::partial_order {

/// Thrown when the analysis would take too long or too much room, or the search has been stopped.
struct TooCostly {};

/// Adjacent bits of the state.
struct BitRange {
  std::size_t offset = 0;
  std::size_t width = 0;

  [[nodiscard]] bool overlaps(const BitRange& other) const {
    return offset < other.offset + other.width && other.offset < offset + width;
  }
  [[nodiscard]] bool covers(const BitRange& other) const {
    return offset <= other.offset && other.offset + other.width <= offset + width;
  }
  /// For at most 64 bits.
  [[nodiscard]] std::int64_t code_in(const ir::Word* state) const {
    return static_cast<std::int64_t>(model::read_bits(state, offset, width));
  }

  friend auto operator<=>(const BitRange&, const BitRange&) = default;
};

/// That a field holds a code before a step.
struct Test {
  BitRange field;
  std::int64_t code = 0;
};

struct Store {
  BitRange field;
  Values codes;

  /// What it may leave in `other`, which it overlaps.
  [[nodiscard]] Values codes_in(const BitRange& other) const {
    const bool clears = field.covers(other) && codes.is_single() && codes.lo == 0;
    return field == other || clears ? codes : Values{};
  }

  friend auto operator<=>(const Store&, const Store&) = default;
};

/// A comparison of a field with a constant, by code that learns nothing else from that read.
struct Probe {
  BitRange field;
  ir::Op comparison = ir::Op::Equal;
  std::int64_t constant = 0;
  bool constant_is_left = false;

  [[nodiscard]] Values truth_for(const Values& codes) const {
    const Values other = Values::only(constant);
    return constant_is_left ? combine(comparison, other, codes) : combine(comparison, codes, other);
  }

  friend auto operator<=>(const Probe&, const Probe&) = default;
};

struct Footprint {
  explicit Footprint(std::size_t state_bits)
      : reads(state_bits), writes(state_bits), guard_reads(state_bits) {}

  BitSet reads;
  /// Includes writes on paths that are dropped, and writes that leave the value as it was.
  BitSet writes;
  BitSet guard_reads;
  std::set<Store> stores;
  /// Only for a property. These reads are not in `reads`.
  std::set<Probe> probes;
  /// The small fields that it loads from fixed places and that no test speaks of, in the order of the code.
  std::vector<BitRange> deciding;
  /// Whether some path may end other than by being dropped.
  bool has_outcome = false;
  bool guard_may_drop = false;
};

/// Finds footprints by abstract interpretation. All its functions may throw TooCostly.
class Surveyor {
 public:
  static constexpr std::size_t most_tests = 64;

  Surveyor(const ir::Program& program, const std::atomic<bool>& stop);

  /// Covers the guard and every path of the body, from each state that passes `tests`. Their fields must not
  /// overlap.
  Footprint of_instance(ir::InstanceId instance, std::span<const Test> tests);
  Footprint of_property(ir::FunctionId condition, const std::vector<Values>& arguments);

  /// The codes that a field of at most 64 bits can hold.
  [[nodiscard]] Values codes_of(const BitRange& field) const;
  /// Roughly the instructions that it has interpreted so far.
  [[nodiscard]] std::uint64_t work() const { return work_; }
  /// Counts work towards the limit.
  void charge(std::uint64_t work);

 private:
  class Survey;

  void note_scalars(const ir::Type& type, std::size_t offset);
  void add_renumbering(ir::FunctionId function, Footprint& footprint);
  const Outline& outline_of(ir::FunctionId function);

  const ir::Program& program_;
  const std::atomic<bool>& stop_;
  /// For each bit, the scalar that starts there, if any.
  std::vector<const ir::Type*> scalars_;
  std::vector<std::unique_ptr<Outline>> outlines_;
  std::unique_ptr<Footprint> renumbering_;
  std::uint64_t work_ = 0;
};

}  // namespace trawl::checker::partial_order
