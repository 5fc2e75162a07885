// The results of `check` and `test` in the one shape that the reports for CI need.
#pragma once

#include <string>
#include <vector>

#include "verify/test.h"

namespace trawl::cli {

/// A property of one variant.
struct Case {
  const verify::PropertyReport* property = nullptr;
  verify::Outcome outcome = verify::Outcome::Met;
  /// What was found, in one line.
  std::string message;
};

/// It points into the report that it was made from.
struct Suite {
  /// The model, and the variant if there is one.
  std::string name;
  const verify::CheckReport* check = nullptr;
  std::vector<Case> cases;
  verify::Outcome outcome = verify::Outcome::Met;
};

struct Suites {
  std::vector<Suite> suites;
  std::vector<verify::RejectedModel> rejected;
  std::vector<std::string> skipped;
};

Suites suites_of(const verify::CheckReport& report);
Suites suites_of(const verify::TestReport& report);

std::string junit_report(const Suites& results);
std::string sarif_report(const Suites& results);

}  // namespace trawl::cli
