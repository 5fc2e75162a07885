#include "counterexamples/narrate/phrases.h"

#include <fmt/format.h>

#include "model/source.h"

namespace trawl::counterexamples {
namespace {

std::string file_name(const std::string& path) {
  return path.substr(path.rfind('/') + 1);
}

/// The bytes in the first `characters` characters of well-formed text.
std::size_t bytes_in(std::string_view text, std::size_t characters) {
  std::size_t bytes = 0;
  for (; characters > 0 && bytes < text.size(); --characters) {
    bytes += model::character_length(text.substr(bytes));
  }
  return bytes;
}

}  // namespace

std::vector<std::string> wrap(std::string_view text, std::size_t width) {
  const std::string printable = model::printable(text);
  std::vector<std::string> lines;
  for (std::string_view rest = printable; !rest.empty();) {
    const std::size_t fitting = bytes_in(rest, width);
    const std::size_t space = fitting == rest.size() ? std::string_view::npos : rest.rfind(' ', fitting);
    const bool breaks_at_space = space != std::string_view::npos && space > 0;
    lines.emplace_back(rest.substr(0, breaks_at_space ? space : fitting));
    rest.remove_prefix(breaks_at_space ? space + 1 : fitting);
  }
  return lines;
}

std::string place_text(const Place& place) {
  return place.line == 0 ? "" : fmt::format("{}:{}", file_name(place.file), place.line);
}

std::string wait_text(const Step& step) {
  return step.units == 1 ? "1 unit of time passes" : fmt::format("{} units of time pass", step.units);
}

std::string heading_of(const Step& step) {
  if (step.units != 0) {
    return fmt::format("{}; the clock reads {}", wait_text(step), step.clock);
  }
  return step.instance + (step.resumes ? " goes on" : "");
}

std::string change_text(const Change& change) {
  return fmt::format("{}: {} → {}", change.name, change.before, change.after);
}

std::string given_text(const Trace& trace) {
  std::vector<std::string> given;
  for (const NamedValue& parameter : trace.binding) {
    given.push_back(fmt::format("{} = {}", parameter.name, parameter.value));
  }
  for (const auto& [name, value] : trace.values) {
    given.push_back(fmt::format("{} = {}", name, value));
  }
  return fmt::format("{}", fmt::join(given, ", "));
}

std::string title_of(const Subject& subject) {
  return subject.property + (subject.is_violated ? " is violated" : " is not violated by this run");
}

std::string origin_of(const Subject& subject) {
  return file_name(subject.model) + (subject.variant ? ", variant " + *subject.variant : "");
}

bool goes_round(const Trace& trace) {
  return trace.loop_start && *trace.loop_start < trace.steps.size();
}

}  // namespace trawl::counterexamples
