#include "verify/decide.h"

#include <fmt/format.h>

#include <utility>

#include "verify/enumeration.h"
#include "verify/verdicts.h"

namespace trawl::verify {
namespace {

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

}  // namespace

CheckReport decide(const CheckRequest& request, const model::CompileOptions& options,
                   const model::Model& model) {
  bool gave_up = false;
  CheckReport report = search_and_judge(request, options, model, gave_up);
  if (gave_up) {
    if (std::optional<CheckReport> enumerated = check_each_assignment(request, options, model)) {
      if (request.search.profiling == checker::Profiling::Always) {
        enumerated->profile = report.profile;
      }
      return std::move(*enumerated);
    }
  }
  return report;
}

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
  report.within_bounds = report.within_bounds || (report.verdict == Verdict::Holds && other.within_bounds);
  report.holds_when = holds_when;
}

}  // namespace trawl::verify
