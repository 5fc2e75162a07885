// The alignments of a saved run: the runs of a changed program that count as following it.
//
// A saved step is one or more steps of the instance with its name and arguments, since a changed model may
// pause more often, or none, since it may pause less. They may inject a fault only if the saved step did.
// Where the instance is gone, any that has the same effect stands in. Where a step cannot do what it did,
// actions that are new to the model may run first, as they must if it now has a cache to fill or a lease to
// take. If the run is from another release's library, every action of this one's counts as new, and any of
// its steps may be left out. Every move is a real one, so a violation in any alignment is a violation of the
// program.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "counterexamples/saved/saved_trace.h"

namespace trawl::counterexamples {

enum class Tolerance : std::uint8_t {
  /// Only the saved choices.
  Exact,
  /// Any outcome, and new actions.
  Close,
  /// Also longer and shorter waits, and steps left out or put off where the model has no such step.
  Wide,
};

/// How far a run has followed the saved one.
struct AlignedState {
  Bits state;
  /// The saved steps that are behind it.
  std::size_t position = 0;
  /// The instance that is in the middle of the next saved step.
  std::optional<ir::InstanceId> acting;
  /// The units of the next saved step that have passed.
  std::int64_t waited = 0;
  /// Whether the run has ended in a model error.
  bool failed = false;

  auto operator<=>(const AlignedState&) const = default;
};

/// One hop of an alignment: a move of the program, progress in the saved run, or both.
struct AlignedMove {
  /// Nothing when it only gets on in the saved run. A start has the choices of `init`.
  std::optional<ir::Move> move;
  AlignedState to;
};

/// A tree of runs, in which each node is one move after its parent.
class RunTree {
 public:
  struct Node {
    AlignedMove hop;
    std::optional<std::size_t> parent;
  };

  std::size_t add(AlignedMove hop, std::optional<std::size_t> parent);
  void remove_last() { nodes_.pop_back(); }
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] const Node& operator[](std::size_t node) const { return nodes_[node]; }
  [[nodiscard]] const AlignedState& point(std::size_t node) const { return nodes_[node].hop.to; }
  /// Null for a start, and for a hop with no move.
  [[nodiscard]] const Bits* state_before(std::size_t node) const;
  [[nodiscard]] ir::Path path_to(std::size_t node) const;

 private:
  std::vector<Node> nodes_;
};

class Alignments {
 public:
  /// `property` is null for `no_errors`, and only then do alignments include steps that fail. `poll` is
  /// called for each outcome that is looked at, and may throw. The arguments must outlive it.
  Alignments(Stepper& stepper, const SavedRun& run, const ir::Property* property, std::function<void()> poll);

  [[nodiscard]] Stepper& stepper() const { return stepper_; }
  [[nodiscard]] const SavedRun& run() const { return run_; }
  [[nodiscard]] const ir::Property* property() const { return property_; }
  [[nodiscard]] bool has_loop() const {
    return run_.loop_start.value_or(run_.steps.size()) < run_.steps.size();
  }

  std::vector<AlignedMove> starts(Tolerance tolerance);
  /// From the end of a lasso, a hop leads back to the start of its loop.
  std::vector<AlignedMove> hops(const AlignedState& from, Tolerance tolerance);

  /// The instances that have the name and arguments of a saved step, the likeliest first.
  [[nodiscard]] const std::vector<ir::InstanceId>& namesakes(std::size_t position) const {
    return namesakes_[position];
  }
  /// Whether its action is new to the model, and not optional.
  [[nodiscard]] bool is_newcomer(ir::InstanceId instance) const;
  /// Whether the model has neither a saved step nor anything that it changed.
  [[nodiscard]] bool is_obsolete(std::size_t position) const;
  /// How many of the changes and faults of `saved` are not among those of `effects`.
  static std::size_t lacking(const StepEffects& saved, const StepEffects& effects);
  /// That number, and what `effects` has besides. Cells that the saved run never mentions may be new, and do
  /// not count.
  [[nodiscard]] std::size_t distance(const StepEffects& saved, const StepEffects& effects) const;

 private:
  using Runner = std::function<model::Outcome(Bits&, model::Choices&)>;

  /// The saved choices come first.
  std::vector<AlignedMove> outcomes(const AlignedState& from, const StepEffects& saved, Tolerance tolerance,
                                    const Runner& run);
  std::vector<AlignedMove> steps_of(ir::InstanceId instance, const AlignedState& from, Tolerance tolerance);
  bool add_steps(ir::InstanceId instance, const AlignedState& from, Tolerance tolerance,
                 std::vector<AlignedMove>& hops);
  void add_action(const AlignedState& from, Tolerance tolerance, std::vector<AlignedMove>& hops);
  void add_stand_ins(const AlignedState& from, std::vector<AlignedMove>& hops);
  void add_wait(const AlignedState& from, Tolerance tolerance, std::vector<AlignedMove>& hops);
  void add_observer(const AlignedState& from, std::vector<AlignedMove>& hops);
  void add_newcomers(const AlignedState& from, std::vector<AlignedMove>& hops);
  bool needs_newcomers(const AlignedState& from, Tolerance tolerance, const std::vector<AlignedMove>& hops);
  bool is_urgent_next(const AlignedState& from);

  Stepper& stepper_;
  const ir::Program& program_;
  const SavedRun& run_;
  const ir::Property* property_;
  std::function<void()> poll_;
  std::vector<std::vector<ir::InstanceId>> namesakes_;
  std::vector<ir::InstanceId> observers_;
  std::vector<ir::InstanceId> newcomers_;
  std::set<std::string> known_cells_;
};

}  // namespace trawl::counterexamples
