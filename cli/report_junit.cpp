// JUnit XML: a suite for each variant of each model, and a case for each property.
#include <fmt/format.h>

#include <algorithm>

#include "cli/junit_document.h"
#include "cli/report_text.h"
#include "cli/suites.h"

namespace trawl::cli {
namespace {

using verify::Outcome;
using enum JunitCase::Outcome;

JunitCase case_of(const Suite& suite, const Case& entry) {
  const verify::PropertyReport& property = *entry.property;
  if (entry.outcome == Outcome::Met) {
    return {suite.name, property.name};
  }
  if (entry.outcome == Outcome::Unmet) {
    const std::string details = story(property, {});
    return {suite.name,    property.name, Failure,
            property.kind, entry.message, details.empty() ? entry.message : details};
  }
  // Beside a failure, an undecided property adds nothing to the alarm.
  return {suite.name, property.name, suite.outcome == Outcome::Unmet ? Skipped : Error, "incomplete",
          entry.message};
}

JunitSuite suite_of(const Suite& suite) {
  JunitSuite result{
      .name = suite.name, .output = fine_print(*suite.check, "", {}), .seconds = suite.check->seconds};
  for (const Case& entry : suite.cases) {
    result.cases.push_back(case_of(suite, entry));
  }
  // Every property may be decided while the run is not, and that must not look like a pass.
  if (suite.outcome == Outcome::Incomplete &&
      std::ranges::count(result.cases, Error, &JunitCase::outcome) == 0) {
    const std::string why = fmt::format("{}", fmt::join(suite.check->incomplete_because, "; "));
    result.cases.push_back({suite.name, "search", Error, "incomplete", why});
  }
  return result;
}

}  // namespace

std::string junit_report(const Suites& results) {
  std::vector<JunitSuite> suites;
  std::ranges::transform(results.suites, std::back_inserter(suites), suite_of);
  for (const verify::RejectedModel& model : results.rejected) {
    const std::string first_line = model.errors.substr(0, model.errors.find('\n'));
    suites.push_back({model.path, {{model.path, "input", Error, "input", first_line, model.errors}}});
  }
  for (const std::string& path : results.skipped) {
    suites.push_back({path, {{path, "input", Skipped, "", why_skipped}}});
  }
  return junit_document(suites);
}

}  // namespace trawl::cli
