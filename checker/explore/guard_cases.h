// What the state must look like for an instance's guard to do anything at all.
#pragma once

#include <cstdint>
#include <vector>

#include "model/ir/program.h"

namespace trawl::checker {

/// Says that the `width` bits at `offset` of the state hold a number in lo..hi.
struct FieldRange {
  std::uint32_t offset = 0;
  std::uint32_t width = 0;
  std::int64_t lo = 0;
  std::int64_t hi = 0;

  [[nodiscard]] bool holds_in(const ir::Word* state) const {
    const auto value = static_cast<std::int64_t>(model::read_bits(state, offset, width));
    return lo <= value && value <= hi;
  }
};

/// All of its ranges at once, each of a different field. With none, it always holds.
using GuardCase = std::vector<FieldRange>;

/// In a state where none of these holds, the guard drops its path, and neither fails nor covers a premise on
/// the way. They are few, and take a bounded time to find.
std::vector<GuardCase> guard_cases(const ir::Program& program, ir::InstanceId instance);

}  // namespace trawl::checker
