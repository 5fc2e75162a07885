#include "cluster/ignoring/result.h"

#include <fmt/format.h>

#include <algorithm>

namespace trawl::cluster {

bool ManifestsResult::fails(const Finding& finding) const {
  return (fail_on.warnings || finding.severity == Severity::Error) &&
         (!fail_on.only_new || finding.standing == Standing::New);
}

bool ManifestsResult::has_nothing_to_check() const {
  const auto is_a_gap = [](const NotChecked& entry) {
    return entry.is_incomplete || !entry.accepted_because.empty();
  };
  return report.checked.empty() && std::ranges::none_of(report.not_checked, is_a_gap);
}

verify::Verdict ManifestsResult::verdict() const {
  if (std::ranges::any_of(report.findings, [this](const Finding& finding) { return fails(finding); })) {
    return verify::by_counterexample(true);
  }
  return verify::by_proof(!has_nothing_to_check() &&
                          std::ranges::none_of(report.not_checked, &NotChecked::is_incomplete));
}

std::string object_text(const ObjectName& object) {
  return fmt::format("{} {}{}{}", object.kind, object.name_space, object.name_space.empty() ? "" : "/",
                     object.name);
}

}  // namespace trawl::cluster
