#include <array>
#include <nlohmann/json.hpp>

#include "cli/conform/reports.h"

namespace trawl::cli {
namespace {

using Json = nlohmann::ordered_json;
using cluster::conform::WorkloadReport;

constexpr int schema = 1;

const char* word_of(Conformance verdict) {
  constexpr std::array words{"explained", "incomplete", "departure", "unexplained"};
  return words.at(static_cast<std::size_t>(verdict));
}

Json placed(const cluster::Place& place, const std::string& message) {
  return {{"file", place.file}, {"line", place.line}, {"message", message}};
}

Json run_json(const counterexamples::Trace& run) {
  Json steps = Json::array();
  for (const counterexamples::Step& step : run.steps) {
    Json& entry = steps.emplace_back(Json{
        {"action", step.action}, {"actor", step.instance}, {"notes", step.notes}, {"faults", step.faults}});
    if (step.place.line != 0) {
      entry["file"] = step.place.file;
      entry["line"] = step.place.line;
    }
  }
  return {{"initial", run.initial_notes}, {"steps", std::move(steps)}};
}

Json cause_json(const cluster::conform::Cause& cause) {
  Json departures = Json::array();
  for (const cluster::conform::Departure& departure : cause.departures) {
    departures.push_back({{"name", departure.name}, {"count", departure.count}, {"message", departure.text}});
  }
  return {{"departures", std::move(departures)}, {"trace", run_json(cause.run)}};
}

Json workload_json(const WorkloadReport& workload) {
  Json entry = {{"kind", workload.name.kind},
                {"namespace", workload.name.name_space},
                {"name", workload.name.name},
                {"verdict", word_of(conformance_of(workload))},
                {"reason", workload.reason.empty() ? Json() : Json(workload.reason)},
                {"events", workload.events},
                {"explained_events", workload.shown},
                {"states", workload.states},
                {"first_unexplained",
                 workload.obstacle ? placed(workload.obstacle->place, workload.obstacle->text) : Json()},
                {"assumptions", Json::array()},
                {"causes", Json::array()},
                {"undecided", workload.undecided},
                {"trace", run_json(workload.run)}};
  for (const cluster::conform::Mention& act : workload.assumptions) {
    entry["assumptions"].push_back(placed(act.place, act.text));
  }
  for (const cluster::conform::Cause& cause : workload.causes) {
    entry["causes"].push_back(cause_json(cause));
  }
  return entry;
}

}  // namespace

std::string conform_json(const cluster::conform::ConformReport& report) {
  constexpr std::array forms{"watch", "audit", "events"};
  Json document = {{"schema", schema},
                   {"verdict", word_of(conformance_of(report))},
                   {"form", forms.at(static_cast<std::size_t>(report.form))},
                   {"records", report.records},
                   {"ignored", Json::array()},
                   {"notices", Json::array()},
                   {"workloads", Json::array()}};
  for (const auto& [reason, count] : report.ignored) {
    document["ignored"].push_back({{"reason", reason}, {"count", count}});
  }
  for (const cluster::InputNotice& notice : report.notices) {
    document["notices"].push_back(placed(notice.place, notice.message));
  }
  for (const WorkloadReport& workload : report.workloads) {
    document["workloads"].push_back(workload_json(workload));
  }
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace trawl::cli
