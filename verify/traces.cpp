#include "verify/traces.h"

#include <algorithm>

#include "checker/explore/paths.h"
#include "counterexamples/narrate/narrate.h"
#include "counterexamples/replay/lookahead.h"

namespace trawl::verify {
namespace {

/// A wait is one step of a trace, however many moves it was found in.
ir::Path with_waits_joined(const ir::Path& path) {
  ir::Path joined{path.values, path.init_choices};
  for (std::size_t number = 0; number < path.moves.size(); ++number) {
    if (path.loop_start == number) {
      joined.loop_start = joined.moves.size();
    }
    checker::append_move(joined, path.moves[number]);
  }
  if (path.loop_start == path.moves.size()) {
    joined.loop_start = joined.moves.size();
  }
  return joined;
}

/// Extends a run that ends in a trap by one loop inside it, which shows the reader what goes on there.
ir::Path with_trap_shown(const ir::Program& program, const counterexamples::Counterexample& run) {
  ir::Path path = run.path;
  if (const ir::Property* property = run.claim.property;
      property != nullptr && property->is_built_in() && !path.loop_start) {
    counterexamples::Stepper stepper(program);
    add_trapped_loop(stepper, *property, replay(stepper, path, {.is_refuted = false}).moments.back().state,
                     path);
  }
  return path;
}

}  // namespace

const ir::Property* find_property(const ir::Program& program, const std::string& name) {
  for (const std::vector<ir::Property>* list : {&program.properties, &program.built_ins}) {
    if (const auto found = std::ranges::find(*list, name, &ir::Property::name); found != list->end()) {
      return &*found;
    }
  }
  return nullptr;
}

void attach_trace(const CheckRequest& request, const model::Model& model,
                  const counterexamples::Counterexample& run, PropertyReport& report) {
  const ir::Path path = with_trap_shown(model.program, run);
  counterexamples::Trace trace = counterexamples::narrate(model.program, with_waits_joined(path), run.claim);
  trace.is_unabridged = request.tells_all_steps;
  model::Settings settings = request.settings;
  for (const model::Bound& bound : model.bounds) {
    if (bound.kind == model::BoundKind::Symbolic) {
      trace.values.emplace_back(bound.name, std::stoll(bound.value));
      std::erase_if(settings.definitions,
                    [&](const model::Definition& each) { return each.name == bound.name; });
    }
  }
  settings.properties.clear();
  settings.imports = model.program.imports;
  std::erase_if(settings.imports, [](const SourcePtr& source) { return source->is_library(); });
  report.saved = {.source = request.source,
                  .settings = std::move(settings),
                  .values = trace.values,
                  .property = report.name,
                  .binding = trace.binding,
                  .run = counterexamples::record(model.program, path)};
  report.trace = std::move(trace);
}

}  // namespace trawl::verify
