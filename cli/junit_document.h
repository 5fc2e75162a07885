// JUnit XML. Everything that it is given is plain text.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace trawl::cli {

struct JunitCase {
  enum class Outcome : std::uint8_t { Passed, Failure, Error, Skipped };
  std::string class_name;
  std::string name;
  Outcome outcome = Outcome::Passed;
  /// Of a failure or an error.
  std::string type;
  std::string message;
  /// It may have many lines. For a case that passed, it is the output.
  std::string details;
};

struct JunitSuite {
  std::string name;
  std::vector<JunitCase> cases;
  std::string output;
  double seconds = 0;
};

std::string junit_document(const std::vector<JunitSuite>& suites);

}  // namespace trawl::cli
