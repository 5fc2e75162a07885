// How every engine describes a counterexample, for counterexamples/ to replay.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "model/ir/program.h"

namespace trawl::ir {

/// Stands for the passing of time in a Move, under ticks and constraints alike.
inline constexpr InstanceId time_passes = std::numeric_limits<InstanceId>::max();

/// One step of an instance, or a stretch of time.
struct Move {
  InstanceId instance = 0;
  /// The value of each Choose, as `Choices::values()` gives them under ticks with every symbolic value fixed.
  /// So `start(lo..hi)` adds its duration, and `start(d)` and symbolic conditions add nothing.
  Arguments choices;
  /// For `time_passes`: how many units, at least 1.
  std::int64_t units = 0;
};

/// A run with actual identities and concrete values: all that the interpreter needs to repeat it.
struct Path {
  /// One for each of `Program::unknowns`.
  Arguments values;
  Arguments init_choices;
  std::vector<Move> moves;
  /// For a run that goes on for ever: the state after the last move is the state before this one.
  /// It is `moves.size()` when the run stands still in a quiescent state.
  std::optional<std::size_t> loop_start;
};

}  // namespace trawl::ir
