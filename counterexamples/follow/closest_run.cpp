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
  /// Of its last step, whose notes count among its effects.
  std::size_t distance = 0;
  bool lacks_effects = false;
  /// Over the whole run.
  std::size_t other_words = 0;
  std::size_t other_choices = 0;
  std::optional<std::size_t> differs_at;
  std::string difference;
  /// The nodes at which it began each turn of the loop.
  std::vector<std::size_t> turns;
};

/// The first note of `saved` that `deed` does not have.
std::string lacking_note(const Deed& saved, const Deed& deed) {
  const auto lacking = std::ranges::find_if(
      saved.notes, [&](const std::string& note) { return std::ranges::count(deed.notes, note) == 0; });
  return lacking == saved.notes.end() ? "" : *lacking;
}

std::string difference_between(const Deed& saved, const Deed& deed, std::size_t step) {
  const std::string who = step == 0 ? "the start" : fmt::format("step {}", step);
  if (const std::string note = lacking_note(saved, deed); !note.empty()) {
    const std::string instead = lacking_note(deed, saved);
    return instead.empty() ? fmt::format("{} no longer says \"{}\"", who, note)
                           : fmt::format("{} says \"{}\" instead of \"{}\"", who, instead, note);
  }
  for (const Change& change : saved.changes) {
    if (Tracks::lacking({.changes = {change}}, deed) != 0) {
      return fmt::format("{} no longer makes {} {}", who, change.name, change.after);
    }
  }
  return "";
}

class ClosestRun {
 public:
  ClosestRun(Tracks& tracks, Latitude latitude)
      : tracks_(tracks),
        stepper_(tracks.stepper()),
        run_(tracks.run()),
        latitude_(latitude),
        watch_(stepper_, tracks.property()) {}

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
    for (Hop& hop : tracks_.starts(latitude_)) {
      const Deed deed = deed_of_init(stepper_, hop.move->choices);
      arrivals.push_back(scored({}, trail_.add(std::move(hop), std::nullopt), run_.start, deed));
    }
    keep_nearest(arrivals);
    if (arrivals.empty() || arrivals.front().lacks_effects) {
      result_ = obstacle_at_start(tracks_, arrivals.empty());
    }
    beam_ = std::move(arrivals);
    look_for_violation(0);
  }

  void take_step(std::size_t position) {
    std::vector<Candidate> arrivals;
    std::set<Point> seen;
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
      result_ = obstacle_in_step(tracks_, trail_.point(began).state, position,
                                 arrivals.empty() ? nullptr : &trail_.point(arrivals.front().node).state);
    }
    if (result_) {
      result_->step = position + 1;
      result_->differs_at = beam_.front().differs_at;
      result_->path = trail_.path_to(began);
      return;
    }
    beam_ = std::move(arrivals);
    look_for_violation(position + 1);
  }

  /// Returns the furthest node that new actions lead to before the step begins.
  std::size_t add_arrivals(const Candidate& from, std::size_t position, std::set<Point>& seen,
                           std::vector<Candidate>& arrivals) {
    const SavedStep& step = run_.steps[position];
    const Point origin{trail_.point(from.node).state, position};
    const std::size_t first = trail_.add({.to = origin}, from.node);
    std::size_t furthest = first;
    seen.insert(origin);
    for (std::size_t node = first; node < trail_.size(); ++node) {
      const Point point = trail_.point(node);
      if (point.position != position || point.failed) {
        arrivals.push_back(arrival(from, step, first, node));
        continue;
      }
      furthest = !point.acting && is_by_newcomer(node) && step.units == 0 ? node : furthest;
      for (Hop& hop : tracks_.hops(point, latitude_)) {
        if (hop.to.position != position || seen.insert(hop.to).second) {
          trail_.add(std::move(hop), node);
        }
      }
    }
    if (tracks_.is_obsolete(position) || (step.resumes && was_done_earlier(from.node, position))) {
      arrivals.push_back(
          scored(from, trail_.add({.to = {origin.state, position + 1}}, first), step.deed, step.deed));
      arrivals.back().began = first;
      arrivals.back().was_helped = false;
    }
    return furthest;
  }

  [[nodiscard]] bool is_by_newcomer(std::size_t node) const {
    const std::optional<ir::Move>& move = trail_[node].hop.move;
    return move && tracks_.is_newcomer(move->instance);
  }

  /// The run that takes `step` by the hops from `first` to `last`.
  Candidate arrival(Candidate from, const SavedStep& step, std::size_t first, std::size_t last) {
    from.began = first;
    from.was_helped = false;
    for (std::size_t node = *trail_[last].parent; node != first; node = *trail_[node].parent) {
      from.was_helped = from.was_helped || is_by_newcomer(node);
      if (from.began == first && is_by_newcomer(node) && !trail_.point(node).acting) {
        from.began = node;
      }
    }
    const Deed deed = step.units != 0 ? Deed() : deed_between(from.began, last);
    return scored(std::move(from), last, step.deed, deed);
  }

  /// Whether the model no longer pauses before this step, which its instance's last step therefore included.
  bool was_done_earlier(std::size_t node, std::size_t position) {
    const ir::Program& program = stepper_.program();
    const std::vector<ir::InstanceId>& instances = tracks_.namesakes(position);
    const Deed& saved = run_.steps[position].deed;
    for (; trail_[node].parent; node = *trail_[node].parent) {
      const Hop& hop = trail_[node].hop;
      if (hop.move && std::ranges::find(instances, hop.move->instance) != instances.end()) {
        const Deed done{.changes = plain_changes(program, *trail_.state_before(node), hop.to.state)};
        const bool did_some = std::ranges::any_of(saved.changes, [&](const Change& change) {
          return std::ranges::find(done.changes, change.name, &Change::name) != done.changes.end();
        });
        return !is_unfinished(program, hop.move->instance, hop.to.state) &&
               (saved.changes.empty() || did_some);
      }
    }
    return false;
  }

  Deed deed_between(std::size_t first, std::size_t last) {
    const ir::Program& program = stepper_.program();
    std::vector<std::size_t> nodes;
    for (std::size_t node = last; node != first; node = *trail_[node].parent) {
      nodes.insert(nodes.begin(), node);
    }
    Deed deed{.changes = plain_changes(program, trail_.point(first).state, trail_.point(last).state)};
    for (const std::size_t node : nodes) {
      const std::optional<ir::Move>& move = trail_[node].hop.move;
      if (move && program.action_of(move->instance).role != ir::ActionRole::Monitor) {
        Bits state = *trail_.state_before(node);
        add_move(stepper_, *move, state, deed);
      }
    }
    return deed;
  }

  [[nodiscard]] Candidate scored(Candidate candidate, std::size_t node, const Deed& saved,
                                 const Deed& deed) const {
    candidate.node = node;
    candidate.distance = tracks_.distance(saved, deed);
    candidate.lacks_effects = Tracks::lacking(saved, deed) != 0 || !lacking_note(saved, deed).empty();
    candidate.other_words += saved.notes == deed.notes ? 0 : 1;
    candidate.other_choices += saved.choices == deed.choices ? 0 : 1;
    if (candidate.distance != 0 && !candidate.differs_at) {
      candidate.differs_at = trail_.point(node).position;
    }
    if (candidate.difference.empty()) {
      candidate.difference = difference_between(saved, deed, trail_.point(node).position);
    }
    return candidate;
  }

  void keep_nearest(std::vector<Candidate>& arrivals) const {
    std::ranges::stable_sort(arrivals, {}, [](const Candidate& candidate) {
      return std::tuple(candidate.distance, candidate.other_words, candidate.was_helped,
                        candidate.other_choices);
    });
    std::vector<Candidate> kept;
    std::set<Point> seen;
    for (Candidate& candidate : arrivals) {
      const bool is_nearest = kept.empty() || candidate.distance == kept.front().distance;
      if (is_nearest && kept.size() < widest_beam && seen.insert(trail_.point(candidate.node)).second) {
        kept.push_back(std::move(candidate));
      }
    }
    arrivals = std::move(kept);
  }

  [[nodiscard]] bool is_progress() const {
    return tracks_.property() != nullptr && tracks_.property()->kind == ir::PropertyKind::Progress;
  }

  void look_for_violation(std::size_t step) {
    for (auto candidate = beam_.begin(); candidate != beam_.end() && !result_ && !is_progress();
         ++candidate) {
      const Point& point = trail_.point(candidate->node);
      const std::optional<Claim> claim =
          point.failed ? Claim() : watch_.observe(point.state, trail_.state_before(candidate->node));
      if (claim) {
        try_claim(*candidate, {trail_.path_to(candidate->node), *claim}, step);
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

  /// Its run, with a `loop_start` if it has come back to where some turn began, or is to stand still.
  [[nodiscard]] ir::Path closed_path(const Candidate& candidate) const {
    ir::Path path = trail_.path_to(candidate.node);
    if (!tracks_.has_loop()) {
      path.loop_start = path.moves.size();
    }
    for (const std::size_t turn : candidate.turns) {
      if (trail_.point(turn).state == trail_.point(candidate.node).state) {
        path.loop_start = trail_.path_to(turn).moves.size();
      }
    }
    return path;
  }

  /// Leaves no result if the loop is worth another turn.
  void finish_turn() {
    const ir::Property* property = tracks_.property();
    const Candidate& best = beam_.front();
    ir::Path path = closed_path(best);
    for (std::size_t binding = 0;
         is_progress() && path.loop_start && binding < property->parameters.binding_count(); ++binding) {
      try_claim(best, {path, {property, property->parameters.binding(binding)}}, run_.steps.size());
    }
    if (result_ || (!path.loop_start && best.turns.size() < most_turns)) {
      return;
    }
    result_ = why_it_passes(tracks_, path, trail_.point(best.node).state);
    if (result_->reason.empty()) {
      result_->reason =
          best.difference.empty() ? "its steps do the same, and no longer violate it" : best.difference;
    }
    result_->step = run_.steps.size();
    result_->differs_at = best.differs_at;
    path.loop_start.reset();
    result_->path = std::move(path);
  }

  Tracks& tracks_;
  Stepper& stepper_;
  const SavedRun& run_;
  Latitude latitude_;
  Watch watch_;
  Trail trail_;
  std::vector<Candidate> beam_;
  std::optional<Followed> result_;
};

}  // namespace

Followed closest_run(Tracks& tracks, Latitude latitude) {
  return ClosestRun(tracks, latitude).run();
}

}  // namespace trawl::counterexamples
