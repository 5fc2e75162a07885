// The chain's timeline is solved first. Then the chain is walked with the permutation that turns each
// representative into the actual state, and each step is found again among the paths of the actual instance.
#include "checker/symbolic/counterexample.h"

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "checker/explore/paths.h"
#include "checker/symbolic/timeline.h"
#include "checker/symbolic/values/undecidable.h"
#include "checker/symmetry/canonicaliser.h"

namespace trawl::checker::symbolic {
namespace {

using model::Bits;
using model::End;
using Times = std::vector<std::int64_t>;

constexpr std::size_t max_turns = 24;
/// The most that a timer can hold when the trace is replayed with ticks.
constexpr std::int64_t longest_countdown = std::numeric_limits<std::int64_t>::max() - 1;

[[noreturn]] void lose_track() {
  throw std::logic_error("a symbolic counterexample cannot be made concrete");
}

template <class Matches>
Branch first_of(const std::vector<Branch>& branches, const Matches& matches) {
  const auto found = std::ranges::find_if(branches, matches);
  if (found == branches.end()) {
    lose_track();
  }
  return *found;
}

RunTimeline timeline_to(const ZoneNode* last, const Assignment& values) {
  std::vector<const ZoneNode*> chain;
  for (const ZoneNode* node = last; node != nullptr; node = node->parent) {
    chain.push_back(node);
  }
  RunTimeline timeline(values);
  std::for_each(chain.rbegin(), chain.rend(), [&](const ZoneNode* node) { timeline.visit(*node); });
  return timeline;
}

class PathWriter {
 public:
  PathWriter(const SymbolicContext& context, const Symmetry& symmetry, const Assignment& values, Times times)
      : program_(context.program),
        symmetry_(symmetry),
        point_(context.constraints.only(values)),
        times_(std::move(times)),
        runner_(program_, context.constraints, nullptr),
        canonicaliser_(symmetry),
        to_actual_(symmetry.identity()),
        path_{.values = values} {
    runner_.record_choices();
  }

  void follow(const RunTimeline::Visit& visit) {
    if (const Transition* edge = visit.node->entry.edge) {
      if (edge->instance == ir::time_passes) {
        pass(*edge);
      } else {
        take(*edge, visit.durations);
      }
    }
    wait(length(visit.staying));
  }

  void open_loop() { path_.loop_start = path_.moves.size(); }

  [[nodiscard]] ir::Arguments actual_binding(const Remark& remark) const {
    const ir::Parameters& parameters = program_.properties[remark.subject].parameters;
    return symmetry_.map_binding(to_actual_, parameters, parameters.binding(remark.binding));
  }

  /// Adds the step that the remark is about, if any.
  void end_with(const Remark& remark) {
    if (remark.instance == no_instance) {
      return;
    }
    if (remark.instance == ir::time_passes) {
      wait(1);
      return;
    }
    const Bits before = actual(state_);
    const ir::InstanceId instance = actual(remark.instance);
    const std::vector<Branch> branches = branches_of(instance, before);
    add(instance, first_of(branches, [&](const Branch& branch) { return shows(remark, before, branch); }));
  }

  ir::Path finish() {
    start_loop_with_a_step();
    return std::move(path_);
  }

 private:
  [[nodiscard]] std::int64_t length(const TimeSpan& interval) const {
    return times_[interval.later] - times_[interval.earlier];
  }

  [[nodiscard]] Bits actual(const Bits& state) const {
    Bits renamed(state.size());
    symmetry_.apply(to_actual_, state.data(), renamed.data());
    return renamed;
  }

  [[nodiscard]] ir::InstanceId actual(ir::InstanceId instance) const {
    return instance == initialisation ? instance : symmetry_.map_instance(to_actual_, instance);
  }

  const std::vector<Branch>& branches_of(ir::InstanceId instance, const Bits& state) {
    return instance == initialisation ? runner_.initialise(point_)
                                      : runner_.step(instance, point_, state.data());
  }

  void wait(std::int64_t units) {
    if (units == 0) {
      return;
    }
    elapsed_ += units;
    if (longest_duration_ > longest_countdown && elapsed_ >= longest_countdown) {
      throw Undecidable("a trace waits for a duration past the limit of 2^63 - 2 units");
    }
    append_move(path_, {.instance = ir::time_passes, .units = units});
  }

  void add(ir::InstanceId instance, Branch branch) {
    if (instance == initialisation) {
      path_.init_choices = std::move(branch.choices);
    } else {
      path_.moves.push_back({instance, std::move(branch.choices)});
    }
  }

  void arrive(Bits successor) {
    Permutation used = symmetry_.identity();
    canonicaliser_.canonicalise(successor.data(), used);
    to_actual_ = used.inverse().then(to_actual_);
    state_ = std::move(successor);
  }

  void pass(const Transition& passage) {
    Bits successor = state_;
    for (const TimerId timer : passage.effect->ends) {
      model::write_bits(successor.data(), program_.timers[timer], program_.types->timer()->bits,
                        model::timer_expired);
    }
    wait(1);
    arrive(std::move(successor));
  }

  void take(const Transition& edge, const std::vector<TimeSpan>& durations) {
    const Branch original = first_of(branches_of(edge.instance, state_),
                                     [&](const Branch& branch) { return makes(edge, branch); });
    std::map<TimerId, std::int64_t> wanted;
    for (std::size_t start = 0; start < durations.size(); ++start) {
      const TimerId timer = renamed_timer(program_, symmetry_, to_actual_, original.starts[start].timer);
      wanted[timer] = length(durations[start]);
      longest_duration_ = std::max(longest_duration_, wanted[timer]);
    }
    const Bits successor = actual(original.state);
    const ir::InstanceId instance = actual(edge.instance);
    Branch branch = first_of(branches_of(instance, actual(state_)), [&](const Branch& candidate) {
      return candidate.state == successor && candidate.outcome.marks == edge.marks &&
             can_start(candidate, wanted);
    });
    for (std::size_t start = 0; start < branch.starts.size(); ++start) {
      if (const auto choice = branch.duration_choices[start]) {
        branch.choices[*choice] = wanted.at(branch.starts[start].timer);
      }
    }
    add(instance, std::move(branch));
    arrive(original.state);
  }

  /// Whether the automaton would have made `edge` from `branch`.
  bool makes(const Transition& edge, const Branch& branch) {
    if (branch.outcome.end != End::Done || branch.starts != edge.effect->starts ||
        branch.outcome.marks != edge.marks) {
      return false;
    }
    Bits representative = branch.state;
    Permutation used = symmetry_.identity();
    canonicaliser_.canonicalise(representative.data(), used);
    if (representative != edge.target->state) {
      return false;
    }
    const std::vector<TimerId>& renaming = edge.effect->renaming;
    for (TimerId timer = 0; timer < program_.timers.size(); ++timer) {
      const bool was_running = runs(program_, timer, state_);
      const bool is_running = runs(program_, timer, branch.state);
      const TimerId renamed = renaming.empty() ? timer : renaming[timer];
      if ((was_running && !is_running) != std::ranges::binary_search(edge.effect->ends, timer) ||
          (is_running && renamed_timer(program_, symmetry_, used, timer) != renamed)) {
        return false;
      }
    }
    return true;
  }

  [[nodiscard]] bool can_start(const Branch& branch, const std::map<TimerId, std::int64_t>& wanted) const {
    return branch.starts.size() == wanted.size() &&
           std::ranges::all_of(branch.starts, [&](const Restart& start) {
             const auto duration = wanted.find(start.timer);
             return duration != wanted.end() && start.lo.at(path_.values) <= duration->second &&
                    duration->second <= start.hi.at(path_.values);
           });
  }

  bool shows(const Remark& remark, const Bits& before, const Branch& branch) {
    if (!remark.in_property || branch.outcome.end != End::Done) {
      return !remark.in_property && branch.outcome.end == End::Failed;
    }
    const ir::FunctionId condition = program_.properties[remark.subject].condition;
    const auto& answers =
        runner_.evaluate(condition, actual_binding(remark), point_, branch.state.data(), before.data());
    return answers.front().truth == (remark.kind == RemarkKind::Error ? Truth::Failed : Truth::False);
  }

  /// Moves the start of a loop out of the middle of a stretch of time.
  void start_loop_with_a_step() {
    std::vector<ir::Move>& moves = path_.moves;
    const std::size_t start = path_.loop_start.value_or(0);
    if (start == 0 || start == moves.size() || moves[start].instance != ir::time_passes ||
        moves[start - 1].instance != ir::time_passes) {
      return;
    }
    const std::int64_t units = moves[start].units;
    moves[start - 1].units += units;
    moves.erase(moves.begin() + static_cast<std::ptrdiff_t>(start));
    wait(units);
  }

  const ir::Program& program_;
  const Symmetry& symmetry_;
  const Constraint* point_;
  Times times_;
  Runner runner_;
  Canonicaliser canonicaliser_;
  /// The representative of the present state.
  Bits state_ = program_.blank_state;
  Permutation to_actual_;
  ir::Path path_;
  Wide elapsed_ = 0;
  std::int64_t longest_duration_ = 0;
};

}  // namespace

PropertyFinding refutation(const SymbolicContext& context, const Symmetry& symmetry, const Sighting& sighting,
                           const Assignment& values) {
  RunTimeline timeline = timeline_to(sighting.node, values);
  if (sighting.passage != nullptr) {
    timeline.pass(*sighting.passage);
  }
  std::optional<Times> times = context.constraints.solver().schedule(timeline.timing());
  if (!times) {
    lose_track();
  }
  PathWriter writer(context, symmetry, values, std::move(*times));
  for (const RunTimeline::Visit& visit : timeline.visits()) {
    writer.follow(visit);
  }
  PropertyFinding finding{.status = Status::Refuted};
  if (sighting.remark->kind == RemarkKind::Violation) {
    finding.binding = writer.actual_binding(*sighting.remark);
  }
  writer.end_with(*sighting.remark);
  finding.path = writer.finish();
  return finding;
}

std::optional<ir::Path> lasso(const SymbolicContext& context, const ZoneNode& head,
                              std::span<const ZoneNode> cycle, const Assignment& values) {
  RunTimeline timeline = timeline_to(&head, values);
  const std::size_t stem_length = timeline.visits().size();
  timeline.open_loop();
  for (std::size_t turn = 0; turn < max_turns; ++turn) {
    for (const ZoneNode& node : cycle) {
      timeline.visit(node);
    }
    if (std::optional<Times> times = context.constraints.solver().schedule(timeline.timing())) {
      const Symmetry none(context.program, false);
      PathWriter writer(context, none, values, std::move(*times));
      for (std::size_t visit = 0; visit < timeline.visits().size(); ++visit) {
        writer.follow(timeline.visits()[visit]);
        if (visit + 1 == stem_length) {
          writer.open_loop();
        }
      }
      return writer.finish();
    }
    context.poll();
  }
  return std::nullopt;
}

}  // namespace trawl::checker::symbolic
