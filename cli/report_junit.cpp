// JUnit XML: a suite for each variant of each model, and a case for each property. Manifests are one
// suite, with a case for each finding, each object that has none, and each thing that was not checked.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cli/manifests/result.h"
#include "cli/report_text.h"
#include "cli/suites.h"

namespace trawl::cli {
namespace {

using verify::Outcome;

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

  [[nodiscard]] std::string attributes() const {
    return fmt::format(R"(tests="{}" failures="{}" errors="{}" time="{:.3f}")", tests, failures, errors,
                       seconds);
  }
};

class JunitWriter {
 public:
  void add(const Suite& suite) {
    Counts counts{.tests = suite.cases.size(), .seconds = suite.check->seconds};
    std::string cases;
    for (const Case& entry : suite.cases) {
      cases += test_case(suite.name, entry.property->name, result_of(suite, entry, counts));
    }
    // Every property may be decided while the run is not, and that must not look like a pass.
    if (suite.outcome == Outcome::Incomplete && counts.errors == 0) {
      ++counts.tests;
      ++counts.errors;
      const std::string why = fmt::format("{}", fmt::join(suite.check->incomplete_because, "; "));
      cases += test_case(suite.name, "search", problem("error", "incomplete", why, ""));
    }
    add_suite(suite.name, counts,
              fmt::format("{}    <system-out>{}</system-out>\n", cases,
                          xml_lines(fine_print(*suite.check, "", {}))));
  }

  void add(const verify::RejectedModel& model) {
    const std::string first_line = model.errors.substr(0, model.errors.find('\n'));
    add_suite(model.path, {.tests = 1, .errors = 1},
              test_case(model.path, "input", problem("error", "input", first_line, model.errors)));
  }

  void add(const ManifestsResult& result) {
    Counts counts;
    std::string cases;
    std::set<cluster::ObjectName> not_clean;
    const auto add_case = [&](const std::string& object, const std::string& name,
                              const std::string& outcome) {
      ++counts.tests;
      cases += test_case(object, name, outcome);
    };
    const auto skip = [&counts](const std::string& why) {
      ++counts.skipped;
      return fmt::format(R"(<skipped message="{}"/>)", xml_line(why));
    };
    if (result.exit_code() == ExitCode::BadInput) {
      ++counts.errors;
      add_case("manifests", "input", problem("error", "input", nothing_checked, ""));
    }
    for (const cluster::Finding& finding : result.report.findings) {
      const std::string story =
          fmt::format("{}: {}: {}\n{}", result.locate(finding.file, finding.line).text(),
                      severity_name(finding), finding_title(finding), finding_story(finding, {}));
      counts.failures += result.fails(finding) ? 1 : 0;
      not_clean.insert(finding.workload);
      add_case(object_text(finding.workload), finding.rule,
               result.fails(finding) ? problem("failure", severity_name(finding), finding.message, story)
                                     : fmt::format("<system-out>{}</system-out>", xml_lines(story)));
    }
    for (const IgnoredFinding& entry : result.ignored) {
      add_case(object_text(entry.finding.workload), entry.finding.rule, skip("ignored: " + entry.reason));
    }
    for (const cluster::NotChecked& entry : result.report.not_checked) {
      counts.errors += entry.is_over_budget ? 1 : 0;
      add_case(object_text(entry.object), entry.rule.empty() ? "not checked" : entry.rule,
               entry.is_over_budget ? problem("error", "incomplete", entry.reason, "") : skip(entry.reason));
    }
    for (const cluster::ObjectName& object : result.report.checked) {
      if (!not_clean.contains(object)) {
        add_case(object_text(object), "checked", "");
      }
    }
    add_suite(
        "manifests", counts,
        fmt::format("{}    <system-out>{}</system-out>\n", cases, xml_lines(fine_print_text(result, {}))));
  }

  [[nodiscard]] std::string document() const {
    return fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"trawl\" {}>\n{}</testsuites>\n",
        total_.attributes(), suites_);
  }

 private:
  static std::string problem(const char* element, const char* type, const std::string& message,
                             const std::string& details) {
    return fmt::format(R"(<{0} type="{1}" message="{2}">{3}</{0}>)", element, type, xml_line(message),
                       xml_lines(details));
  }

  static std::string result_of(const Suite& suite, const Case& entry, Counts& counts) {
    if (entry.outcome == Outcome::Met) {
      return "";
    }
    if (entry.outcome == Outcome::Unmet) {
      ++counts.failures;
      const std::string details = story(*entry.property, {});
      return problem("failure", entry.property->kind.c_str(), entry.message,
                     details.empty() ? entry.message : details);
    }
    // Beside a failure, an undecided property adds nothing to the alarm.
    if (suite.outcome == Outcome::Unmet) {
      ++counts.skipped;
      return fmt::format(R"(<skipped message="{}"/>)", xml_line(entry.message));
    }
    ++counts.errors;
    return problem("error", "incomplete", entry.message, "");
  }

  static std::string test_case(const std::string& suite, const std::string& name, const std::string& result) {
    const std::string opening =
        fmt::format(R"(    <testcase classname="{}" name="{}")", xml_line(suite), xml_line(name));
    return result.empty() ? opening + "/>\n"
                          : fmt::format("{}>\n      {}\n    </testcase>\n", opening, result);
  }

  void add_suite(const std::string& name, const Counts& counts, const std::string& body) {
    suites_ += fmt::format("  <testsuite name=\"{}\" {} skipped=\"{}\">\n{}  </testsuite>\n", xml_line(name),
                           counts.attributes(), counts.skipped, body);
    total_.tests += counts.tests;
    total_.failures += counts.failures;
    total_.errors += counts.errors;
    total_.seconds += counts.seconds;
  }

  std::string suites_;
  Counts total_;
};

}  // namespace

std::string junit_report(const Suites& results) {
  JunitWriter writer;
  for (const Suite& suite : results.suites) {
    writer.add(suite);
  }
  for (const verify::RejectedModel& model : results.rejected) {
    writer.add(model);
  }
  return writer.document();
}

std::string manifests_junit(const ManifestsResult& result) {
  JunitWriter writer;
  writer.add(result);
  return writer.document();
}

}  // namespace trawl::cli
