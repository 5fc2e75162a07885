// One search decides most properties. A timed property and a violated `stops` need further searches, whose
// results are combined so that a violation stands, and otherwise a doubt does.
#include "verify/check.h"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <chrono>

#include "verify/enumeration.h"
#include "verify/resting.h"
#include "verify/substance.h"
#include "verify/verdicts.h"

namespace trawl::verify {
namespace {

CheckReport decide(const CheckRequest& request, const model::CompileOptions& options,
                   const model::Model& model) {
  bool gave_up = false;
  CheckReport report = search_and_judge(request, options, model, gave_up);
  if (gave_up) {
    if (std::optional<CheckReport> enumerated = check_each_assignment(request, options, model)) {
      return std::move(*enumerated);
    }
  }
  return report;
}

std::optional<checker::Region> intersection(const std::optional<checker::Region>& left,
                                            const std::optional<checker::Region>& right) {
  if (!left || !right) {
    const std::optional<checker::Region>& known = left ? left : right;
    return known && known->smt2 == "false" ? known : std::nullopt;
  }
  if (left->smt2 == "true" || right->smt2 == "false" || left->smt2 == right->smt2) {
    return right;
  }
  if (right->smt2 == "true" || left->smt2 == "false") {
    return left;
  }
  return checker::Region{fmt::format("({}) && ({})", left->text, right->text),
                         fmt::format("(and {} {})", left->smt2, right->smt2)};
}

/// Makes `report` say that both it and `other` must hold.
void require_both(PropertyReport& report, PropertyReport other) {
  const std::optional<checker::Region> holds_when = intersection(report.holds_when, other.holds_when);
  if (other.verdict == Verdict::Violated ||
      (other.verdict == Verdict::Unknown && report.verdict == Verdict::Holds)) {
    report.verdict = other.verdict;
    report.within_bounds = false;
    report.reason = std::move(other.reason);
    report.trace = std::move(other.trace);
    report.saved = std::move(other.saved);
  }
  report.holds_when = holds_when;
}

/// The main search ignores the deadline of a `within` and the window of a rate. This checks them in a search
/// of their own, with an observer.
void check_timing(CheckRequest request, PropertyReport& property, CheckReport& report) {
  if (!request.search.keep_going && !request.search.regions && overall_verdict(report) == Verdict::Violated) {
    require_both(property, {.reason = "the search stopped at the first violation; --keep-going goes on"});
    return;
  }
  const model::CompileOptions options{request.time, property.name};
  const model::Model observed = model::compile(request.source, request.settings, options);
  // A model error must not end the search before the property is decided.
  request.search.keep_going =
      request.search.keep_going && report.properties.back().verdict == Verdict::Violated;
  CheckReport timed = decide(request, options, observed);
  report.states += timed.states;
  if (timed.properties.front().verdict == Verdict::Unknown && report.incomplete_because.empty()) {
    report.incomplete_because = timed.incomplete_because;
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

/// A `stops` may be violated only because one of the model's own actions plays a user who never stops. This
/// checks it again with such actions taken as optional.
void check_without_users(CheckRequest request, const ir::Property& stops, PropertyReport& property,
                         CheckReport& report) {
  request.settings.properties = {property.name};
  request.search.checkpoints = nullptr;
  request.search.keep_going = true;
  while (property.trace) {
    const std::vector<std::string> users = restless_users(stops, *property.trace);
    if (users.empty()) {
      return;
    }
    std::ranges::copy(users, std::back_inserter(request.settings.users));
    CheckReport again =
        decide(request, {request.time}, model::compile(request.source, request.settings, {request.time}));
    report.states += again.states;
    if (report.incomplete_because.empty()) {
      report.incomplete_because = again.incomplete_because;
    }
    property = std::move(again.properties.front());
    report.warnings.push_back(
        {"taken-as-user",
         fmt::format("{} takes {} for a user who may stop, since it would go on for ever by itself; "
                     "'optional action' says so",
                     property.name, fmt::join(users, " and ")),
         request.source->path()});
  }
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
  CheckReport report = decide(request, {request.time}, model);
  require_substance(model.program);
  for (std::size_t number = 0; number < model.program.properties.size(); ++number) {
    if (model.program.properties[number].is_stops()) {
      check_without_users(request, model.program.properties[number], report.properties[number], report);
    }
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
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return report;
}

PropertyReport check_one(CheckRequest request, const std::string& property) {
  request.search.keep_going = false;
  request.search.regions = false;
  CheckReport report = check(request);
  if (report.verdict == Verdict::Violated && report.find(property)->verdict == Verdict::Unknown) {
    request.search.keep_going = true;
    report = check(request);
  }
  return *report.find(property);
}

}  // namespace trawl::verify
