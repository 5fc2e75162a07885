#include "cli/suites.h"

#include <fmt/format.h>

#include "cli/report_text.h"

namespace trawl::cli {
namespace {

using verify::Outcome;
using verify::Verdict;

Outcome outcome_of(Verdict verdict) {
  if (verdict == Verdict::Unknown) {
    return Outcome::Incomplete;
  }
  return verdict == Verdict::Holds ? Outcome::Met : Outcome::Unmet;
}

Suite suite_of(const verify::CheckReport& report) {
  Suite suite{.name = report.model + (report.variant ? " " + *report.variant : ""),
              .check = &report,
              .outcome = outcome_of(report.verdict)};
  for (const verify::PropertyReport& property : report.properties) {
    const std::string finding = property.verdict == Verdict::Violated ? violation_title(property)
                                : property.verdict == Verdict::Unknown
                                    ? property.name + " is unknown"
                                    : property.name + " " + verdict_text(property, false);
    const std::string reason = property.reason.empty() ? "" : fmt::format(" ({})", property.reason);
    suite.cases.push_back({&property, outcome_of(property.verdict), finding + reason});
  }
  return suite;
}

}  // namespace

Suites suites_of(const verify::CheckReport& report) {
  return {{suite_of(report)}};
}

Suites suites_of(const verify::TestReport& report) {
  Suites results{.rejected = report.rejected, .skipped = report.skipped};
  for (const verify::VariantReport& variant : report.variants) {
    Suite& suite = results.suites.emplace_back(suite_of(variant.check));
    suite.outcome = variant.outcome;
    for (std::size_t number = 0; number < variant.expectations.size(); ++number) {
      const verify::ExpectationReport& expectation = variant.expectations[number];
      Case& entry = suite.cases[number];
      entry.outcome = expectation.outcome;
      if (expectation.expected != "holds") {
        entry.message = expectation.outcome == Outcome::Met
                            ? fmt::format("{} {}, as expected", expectation.property, expectation.expected)
                            : fmt::format("expected {} {}, but {}", expectation.property,
                                          expectation.expected, expectation.found);
      }
    }
  }
  return results;
}

}  // namespace trawl::cli
