// Finds the race in a counterexample: a read that would have avoided the failure if it had been fresh, or two
// steps that would have in the other order.
//
// Each claim rests on two runs that differ only in when one step is taken. With the rival steps before it,
// the property holds to the end of the run. With the same steps just after it, the property is violated.
#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "counterexamples/narrate/trace.h"
#include "counterexamples/races/rerun.h"
#include "counterexamples/saved/saved_trace.h"

namespace trawl::counterexamples {

/// Steps go by their indexes.
struct Race {
  enum class Kind : std::uint8_t { StaleRead, Order };

  Kind kind = Kind::Order;
  /// The step of the counterexample that reads stale data, or comes too soon.
  std::size_t step = 0;
  /// What goes before it in the other run. Empty if the step itself chose an old answer.
  Plan ahead;
  /// The same run with the race going the other way, to its end.
  Trace other_run;
  /// Where `step` is in that run, unless it no longer happens.
  std::optional<std::size_t> step_there;
  /// For Order: the step of that run that it races with, and which step of the counterexample that is, if
  /// any.
  std::size_t rival_there = 0;
  std::optional<std::size_t> rival;
};

struct RaceFindings {
  /// Each stale read that matters, or else the last race of two steps, or none.
  std::vector<Race> races;
  /// False if a limit ended the experiments.
  bool is_complete = true;
};

/// `trace` and `run` are of the same path, which violates `property` of the trace's program, or `no_errors`
/// if that is null.
RaceFindings find_races(const Trace& trace, const SavedRun& run, const ir::Property* property,
                        const std::atomic<bool>* stop);

}  // namespace trawl::counterexamples
