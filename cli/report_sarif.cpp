// SARIF: a rule for each property, and a result for each that fails or is undecided, and for each warning.
#include <fmt/format.h>

#include <algorithm>

#include "cli/report_text.h"
#include "cli/sarif_log.h"
#include "cli/suites.h"

namespace trawl::cli {
namespace {

using verify::Outcome;

std::string in_variant(const Suite& suite) {
  return suite.check->variant ? fmt::format("In variant {}, ", *suite.check->variant) : "";
}

/// A warning's place is "file:line", or else the model as a whole.
SarifResult result_of(const Suite& suite, const verify::Warning& warning) {
  counterexamples::SourceLine place{suite.check->model, 1};
  if (const std::size_t colon = warning.place.rfind(':');
      warning.place != place.file && colon != std::string::npos) {
    place = own_place({warning.place.substr(0, colon), std::strtoul(&warning.place[colon + 1], nullptr, 10)},
                      place);
  }
  return {.rule = warning.kind,
          .rule_description = "A result may say less than it seems to",
          .level = "warning",
          .message = in_variant(suite) + warning.message,
          .place = place,
          .fingerprint = {"trawlWarning/v1", suite.name + " " + warning.message}};
}

SarifResult result_of(const Suite& suite, const Case& entry) {
  const verify::PropertyReport& property = *entry.property;
  counterexamples::SourceLine home = own_place(property.place, {suite.check->model, 1});
  if (property.trace) {
    home = own_place(property.trace->failure.place, home);
  }
  const bool is_error = property.kind == "errors" && property.trace;
  return {
      .rule = property.name,
      .rule_description = property.description.empty() ? property.name : property.description,
      .level = entry.outcome == Outcome::Unmet ? "error" : "warning",
      .message = in_variant(suite) + entry.message + (is_error ? ". " + property.trace->failure.summary : ""),
      .place = home,
      .fingerprint = {"trawlProperty/v1", suite.name + " " + property.name},
      .trace = property.trace ? &*property.trace : nullptr};
}

void add(SarifLog& log, const Suite& suite) {
  for (const Case& entry : suite.cases) {
    // Beside a failure, an undecided property adds nothing to the alarm.
    if (entry.outcome != Outcome::Met && entry.outcome == suite.outcome) {
      log.results.push_back(result_of(suite, entry));
    }
  }
  for (const Caveat& caveat : caveats_of(*suite.check)) {
    if (caveat.warning != nullptr) {
      log.results.push_back(result_of(suite, *caveat.warning));
    } else {
      log.notifications.push_back({"note", fmt::format("{}: {}: {}", suite.name, caveat.label, caveat.text)});
    }
  }
  if (suite.outcome == Outcome::Incomplete) {
    log.notifications.push_back({"warning", fmt::format("{} is incomplete: {}", suite.name,
                                                        fmt::join(suite.check->incomplete_because, "; "))});
  }
}

void add(SarifLog& log, const verify::RejectedModel& model) {
  const std::string first_line = model.errors.substr(0, model.errors.find('\n'));
  log.notifications.push_back({"error", first_line});
  const bool has_line = first_line.starts_with(model.path + ":");
  const std::size_t line = has_line ? std::strtoul(&first_line[model.path.size() + 1], nullptr, 10) : 1;
  log.results.push_back({"input-error",
                         "The model can be read",
                         "error",
                         first_line,
                         {model.path, std::max<std::size_t>(line, 1)}});
}

}  // namespace

std::string sarif_report(const Suites& results) {
  SarifLog log;
  for (const Suite& suite : results.suites) {
    add(log, suite);
  }
  for (const verify::RejectedModel& model : results.rejected) {
    add(log, model);
  }
  for (const std::string& path : results.skipped) {
    log.notifications.push_back({"note", fmt::format("{} is skipped: {}", path, why_skipped)});
  }
  return log.document();
}

}  // namespace trawl::cli
