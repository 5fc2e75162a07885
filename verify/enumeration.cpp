#include "verify/enumeration.h"

#include <algorithm>

#include "checker/symbolic/assignments.h"
#include "model/interpreter/outcomes.h"
#include "verify/verdicts.h"

namespace trawl::verify {
namespace {

constexpr std::size_t most_assignments = 4096;
constexpr std::uint64_t most_states = 20'000'000;

/// The first violation stands; otherwise a doubt does.
void merge(PropertyReport& total, PropertyReport one) {
  const bool within_bounds = total.within_bounds || one.within_bounds;
  if (total.verdict != Verdict::Violated && one.verdict != Verdict::Holds && one.verdict != total.verdict) {
    total = std::move(one);
  } else if (total.verdict == Verdict::Holds) {
    total.within_bounds = within_bounds;
  }
}

void merge(CheckReport& total, CheckReport one) {
  total.states += one.states;
  total.depth = std::max(total.depth, one.depth);
  for (std::size_t number = 0; number < total.properties.size(); ++number) {
    merge(total.properties[number], std::move(one.properties[number]));
  }
  for (const CutReport& cut : one.cuts) {
    add_cut(total.cuts, cut);
  }
  if (total.incomplete_because.empty()) {
    total.incomplete_because = one.incomplete_because;
  }
  std::erase_if(total.idle_faults,
                [&](const std::string& fault) { return std::ranges::count(one.idle_faults, fault) == 0; });
  std::erase_if(total.warnings, [&](const Warning& warning) {
    return std::ranges::find(one.warnings, warning.message, &Warning::message) == one.warnings.end();
  });
}

}  // namespace

std::optional<CheckReport> check_each_assignment(const CheckRequest& request,
                                                 const model::CompileOptions& options,
                                                 const model::Model& model) try {
  const ir::Program& program = model.program;
  const auto assignments = checker::symbolic::list_assignments(program, most_assignments);
  if (!assignments) {
    return std::nullopt;
  }
  const std::uint64_t budget = std::min(most_states, request.search.limits.states.value_or(most_states));
  CheckReport total;
  std::vector<std::vector<ir::Arguments>> holding(program.properties.size() + program.built_ins.size() + 1);
  std::vector<std::vector<ir::Arguments>> failing(holding.size());
  for (const ir::Arguments& values : *assignments) {
    CheckRequest fixed = with_values(request, program, values);
    fixed.search.keep_going = true;
    fixed.search.ends_when_answered_past.reset();
    fixed.search.profiling = checker::Profiling::Never;
    fixed.search.limits.states = budget - std::min(budget, total.states);
    const model::CompileOptions ticking{fixed.time, options.monitor};
    bool gave_up = false;
    CheckReport one =
        search_and_judge(fixed, ticking, model::compile(fixed.source, fixed.settings, ticking), gave_up);
    if (!one.is_exhaustive) {
      return std::nullopt;
    }
    for (std::size_t number = 0; number < holding.size(); ++number) {
      const Verdict verdict = one.properties[number].verdict;
      if (verdict != Verdict::Unknown) {
        (verdict == Verdict::Holds ? holding : failing)[number].push_back(values);
      }
    }
    if (total.properties.empty()) {
      total = std::move(one);
    } else {
      merge(total, std::move(one));
    }
  }
  total.bounds = model.bounds;
  for (std::size_t number = 0; number < holding.size(); ++number) {
    total.properties[number].holds_when.reset();
    if (request.search.regions && holding[number].size() + failing[number].size() == assignments->size()) {
      total.properties[number].holds_when =
          checker::symbolic::region_of(program, holding[number], failing[number]);
    }
  }
  return total;
} catch (const checker::symbolic::Undecidable&) {
  return std::nullopt;
} catch (const model::TooManyOutcomes&) {
  // With ticks, each duration of a range is an outcome.
  return std::nullopt;
}

std::optional<checker::Region> region_by_assignment(const CheckRequest& request, const ir::Program& program,
                                                    const std::string& property) try {
  const auto assignments = checker::symbolic::list_assignments(program, most_assignments);
  if (!assignments) {
    return std::nullopt;
  }
  std::uint64_t budget = std::min(most_states, request.search.limits.states.value_or(most_states));
  std::vector<ir::Arguments> holding;
  std::vector<ir::Arguments> failing;
  for (const ir::Arguments& values : *assignments) {
    CheckRequest fixed = with_values(request, program, values);
    fixed.settings.properties = {property};
    fixed.search.limits.states = budget;
    const CheckReport one = check(fixed);
    const Verdict verdict = one.find(property)->verdict;
    if (verdict == Verdict::Unknown || one.states >= budget) {
      return std::nullopt;
    }
    budget -= one.states;
    (verdict == Verdict::Holds ? holding : failing).push_back(values);
  }
  return checker::symbolic::region_of(program, holding, failing);
} catch (const checker::symbolic::Undecidable&) {
  return std::nullopt;
} catch (const model::TooManyOutcomes&) {
  // With ticks, each duration of a range is an outcome.
  return std::nullopt;
}

}  // namespace trawl::verify
