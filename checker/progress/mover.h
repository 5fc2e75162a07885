// What the state graph keeps for each edge and vertex, packed because there may be billions.
#pragma once

#include <cstdint>

#include "model/ir/program.h"

namespace trawl::checker::progress {

/// The instance whose step an edge is, in two bytes. Instances past `exact_count` share the codes of others.
class Mover {
 public:
  static constexpr ir::InstanceId exact_count = 1U << 15U;

  Mover() = default;
  Mover(ir::InstanceId instance, bool is_obliged)
      : code_(static_cast<std::uint16_t>(instance % exact_count * 2 +
                                         (is_obliged && instance < exact_count ? 1 : 0))) {}

  /// Whether fairness obliges the instance to step from the edge's source. Never true of a shared code.
  [[nodiscard]] bool is_obliged() const { return code_ % 2 != 0; }
  /// False only if the instances differ.
  [[nodiscard]] bool may_be(Mover other) const { return code_ / 2 == other.code_ / 2; }

  /// Only in a program with at most `exact_count` instances.
  [[nodiscard]] ir::InstanceId instance() const { return code_ / 2; }

  bool operator==(const Mover&) const = default;

 private:
  std::uint16_t code_ = 0;
};

/// What else the questions about resting and stopping need to know of an edge.
struct EdgeTraits {
  ir::Marks marks : ir::most_marks = 0;
  /// Whether it injects a fault or starts an optional action.
  ir::Marks is_disturbance : 1 = 0;
  ir::Marks is_optional : 1 = 0;

  bool operator==(const EdgeTraits&) const = default;
};

/// What the questions about resting and stopping need to know of a state.
struct StateTraits {
  /// As in `properties::Demands`.
  bool between_rounds : 1 = false;
  /// Whether an urgent instance is ready.
  bool holds_time : 1 = false;
  bool timer_runs : 1 = false;
  /// Whether a step is cut, fails, or leads to a state that a limit kept out. Anything might follow.
  bool is_open_ended : 1 = false;
  /// Whether the undisturbed edges are not the whole story: an undisturbed step is cut, fails or was kept out
  /// by a limit, or an urgent disturbance must happen before time can pass.
  bool has_unseen_sequel : 1 = false;
};

}  // namespace trawl::checker::progress
