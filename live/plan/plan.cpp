#include "live/plan/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace trawl::live {
namespace {

std::string ordinal(int number) {
  constexpr std::array endings = {"th", "st", "nd", "rd"};
  const auto last = static_cast<std::size_t>(number % 10);
  return fmt::format("{}{}", number, endings.at(last >= endings.size() || number / 10 % 10 == 1 ? 0 : last));
}

}  // namespace

const std::vector<FaultDescription>& fault_descriptions() {
  using enum FaultKind;
  static const std::vector<FaultDescription> all = {
      {Fail, "fail", "it fails, and has no effect", true},
      {LostReply, "lost-reply", "it takes effect, but the reply is lost", true},
      {LostReplyHeld, "lost-reply-held", "it takes effect, the reply is lost, and events are held back",
       true},
      {LateWrite, "late-write", "it seems to fail, and lands later", true},
      {Kill, "kill", "it takes effect, and the controller is killed", true},
      {VeryLateWrite, "very-late-write", "it seems to fail, and lands after the next step"},
      {OlderList, "older-list", "it takes effect, and the controller restarts on an older list"},
      {Deposed, "deposed", "it is on its way when another copy takes the lead"},
      {Rival, "rival", "it is on its way when a second copy starts, with no election"}};
  return all;
}

const FaultDescription& describe(FaultKind kind) {
  return fault_descriptions().at(static_cast<std::size_t>(kind));
}

std::optional<FaultKind> fault_named(const std::string& name) {
  const auto found = std::ranges::find(fault_descriptions(), name, &FaultDescription::name);
  return found == fault_descriptions().end() ? std::nullopt : std::optional(found->kind);
}

std::vector<std::string> fault_names() {
  std::vector<std::string> names;
  std::ranges::transform(fault_descriptions(), std::back_inserter(names), &FaultDescription::name);
  return names;
}

std::string WriteAddress::text() const {
  const bool shows_namespace = !name_space.empty() && name_space != "default";
  return fmt::format("the {}{} of {}{}{}{}, {}", occurrence == 1 ? "" : ordinal(occurrence) + " ", verb,
                     resource, name.empty() ? "" : " ",
                     shows_namespace && !name.empty() ? name_space + "/" : "", name,
                     step == 0 ? "at the start" : fmt::format("in step {}", step));
}

std::string Fault::text() const {
  return fmt::format("{}{} at {}", describe(kind).name,
                     as_of_step == 0 ? "" : fmt::format(" (as of step {})", as_of_step), write.text());
}

std::string Cue::text() const {
  const std::string with = fault ? fmt::format(" ({})", describe(*fault).name) : "";
  if (kind == Kind::Write) {
    return fmt::format("{} of {} by copy {}{}", verb, resource, copy + 1, with);
  }
  return kind == Kind::Landing ? "the landing of a late write"
                               : fmt::format("restart of copy {}{}", copy + 1, with);
}

std::size_t Plan::copies() const {
  return cues.empty() ? 1 : std::ranges::max(cues, {}, &Cue::copy).copy + 1;
}

std::string Plan::text() const {
  std::vector<std::string> parts;
  std::ranges::transform(faults, std::back_inserter(parts), &Fault::text);
  std::ranges::transform(cues, std::back_inserter(parts), &Cue::text);
  return parts.empty() ? "no fault" : fmt::format("{}", fmt::join(parts, ", then "));
}

}  // namespace trawl::live
