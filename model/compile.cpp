#include "model/compile.h"

#include <algorithm>

#include "model/check/check_model.h"
#include "model/lower/lower.h"
#include "model/reduce.h"
#include "model/types/built_ins.h"
#include "model/types/monitor.h"
#include "model/types/start_up.h"

namespace trawl::model {
namespace {

/// Ticking multiplies the states by about this for each timer that runs; constraints cost more for each
/// state.
constexpr std::int64_t longest_ticked_duration = 16;

/// A waived property is still checked when the command line or an expectation names it.
void select_properties(check::CheckedModel& checked, const Settings& settings,
                       const CompileOptions& options) {
  typed::Model& model = checked.model;
  std::vector<std::string> named = settings.properties;
  std::ranges::transform(checked.expectations, std::back_inserter(named), &Expectation::property);
  std::erase_if(checked.waivers,
                [&](const Waiver& waiver) { return std::ranges::count(named, waiver.property) != 0; });
  for (const Waiver& waiver : checked.waivers) {
    std::erase_if(model.properties,
                  [&](const typed::Property& each) { return each.header.name == waiver.property; });
    std::erase_if(model.built_ins, [&](const ir::Property& each) { return each.name == waiver.property; });
  }

  const auto name_of = [](const typed::Property& property) { return property.header.name; };
  if (options.monitor) {
    const auto timed = std::ranges::find(model.properties, *options.monitor, name_of);
    model.properties = {typed::add_monitor(model, *timed)};
  } else if (!settings.properties.empty()) {
    std::erase_if(model.properties, [&](const typed::Property& property) {
      return std::ranges::find(settings.properties, name_of(property)) == settings.properties.end();
    });
  }
  typed::drop_needless_built_ins(model, options.monitor ? std::vector<std::string>() : named);
}

void let_users_stop(ir::Program& program, const std::vector<std::string>& users) {
  for (ir::Action& action : program.actions) {
    if (action.role != ir::ActionRole::Clock && std::ranges::count(users, action.full_name()) != 0) {
      action.is_optional = true;
      action.is_user = true;
      action.is_urgent = false;
    }
  }
}

std::optional<typed::Property> any_stops_writing(const typed::Model& model) {
  const auto found = std::ranges::find_if(model.properties, [](const typed::Property& each) {
    return each.header.span.in_library() && each.header.name.ends_with(".stops_writing");
  });
  return found == model.properties.end() ? std::nullopt : std::optional(*found);
}

/// Adds what the argument for the reductions needs of a reduced model. `writing` is any `stops_writing`.
void add_assumptions(typed::Model& model, std::optional<typed::Property> writing) {
  const auto has = [&](ir::PropertyKind kind) {
    return std::ranges::any_of(model.properties,
                               [&](const typed::Property& each) { return each.header.kind == kind; });
  };
  // It stands for the steps that were left out, which a `step` property saw as changing nothing.
  if (has(ir::PropertyKind::Step)) {
    model.actions.push_back({.header = {.name = "standing still", .is_optional = true}});
  }
  // Rounds that write for ever could rest in states that only a stale read leads to.
  if (has(ir::PropertyKind::Final) && forgets_caches(model.reducing.allowed)) {
    ir::Property& header = model.properties.emplace_back(writing.value()).header;
    header = {.name = "all writing stops",
              .kind = header.kind,
              .form = header.form,
              .span = header.span,
              .mark = header.mark};
  }
}

/// Takes out those that the model rules out whatever the library says.
Reductions suited_to(const typed::Model& model) {
  Reductions suited = model.reducing.applied;
  // A process that restarts for ever, or does not finish starting, may never have its caches filled.
  const auto is_own_start = [](const typed::Variable* variable) {
    return variable->layout.name == typed::started_variable && !variable->layout.span.in_library();
  };
  if (model.has_own_restart || std::ranges::any_of(model.variables, is_own_start)) {
    std::erase_if(suited, [](Reduction each) { return each >= Reduction::PromptCollectors; });
  }
  // The wait between two rounds is where a model rests.
  if (!model.built_ins.empty() || std::ranges::any_of(model.properties, [](const typed::Property& each) {
        return each.header.kind == ir::PropertyKind::Final;
      })) {
    suited.erase(Reduction::PromptRequeues);
  }
  return suited;
}

/// A `stops` lets a user who never finishes stop, but rest goes on beside one. So that all writing stops
/// would say nothing of the states in which a `final` is judged.
bool may_rest_while_writing(const ir::Program& program) {
  return std::ranges::count(program.properties, ir::PropertyKind::Final, &ir::Property::kind) != 0 &&
         std::ranges::any_of(program.actions, [](const ir::Action& each) {
           return each.is_optional && each.may_never_finish;
         });
}

struct CompiledOnce {
  Model model;
  std::int64_t longest_duration = 0;
  Reductions suited;
};

/// Timers tick if they are given room for a `longest_duration`.
CompiledOnce compile_once(const syntax::Files& files, const Settings& settings, const CompileOptions& options,
                          std::optional<std::int64_t> longest_duration, const Reductions& reductions = {}) {
  const check::Overrides overrides(files.root(), settings);
  check::CheckedModel checked =
      check::check_model(files, overrides, settings, longest_duration.value_or(1), nullptr, reductions);
  const std::optional<typed::Property> writing = any_stops_writing(checked.model);
  select_properties(checked, settings, options);
  if (!reductions.empty()) {
    if (Reductions suited = suited_to(checked.model); suited != reductions) {
      return {.suited = std::move(suited)};
    }
    add_assumptions(checked.model, writing);
  }
  lower::Lowered lowered = lower::lower_model(checked.model, {.ticks = longest_duration.has_value(),
                                                              .allow_all_cuts = settings.allow_cuts,
                                                              .fault_total = overrides.fault_total(),
                                                              .conditions = checked.expected_regions});
  Model model{.program = std::move(lowered.program),
              .bounds = std::move(checked.bounds),
              .simplifications = std::move(checked.simplifications),
              .description = overrides.variant() == nullptr ? "" : overrides.variant()->text,
              .expectations = std::move(checked.expectations)};
  model.waivers = std::move(checked.waivers);
  let_users_stop(model.program, settings.users);
  model.program.source = files.root().source;
  model.program.imports = files.imported_sources();
  auto condition = lowered.conditions.begin();
  for (Expectation& expectation : model.expectations) {
    if (expectation.region) {
      expectation.region->condition = *condition++;
    }
  }
  return {std::move(model), lowered.longest_duration, reductions};
}

}  // namespace

Model compile(const SourcePtr& source, const Settings& settings, const CompileOptions& options) {
  const syntax::Files files(source, settings.imports);
  // The width of a timer depends on the longest duration, which only lowering finds.
  CompiledOnce constrained = compile_once(files, settings, options, std::nullopt);
  const ir::Program& program = constrained.model.program;
  const bool is_short = constrained.longest_duration <= longest_ticked_duration;
  const bool wants_ticks =
      options.time == TimeChoice::Ticks || (options.time == TimeChoice::Automatic && is_short);
  if (program.time == ir::Time::None || !program.unknowns.empty() || !wants_ticks) {
    return std::move(constrained.model);
  }
  return compile_once(files, settings, options, constrained.longest_duration).model;
}

std::optional<ReducedModel> compile_reduced(const SourcePtr& source, const Settings& settings,
                                            Reductions allowed) {
  const syntax::Files files(source, settings.imports);
  while (!allowed.empty()) {
    try {
      CompiledOnce compiled = compile_once(files, settings, {}, std::nullopt, allowed);
      if (may_rest_while_writing(compiled.model.program)) {
        std::erase_if(compiled.suited, [](Reduction each) { return each >= Reduction::QuietCaches; });
      }
      if (compiled.suited == allowed) {
        return ReducedModel{std::move(compiled.model.program), std::move(allowed)};
      }
      allowed = std::move(compiled.suited);
    } catch (const InputError&) {
      // The model itself compiles, so it needs something that a reduction took away.
      allowed.erase(std::prev(allowed.end()));
    }
  }
  return std::nullopt;
}

std::vector<std::string> variant_names(const SourcePtr& source) {
  return check::variant_names(syntax::parse_file(source));
}

}  // namespace trawl::model
