#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "checker/explore/guard_cases.h"

namespace trawl::checker {

/// Finds the instances that may have a step in a state, without running every guard. Threads share it freely.
/// See docs/internals/native.md.
class GuardIndex {
 public:
  /// With fewer instances than this, running every guard is as quick.
  static constexpr std::size_t least_instances = 256;

  /// It leaves out the clock.
  explicit GuardIndex(const ir::Program& program);

  /// Sets `candidates` to a bit for each instance. Where it is clear, the guard would have no effect.
  void find(const ir::Word* state, ir::Bits& candidates) const;
  /// Whether it is likely to beat even compiled guards.
  [[nodiscard]] bool is_selective() const { return is_selective_; }

 private:
  /// One case of an instance's guard.
  struct Entry {
    /// The range that rules out most.
    FieldRange key;
    /// The others, in `ranges_`.
    std::uint32_t first_range = 0;
    std::uint32_t range_count = 0;
    ir::InstanceId instance = 0;
  };

  void add(ir::InstanceId instance, GuardCase ranges);
  void group_by_field();
  void consider(const Entry& entry, const ir::Word* state, ir::Bits& candidates) const;

  ir::Bits always_;
  std::vector<FieldRange> ranges_;
  /// In each table the keys are single values of one field, in order.
  std::vector<std::vector<Entry>> tables_;
  /// These are tried one by one.
  std::vector<Entry> loose_;
  bool is_selective_ = false;
};

}  // namespace trawl::checker
