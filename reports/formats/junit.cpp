// JUnit XML: a suite for each section, with its caveats as output, and a case for each item.
#include <fmt/format.h>

#include <algorithm>
#include <cassert>

#include "reports/formats/formats.h"
#include "support/text.h"

namespace trawl::reports {
namespace {

/// One line, for an attribute or an element. XML has no way to write control characters, U+FFFE or U+FFFF.
std::string xml_line(std::string_view line) {
  const std::string text = printable(line);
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

struct JunitCounts {
  std::size_t tests = 0;
  std::size_t failures = 0;
  std::size_t errors = 0;
  std::size_t skipped = 0;
  double seconds = 0;

  void add(Grade grade) {
    ++tests;
    failures += grade == Grade::Failed ? 1 : 0;
    errors += grade == Grade::Incomplete || grade == Grade::BadInput ? 1 : 0;
    skipped += grade == Grade::Skipped ? 1 : 0;
  }

  [[nodiscard]] std::string attributes() const {
    return fmt::format(R"(tests="{}" failures="{}" errors="{}" time="{:.3f}")", tests, failures, errors,
                       seconds);
  }
};

std::string output_element(const std::string& text) {
  return text.empty() ? "" : fmt::format("<system-out>{}</system-out>", xml_lines(text));
}

std::string outcome_element(const Section& section, const ReportItem& item) {
  const std::string details = narratives_text(item) + section.diagnostics;
  if (item.grade < Grade::Skipped) {
    return output_element(details);
  }
  if (item.grade == Grade::Skipped) {
    return fmt::format(R"(<skipped message="{}"/>)", xml_line(item.message));
  }
  const bool has_failed = item.grade == Grade::Failed;
  return fmt::format(R"(<{0} type="{1}" message="{2}">{3}</{0}>)", has_failed ? "failure" : "error",
                     item.grade == Grade::Incomplete ? "incomplete" : xml_line(item.kind),
                     xml_line(item.message),
                     xml_lines(details.empty() && has_failed ? item.message : details));
}

std::string case_element(const Section& section, const ReportItem& item) {
  const std::string opening =
      fmt::format(R"(    <testcase classname="{}" name="{}")",
                  xml_line(item.subject.empty() ? section.name : item.subject), xml_line(item.name));
  const std::string outcome = outcome_element(section, item);
  return outcome.empty() ? opening + "/>\n"
                         : fmt::format("{}>\n      {}\n    </testcase>\n", opening, outcome);
}

/// `has_alarm` says that other suites already show why this one is no pass.
std::string suite_element(const Section& section, bool has_alarm, JunitCounts& total) {
  JunitCounts counts{.seconds = section.seconds};
  total.seconds += section.seconds;
  std::string body;
  const auto add = [&](const ReportItem& item) {
    counts.add(item.grade);
    total.add(item.grade);
    body += case_element(section, item);
  };
  std::ranges::for_each(section.items, add);
  // Every item may be decided while the search is not, and that must not look like a pass.
  if (section.grade >= Grade::Incomplete && !has_alarm && counts.failures + counts.errors == 0) {
    add({.name = "search", .grade = section.grade, .message = section.reason});
  }
  const std::string output = output_element(fine_print_text(section));
  body += output.empty() ? "" : fmt::format("    {}\n", output);
  return body.empty() ? ""
                      : fmt::format("  <testsuite name=\"{}\" {} skipped=\"{}\">\n{}  </testsuite>\n",
                                    xml_line(section.name), counts.attributes(), counts.skipped, body);
}

}  // namespace

std::string junit_of(const Report& report) {
  JunitCounts total;
  std::string body;
  for (const Section& part : report.parts) {
    body += suite_element(part, false, total);
  }
  body += suite_element(report, total.failures + total.errors != 0, total);
  // A job that reads this file must come to the same verdict as one that reads the exit status.
  assert((report.grade >= Grade::Incomplete) == (total.failures + total.errors != 0));
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"trawl\" {}>\n{}</testsuites>\n",
      total.attributes(), body);
}

}  // namespace trawl::reports
