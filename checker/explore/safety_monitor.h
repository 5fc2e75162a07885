#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "checker/explore/expander.h"
#include "checker/explore/tally.h"

namespace trawl::checker {

/// The safety properties of a program, sorted by when they are judged. Threads share it freely.
struct Checklist {
  struct Entry {
    std::size_t property = 0;
    ir::FunctionId condition = 0;
    bool wants_witness = false;
    /// A side of a `progress` property, which may be false but must not fail.
    bool may_be_false = false;
    std::size_t binding_count = 0;
    std::size_t parameter_count = 0;
    /// All the bindings, end to end.
    ir::Arguments arguments;
  };

  /// Checks nothing.
  Checklist() = default;
  explicit Checklist(const ir::Program& program);

  std::vector<Entry> in_every_state;
  std::vector<Entry> on_every_step;
  std::vector<Entry> when_quiescent;
};

/// Judges the states that one thread expands: `begin_state`, then its steps, then `end_state` if none is
/// missing.
///
/// An evaluation that is interrupted counts for nothing; the watchdog has then stopped the search.
class SafetyMonitor {
 public:
  SafetyMonitor(const ir::Program& program, const Checklist& checklist, Expander& expander);

  /// `state` must stay in place until the next call.
  void begin_state(const ir::Word* state, std::size_t depth) {
    state_ = state;
    depth_ = depth;
    may_be_quiescent_ = !checklist_.when_quiescent.empty();
    check(checklist_.in_every_state, std::nullopt);
  }

  /// Call it before the successor is canonicalised: a `step` property compares it with the state.
  void see_step(Step step) {
    if (step.end() != StepEnd::Changed || may_be_quiescent_ || has_step_properties_) {
      examine(step);
    }
  }

  void end_state() {
    if (may_be_quiescent_ && !program_.any_timer_runs(state_)) {
      check(checklist_.when_quiescent, std::nullopt);
    }
  }

  /// Adds what it and its expander have seen.
  void add_to(Tally& total) const {
    total.merge(tally_);
    expander_.mark_actions_ran(total.actions_ran);
    expander_.mark_premises_held(total.premises_held);
  }
  [[nodiscard]] bool found_violation() const { return found_violation_; }
  [[nodiscard]] bool found_error() const { return tally_.error.has_value(); }

 private:
  void examine(Step step);
  void check(const std::vector<Checklist::Entry>& entries, std::optional<Step> step);
  void record(std::optional<ViolationSite>& best, std::optional<Step> step, std::size_t binding);

  const ir::Program& program_;
  const Checklist& checklist_;
  Expander& expander_;
  Tally tally_;
  const ir::Word* state_ = nullptr;
  std::size_t depth_ = 0;
  bool has_step_properties_;
  bool may_be_quiescent_ = false;
  bool found_violation_ = false;
};

}  // namespace trawl::checker
