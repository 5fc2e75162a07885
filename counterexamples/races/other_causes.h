// Looks for a counterexample whose cause is none of those that are known.
//
// A cause is ruled out by searching only the runs in which it cannot occur: the stale read is made fresh, the
// step that came too soon waits for its rival or, where there is no race, the step at fault is not taken.
// Those are runs of the unchanged program, judged by its own fairness, so whatever is found is a real
// violation.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "counterexamples/races/races.h"
#include "counterexamples/replay/run_monitor.h"

namespace trawl::counterexamples {

/// A place from which steps start, whoever takes them. It is the same under any budget of faults.
struct StepSite {
  std::string action;
  /// Empty where the action begins.
  std::string pause;

  bool operator==(const StepSite&) const = default;
};

/// What the steps from one site may not do.
struct Exclusion {
  enum class Kind : std::uint8_t {
    /// Be taken at all.
    Step,
    Fault,
    /// Be taken while a routine step, such as a delivery to a cache, is ready.
    StaleCache,
    /// Run the notes that only an old answer runs.
    StaleAnswer,
    /// Be taken while a step from one of `rivals` is ready.
    Overtaking,
  };

  Kind kind = Kind::Step;
  StepSite site;
  std::vector<StepSite> rivals;
  std::vector<std::string> notes;

  /// Other rivals or notes only widen a cause.
  [[nodiscard]] bool is_same_cause(const Exclusion& other) const {
    return kind == other.kind && site == other.site;
  }
};

/// What rules out the cause of a trace with these races. Empty if the trace has no step to blame.
std::vector<Exclusion> exclusions_of(const Trace& trace, const std::vector<Race>& races);

struct OtherCause {
  /// Among those with the fewest faults.
  std::optional<Counterexample> counterexample;
  /// If there is none: whether every run that is left was searched.
  bool is_exhaustive = false;
};

/// `property` is null for `no_errors`, and is not built in. The program must not need constraints.
OtherCause find_other_cause(const ir::Program& program, const ir::Property* property,
                            const std::vector<Exclusion>& known, std::uint64_t most_states,
                            const std::atomic<bool>* stop);

}  // namespace trawl::counterexamples
