#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "checker/explore/expander.h"

namespace trawl::checker {

/// Where a property is broken or an error occurs: in a stored state, or on a step from it.
struct ViolationSite {
  std::size_t depth = 0;
  ir::Bits state;
  std::optional<ir::InstanceId> instance;
  /// Where the step leads; empty if it fails.
  ir::Bits successor;
  /// The number of the property's binding.
  std::size_t binding = 0;

  [[nodiscard]] std::size_t length() const { return depth + (instance ? 1 : 0); }
};

/// What judging some states has shown. Merging gives the same, however the states were shared out.
struct Observations {
  /// Of no program; for reading some into.
  Observations() = default;
  explicit Observations(const ir::Program& program);

  void merge(const Observations& other);
  /// The length of the shortest counterexample to anything, if there is one.
  [[nodiscard]] std::optional<std::size_t> shortest_violation() const;

  /// For each property: the shortest, and of those the one in the least state.
  std::vector<std::optional<ViolationSite>> violations;
  std::optional<ViolationSite> error;
  /// For each `reachable`, which bindings have a witness.
  std::vector<std::vector<bool>> witnessed;
  /// For each site.
  std::vector<std::uint64_t> cuts;
};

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

  /// The successor must still be the raw one.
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

  [[nodiscard]] const Observations& observations() const { return observations_; }
  [[nodiscard]] bool found_violation() const { return found_violation_; }

 private:
  void examine(Step step);
  void check(const std::vector<Checklist::Entry>& entries, std::optional<Step> step);
  void record(std::optional<ViolationSite>& best, std::optional<Step> step, std::size_t binding);

  const ir::Program& program_;
  const Checklist& checklist_;
  Expander& expander_;
  Observations observations_;
  const ir::Word* state_ = nullptr;
  std::size_t depth_ = 0;
  bool has_step_properties_;
  bool may_be_quiescent_ = false;
  bool found_violation_ = false;
};

}  // namespace trawl::checker
