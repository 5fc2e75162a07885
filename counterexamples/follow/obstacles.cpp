#include "counterexamples/follow/obstacles.h"

#include <fmt/format.h>

#include <algorithm>

#include "counterexamples/narrate/naming.h"

namespace trawl::counterexamples {
namespace {

using model::End;

SourceLine users_place(Span span) {
  return span.in_library() ? SourceLine() : place_of(span);
}

Followed blocked(std::string reason, Span span = {}) {
  return {.fate = Fate::Blocked,
          .reason = std::move(reason),
          .place = users_place(span),
          .is_plumbing = span.in_library()};
}

/// A site inside a function of the library has the place of the user's call, but quotes the library's
/// condition.
bool quotes_library(const ir::Program& program, const ir::Site& site) {
  std::string_view condition = site.text;
  for (const std::string_view lead : {"it needs ", "some "}) {
    condition.remove_prefix(condition.starts_with(lead) ? lead.size() : 0);
  }
  const auto has_it = [&](const SourcePtr& source) {
    return source->is_library() && source->text().find(condition) != std::string::npos;
  };
  return site.span.source != nullptr && site.span.source->text().find(condition) == std::string::npos &&
         std::ranges::any_of(program.imports, has_it);
}

std::optional<Followed> obstacle_of(const ir::Program& program, const model::Outcome& outcome) {
  if (outcome.end == End::Done || outcome.end == End::Interrupted) {
    return std::nullopt;
  }
  const ir::Site& site = program.sites[outcome.site];
  Followed obstacle = blocked(site.text, site.span);
  obstacle.is_plumbing =
      site.kind == ir::SiteKind::Drop && (site.span.in_library() || quotes_library(program, site));
  if (outcome.end == End::Failed) {
    obstacle.reason = "it ends in a model error: " + site.describe(outcome.value);
  } else if (outcome.end == End::Cut) {
    obstacle.reason = "it is cut: " + site.text;
    obstacle.fate = site.allowed ? Fate::Blocked : Fate::Undecided;
  }
  return obstacle;
}

/// Where `instance` waits for an `on start` block, whose place is `span`: what stops that block in turn.
std::optional<Followed> obstacle_to_start_up(Stepper& stepper, ir::InstanceId instance, Span span,
                                             const Bits& state) {
  const ir::Program& program = stepper.program();
  const ir::Arguments& arguments = program.instances[instance].arguments;
  for (ir::InstanceId other = 0; other < program.instances.size(); ++other) {
    const ir::Action& action = program.action_of(other);
    const ir::Arguments& index = program.instances[other].arguments;
    const bool is_its_start = action.span.source == span.source && action.span.begin == span.begin &&
                              std::ranges::mismatch(index, arguments).in1 == index.end();
    if (!is_its_start || stepper.interpreter().evaluate(action.guard, index, state.data()).end != End::Done) {
      continue;
    }
    Bits next = state;
    model::Choices choices;
    if (std::optional<Followed> obstacle = obstacle_of(program, stepper.step(other, next, choices))) {
      obstacle->reason = "it cannot start up: " + obstacle->reason;
      return obstacle;
    }
  }
  return std::nullopt;
}

/// What stops the path with these choices. Where they no longer fit, it takes the first outcome.
std::optional<Followed> obstacle_of(Stepper& stepper, const ir::Move& move, const Bits& before,
                                    bool must_fit) {
  Bits state = before;
  model::Choices script(move.choices);
  const model::Outcome outcome = stepper.step(move.instance, state, script);
  if (outcome.end == End::Dropped && script.taken() == 0) {
    const Span span = stepper.program().sites[outcome.site].span;
    if (std::optional<Followed> deeper = obstacle_to_start_up(stepper, move.instance, span, before)) {
      return deeper;
    }
  }
  const bool fits = script.taken() <= move.choices.size() &&
                    std::ranges::equal(script.values(), std::span(move.choices).first(script.taken()));
  return fits || !must_fit ? obstacle_of(stepper.program(), outcome) : std::nullopt;
}

/// The obstacle to the first path that meets one, or else to them all.
Followed first_obstacle(Stepper& stepper, ir::InstanceId instance, const Bits& state) {
  std::optional<Followed> obstacle;
  stepper.for_each_path(instance, state,
                        [&](const model::Outcome& outcome, const Bits&, const model::Choices&) {
                          obstacle = obstacle_of(stepper.program(), outcome);
                          return !obstacle;
                        });
  return obstacle.value_or(blocked("it needs a fault that the trace does not have here",
                                   stepper.program().action_of(instance).span));
}

Followed obstacle_to_time(Stepper& stepper, Bits state, std::int64_t wanted) {
  const ir::Program& program = stepper.program();
  std::int64_t passed = 0;
  while (passed < wanted) {
    const std::int64_t units = units_at_once(stepper, state, wanted - passed);
    if (units == 0) {
      break;
    }
    stepper.pass_time(state, units);
    passed += units;
  }
  for (ir::InstanceId instance = 0; instance < program.instances.size(); ++instance) {
    const ir::Action& action = program.action_of(instance);
    if (action.is_urgent &&
        (action.role == ir::ActionRole::Declared || action.role == ir::ActionRole::Urgency) &&
        stepper.is_ready(instance, state)) {
      return blocked(fmt::format("{} is urgent, and must run after {} of the {} units",
                                 step_of(program, instance).instance, passed, wanted),
                     action.span);
    }
  }
  return blocked("an urgent step must come first");
}

Followed must_run(const ir::Program& program, const char* consequence, properties::Obligation obligation) {
  if (obligation >= program.instances.size()) {
    return {.fate = Fate::Passes, .reason = fmt::format("{}: time must pass", consequence)};
  }
  return {.fate = Fate::Passes,
          .reason = fmt::format("{}: {} must run", consequence, step_of(program, obligation).instance),
          .place = users_place(program.action_of(obligation).span)};
}

}  // namespace

properties::Obligations neglected_by_loop(Stepper& stepper, const ir::Path& path) {
  const Replay run = replay(stepper, path, {.is_refuted = false});
  std::vector<properties::CycleStep> cycle;
  for (std::size_t moment = run.loop_start.value_or(0); moment + 1 < run.moments.size(); ++moment) {
    const Moment& next = run.moments[moment + 1];
    cycle.push_back({stepper.demands(run.moments[moment].state)});
    if (next.state != run.moments[moment].state) {
      cycle.back().taken = stepper.taken_by(path.moves[next.moves - 1], run.moments[moment].state);
    }
  }
  return properties::neglected(stepper.fairness(), cycle);
}

std::optional<Followed> obstacle_at_start(Alignments& alignments, bool has_no_other) {
  const ir::Program& program = alignments.stepper().program();
  Bits state = program.blank_state;
  model::Choices script(alignments.run().start.choices);
  const model::Outcome outcome =
      alignments.stepper().interpreter().run(program.init, {}, state.data(), script);
  const std::optional<Followed> obstacle = obstacle_of(program, outcome);
  if (has_no_other) {
    return obstacle.value_or(blocked("it needs a fault that the trace does not have", program.init_span));
  }
  return script.followed_script() ? obstacle : std::nullopt;
}

std::optional<Followed> obstacle_in_step(Alignments& alignments, const Bits& state, std::size_t position,
                                         const Bits* nearest) {
  Stepper& stepper = alignments.stepper();
  const ir::Program& program = stepper.program();
  const SavedStep& step = alignments.run().steps[position];
  if (step.units != 0) {
    return obstacle_to_time(stepper, state, step.units);
  }
  if (alignments.namesakes(position).empty()) {
    return nearest == nullptr ? std::optional(blocked("the model has no such step")) : std::nullopt;
  }
  const ir::InstanceId instance = alignments.namesakes(position).front();
  if (step.resumes && !is_unfinished(program, instance, state)) {
    return blocked("it now ends before this step", program.action_of(instance).span);
  }
  if (auto obstacle = obstacle_of(stepper, {instance, step.effects.choices}, state, true)) {
    return obstacle;
  }
  if (nearest == nullptr) {
    return first_obstacle(stepper, instance, state);
  }
  // The saved step ran to its end, but the changed model may pause half way and then be unable to go on.
  if (!step.effects.pauses && is_unfinished(program, instance, *nearest) &&
      !stepper.is_ready(instance, *nearest)) {
    return obstacle_of(stepper, {instance}, *nearest, false);
  }
  return std::nullopt;
}

Followed why_it_passes(Alignments& alignments, const ir::Path& path, const Bits& state) {
  Stepper& stepper = alignments.stepper();
  const ir::Program& program = stepper.program();
  const ir::Property* property = alignments.property();
  if (property == nullptr) {
    return {.fate = Fate::Passes};
  }
  const bool is_progress = property->kind == ir::PropertyKind::Progress;
  if (is_progress && alignments.has_loop()) {
    const properties::Obligations neglected =
        path.loop_start ? neglected_by_loop(stepper, path) : properties::Obligations();
    if (!neglected.empty() && neglected.front() != stepper.fairness().repetition()) {
      Followed unfair = must_run(program, "its loop cannot go on for ever", neglected.front());
      unfair.is_unfair = true;
      return unfair;
    }
  } else if (is_progress || property->kind == ir::PropertyKind::Final) {
    if (const properties::Demands demands = stepper.demands(state);
        !demands.quiescent && !demands.between_rounds) {
      return must_run(program, "the run cannot stop here", demands.owed.front());
    }
  }
  return {.fate = Fate::Passes};
}

}  // namespace trawl::counterexamples
