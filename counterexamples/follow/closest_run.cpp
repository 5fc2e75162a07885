// Takes the saved steps one by one. After each it keeps the runs whose effects are nearest to the saved ones:
// all of them, since what tells them apart may show only later, and first those that also say and choose
// the same.
#include "counterexamples/follow/closest_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "counterexamples/follow/obstacles.h"

namespace trawl::counterexamples {
namespace {

constexpr std::size_t widest_beam = 1024;
constexpr std::size_t most_turns = 100;

struct Candidate {
  std::size_t node = 0;
  /// Where its last step began, after whatever new actions ran first.
  std::size_t began = 0;
  bool was_helped = false;
  /// How far its last step's changes, faults and notes are from those of the saved step.
  std::size_t distance = 0;
  bool lacks_effects = false;
  /// How much its notes, and its choices, differ from the saved ones over the whole run. These break ties.
  std::size_t other_words = 0;
  std::size_t other_choices = 0;
  std::optional<std::size_t> differs_at;
  /// What the first step that does something else does, and the node at which that step ends.
  std::string difference;
  std::size_t difference_node = 0;
  /// The nodes at which it began each turn of the loop.
  std::vector<std::size_t> turns;
};

/// The first note of `saved` that `effects` does not have.
std::string lacking_note(const StepEffects& saved, const StepEffects& effects) {
  const auto lacking = std::ranges::find_if(
      saved.notes, [&](const std::string& note) { return std::ranges::count(effects.notes, note) == 0; });
  return lacking == saved.notes.end() ? "" : *lacking;
}

std::string difference_between(const StepEffects& saved, const StepEffects& effects) {
  if (const std::string note = lacking_note(saved, effects); !note.empty()) {
    const std::string instead = lacking_note(effects, saved);
    return instead.empty() ? fmt::format("no longer says \"{}\"", note)
                           : fmt::format("says \"{}\" instead of \"{}\"", instead, note);
  }
  for (const Change& change : saved.changes) {
    if (Alignments::lacking({.changes = {change}}, effects) != 0) {
      return fmt::format("no longer makes {} {}", change.name, change.after);
    }
  }
  return "";
}

class ClosestRun {
 public:
  ClosestRun(Alignments& alignments, Tolerance tolerance)
      : alignments_(alignments),
        stepper_(alignments.stepper()),
        run_(alignments.run()),
        tolerance_(tolerance),
        monitor_(stepper_, alignments.property()) {}

  Followed run() {
    start();
    for (std::size_t position = 0; !result_; ++position) {
      if (position == run_.steps.size()) {
        finish_turn();
        position = run_.loop_start.value_or(0);
      }
      if (!result_) {
        take_step(position);
      }
    }
    return std::move(*result_);
  }

 private:
  void start() {
    std::vector<Candidate> arrivals;
    for (AlignedMove& hop : alignments_.starts(tolerance_)) {
      const StepEffects effects = effects_of_init(stepper_, hop.move->choices);
      arrivals.push_back(scored({}, tree_.add(std::move(hop), std::nullopt), run_.start, effects));
    }
    keep_nearest(arrivals);
    if (arrivals.empty() || arrivals.front().lacks_effects) {
      result_ = obstacle_at_start(alignments_, arrivals.empty());
    }
    beam_ = std::move(arrivals);
    look_for_violation(0);
  }

  void take_step(std::size_t position) {
    std::vector<Candidate> arrivals;
    std::set<AlignedState> seen;
    std::optional<std::size_t> furthest;
    for (Candidate& candidate : beam_) {
      if (run_.loop_start == position) {
        candidate.turns.push_back(candidate.node);
      }
      const std::size_t reached = add_arrivals(candidate, position, seen, arrivals);
      furthest = furthest.value_or(reached);
    }
    // New actions run only to let the step do what it did, or to let it run at all.
    if (!std::ranges::all_of(arrivals, &Candidate::was_helped)) {
      std::erase_if(arrivals, [](const Candidate& each) { return each.was_helped && each.lacks_effects; });
    }
    keep_nearest(arrivals);
    const std::size_t began = arrivals.empty() ? furthest.value_or(0) : arrivals.front().began;
    if (arrivals.empty() || arrivals.front().lacks_effects) {
      result_ = obstacle_in_step(alignments_, tree_.point(began).state, position,
                                 arrivals.empty() ? nullptr : &tree_.point(arrivals.front().node).state);
    }
    if (result_ && result_->is_plumbing && result_->fate == Fate::Blocked) {
      const std::vector<std::string>& notes = run_.steps[position].effects.notes;
      const bool differs_here = beam_.front().difference.empty() && !arrivals.empty();
      blame_difference(differs_here ? arrivals.front() : beam_.front(),
                       notes.empty() ? "that step is no longer possible"
                                     : fmt::format("\"{}\" is no longer possible", fmt::join(notes, "; ")));
    }
    if (result_) {
      result_->step = position + 1;
      result_->differs_at = beam_.front().differs_at;
      result_->path = tree_.path_to(began);
      return;
    }
    beam_ = std::move(arrivals);
    look_for_violation(position + 1);
  }

  /// Gives as the reason the first step that does something else, if there is one.
  void blame_difference(const Candidate& candidate, const std::string& otherwise) {
    if (candidate.difference.empty()) {
      result_->reason = otherwise;
      return;
    }
    const auto with_number = [&](std::size_t step) {
      return fmt::format("{} {}", step == 0 ? "the start" : fmt::format("step {}", step),
                         candidate.difference);
    };
    const std::size_t node = candidate.difference_node;
    result_->reason = with_number(tree_.point(node).position);
    result_->renumbered_reason = with_number(record(stepper_.program(), tree_.path_to(node)).steps.size());
  }

  /// Returns the furthest node that new actions lead to before the step begins.
  std::size_t add_arrivals(const Candidate& from, std::size_t position, std::set<AlignedState>& seen,
                           std::vector<Candidate>& arrivals) {
    const SavedStep& step = run_.steps[position];
    const AlignedState origin{tree_.point(from.node).state, position};
    const std::size_t first = tree_.add({.to = origin}, from.node);
    std::size_t furthest = first;
    seen.insert(origin);
    for (std::size_t node = first; node < tree_.size(); ++node) {
      const AlignedState point = tree_.point(node);
      if (point.position != position || point.failed) {
        arrivals.push_back(arrival(from, step, first, node));
        continue;
      }
      furthest = !point.acting && is_by_newcomer(node) && step.units == 0 ? node : furthest;
      for (AlignedMove& hop : alignments_.hops(point, tolerance_)) {
        if (hop.to.position != position || seen.insert(hop.to).second) {
          tree_.add(std::move(hop), node);
        }
      }
    }
    if (alignments_.is_obsolete(position) || (step.resumes && was_done_earlier(from.node, position))) {
      arrivals.push_back(
          scored(from, tree_.add({.to = {origin.state, position + 1}}, first), step.effects, step.effects));
      arrivals.back().began = first;
      arrivals.back().was_helped = false;
    }
    return furthest;
  }

  [[nodiscard]] bool is_by_newcomer(std::size_t node) const {
    const std::optional<ir::Move>& move = tree_[node].hop.move;
    return move && alignments_.is_newcomer(move->instance);
  }

  /// The run that takes `step` by the hops from `first` to `last`.
  Candidate arrival(Candidate from, const SavedStep& step, std::size_t first, std::size_t last) {
    from.began = first;
    from.was_helped = false;
    for (std::size_t node = *tree_[last].parent; node != first; node = *tree_[node].parent) {
      from.was_helped = from.was_helped || is_by_newcomer(node);
      if (from.began == first && is_by_newcomer(node) && !tree_.point(node).acting) {
        from.began = node;
      }
    }
    const StepEffects effects = step.units != 0 ? StepEffects() : effects_between(from.began, last);
    return scored(std::move(from), last, step.effects, effects);
  }

  /// Whether the model no longer pauses before this step, which its instance's last step therefore included.
  bool was_done_earlier(std::size_t node, std::size_t position) {
    const ir::Program& program = stepper_.program();
    const std::vector<ir::InstanceId>& instances = alignments_.namesakes(position);
    const StepEffects& saved = run_.steps[position].effects;
    for (; tree_[node].parent; node = *tree_[node].parent) {
      const AlignedMove& hop = tree_[node].hop;
      if (hop.move && std::ranges::find(instances, hop.move->instance) != instances.end()) {
        const StepEffects done{.changes = plain_changes(program, *tree_.state_before(node), hop.to.state)};
        const bool did_some = std::ranges::any_of(saved.changes, [&](const Change& change) {
          return std::ranges::find(done.changes, change.name, &Change::name) != done.changes.end();
        });
        return !is_unfinished(program, hop.move->instance, hop.to.state) &&
               (saved.changes.empty() || did_some);
      }
    }
    return false;
  }

  StepEffects effects_between(std::size_t first, std::size_t last) {
    const ir::Program& program = stepper_.program();
    std::vector<std::size_t> nodes;
    for (std::size_t node = last; node != first; node = *tree_[node].parent) {
      nodes.insert(nodes.begin(), node);
    }
    StepEffects effects{.changes = plain_changes(program, tree_.point(first).state, tree_.point(last).state)};
    for (const std::size_t node : nodes) {
      const std::optional<ir::Move>& move = tree_[node].hop.move;
      if (move && program.action_of(move->instance).role != ir::ActionRole::Monitor) {
        Bits state = *tree_.state_before(node);
        add_move(stepper_, *move, state, effects);
      }
    }
    return effects;
  }

  [[nodiscard]] Candidate scored(Candidate candidate, std::size_t node, const StepEffects& saved,
                                 const StepEffects& effects) const {
    candidate.node = node;
    candidate.distance = alignments_.distance(saved, effects);
    candidate.lacks_effects =
        Alignments::lacking(saved, effects) != 0 || !lacking_note(saved, effects).empty();
    candidate.other_words += saved.notes == effects.notes ? 0 : 1;
    candidate.other_choices += saved.choices == effects.choices ? 0 : 1;
    if (candidate.distance != 0 && !candidate.differs_at) {
      candidate.differs_at = tree_.point(node).position;
    }
    if (candidate.difference.empty()) {
      candidate.difference = difference_between(saved, effects);
      candidate.difference_node = node;
    }
    return candidate;
  }

  void keep_nearest(std::vector<Candidate>& arrivals) const {
    std::ranges::stable_sort(arrivals, {}, [](const Candidate& candidate) {
      return std::tuple(candidate.distance, candidate.other_words, candidate.was_helped,
                        candidate.other_choices);
    });
    std::vector<Candidate> kept;
    std::set<AlignedState> seen;
    for (Candidate& candidate : arrivals) {
      const bool is_nearest = kept.empty() || candidate.distance == kept.front().distance;
      if (is_nearest && kept.size() < widest_beam && seen.insert(tree_.point(candidate.node)).second) {
        kept.push_back(std::move(candidate));
      }
    }
    arrivals = std::move(kept);
  }

  [[nodiscard]] bool is_progress() const {
    return alignments_.property() != nullptr && alignments_.property()->kind == ir::PropertyKind::Progress;
  }

  void look_for_violation(std::size_t step) {
    for (auto candidate = beam_.begin(); candidate != beam_.end() && !result_ && !is_progress();
         ++candidate) {
      const AlignedState& point = tree_.point(candidate->node);
      const std::optional<PathClaim> claim =
          point.failed ? PathClaim() : monitor_.observe(point.state, tree_.state_before(candidate->node));
      if (claim) {
        try_claim(*candidate, {tree_.path_to(candidate->node), *claim}, step);
      }
    }
  }

  void try_claim(const Candidate& candidate, const Counterexample& counterexample, std::size_t step) {
    if (!result_ && is_confirmed(stepper_, counterexample)) {
      result_ = {.fate = Fate::Fails,
                 .step = step,
                 .differs_at = candidate.differs_at,
                 .path = counterexample.path,
                 .claim = counterexample.claim};
    }
  }

  /// The candidate's run. It has a `loop_start` if it is back in the state where some turn of the saved loop
  /// began, or if the saved run ended by standing still.
  [[nodiscard]] ir::Path closed_path(const Candidate& candidate) const {
    ir::Path path = tree_.path_to(candidate.node);
    if (!alignments_.has_loop()) {
      path.loop_start = path.moves.size();
    }
    for (const std::size_t turn : candidate.turns) {
      if (tree_.point(turn).state == tree_.point(candidate.node).state) {
        path.loop_start = tree_.path_to(turn).moves.size();
      }
    }
    return path;
  }

  /// Judges the best run at the end of the saved steps. Leaves `result_` empty if its loop has not closed
  /// yet, and may still do so in another turn.
  void finish_turn() {
    const ir::Property* property = alignments_.property();
    const Candidate& best = beam_.front();
    ir::Path path = closed_path(best);
    for (std::size_t binding = 0;
         is_progress() && path.loop_start && binding < property->parameters.binding_count(); ++binding) {
      try_claim(best, {path, {property, property->parameters.binding(binding)}}, run_.steps.size());
    }
    if (result_ || (!path.loop_start && best.turns.size() < most_turns)) {
      return;
    }
    result_ = why_it_passes(alignments_, path, tree_.point(best.node).state);
    if (result_->reason.empty()) {
      blame_difference(best, "its steps do the same, and no longer violate it");
    }
    result_->step = run_.steps.size();
    result_->differs_at = best.differs_at;
    path.loop_start.reset();
    result_->path = std::move(path);
  }

  Alignments& alignments_;
  Stepper& stepper_;
  const SavedRun& run_;
  Tolerance tolerance_;
  RunMonitor monitor_;
  RunTree tree_;
  std::vector<Candidate> beam_;
  std::optional<Followed> result_;
};

}  // namespace

Followed closest_run(Alignments& alignments, Tolerance tolerance) {
  return ClosestRun(alignments, tolerance).run();
}

}  // namespace trawl::counterexamples
