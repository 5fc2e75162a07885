// SARIF 2.1.0: a rule for each property, and a result for each that fails or is undecided, with its trace as
// a code flow.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "cli/manifests/result.h"
#include "cli/suites.h"
#include "model/syntax/library.h"

namespace trawl::cli {
namespace {

using counterexamples::Place;
using Json = nlohmann::ordered_json;
using verify::Outcome;

/// SARIF reads `{0}` as a placeholder and `[text](target)` as a link, even in plain text.
Json message(std::string_view words) {
  std::string text;
  for (const char byte : model::printable(words)) {
    if (byte == '{' || byte == '}') {
      text += byte;
    } else if (byte == '(' && text.ends_with(']')) {
      text += ' ';
    }
    text += byte;
  }
  return {{"text", text}};
}

std::string uri_of(const std::string& file) {
  const std::filesystem::path path = std::filesystem::path(file).lexically_normal();
  std::string uri = path.is_absolute() ? "file://" : "";
  for (const char byte : path.string()) {
    const auto code = static_cast<unsigned char>(byte);
    const bool is_plain =
        std::isalnum(code) != 0 || std::string_view("/-._~").find(byte) != std::string_view::npos;
    uri += is_plain ? std::string(1, byte) : fmt::format("%{:02X}", code);
  }
  return uri;
}

/// The library is in no repository, so its places give way to one that a viewer can show.
Place own_place(const Place& place, const Place& otherwise) {
  const bool is_in_library = std::ranges::any_of(
      syntax::library_files(), [&](const syntax::LibraryFile& file) { return file.path == place.file; });
  return place.line == 0 || is_in_library ? otherwise : place;
}

Json location(const Place& place) {
  const Json physical = {{"artifactLocation", {{"uri", uri_of(place.file)}}},
                         {"region", {{"startLine", place.line}}}};
  return {{"physicalLocation", physical}};
}

std::string step_words(const counterexamples::Step& step) {
  std::vector<std::string> details;
  for (const std::string& fault : step.faults) {
    details.push_back("fault: " + fault);
  }
  std::ranges::copy(step.notes, std::back_inserter(details));
  for (const counterexamples::Change& change : step.changes) {
    if (step.notes.empty()) {
      details.push_back(fmt::format("{}: {} -> {}", change.name, change.before, change.after));
    }
  }
  const std::string who =
      step.units == 0 ? step.instance : fmt::format("The clock goes on to {}", step.clock);
  return details.empty() ? who : fmt::format("{}: {}", who, fmt::join(details, "; "));
}

Json code_flow(const counterexamples::Trace& trace, const Place& home) {
  Json locations = Json::array();
  const auto add = [&](const Place& place, const std::string& words) {
    Json entry = location(own_place(place, home));
    entry["message"] = message(words);
    locations.push_back({{"location", entry}, {"executionOrder", locations.size() + 1}});
  };
  for (std::size_t number = 0; number < trace.steps.size(); ++number) {
    const char* lead = trace.loop_start == number ? "From here it repeats for ever. " : "";
    add(trace.steps[number].place, lead + step_words(trace.steps[number]));
  }
  add(trace.failure.place, trace.failure.summary);
  std::string title = "A counterexample";
  for (const auto& [name, value] : trace.values) {
    title += fmt::format(", {} = {}", name, value);
  }
  return {{"message", message(title)}, {"threadFlows", Json::array({{{"locations", locations}}})}};
}

class SarifWriter {
 public:
  void add(const Suite& suite) {
    for (const Case& entry : suite.cases) {
      // Beside a failure, an undecided property adds nothing to the alarm.
      if (entry.outcome != Outcome::Met && entry.outcome == suite.outcome) {
        add(suite, entry);
      }
    }
    if (suite.outcome == Outcome::Incomplete) {
      notify("warning", fmt::format("{} is incomplete: {}", suite.name,
                                    fmt::join(suite.check->incomplete_because, "; ")));
    }
  }

  void add(const verify::RejectedModel& model) {
    const std::string first_line = model.errors.substr(0, model.errors.find('\n'));
    notify("error", first_line);
    const bool has_line = first_line.starts_with(model.path + ":");
    const std::size_t line = has_line ? std::strtoul(&first_line[model.path.size() + 1], nullptr, 10) : 1;
    add_result("input-error", "The model can be read", "error", first_line,
               {model.path, std::max<std::size_t>(line, 1)});
  }

  void add(const ManifestsResult& result) {
    if (result.exit_code() == ExitCode::BadInput) {
      notify("error", nothing_checked);
    } else if (result.exit_code() == ExitCode::Incomplete) {
      notify("warning", "The run is incomplete: some rules ran out of their budget of states");
    }
    for (const cluster::Finding& finding : result.report.findings) {
      add(finding, result.locate(finding.file, finding.line));
    }
    for (const auto& [title, lines] : result.fine_print()) {
      for (const std::string& line : lines) {
        notify("note", fmt::format("{}: {}", title, line));
      }
    }
  }

  [[nodiscard]] std::string document() const {
    const Json driver = {{"name", "Trawl"}, {"version", TRAWL_VERSION}, {"rules", rules_}};
    const Json invocation = {{"executionSuccessful", is_successful_},
                             {"toolExecutionNotifications", notifications_}};
    const Json run = {
        {"tool", {{"driver", driver}}}, {"invocations", Json::array({invocation})}, {"results", results_}};
    const Json log = {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                      {"version", "2.1.0"},
                      {"runs", Json::array({run})}};
    return log.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
  }

 private:
  void add(const Suite& suite, const Case& entry) {
    const verify::PropertyReport& property = *entry.property;
    Place home = own_place(property.place, {suite.check->model, 1});
    if (property.trace) {
      home = own_place(property.trace->failure.place, home);
    }
    const std::optional<std::string>& variant = suite.check->variant;
    const bool is_error = property.kind == "errors" && property.trace;
    const std::string words = (variant ? fmt::format("In variant {}, ", *variant) : "") + entry.message +
                              (is_error ? ". " + property.trace->failure.summary : "");
    Json& result =
        add_result(property.name, property.description.empty() ? property.name : property.description,
                   entry.outcome == Outcome::Unmet ? "error" : "warning", words, home);
    result["partialFingerprints"] = {{"trawlProperty/v1", suite.name + " " + property.name}};
    if (property.trace) {
      result["codeFlows"] = Json::array({code_flow(*property.trace, home)});
    }
  }

  void add(const cluster::Finding& finding, const Location& location) {
    const Place home = {location.file, std::max<std::size_t>(location.line, 1)};
    const auto rule =
        std::ranges::find(cluster::rule_descriptions(), finding.rule, &cluster::RuleDescription::name);
    Json& result = add_result(
        finding.rule, rule->summary, severity_name(finding),
        fmt::format("{}: {}", finding_title(finding), fmt::join(finding_details(finding), " | ")), home);
    result["partialFingerprints"] = {{"trawlFinding/v1", finding.rule + " " + object_text(finding.workload)}};
    result["codeFlows"] = Json::array({code_flow(finding.trace, home)});
  }

  Json& add_result(const std::string& rule, const std::string& description, const char* level,
                   const std::string& words, const Place& place) {
    const auto index = static_cast<std::size_t>(std::ranges::find(rule_ids_, rule) - rule_ids_.begin());
    if (index == rule_ids_.size()) {
      rule_ids_.push_back(rule);
      rules_.push_back({{"id", rule}, {"shortDescription", message(description)}});
    }
    return results_.emplace_back(Json{{"ruleId", rule},
                                      {"ruleIndex", index},
                                      {"level", level},
                                      {"message", message(words)},
                                      {"locations", Json::array({location(place)})}});
  }

  void notify(const char* level, const std::string& words) {
    is_successful_ = is_successful_ && std::string_view(level) == "note";
    notifications_.push_back({{"level", level}, {"message", message(words)}});
  }

  std::vector<std::string> rule_ids_;
  Json rules_ = Json::array();
  Json results_ = Json::array();
  Json notifications_ = Json::array();
  bool is_successful_ = true;
};

}  // namespace

std::string sarif_report(const Suites& results) {
  SarifWriter writer;
  for (const Suite& suite : results.suites) {
    writer.add(suite);
  }
  for (const verify::RejectedModel& model : results.rejected) {
    writer.add(model);
  }
  return writer.document();
}

std::string manifests_sarif(const ManifestsResult& result) {
  SarifWriter writer;
  writer.add(result);
  return writer.document();
}

}  // namespace trawl::cli
