#include "cli/sarif_log.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "cli/json_document.h"
#include "model/syntax/library.h"
#include "support/source.h"

namespace trawl::cli {
namespace {

using counterexamples::SourceLine;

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

Json location(const SourceLine& place) {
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

Json code_flow(const counterexamples::Trace& trace, const SourceLine& home) {
  Json locations = Json::array();
  const auto add = [&](const SourceLine& place, const std::string& words) {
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

Json result_json(const SarifResult& result, std::size_t rule_index) {
  Json json = {{"ruleId", result.rule},
               {"ruleIndex", rule_index},
               {"level", result.level},
               {"message", message(result.message)},
               {"locations", Json::array({location(result.place)})}};
  if (!result.fingerprint.name.empty()) {
    json["partialFingerprints"] = {{result.fingerprint.name, result.fingerprint.value}};
  }
  if (result.trace != nullptr) {
    json["codeFlows"] = Json::array({code_flow(*result.trace, result.place)});
  }
  return json;
}

Json invocation_json(const std::vector<SarifNotification>& notifications) {
  bool is_successful = true;
  Json list = Json::array();
  for (const SarifNotification& notification : notifications) {
    is_successful = is_successful && notification.level == "note";
    list.push_back({{"level", notification.level}, {"message", message(notification.message)}});
  }
  return {{"executionSuccessful", is_successful}, {"toolExecutionNotifications", list}};
}

}  // namespace

std::string SarifLog::document() const {
  std::vector<std::string> rule_ids;
  Json rules = Json::array();
  Json list = Json::array();
  for (const SarifResult& result : results) {
    const auto index = static_cast<std::size_t>(std::ranges::find(rule_ids, result.rule) - rule_ids.begin());
    if (index == rule_ids.size()) {
      rule_ids.push_back(result.rule);
      rules.push_back({{"id", result.rule}, {"shortDescription", message(result.rule_description)}});
    }
    list.push_back(result_json(result, index));
  }
  const Json driver = {{"name", "Trawl"}, {"version", TRAWL_VERSION}, {"rules", rules}};
  const Json run = {{"tool", {{"driver", driver}}},
                    {"invocations", Json::array({invocation_json(notifications)})},
                    {"results", list}};
  return dump({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
               {"version", "2.1.0"},
               {"runs", Json::array({run})}});
}

SourceLine own_place(const SourceLine& place, const SourceLine& otherwise) {
  const bool is_in_library = std::ranges::any_of(
      syntax::library_files(), [&](const syntax::LibraryFile& file) { return file.path == place.file; });
  return place.line == 0 || is_in_library ? otherwise : place;
}

}  // namespace trawl::cli
