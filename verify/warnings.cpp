#include "verify/warnings.h"

#include <fmt/format.h>

#include <utility>

namespace trawl::verify {
namespace {

void warn_of_partial_order(const ir::Program& program, const checker::SearchResult& result,
                           std::vector<Warning>& warnings) {
  const std::string obstacle =
      program.needs_constraints() ? "the model is searched with constraints" : result.partial_order_obstacle;
  if (!obstacle.empty()) {
    warnings.push_back(
        {"por-off", "partial-order reduction is off, because " + obstacle, program.source->path()});
    return;
  }
  const auto warn_of_trace = [&](const checker::Finding& finding, const std::string& name,
                                 std::string place) {
    if (finding.may_not_be_shortest) {
      warnings.push_back({"trace-not-shortest",
                          fmt::format("the trace for {} may not be the shortest; --por off finds that", name),
                          std::move(place)});
    }
  };
  for (std::size_t number = 0; number < result.findings.size(); ++number) {
    const ir::Property& property = program.properties[number];
    warn_of_trace(result.findings[number], property.name, property.span.place());
  }
  warn_of_trace(result.errors, "no_errors", program.source->path());
}

}  // namespace

std::vector<Warning> warnings_of(const ir::Program& program, const checker::SearchOptions& options,
                                 const checker::SearchResult& result) {
  std::vector<Warning> warnings;
  for (const ir::SymmetricType& symmetric : program.symmetric_types) {
    if (options.symmetry && symmetric.ordered_by) {
      warnings.push_back({"symmetry-off",
                          fmt::format("symmetry is off for {}, because the order of this loop could matter",
                                      symmetric.type->name),
                          symmetric.ordered_by->place()});
    }
  }
  if (options.partial_order) {
    warn_of_partial_order(program, result, warnings);
  }
  // "Never" is known only of a search that saw everything.
  if (result.stop != checker::Stop::Exhausted) {
    return warnings;
  }
  for (std::size_t number = 0; number < program.actions.size(); ++number) {
    const ir::Action& action = program.actions[number];
    // The library has actions for much that a given model does not use.
    if (action.role == ir::ActionRole::Declared && !action.span.in_library() && !result.actions_ran[number]) {
      warnings.push_back(
          {"action-never-ran", fmt::format("action {} never ran", action.full_name()), action.span.place()});
    }
  }
  for (std::size_t number = 0; number < program.premises.size(); ++number) {
    const ir::Premise& premise = program.premises[number];
    if (!result.premises_held[number]) {
      warnings.push_back({"premise-never-held",
                          fmt::format("in {}, the premise '{}' never held",
                                      program.properties[premise.property].name, premise.span.excerpt()),
                          premise.span.place()});
    }
  }
  return warnings;
}

}  // namespace trawl::verify
