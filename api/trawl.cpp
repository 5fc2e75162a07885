// The public header, in terms of verify/.
#include <trawl/trawl.h>

#include <algorithm>

#include "counterexamples/export/text.h"
#include "model/base/read_source.h"
#include "support/diagnostic.h"
#include "support/files.h"
#include "verify/check.h"

namespace trawl {
namespace {

Verdict public_verdict(verify::Verdict verdict) {
  if (verdict == verify::Verdict::Unknown) {
    return Verdict::Unknown;
  }
  return verdict == verify::Verdict::Holds ? Verdict::Holds : Verdict::Violated;
}

std::map<std::string, std::string> by_name(const std::vector<counterexamples::NamedValue>& values) {
  std::map<std::string, std::string> result;
  for (const counterexamples::NamedValue& named : values) {
    result[named.name] = named.value;
  }
  return result;
}

Step public_step(const counterexamples::Step& step) {
  Step result{.action = step.action,
              .instance = step.instance,
              .units = step.units,
              .file = step.place.file,
              .line = step.place.line,
              .notes = step.notes,
              .faults = step.faults};
  for (const counterexamples::Change& change : step.changes) {
    result.changes.push_back({change.name, change.before, change.after});
  }
  return result;
}

Trace public_trace(const counterexamples::Trace& trace) {
  Trace result{.values = {trace.values.begin(), trace.values.end()},
               .binding = by_name(trace.binding),
               .initial = by_name(trace.initial),
               .loop_start = trace.loop_start,
               .text = counterexamples::trace_text(trace)};
  std::ranges::transform(trace.steps, std::back_inserter(result.steps), public_step);
  return result;
}

Property public_property(const verify::PropertyReport& property) {
  return {.name = property.name,
          .description = property.description,
          .verdict = public_verdict(property.verdict),
          .within_bounds = property.within_bounds,
          .reason = property.reason,
          .trace = property.trace ? std::optional(public_trace(*property.trace)) : std::nullopt};
}

Result public_result(const verify::CheckReport& report) {
  Result result{.verdict = public_verdict(report.verdict),
                .states = report.states,
                .depth = report.depth,
                .incomplete_because = report.incomplete_because};
  std::ranges::transform(report.properties, std::back_inserter(result.properties), public_property);
  std::ranges::transform(report.warnings, std::back_inserter(result.warnings), &verify::Warning::message);
  for (const auto& [component, text] : report.omissions.simplifications) {
    result.simplifications.push_back(component.empty() ? text : component + ": " + text);
  }
  std::ranges::transform(report.omissions.waivers, std::back_inserter(result.waived),
                         &model::Waiver::property);
  for (const model::Bound& bound : report.bounds) {
    if (report.covers(bound)) {
      result.faults[bound.name] = std::stoll(bound.value);
    } else if (bound.kind == model::BoundKind::FaultTotal) {
      result.faults_in_all = std::stoll(bound.value);
    }
  }
  return result;
}

model::Settings model_settings(const Settings& settings) {
  model::Settings result{.properties = settings.properties, .allow_cuts = settings.allow_cuts};
  result.faults = settings.faults;
  if (!settings.variant.empty()) {
    result.variant = settings.variant;
  }
  for (const auto& [name, value] : settings.definitions) {
    result.definitions.push_back({name, value});
  }
  return result;
}

checker::SearchOptions search_options(const Options& options) {
  checker::SearchOptions search;
  search.threads = options.threads;
  search.keep_going = options.keep_going;
  search.limits.states = options.max_states;
  search.limits.memory = options.max_memory;
  search.limits.interrupt = options.stop;
  if (options.max_time) {
    // The clock counts nanoseconds, which `milliseconds::max()` would overflow.
    const std::chrono::milliseconds longest = std::chrono::years(100);
    search.limits.deadline = std::chrono::steady_clock::now() + std::clamp(*options.max_time, {}, longest);
  }
  return search;
}

}  // namespace

std::string version() {
  return TRAWL_VERSION;
}

const Property& Result::property(const std::string& name) const {
  const auto found = std::ranges::find(properties, name, &Property::name);
  if (found == properties.end()) {
    throw std::out_of_range("no property '" + name + "' was checked");
  }
  return *found;
}

struct Model::Compiled {
  verify::CheckRequest request;
  model::Model model;
};

Model::Model(std::shared_ptr<const Compiled> compiled) : compiled_(std::move(compiled)) {}

Model Model::load(const std::string& path, const Settings& settings) try {
  return parse(read_file(path, model::largest_model), path, settings);
} catch (const InputError& error) {
  throw Error(error.what());
}

Model Model::parse(const std::string& text, const std::string& path, const Settings& settings) try {
  const auto compiled = std::make_shared<Compiled>();
  verify::CheckRequest& request = compiled->request;
  request.source = make_source(path, text);
  request.settings = model_settings(settings);
  compiled->model = model::compile(request.source, request.settings);
  // A timed property is compiled again when it is checked, and must not see the files as they are by then.
  request.settings.imports = compiled->model.program.imports;
  std::erase_if(request.settings.imports, [](const SourcePtr& source) { return source->is_library(); });
  return Model(compiled);
} catch (const InputError& error) {
  throw Error(error.what());
}

std::vector<std::string> Model::variants() const {
  return model::variant_names(compiled_->request.source);
}

Result Model::check(const Options& options) const try {
  verify::CheckRequest request = compiled_->request;
  request.search = search_options(options);
  return public_result(verify::check(request, compiled_->model));
} catch (const InputError& error) {
  throw Error(error.what());
}

}  // namespace trawl
