#include "cluster/ignoring/result.h"

#include <fmt/format.h>

#include <algorithm>

namespace trawl::cluster {

std::string ManifestLine::text() const {
  const std::string input = fmt::format("{}:{}", input_file, input_line);
  return file == input_file ? input : fmt::format("{}:{} ({})", file, line, input);
}

ManifestLine ManifestsResult::locate(const std::string& file, std::size_t line) const {
  for (const RenderedTemplate& rendered : templates) {
    const auto first = static_cast<std::size_t>(rendered.first_line);
    if (first <= line && line <= static_cast<std::size_t>(rendered.last_line) && rendered.file == file) {
      return {rendered.path, line - first + 1, file, line};
    }
  }
  return {file, line, file, line};
}

bool ManifestsResult::fails(const Finding& finding) const {
  return fails_on_warning || finding.severity == Severity::Error;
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
