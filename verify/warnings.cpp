#include "verify/warnings.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "verify/substance.h"

namespace trawl::verify {
namespace {

/// Warns of each budget that no run uses. A total budget covers kinds of fault that the user never named, so
/// then it warns only if no fault at all is injected.
void warn_of_faults(const model::Model& model, const checker::SearchResult& result,
                    std::vector<Warning>& warnings) {
  const ir::Program& program = model.program;
  const std::vector<std::string> idle = idle_faults(program, result);
  const auto total = std::ranges::find(model.bounds, model::BoundKind::FaultTotal, &model::Bound::kind);
  if (total != model.bounds.end()) {
    const auto budgeted = std::ranges::count_if(
        program.premises, [](const ir::Premise& each) { return each.fault.has_value(); });
    if (total->value != "0" && std::ssize(idle) == budgeted) {
      warnings.push_back(
          {"fault-never-injected", "no run injects a fault of any kind", program.source->path()});
    }
    return;
  }
  for (const std::string& fault : idle) {
    const auto is_its_own = [&](const ir::Premise& each) {
      return each.fault && program.faults[*each.fault] == fault;
    };
    const Span& span = std::ranges::find_if(program.premises, is_its_own)->span;
    warnings.push_back({"fault-never-injected",
                        fmt::format("fault {} has a budget, but no run injects it", fault),
                        span.in_library() ? program.source->path() : span.place()});
  }
}

}  // namespace

std::vector<std::string> idle_faults(const ir::Program& program, const checker::SearchResult& result) {
  std::vector<std::string> faults;
  // Only steps that end well are counted, and a model error may be all that a fault leads to.
  if (result.stop != checker::Stop::Exhausted || result.errors.status == checker::Status::Refuted) {
    return faults;
  }
  for (std::size_t number = 0; number < program.premises.size(); ++number) {
    if (const std::optional<std::size_t> fault = program.premises[number].fault;
        fault && !result.premises_held[number]) {
      faults.push_back(program.faults[*fault]);
    }
  }
  return faults;
}

std::vector<Warning> warnings_of(const model::Model& model, const checker::SearchOptions& options,
                                 const checker::SearchResult& result) {
  const ir::Program& program = model.program;
  std::vector<Warning> warnings = warnings_of_idle_modules(program);
  for (const ir::SymmetricType& symmetric : program.symmetric_types) {
    if (options.symmetry && symmetric.ordered_by) {
      warnings.push_back({"symmetry-off",
                          fmt::format("symmetry is off for {}, because the order of this loop could matter",
                                      symmetric.type->name),
                          symmetric.ordered_by->place()});
    }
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
    // A property that was refuted early has not been evaluated in the later states.
    if (!premise.fault && !result.premises_held[number] &&
        (program.properties[premise.property].kind != ir::PropertyKind::Progress ||
         result.findings[premise.property].status != checker::Status::Refuted)) {
      warnings.push_back({"premise-never-held",
                          fmt::format("in {}, the premise '{}' never held",
                                      program.properties[premise.property].name, premise.span.excerpt()),
                          premise.span.place()});
    }
  }
  for (const std::string& controller : idle_controllers(program, result)) {
    warnings.push_back(
        {"action-never-ran",
         fmt::format("{} never reconciled; does anything create an object for it?", controller),
         program.source->path()});
  }
  warn_of_faults(model, result, warnings);
  return warnings;
}

}  // namespace trawl::verify
