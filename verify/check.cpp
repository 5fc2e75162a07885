// One search decides most properties. A timed property, and a loop that a user keeps going, need further
// searches, whose results are combined so that a violation stands, and otherwise a doubt does.
#include "verify/check.h"

#include <algorithm>
#include <cassert>
#include <chrono>

#include "verify/decide.h"
#include "verify/enumeration.h"
#include "verify/resting.h"
#include "verify/substance.h"
#include "verify/users.h"
#include "verify/verdicts.h"

namespace trawl::verify {
namespace {

/// The main search ignores the deadline of a `within` and the window of a rate. This checks them in a search
/// of their own, with an observer.
void check_timing(CheckRequest request, PropertyReport& property, CheckReport& report) {
  if (!request.search.keep_going && !request.search.regions && overall_verdict(report) == Verdict::Violated) {
    require_both(property, {.reason = "the search stopped at the first violation (see --keep-going)"});
    return;
  }
  const model::CompileOptions options{request.time, property.name};
  const model::Model observed = model::compile(request.source, request.settings, options);
  // A model error must not end the search before the property is decided.
  request.search.keep_going =
      request.search.keep_going && report.properties.back().verdict == Verdict::Violated;
  // Nor must a timelock.
  request.search.early_cycles_from.reset();
  CheckReport timed = decide(request, options, observed);
  report.states += timed.states;
  if (timed.properties.front().verdict == Verdict::Unknown && report.incomplete_because.empty()) {
    report.incomplete_because = timed.incomplete_because;
    report.profile = timed.profile;
  }
  require_both(property, std::move(timed.properties.front()));
  // The observer's timer may be the only one that urgent actions hold up.
  for (std::size_t number = 0; number < observed.program.built_ins.size(); ++number) {
    PropertyReport& found = timed.properties[number + 1];
    PropertyReport& known = *std::ranges::find(report.properties, found.name, &PropertyReport::name);
    if (known.verdict != Verdict::Violated) {
      require_both(known, std::move(found));
    }
  }
  // Only the observer evaluates the deadline or the window.
  if (timed.properties.back().verdict == Verdict::Violated &&
      report.properties.back().verdict != Verdict::Violated) {
    require_both(report.properties.back(), std::move(timed.properties.back()));
  }
}

/// What a reader of any report may rely on, whichever searches went into it.
void assert_supported(const CheckReport& report) {
  for (const PropertyReport& property : report.properties) {
    assert(property.trace.has_value() ==
           (property.verdict == Verdict::Violated && property.kind != "reachable"));
    assert(property.trace.has_value() == property.saved.has_value());
    assert(report.verdict != Verdict::Holds || property.verdict == Verdict::Holds);
  }
  assert(report.verdict != Verdict::Holds ||
         (report.is_exhaustive && std::ranges::all_of(report.cuts, &CutReport::allowed)));
}

}  // namespace

const PropertyReport* CheckReport::find(const std::string& property) const {
  const auto found = std::ranges::find(properties, property, &PropertyReport::name);
  return found == properties.end() ? nullptr : &*found;
}

bool CheckReport::covers(const model::Bound& bound) const {
  return bound.kind == model::BoundKind::FaultBudget && bound.value != "0" &&
         std::ranges::count(idle_faults, bound.name) == 0;
}

CheckReport check(const CheckRequest& request) {
  return check(request, model::compile(request.source, request.settings, {request.time}));
}

CheckReport check(const CheckRequest& request, const model::Model& model) {
  // A model without actions is searched first, because an error in `init` or an assumption is the more useful
  // message.
  if (!model.program.actions.empty()) {
    require_substance(model.program);
  }
  const auto start = std::chrono::steady_clock::now();
  CheckReport report =
      search_with_users(request, model, [](const CheckRequest& asked, const model::Model& compiled) {
        return decide(asked, {asked.time}, compiled);
      });
  require_substance(model.program);
  for (std::size_t number = 0; number < model.program.properties.size(); ++number) {
    if (!model.program.properties[number].needs_monitor) {
      continue;
    }
    PropertyReport& property = report.properties[number];
    check_timing(request, property, report);
    // The timed and the untimed search may not both give a region. Checking each assignment still can.
    if (request.search.regions && property.verdict == Verdict::Violated && !property.holds_when &&
        report.is_exhaustive) {
      property.holds_when = region_by_assignment(request, model.program, property.name);
    }
  }
  report.verdict = overall_verdict(report);
  assert_supported(report);
  hide_quiet_built_ins(request, model, report);
  if (model.program.properties.empty() && model.waivers.empty() && request.settings.properties.empty()) {
    report.warnings.push_back({"no-property", "the model states no property, so only no_errors is checked",
                               request.source->path()});
  }
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return report;
}

PropertyReport check_one(CheckRequest request, const std::string& property) {
  request.search.keep_going = false;
  request.search.regions = false;
  request.search.ends_when_answered_past.reset();
  request.search.profiling = checker::Profiling::Never;
  CheckReport report = check(request);
  if (report.verdict == Verdict::Violated && report.find(property)->verdict == Verdict::Unknown) {
    request.search.keep_going = true;
    report = check(request);
  }
  return *report.find(property);
}

}  // namespace trawl::verify
