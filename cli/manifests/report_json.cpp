// Its fields are public: add to them, but never change or remove one.
#include "cli/json_document.h"
#include "cli/manifests/reports.h"
#include "counterexamples/export/json.h"

namespace trawl::cli {
namespace {

Json object_json(const cluster::ObjectName& object) {
  return {{"kind", object.kind}, {"namespace", object.name_space}, {"name", object.name}};
}

Json location_json(const Location& location) {
  return {{"file", location.file},
          {"line", location.line},
          {"input_file", location.input_file},
          {"input_line", location.input_line}};
}

Json finding_json(const cluster::Finding& finding, const ManifestsResult& result) {
  const auto if_any = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  Json json = {{"rule", finding.rule}};
  json.update(object_json(finding.workload));
  json["severity"] = severity_name(finding);
  json["when"] = when_name(finding);
  json.update(location_json(result.locate(finding.file, finding.line)));
  json["message"] = finding.message;
  json["cluster"] = finding.cluster;
  json["fix"] = if_any(finding.fix);
  json["turns"] = if_any(finding.turns);
  json["trace"] = counterexamples::trace_json(finding.trace);
  return json;
}

Json not_checked_json(const cluster::NotChecked& entry, const ManifestsResult& result) {
  Json json = object_json(entry.object);
  json["rule"] = entry.rule.empty() ? Json() : Json(entry.rule);
  json["reason"] = entry.reason;
  json["incomplete"] = entry.is_incomplete;
  json["accepted"] = entry.accepted_because.empty() ? Json() : Json(entry.accepted_because);
  json.update(location_json(result.locate(entry.file, entry.line)));
  return json;
}

}  // namespace

std::string manifests_json(const ManifestsResult& result) {
  const cluster::ManifestReport& report = result.report;
  Json json = {{"schema", schema}, {"verdict", result.verdict()}, {"cluster", report.cluster}};
  for (const char* list : {"findings", "checked", "not_checked", "ignored", "notices"}) {
    json[list] = Json::array();
  }
  for (const cluster::Finding& finding : report.findings) {
    json["findings"].push_back(finding_json(finding, result));
  }
  for (const cluster::ObjectName& object : report.checked) {
    json["checked"].push_back(object_json(object));
  }
  for (const cluster::NotChecked& entry : report.not_checked) {
    json["not_checked"].push_back(not_checked_json(entry, result));
  }
  for (const IgnoredFinding& entry : result.ignored) {
    json["ignored"].emplace_back(finding_json(entry.finding, result))["reason"] = entry.reason;
  }
  for (const cluster::Notice& notice : report.notices) {
    json["notices"].emplace_back(location_json(result.locate(notice.file, notice.line)))["message"] =
        notice.message;
  }
  json["idle"] = report.idle;
  json["skipped"] = result.skipped;
  json["assumptions"] = report.assumptions;
  return dump(json);
}

}  // namespace trawl::cli
