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

  /// If so, the step shows that its source firmly owes the instance, and the code is that instance's own.
  [[nodiscard]] bool is_obliged() const { return code_ % 2 != 0; }
  /// False only if the instances differ.
  [[nodiscard]] bool may_be(Mover other) const { return code_ / 2 == other.code_ / 2; }

  bool operator==(const Mover&) const = default;

 private:
  std::uint16_t code_ = 0;
};

}  // namespace trawl::checker::progress
