#include "cli/report_json.h"

#include <algorithm>

#include "cli/json_document.h"
#include "cli/report_text.h"
#include "cli/review_words.h"
#include "counterexamples/export/json.h"

namespace trawl::cli {
namespace {

Json property_json(const verify::PropertyReport& property) {
  Json json = {{"name", property.name}, {"kind", property.kind}, {"verdict", verdict_name(property.verdict)}};
  if (!property.description.empty()) {
    json["description"] = property.description;
  }
  if (property.within_bounds) {
    json["within_bounds"] = true;
  }
  if (!property.reason.empty()) {
    json["reason"] = property.reason;
  }
  if (property.holds_when) {
    json["holds_when"] = property.holds_when->text;
    json["holds_when_smt2"] = property.holds_when->smt2;
  }
  if (property.trace) {
    json["trace"] = counterexamples::trace_json(*property.trace);
  }
  return json;
}

Json bounds_json(const std::vector<model::Bound>& bounds) {
  const auto of_kind = [&](model::BoundKind kind) {
    const bool is_count = kind == model::BoundKind::Identities || kind == model::BoundKind::FaultBudget;
    Json values = Json::object();
    for (const model::Bound& bound : bounds) {
      if (bound.kind == kind) {
        values[bound.name] = is_count ? Json(std::stoll(bound.value)) : Json(bound.value);
      }
    }
    return values;
  };
  const auto total = std::ranges::find(bounds, model::BoundKind::FaultTotal, &model::Bound::kind);
  return {{"constants", of_kind(model::BoundKind::Constant)},
          {"identities", of_kind(model::BoundKind::Identities)},
          {"faults", of_kind(model::BoundKind::FaultBudget)},
          {"faults_in_all", total == bounds.end() ? Json() : Json(std::stoll(total->value))},
          {"symbolic", of_kind(model::BoundKind::Symbolic)}};
}

void add_omissions(Json& json, const verify::Omissions& omissions) {
  json["simplifications"] = Json::array();
  for (const auto& [component, text] : omissions.simplifications) {
    json["simplifications"].push_back({{"component", component}, {"text", text}});
  }
  json["waived"] = Json::array();
  for (const auto& [property, reason] : omissions.waivers) {
    json["waived"].push_back({{"property", property}, {"reason", reason}});
  }
}

Json report_json(const verify::CheckReport& report) {
  Json json = {{"schema", schema},
               {"verdict", run_verdict_name(report.verdict)},
               {"model", report.model},
               {"variant", report.variant ? Json(*report.variant) : Json()},
               {"states", report.states},
               {"depth", report.depth},
               {"seconds", report.seconds},
               {"incomplete_because", report.incomplete_because},
               {"bounds", bounds_json(report.bounds)},
               {"faults_never_injected", report.idle_faults},
               {"symmetry", report.symmetry},
               {"cuts", Json::array()},
               {"warnings", Json::array()},
               {"properties", Json::array()}};
  add_omissions(json, report.omissions);
  for (const verify::CutReport& cut : report.cuts) {
    json["cuts"].push_back(
        {{"reason", cut.reason}, {"count", cut.count}, {"allowed", cut.allowed}, {"place", cut.place}});
  }
  for (const verify::Warning& warning : report.warnings) {
    json["warnings"].push_back(
        {{"kind", warning.kind}, {"message", warning.message}, {"place", warning.place}});
  }
  for (const verify::PropertyReport& property : report.properties) {
    json["properties"].push_back(property_json(property));
  }
  if (report.solver) {
    json["solver"] = {{"calls", report.solver->calls},
                      {"cache_hits", report.solver->cache_hits},
                      {"cache_misses", report.solver->cache_misses}};
  }
  if (report.simulation) {
    json["seed"] = report.simulation->seed;
    json["runs"] = report.simulation->runs;
    json["not_judged"] = report.simulation->not_judged;
  }
  return json;
}

const char* outcome_name(verify::Outcome outcome) {
  if (outcome == verify::Outcome::Incomplete) {
    return "incomplete";
  }
  return outcome == verify::Outcome::Met ? "met" : "unmet";
}

Json variant_json(const verify::VariantReport& variant) {
  Json json = report_json(variant.check);
  json["name"] = variant.name;
  if (!variant.expectations.empty()) {
    json["outcome"] = outcome_name(variant.outcome);
  }
  for (const verify::ExpectationReport& expectation : variant.expectations) {
    json["expectations"].push_back({{"property", expectation.property},
                                    {"expected", expectation.expected},
                                    {"outcome", outcome_name(expectation.outcome)},
                                    {"found", expectation.found}});
  }
  return json;
}

Json cause_json(const verify::Cause& cause) {
  Json json = {{"budget", Json::object()}};
  for (const auto& [fault, count] : cause.budget) {
    json["budget"][fault] = count;
  }
  if (cause.trace) {
    json["trace"] = counterexamples::trace_json(*cause.trace);
  }
  for (std::size_t step = 0; step < cause.roles.size(); ++step) {
    json["trace"]["steps"][step]["role"] = role_name(cause.roles[step]);
  }
  return json;
}

/// Adds where and why a replayed trace fails or is blocked.
Json with_fate(Json json, const verify::ReplayReport& replay) {
  const bool has_step = replay.fate == verify::Fate::Fails || replay.fate == verify::Fate::Blocked;
  json["step"] = has_step ? Json(replay.step) : Json();
  if (replay.fate != verify::Fate::Fails) {
    json["reason"] = replay.reason;
  }
  if (!replay.instance.empty()) {
    json["instance"] = replay.instance;
  }
  if (replay.place.line != 0) {
    json["file"] = replay.place.file;
    json["line"] = replay.place.line;
  }
  if (replay.differs_at) {
    json["differs_at"] = *replay.differs_at;
  }
  return json;
}

Json design_json(const verify::Design& design) {
  Json json = variant_json(design.variant);
  json["changes"] = Json::array();
  for (const verify::PropertyChange& change : design.changes) {
    json["changes"].push_back({{"property", change.property}, {"change", change_name(change.change)}});
  }
  json["old_traces"] = Json::array();
  for (const verify::OldTrace& old : design.old_traces) {
    Json entry = {{"property", old.property}, {"outcome", old_trace_outcome(old)}, {"step", nullptr}};
    json["old_traces"].push_back(old.replay ? with_fate(std::move(entry), *old.replay) : entry);
  }
  return json;
}

}  // namespace

std::string check_json(const verify::CheckReport& report) {
  return dump(report_json(report));
}

std::string test_json(const verify::TestReport& report) {
  Json variants = Json::array();
  for (const verify::VariantReport& variant : report.variants) {
    variants.push_back(variant_json(variant));
  }
  Json rejected = Json::array();
  for (const verify::RejectedModel& model : report.rejected) {
    rejected.push_back({{"model", model.path}, {"errors", model.errors}});
  }
  return dump({{"schema", schema},
               {"verdict", run_verdict_name(report.verdict())},
               {"variants", variants},
               {"rejected", rejected},
               {"skipped", report.skipped}});
}

std::string explain_json(const verify::ExplainReport& report) {
  Json json = report_json(report.check);
  for (const verify::Explanation& explanation : report.explanations) {
    const auto position = report.check.find(explanation.property) - report.check.properties.data();
    Json& property = json["properties"][static_cast<std::size_t>(position)];
    property["causes_complete"] = explanation.doubt.empty();
    for (const verify::Cause& cause : explanation.causes) {
      Json entry = cause_json(cause);
      property["causes"].push_back(entry["budget"]);
      property["explanations"].push_back(std::move(entry));
    }
  }
  return dump(json);
}

std::string replay_json(const verify::ReplayReport& report) {
  Json json = with_fate({{"schema", schema},
                         {"model", report.model},
                         {"variant", report.variant ? Json(*report.variant) : Json()},
                         {"property", report.property.name},
                         {"outcome", fate_name(report.fate)}},
                        report);
  json["notices"] = report.notices;
  add_omissions(json, report.omissions);
  if (report.property.trace) {
    json["trace"] = counterexamples::trace_json(*report.property.trace);
  }
  return dump(json);
}

std::string review_json(const verify::ReviewReport& report) {
  Json variants = Json::array();
  for (const verify::Design& design : report.designs) {
    variants.push_back(design_json(design));
  }
  return dump({{"schema", schema},
               {"verdict", run_verdict_name(report.verdict)},
               {"baseline", report.designs.front().variant.name},
               {"variants", variants}});
}

}  // namespace trawl::cli
