#include "counterexamples/follow/alignment.h"

#include <algorithm>
#include <limits>

#include "counterexamples/replay/run_monitor.h"

namespace trawl::counterexamples {
namespace {

using model::End;

constexpr std::int64_t any_units = std::numeric_limits<std::int64_t>::max();

/// Arguments are matched by name or, where only the names changed, by position. A new one may have any value.
bool same_arguments(const SavedStep& saved, const SavedStep& step) {
  for (std::size_t position = 0; position < step.arguments.size(); ++position) {
    auto old = std::ranges::find(saved.arguments, step.arguments[position].name, &NamedValue::name);
    if (old == saved.arguments.end() && saved.arguments.size() == step.arguments.size()) {
      old = saved.arguments.begin() + static_cast<std::ptrdiff_t>(position);
    }
    if (old != saved.arguments.end() && old->value != step.arguments[position].value) {
      return false;
    }
  }
  return true;
}

std::vector<ir::InstanceId> find_namesakes(const ir::Program& program, const SavedStep& saved,
                                           bool needs_fairness) {
  std::vector<ir::InstanceId> found;
  for (const ir::Action& action : program.actions) {
    const bool is_copy = action.role == ir::ActionRole::FairOutcome || action.role == ir::ActionRole::Urgency;
    const bool counts = action.role == ir::ActionRole::Declared || (is_copy && needs_fairness);
    if (!counts || saved.units != 0 || action.full_name() != saved.action) {
      continue;
    }
    for (std::size_t binding = 0; binding < action.parameters.binding_count(); ++binding) {
      const auto instance = static_cast<ir::InstanceId>(action.first_instance + binding);
      const SavedStep step = step_of(program, instance);
      if (same_arguments(saved, step)) {
        found.insert(step.picked == saved.picked ? found.begin() : found.end(), instance);
      }
    }
  }
  return found;
}

AlignedState past_step(const AlignedState& point) {
  return {.state = point.state, .position = point.position + 1, .failed = point.failed};
}

StepEffects effects_of(Stepper& stepper, const ir::Move& move, const Bits& before) {
  StepEffects effects;
  Bits after = before;
  add_move(stepper, move, after, effects);
  effects.changes = plain_changes(stepper.program(), before, after);
  return effects;
}

bool has_change(const StepEffects& effects, const Change& change) {
  return std::ranges::any_of(effects.changes, [&](const Change& other) {
    return other.name == change.name && other.after == change.after;
  });
}

/// "Manager[Id1].cache[Pod2]" is a cell of Manager.cache.
bool is_cell_of(const ir::Variable& variable, const std::string& cell) {
  std::string path;
  int depth = 0;
  for (const char byte : cell + ".") {
    depth += byte == '[' ? 1 : 0;
    path.append(depth == 0 ? 1 : 0, byte);
    depth -= byte == ']' ? 1 : 0;
  }
  return path.starts_with((variable.component.empty() ? "" : variable.component + ".") + variable.name + ".");
}

bool may_have_changed(const ir::Action& action, const SavedRun& run) {
  return run.has_other_library && action.span.in_library();
}

}  // namespace

std::size_t RunTree::add(AlignedMove hop, std::optional<std::size_t> parent) {
  nodes_.push_back({std::move(hop), parent});
  return nodes_.size() - 1;
}

const Bits* RunTree::state_before(std::size_t node) const {
  const Node& entry = nodes_[node];
  return entry.parent && entry.hop.move ? &point(*entry.parent).state : nullptr;
}

ir::Path RunTree::path_to(std::size_t node) const {
  ir::Path path;
  const Node* entry = &nodes_[node];
  for (; entry->parent; entry = &nodes_[*entry->parent]) {
    if (entry->hop.move) {
      path.moves.push_back(*entry->hop.move);
    }
  }
  path.init_choices = entry->hop.move.value_or(ir::Move()).choices;
  std::ranges::reverse(path.moves);
  return path;
}

Alignments::Alignments(Stepper& stepper, const SavedRun& run, const ir::Property* property,
                       std::function<void()> poll)
    : stepper_(stepper), program_(stepper.program()), run_(run), property_(property), poll_(std::move(poll)) {
  const bool needs_fairness = property != nullptr && property->kind == ir::PropertyKind::Progress;
  for (const Change& change : run.start.changes) {
    known_cells_.insert(change.name);
  }
  for (const SavedStep& step : run.steps) {
    poll_();
    namesakes_.push_back(find_namesakes(program_, step, needs_fairness));
    for (const Change& change : step.effects.changes) {
      known_cells_.insert(change.name);
    }
  }
  const std::set<std::string> old_actions(run.actions.begin(), run.actions.end());
  for (ir::InstanceId instance = 0; instance < program_.instances.size(); ++instance) {
    const ir::Action& action = program_.action_of(instance);
    if (action.role == ir::ActionRole::Monitor) {
      observers_.push_back(instance);
    } else if (action.role == ir::ActionRole::Declared && !action.is_optional &&
               (!old_actions.contains(action.full_name()) || may_have_changed(action, run))) {
      newcomers_.push_back(instance);
    }
  }
}

bool Alignments::is_newcomer(ir::InstanceId instance) const {
  return std::ranges::binary_search(newcomers_, instance);
}

bool Alignments::is_obsolete(std::size_t position) const {
  const std::vector<Change>& changes = run_.steps[position].effects.changes;
  const auto exists = [&](const Change& change) {
    return std::ranges::any_of(
        program_.variables, [&](const ir::Variable& variable) { return is_cell_of(variable, change.name); });
  };
  return namesakes_[position].empty() && !changes.empty() && std::ranges::none_of(changes, exists);
}

std::size_t Alignments::lacking(const StepEffects& saved, const StepEffects& effects) {
  const auto changes = std::ranges::count_if(
      saved.changes, [&](const Change& change) { return !has_change(effects, change); });
  return static_cast<std::size_t>(changes) + (saved.faults.empty() || saved.faults == effects.faults ? 0 : 1);
}

std::size_t Alignments::distance(const StepEffects& saved, const StepEffects& effects) const {
  const auto besides = std::ranges::count_if(effects.changes, [&](const Change& change) {
    return known_cells_.contains(change.name) && !has_change(saved, change);
  });
  return lacking(saved, effects) + static_cast<std::size_t>(besides) +
         (saved.pauses == effects.pauses ? 0 : 1);
}

std::vector<AlignedMove> Alignments::starts(Tolerance tolerance) {
  return outcomes({program_.blank_state}, run_.start, tolerance, [&](Bits& state, model::Choices& choices) {
    return stepper_.interpreter().run(program_.init, {}, state.data(), choices);
  });
}

std::vector<AlignedMove> Alignments::hops(const AlignedState& from, Tolerance tolerance) {
  std::vector<AlignedMove> hops;
  if (from.failed) {
    return hops;
  }
  poll_();
  add_observer(from, hops);
  if (from.position == run_.steps.size()) {
    if (has_loop()) {
      hops.push_back({.to = {from.state, run_.loop_start.value_or(0)}});
    }
  } else if (run_.steps[from.position].units != 0) {
    add_wait(from, tolerance, hops);
  } else {
    add_action(from, tolerance, hops);
  }
  if (tolerance != Tolerance::Exact && !newcomers_.empty() && needs_newcomers(from, tolerance, hops)) {
    add_newcomers(from, hops);
  }
  return hops;
}

std::vector<AlignedMove> Alignments::outcomes(const AlignedState& from, const StepEffects& saved,
                                              Tolerance tolerance, const Runner& run) {
  std::vector<AlignedMove> hops;
  const auto take = [&](model::Choices& choices, bool is_scripted) {
    AlignedState to = from;
    const model::Outcome outcome = run(to.state, choices);
    poll_();
    to.failed = outcome.end == End::Failed;
    const bool is_possible = outcome.end == End::Done || (to.failed && property_ == nullptr);
    const bool is_wanted = is_scripted ? choices.followed_script() : choices.values() != saved.choices;
    if (is_possible && is_wanted && (!outcome.injected || !saved.faults.empty())) {
      to.state = to.failed ? from.state : to.state;
      hops.push_back({ir::Move{.choices = choices.values()}, std::move(to)});
    }
  };
  model::Choices script(saved.choices);
  take(script, true);
  if (tolerance != Tolerance::Exact) {
    model::Choices choices;
    do {
      take(choices, false);
    } while (choices.advance());
  }
  return hops;
}

std::vector<AlignedMove> Alignments::steps_of(ir::InstanceId instance, const AlignedState& from,
                                              Tolerance tolerance) {
  std::vector<AlignedMove> steps =
      outcomes(from, run_.steps[from.position].effects, tolerance,
               [&](Bits& state, model::Choices& choices) { return stepper_.step(instance, state, choices); });
  for (AlignedMove& step : steps) {
    step.move->instance = instance;
  }
  return steps;
}

/// Adds the moves by which `instance` can take the next saved step. Returns whether there are any.
bool Alignments::add_steps(ir::InstanceId instance, const AlignedState& from, Tolerance tolerance,
                           std::vector<AlignedMove>& hops) {
  std::vector<AlignedMove> steps = steps_of(instance, from, tolerance);
  for (AlignedMove& step : steps) {
    hops.push_back({step.move, past_step(step.to)});
    if (tolerance != Tolerance::Exact && !step.to.failed &&
        is_unfinished(program_, instance, step.to.state)) {
      step.to.acting = instance;
      hops.push_back(std::move(step));
    }
  }
  return !steps.empty();
}

void Alignments::add_action(const AlignedState& from, Tolerance tolerance, std::vector<AlignedMove>& hops) {
  const bool is_wide = tolerance == Tolerance::Wide;
  if (from.acting) {
    // The instance is in mid-step and cannot go on: the changed model may sleep here, where the saved one did
    // not.
    if (!add_steps(*from.acting, from, tolerance, hops) && is_wide) {
      if (const std::int64_t units = units_at_once(stepper_, from.state, any_units); units != 0) {
        hops.push_back({ir::Move{.instance = ir::time_passes, .units = units}, from});
        stepper_.pass_time(hops.back().to.state, units);
      }
    }
    return;
  }
  const SavedStep& step = run_.steps[from.position];
  const std::vector<ir::InstanceId>& instances = namesakes_[from.position];
  bool may_be_left_out = instances.empty() || (step.effects.pauses && step.effects.changes.empty());
  for (const ir::InstanceId instance : instances) {
    const bool has_finished = step.resumes && !is_unfinished(program_, instance, from.state);
    may_be_left_out = may_be_left_out || has_finished ||
                      (is_wide && !stepper_.is_ready(instance, from.state) &&
                       may_have_changed(program_.action_of(instance), run_));
    if (is_wide || !has_finished) {
      add_steps(instance, from, tolerance, hops);
    }
  }
  if (instances.empty()) {
    add_stand_ins(from, hops);
  }
  if (is_wide && may_be_left_out) {
    hops.push_back({.to = past_step(from)});
  }
}

void Alignments::add_stand_ins(const AlignedState& from, std::vector<AlignedMove>& hops) {
  const SavedStep& step = run_.steps[from.position];
  for (ir::InstanceId instance = 0; instance < program_.instances.size(); ++instance) {
    if (program_.action_of(instance).role != ir::ActionRole::Declared ||
        is_unfinished(program_, instance, from.state) != step.resumes) {
      continue;
    }
    for (const AlignedMove& hop : steps_of(instance, from, Tolerance::Close)) {
      const StepEffects effects = effects_of(stepper_, *hop.move, from.state);
      const bool says_the_same = !effects.notes.empty() && effects.notes == step.effects.notes;
      if (says_the_same || distance(step.effects, effects) == 0) {
        hops.push_back({hop.move, past_step(hop.to)});
      }
    }
  }
}

void Alignments::add_wait(const AlignedState& from, Tolerance tolerance, std::vector<AlignedMove>& hops) {
  const bool is_wide = tolerance == Tolerance::Wide;
  const std::int64_t left = run_.steps[from.position].units - from.waited;
  const std::int64_t units = units_at_once(stepper_, from.state, left == 0 ? any_units : left);
  const bool is_over =
      units == 0 && (is_wide || !program_.any_timer_runs(from.state.data()) || is_urgent_next(from));
  if (is_over || (is_wide && from.waited == 0)) {
    hops.push_back({.to = past_step(from)});
  }
  if (units == 0) {
    return;
  }
  AlignedMove hop{ir::Move{.instance = ir::time_passes, .units = units}, from};
  stepper_.pass_time(hop.to.state, units);
  hop.to.waited += std::min(units, left);
  if (units == left || (is_wide && units == stepper_.time_to_expiry(from.state))) {
    hops.push_back({hop.move, past_step(hop.to)});
  }
  if (units < left || is_wide) {
    hops.push_back(std::move(hop));
  }
}

/// Whether time is held back by the very step that follows the saved wait, so that the wait may end early.
bool Alignments::is_urgent_next(const AlignedState& from) {
  const std::size_t next = from.position + 1;
  return next < run_.steps.size() && std::ranges::any_of(
                                         namesakes_[next],
                                         [&](ir::InstanceId instance) {
                                           return program_.action_of(instance).is_urgent &&
                                                  stepper_.is_ready(instance, from.state);
                                         });
}

bool Alignments::needs_newcomers(const AlignedState& from, Tolerance tolerance,
                                 const std::vector<AlignedMove>& hops) {
  const auto kind = property_ == nullptr ? ir::PropertyKind::Invariant : property_->kind;
  // New actions may have to run at any point for a loop to be fair, and at the end for the run to come to
  // rest.
  if (tolerance == Tolerance::Wide && kind == ir::PropertyKind::Progress) {
    return true;
  }
  if (from.position == run_.steps.size()) {
    return kind == ir::PropertyKind::Final;
  }
  const SavedStep& step = run_.steps[from.position];
  if (step.units != 0) {
    return program_.any_timer_runs(from.state.data()) && !stepper_.time_can_pass(from.state);
  }
  return !is_obsolete(from.position) && std::ranges::none_of(hops, [&](const AlignedMove& hop) {
    if (!hop.move || hop.move->instance == ir::time_passes ||
        program_.action_of(hop.move->instance).role == ir::ActionRole::Monitor) {
      return false;
    }
    const StepEffects effects = effects_of(stepper_, *hop.move, from.state);
    return from.acting || (lacking(step.effects, effects) == 0 && effects.notes == step.effects.notes);
  });
}

void Alignments::add_newcomers(const AlignedState& from, std::vector<AlignedMove>& hops) {
  for (const ir::InstanceId instance : newcomers_) {
    const ir::Arguments& arguments = program_.instances[instance].arguments;
    if (stepper_.interpreter()
            .evaluate(program_.action_of(instance).guard, arguments, from.state.data())
            .end == End::Dropped) {
      continue;
    }
    const auto run = [&](Bits& state, model::Choices& choices) {
      return stepper_.step(instance, state, choices);
    };
    for (AlignedMove& hop : outcomes(from, {}, Tolerance::Close, run)) {
      hop.move->instance = instance;
      hops.push_back(std::move(hop));
    }
  }
}

void Alignments::add_observer(const AlignedState& from, std::vector<AlignedMove>& hops) {
  for (const ir::InstanceId instance : observers_) {
    // The window of a rate is best opened just before a step that it counts.
    const bool is_too_early =
        program_.action_of(instance).is_optional && from.waited != 0 && program_.properties.front().is_rate;
    AlignedState to = from;
    model::Choices none;
    const End end = is_too_early ? End::Dropped : stepper_.step(instance, to.state, none).end;
    to.failed = end == End::Failed;
    if (end == End::Done || (to.failed && property_ == nullptr)) {
      hops.push_back({ir::Move{.instance = instance}, std::move(to)});
    }
  }
}

}  // namespace trawl::counterexamples
