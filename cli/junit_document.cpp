#include "cli/junit_document.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/source.h"

namespace trawl::cli {
namespace {

/// One line, for an attribute or an element. XML has no way to write control characters, U+FFFE or U+FFFF.
std::string xml_line(std::string_view line) {
  const std::string text = model::printable(line);
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view next = std::string_view(text).substr(at, 3);
    if (next == "\xEF\xBF\xBE" || next == "\xEF\xBF\xBF") {
      result += "\xEF\xBF\xBD";
      at += 2;
    } else if (std::string_view("<>&\"").find(text[at]) != std::string_view::npos) {
      result += fmt::format("&#{};", static_cast<int>(text[at]));
    } else {
      result += text[at];
    }
  }
  return result;
}

std::string xml_lines(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size() - 1);
    result += xml_line(text.substr(0, text[end] == '\n' ? end : end + 1)) + "\n";
    text.remove_prefix(end + 1);
  }
  return result;
}

struct Counts {
  std::size_t tests = 0;
  std::size_t failures = 0;
  std::size_t errors = 0;
  std::size_t skipped = 0;
  double seconds = 0;

  void add(const JunitSuite& suite) {
    tests += suite.cases.size();
    failures += std::ranges::count(suite.cases, JunitCase::Outcome::Failure, &JunitCase::outcome);
    errors += std::ranges::count(suite.cases, JunitCase::Outcome::Error, &JunitCase::outcome);
    skipped += std::ranges::count(suite.cases, JunitCase::Outcome::Skipped, &JunitCase::outcome);
    seconds += suite.seconds;
  }

  [[nodiscard]] std::string attributes() const {
    return fmt::format(R"(tests="{}" failures="{}" errors="{}" time="{:.3f}")", tests, failures, errors,
                       seconds);
  }
};

std::string output_element(const std::string& text) {
  return text.empty() ? "" : fmt::format("<system-out>{}</system-out>", xml_lines(text));
}

std::string outcome_element(const JunitCase& entry) {
  if (entry.outcome == JunitCase::Outcome::Passed) {
    return output_element(entry.details);
  }
  if (entry.outcome == JunitCase::Outcome::Skipped) {
    return fmt::format(R"(<skipped message="{}"/>)", xml_line(entry.message));
  }
  return fmt::format(R"(<{0} type="{1}" message="{2}">{3}</{0}>)",
                     entry.outcome == JunitCase::Outcome::Failure ? "failure" : "error", xml_line(entry.type),
                     xml_line(entry.message), xml_lines(entry.details));
}

std::string case_element(const JunitCase& entry) {
  const std::string opening = fmt::format(R"(    <testcase classname="{}" name="{}")",
                                          xml_line(entry.class_name), xml_line(entry.name));
  const std::string outcome = outcome_element(entry);
  return outcome.empty() ? opening + "/>\n"
                         : fmt::format("{}>\n      {}\n    </testcase>\n", opening, outcome);
}

std::string suite_element(const JunitSuite& suite) {
  Counts counts;
  counts.add(suite);
  std::string body;
  for (const JunitCase& entry : suite.cases) {
    body += case_element(entry);
  }
  body += suite.output.empty() ? "" : fmt::format("    {}\n", output_element(suite.output));
  return fmt::format("  <testsuite name=\"{}\" {} skipped=\"{}\">\n{}  </testsuite>\n", xml_line(suite.name),
                     counts.attributes(), counts.skipped, body);
}

}  // namespace

std::string junit_document(const std::vector<JunitSuite>& suites) {
  Counts total;
  std::string body;
  for (const JunitSuite& suite : suites) {
    total.add(suite);
    body += suite_element(suite);
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"trawl\" {}>\n{}</testsuites>\n",
      total.attributes(), body);
}

}  // namespace trawl::cli
