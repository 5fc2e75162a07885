#include "counterexamples/export/json.h"

#include <nlohmann/json.hpp>

#include "counterexamples/story/story.h"

namespace trawl::counterexamples {
namespace {

using Json = nlohmann::ordered_json;

Json reported_step_json(const Step& step) {
  if (step.units != 0) {
    return {{"action", step.action}, {"units", step.units}};
  }
  return {{"action", step.action},
          {"instance", step.instance},
          {"file", step.place.file},
          {"line", step.place.line},
          {"notes", step.notes},
          {"faults", step.faults},
          {"changes", changes_json(step.changes)}};
}

Json story_json(const Story& story) {
  Json lines = Json::array();
  for (const StoryLine& line : story.outline) {
    lines.push_back({{"first_step", line.first_step},
                     {"last_step", line.last_step},
                     {"actor", line.actor},
                     {"text", line.text()}});
  }
  return {{"cause", story.cause}, {"start", story.start}, {"lines", lines}, {"ending", story.ending}};
}

}  // namespace

Json named_json(const std::vector<NamedValue>& values) {
  Json object = Json::object();
  for (const NamedValue& named : values) {
    object[named.name] = named.value;
  }
  return object;
}

Json changes_json(const std::vector<Change>& changes) {
  Json list = Json::array();
  for (const Change& change : changes) {
    list.push_back({{"name", change.name}, {"before", change.before}, {"after", change.after}});
  }
  return list;
}

Json trace_json(const Trace& trace) {
  Json steps = Json::array();
  for (const Step& step : trace.steps) {
    steps.push_back(reported_step_json(step));
  }
  Json values = Json::object();
  for (const auto& [name, value] : trace.values) {
    values[name] = value;
  }
  Json waiting = Json::array();
  for (const Waiting& each : trace.waiting) {
    waiting.push_back({{"instance", each.instance}, {"reason", each.reason}});
  }
  const TraceFailure& failure = trace.failure;
  return {{"steps", steps},
          {"loop_start", trace.loop_start ? Json(*trace.loop_start) : Json()},
          {"values", values},
          {"binding", named_json(trace.binding)},
          {"initial", named_json(trace.initial)},
          {"failure",
           {{"summary", failure.summary},
            {"file", failure.place.file},
            {"line", failure.place.line},
            {"evidence", failure.evidence}}},
          {"waiting", waiting},
          {"remarks", trace.remarks},
          {"story", story_json(story_of(trace))}};
}

}  // namespace trawl::counterexamples
