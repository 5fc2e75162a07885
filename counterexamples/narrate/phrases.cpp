#include "counterexamples/narrate/phrases.h"

#include <fmt/format.h>

#include "support/text.h"

namespace trawl::counterexamples {
namespace {

std::string file_name(const std::string& path) {
  return path.substr(path.rfind('/') + 1);
}

}  // namespace

std::string place_text(const SourceLine& place) {
  return place.line == 0 ? "" : fmt::format("{}:{}", file_name(place.file), place.line);
}

std::string wait_text(const Step& step) {
  return step.units == 1 ? "1 unit of time passes" : fmt::format("{} units of time pass", step.units);
}

std::string given_text(const Trace& trace) {
  return given_text(trace.binding, trace);
}

std::string given_text(const std::vector<NamedValue>& binding, const Trace& trace) {
  std::vector<std::string> given;
  for (const NamedValue& parameter : binding) {
    given.push_back(fmt::format("{} = {}", parameter.name, parameter.value));
  }
  for (const auto& [name, value] : trace.values) {
    given.push_back(fmt::format("{} = {}", name, value));
  }
  return fmt::format("{}", fmt::join(given, ", "));
}

std::string title_of(const TraceSubject& subject) {
  return subject.property + (subject.is_violated ? " is violated" : " is not violated by this run");
}

std::string origin_of(const TraceSubject& subject) {
  return file_name(subject.model) + (subject.variant ? ", variant " + *subject.variant : "");
}

bool goes_round(const Trace& trace) {
  return trace.loop_start && *trace.loop_start < trace.steps.size();
}

}  // namespace trawl::counterexamples
