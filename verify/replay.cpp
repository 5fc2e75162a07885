#include "verify/replay.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "checker/explore/watchdog.h"
#include "counterexamples/narrate/naming.h"
#include "model/check/overrides.h"
#include "support/diagnostic.h"
#include "verify/saved_values.h"
#include "verify/substance.h"
#include "verify/traces.h"
#include "verify/verdicts.h"

namespace trawl::verify {
namespace {

using counterexamples::Followed;
using counterexamples::FollowLimits;

// What migrating a trace may cost: a few seconds for each.
constexpr std::uint64_t outcomes_on_another_library = 100'000;
constexpr std::uint64_t states_of_a_new_search = 1'000'000;

/// The ways to compile the model in which the trace could fail, the likeliest first. A `within` is violated
/// either by a run that never meets its goal, or by one that its observer finds too slow.
std::vector<model::CompileOptions> ways_to_compile(const ir::Program& program, const SavedTrace& saved) {
  std::vector<model::CompileOptions> ways = {{model::TimeChoice::Ticks}};
  const ir::Property* broken = find_property(program, saved.property);
  const bool may_need_any = broken == nullptr || broken->kind == ir::PropertyKind::NoTimelock;
  for (const ir::Property& property : program.properties) {
    const bool is_the_one = property.name == saved.property;
    if (property.needs_monitor && (is_the_one || may_need_any)) {
      ways.insert(is_the_one && !saved.run.loop_start ? ways.begin() : ways.end(),
                  {model::TimeChoice::Ticks, property.name});
    }
  }
  return ways;
}

class Replayer {
 public:
  Replayer(const SavedTrace& saved, const CheckRequest& request, const model::Model& model)
      : saved_(saved), request_(request), model_(model), watchdog_(request.search) {}

  ReplayReport run() {
    const ir::Property* property = find_property(model_.program, saved_.property);
    report_ = {.model = request_.source->path(),
               .variant = request_.settings.variant,
               .property = blank_report(property),
               .omissions = Omissions::of(model_)};
    const SavedValues values = values_for(saved_, model_);
    report_.notices = values.notices;
    if (values.assignments.empty()) {
      report_.fate = Fate::Blocked;
      report_.reason = values.obstacle;
      report_.place = counterexamples::place_of(values.obstacle_span);
    }
    for (const ir::Arguments& assignment : values.assignments) {
      try_values(with_values(request_, model_.program, assignment));
    }
    if (report_.fate != Fate::Fails && (!values.is_complete || watchdog_.stopped())) {
      report_.fate = Fate::Undecided;
      report_.reason = watchdog_.stopped()
                           ? why_stopped(watchdog_.reason().value_or(checker::Stop::Interrupted))
                           : "the new symbolic values are too many to try them all";
      report_.place = {};
      report_.property.trace.reset();
    }
    if (std::optional<counterexamples::Trace>& trace = report_.property.trace;
        trace && report_.fate != Fate::Fails) {
      trace->failure = {
          .summary = last_words(trace->steps.size()), .place = report_.place, .is_violation = false};
    }
    const std::size_t taken = report_.step - (report_.instance.empty() ? 0 : 1);
    if (report_.property.trace && report_.fate != Fate::Undecided &&
        report_.property.trace->steps.size() != taken) {
      report_.notices.emplace_back(
          "this run has more or fewer steps than the saved one, whose numbers the outcome uses");
    }
    return std::move(report_);
  }

 private:
  /// How a run that does not fail ends. It stands under that run, and so goes by its numbers.
  [[nodiscard]] std::string last_words(std::size_t steps) const {
    const std::string& reason = renumbered_reason_.empty() ? report_.reason : renumbered_reason_;
    if (report_.fate == Fate::Passes) {
      return fmt::format("{} holds along it: {}.", report_.property.name, reason);
    }
    if (report_.fate == Fate::Undecided) {
      return fmt::format("The trace is undecided: {}.", reason);
    }
    const std::string next = report_.instance.empty() ? "" : ", before " + report_.instance;
    return fmt::format("The trace is blocked {}{}: {}.",
                       steps == 0 ? "at the start" : fmt::format("after step {}", steps), next, reason);
  }

  void try_values(const CheckRequest& fixed) {
    for (const model::CompileOptions& options : ways_to_compile(model_.program, saved_)) {
      if (report_.fate == Fate::Fails || watchdog_.stopped()) {
        return;
      }
      const model::Model concrete = model::compile(fixed.source, fixed.settings, options);
      FollowLimits limits{.stop = watchdog_.flag()};
      if (saved_.run.has_other_library) {
        limits.outcomes = outcomes_on_another_library;
      }
      const Followed followed =
          follow(concrete.program, saved_.run, find_property(concrete.program, saved_.property), limits);
      if (outweighs(followed)) {
        adopt(followed, fixed, concrete);
      }
      has_result_ = true;
    }
  }

  /// A failure settles it, a doubt comes next, and otherwise the run that gets furthest says most.
  [[nodiscard]] bool outweighs(const Followed& followed) const {
    if (!has_result_ || followed.fate == Fate::Fails || followed.fate == Fate::Undecided) {
      return true;
    }
    return report_.fate == Fate::Blocked && (followed.fate == Fate::Passes || followed.step > report_.step);
  }

  void adopt(const Followed& followed, const CheckRequest& fixed, const model::Model& concrete) {
    const bool fails = followed.fate == Fate::Fails;
    report_.fate = followed.fate;
    report_.step = followed.step;
    report_.differs_at = followed.differs_at;
    report_.reason = followed.reason;
    renumbered_reason_ = followed.renumbered_reason;
    report_.place = followed.place;
    const bool stops_in_step = followed.fate == Fate::Blocked && followed.step != 0;
    report_.instance = stops_in_step ? saved_.run.steps[followed.step - 1].instance : "";
    report_.property.verdict = fails ? Verdict::Violated : Verdict::Unknown;
    report_.property.trace.reset();
    if (followed.path) {
      const counterexamples::PathClaim claim =
          fails ? followed.claim : counterexamples::PathClaim{.is_refuted = false};
      attach_trace(fixed, concrete, {*followed.path, claim}, report_.property);
    }
    if (!fails) {
      report_.property.saved = saved_;
    }
  }

  const SavedTrace& saved_;
  const CheckRequest& request_;
  const model::Model& model_;
  checker::Watchdog watchdog_;
  ReplayReport report_;
  std::string renumbered_reason_;
  bool has_result_ = false;
};

bool compiles(const SourcePtr& source, const model::Settings& settings) try {
  model::compile(source, settings);
  return true;
} catch (const InputError&) {
  return false;
}

void inherit_variant(const SavedTrace& saved, CheckRequest& request, std::vector<std::string>& notices) {
  if (request.settings.variant || !saved.settings.variant) {
    return;
  }
  const std::string& variant = *saved.settings.variant;
  const std::vector<std::string> declared = model::variant_names(request.source);
  if (variant == "default" ? std::ranges::count(declared, variant) != 0 : !declared.empty()) {
    request.settings.variant = variant;
  } else if (variant != "default") {
    notices.push_back(fmt::format("the trace is of variant {}, but this model has no variants", variant));
  }
}

/// The trace's --faults and -D settings yield to the command line, to a variant that is newly asked for, and
/// to a model that no longer takes them.
void inherit_definitions(const SavedTrace& saved, CheckRequest& request, std::vector<std::string>& notices) {
  const bool is_new_variant = request.settings.variant && request.settings.variant != saved.settings.variant;
  const syntax::File file = syntax::parse_file(request.source);
  const check::Overrides newer(file, {.variant = is_new_variant ? request.settings.variant : std::nullopt,
                                      .definitions = request.settings.definitions});
  if (!request.settings.faults && !newer.fault_total()) {
    request.settings.faults = saved.settings.faults;
  }
  std::vector<model::Definition> inherited = saved.settings.definitions;
  std::erase_if(inherited,
                [&](const model::Definition& each) { return newer.value_for(each.name) != nullptr; });
  model::Settings all = request.settings;
  all.definitions.insert(all.definitions.begin(), inherited.begin(), inherited.end());
  if (inherited.empty() || compiles(request.source, all)) {
    request.settings = std::move(all);
    return;
  }
  const std::size_t given = request.settings.definitions.size();
  for (const model::Definition& definition : inherited) {
    model::Settings more = request.settings;
    more.definitions.insert(more.definitions.end() - static_cast<std::ptrdiff_t>(given), definition);
    if (compiles(request.source, more)) {
      request.settings = std::move(more);
    } else {
      notices.push_back(fmt::format("this model does not take -D {}={}", definition.name, definition.value));
    }
  }
}

/// A trace from another release's library, as this one's takes it on the model that it came from.
struct Migrated {
  SavedTrace trace;
  /// Whether its steps could be followed. If not, it may show another bug, so blocking it proves nothing.
  bool is_same_story = false;
};

Migrated migrate(const SavedTrace& stored, CheckRequest request) {
  Migrated migrated{stored};
  migrated.trace.run.has_other_library = false;
  request.source = stored.source;
  request.settings = stored.settings;
  try {
    // Letting the library's steps come and go costs much more, and is seldom needed.
    for (const SavedTrace* attempt : {&std::as_const(migrated.trace), &stored}) {
      const std::optional<ReplayReport> report = replay_on(*attempt, request);
      if (report && report->fate == Fate::Fails && report->property.saved) {
        migrated.trace.run = report->property.saved->run;
        migrated.is_same_story = true;
        return migrated;
      }
    }
    request.settings.properties = {stored.property};
    request.search.limits.states = request.search.limits.states.value_or(states_of_a_new_search);
    const CheckReport report = check(request);
    if (const PropertyReport* found = report.find(stored.property); found != nullptr && found->saved) {
      migrated.trace.run = found->saved->run;
      migrated.trace.values = found->saved->values;
    }
    return migrated;
  } catch (const InputError&) {
    return migrated;
  }
}

}  // namespace

std::string ReplayReport::summary() const {
  const std::string where = step == 0 ? "at the start" : fmt::format("at step {}", step);
  switch (fate) {
    case Fate::Fails:
      return "still fails " + where;
    case Fate::Blocked:
      return fmt::format("blocked {}{}{}: {}", where, instance.empty() ? "" : ", ", instance, reason);
    case Fate::Passes:
      return fmt::format("{} holds along it: {}", property.name, reason);
    case Fate::Undecided:
      break;
  }
  return "undecided: " + reason;
}

ReplayReport replay(const SavedTrace& stored, CheckRequest given) {
  const auto [saved, is_same_story] =
      stored.run.has_other_library ? migrate(stored, given) : Migrated{stored, true};
  if (given.source == nullptr) {
    given.source = saved.source;
    given.settings.imports = saved.settings.imports;
  }
  given.settings.allow_cuts = given.settings.allow_cuts || saved.settings.allow_cuts;
  std::vector<std::string> notices;
  inherit_variant(saved, given, notices);
  inherit_definitions(saved, given, notices);
  std::optional<ReplayReport> report = replay_on(saved, given);
  if (!report) {
    throw InputError({{},
                      fmt::format("{} has no property '{}' that a trace could violate", given.source->path(),
                                  saved.property),
                      "the trace is a counterexample to a property of that name"});
  }
  if (!is_same_story && report->fate == Fate::Fails) {
    notices.emplace_back("the trace is from another release, and this run was found anew");
  } else if (saved.run.steps.size() != stored.run.steps.size() && is_same_story) {
    notices.push_back(
        fmt::format("the trace is from another release; with this one's library it has {} steps",
                    saved.run.steps.size()));
  } else if (!is_same_story) {
    report->fate = Fate::Undecided;
    report->reason =
        "the trace is from another release, and this one's library cannot follow it even on the "
        "model that it came from; check the model again";
    report->place = {};
    report->property.trace.reset();
  }
  report->notices.insert(report->notices.begin(), notices.begin(), notices.end());
  return std::move(*report);
}

std::optional<ReplayReport> replay_on(const SavedTrace& saved, const CheckRequest& given) {
  CheckRequest request = given;
  request.settings.users = saved.settings.users;
  const model::Model model =
      model::compile(request.source, request.settings, {model::TimeChoice::Constraints});
  require_substance(model.program);
  const ir::Property* property = find_property(model.program, saved.property);
  if (property == nullptr ? saved.property != "no_errors" : property->kind == ir::PropertyKind::Reachable) {
    return std::nullopt;
  }
  return Replayer(saved, request, model).run();
}

}  // namespace trawl::verify
