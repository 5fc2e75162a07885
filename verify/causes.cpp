#include "verify/causes.h"

#include <fmt/format.h>

#include <algorithm>

#include "checker/explore/watchdog.h"
#include "counterexamples/narrate/recording.h"
#include "counterexamples/races/other_causes.h"
#include "verify/traces.h"
#include "verify/verdicts.h"

namespace trawl::verify {
namespace {

using counterexamples::Exclusion;

/// The search for another cause runs on the interpreter, so this takes some seconds.
constexpr std::uint64_t usual_states = 200'000;
constexpr std::size_t most_searches = 10;

/// The model on which the violation's trace runs: with its symbolic values, and its observer if it has one.
model::Model model_of(CheckRequest& request, const PropertyReport& violation) {
  const counterexamples::SavedTrace& saved = violation.saved.value();
  const std::optional<std::int64_t> faults = request.settings.faults;
  request.settings = saved.settings;
  request.settings.faults = faults;
  for (const auto& [name, value] : saved.values) {
    request.settings.definitions.push_back({name, std::to_string(value)});
  }
  const ir::Program& program = violation.trace.value().recording->program;
  model::CompileOptions options{model::TimeChoice::Ticks};
  if (std::ranges::count(program.actions, ir::ActionRole::Monitor, &ir::Action::role) != 0) {
    options.monitor = program.properties.front().name;
  }
  return model::compile(request.source, request.settings, options);
}

std::vector<Exclusion> exclusions_of(const Cause& cause) {
  return counterexamples::exclusions_of(cause.violation.trace.value(), cause.races.races);
}

/// Whether they take the same faults, and the same step is too soon in both, though for different rivals.
bool are_alike(const Cause& one, const Cause& other) {
  const std::vector<Exclusion> exclusions = exclusions_of(one);
  return one.budget == other.budget &&
         std::ranges::find_first_of(exclusions, exclusions_of(other), &Exclusion::is_same_cause) !=
             exclusions.end();
}

}  // namespace

std::int64_t times_injected(const counterexamples::SavedRun& run, const std::string& fault) {
  std::int64_t times = std::ranges::count(run.start.faults, fault);
  for (const counterexamples::SavedStep& step : run.steps) {
    times += std::ranges::count(step.effects.faults, fault);
  }
  return times;
}

Cause cause_of(PropertyReport violation, const checker::SearchOptions& options) {
  Cause cause{.violation = std::move(violation)};
  const counterexamples::Trace& trace = cause.violation.trace.value();
  const counterexamples::SavedRun& run = cause.violation.saved.value().run;
  const ir::Program& program = trace.recording->program;
  for (const std::string& fault : program.faults) {
    if (const std::int64_t times = times_injected(run, fault); times != 0) {
      cause.budget.emplace_back(fault, times);
    }
  }
  const ir::Property* property = find_property(program, cause.violation.name);
  const checker::Watchdog watchdog(options);
  cause.races = find_races(trace, run, property, watchdog.flag());
  cause.roles = roles_of_steps(program, run, property, watchdog.flag());
  return cause;
}

FurtherCauses further_causes(const CheckRequest& request, const PropertyReport& violation,
                             const std::vector<Cause>& known) {
  CheckRequest fixed = request;
  const model::Model model = model_of(fixed, violation);
  const ir::Property* property = find_property(model.program, violation.name);
  if (property != nullptr && property->is_built_in()) {
    return {.doubt = "the causes of a built-in property are not told apart"};
  }
  std::vector<Exclusion> exclusions;
  const auto rule_out = [&](const Cause& cause) {
    const std::vector<Exclusion> added = exclusions_of(cause);
    std::ranges::copy(added, std::back_inserter(exclusions));
    return !added.empty();
  };
  constexpr const char* no_step = "a counterexample has no step to blame, so its cause cannot be ruled out";
  if (!std::ranges::all_of(known, rule_out)) {
    return {.doubt = no_step};
  }
  FurtherCauses further;
  const checker::Watchdog watchdog(request.search);
  const std::uint64_t states = request.search.limits.states.value_or(usual_states);
  for (std::size_t search = 0; search < most_searches; ++search) {
    const counterexamples::OtherCause other =
        find_other_cause(model.program, property, exclusions, states, watchdog.flag());
    if (!other.counterexample) {
      if (watchdog.stopped()) {
        further.doubt = why_stopped(watchdog.reason().value_or(checker::Stop::Interrupted));
      } else if (!other.is_exhaustive) {
        further.doubt = fmt::format("the search met a cut, or its limit of {} states (--max-states)", states);
      }
      return further;
    }
    PropertyReport next = violation;
    attach_trace(fixed, model, *other.counterexample, next);
    Cause cause = cause_of(std::move(next), request.search);
    const bool can_go_on = rule_out(cause);
    const auto is_alike = [&](const Cause& earlier) { return are_alike(earlier, cause); };
    if (std::ranges::none_of(known, is_alike) && std::ranges::none_of(further.causes, is_alike)) {
      further.causes.push_back(std::move(cause));
    }
    if (!can_go_on) {
      further.doubt = no_step;
      return further;
    }
  }
  further.doubt = fmt::format("no more than {} are looked for", most_searches);
  return further;
}

}  // namespace trawl::verify
