#include "live/runs/steps.h"

#include <fmt/format.h>

namespace trawl::live {
namespace {

using StepKind = TestStep::Kind;

std::optional<StepProblem> run_step_command(const TestStep& step, Rig& rig,
                                            const std::function<void()>& meanwhile) {
  const CommandResult result =
      rig.run_command(step.command, step.timeout.value_or(rig.test().timeout), meanwhile);
  if (result.failure.empty() || step.command.may_fail) {
    return std::nullopt;
  }
  const std::vector<std::string> last = rig.secrets().last_lines(result.log, 1);
  return {{{"Command", "", std::filesystem::path(step.place.file).filename()},
           fmt::format("the command {}{}", result.failure, last.empty() ? "" : ": " + last.front()),
           step.place}};
}

Answer send(StepKind kind, const Json& object, Api& api) {
  switch (kind) {
    case StepKind::Apply:
      return api.apply(object);
    case StepKind::Patch:
      return api.patch(object);
    case StepKind::Delete:
      return api.remove(object);
    default:
      return api.find(object);
  }
}

/// Empty if the check is met by the objects that were found.
std::string unmet(StepKind kind, Json part, const Json& found) {
  const std::string subject = id_of(part).text();
  // As kubectl does, the server takes no notice of the namespace of a kind that has none.
  if (part.contains("metadata") && part["metadata"].is_object()) {
    part["metadata"].erase("namespace");
  }
  std::string problem = fmt::format("there is no {}", subject);
  for (const Json& object : found) {
    const std::optional<std::string> mismatch = first_mismatch(part, object);
    if (!mismatch) {
      return kind == StepKind::Error ? fmt::format("{} is there, and must not be", id_of(object).text()) : "";
    }
    problem = fmt::format("{}: {}", id_of(object).text(), *mismatch);
  }
  return kind == StepKind::Error ? "" : problem;
}

}  // namespace

std::optional<std::string> first_mismatch(const Json& part, const Json& object, const std::string& path) {
  if (part.is_object() && (object.is_object() || object.is_null())) {
    for (const auto& member : part.items()) {
      const Json found = object.contains(member.key()) ? object[member.key()] : Json();
      if (auto mismatch = first_mismatch(member.value(), found, path + "." + member.key())) {
        return mismatch;
      }
    }
    return std::nullopt;
  }
  if (part.is_array() && object.is_array() && part.size() == object.size()) {
    for (std::size_t index = 0; index < part.size(); ++index) {
      if (auto mismatch = first_mismatch(part[index], object[index], fmt::format("{}[{}]", path, index))) {
        return mismatch;
      }
    }
    return std::nullopt;
  }
  if (part == object || (part.empty() && object.is_null())) {
    return std::nullopt;
  }
  const auto shown = [](const Json& value) {
    if (value.is_structured()) {
      return value.is_array() ? fmt::format("a list of {}", value.size()) : "a map";
    }
    return value.is_null() ? "absent" : json_text(value);
  };
  return fmt::format("{} is {}, not {}", path, shown(object), shown(part));
}

std::optional<StepProblem> take_step(const TestStep& step, Rig& rig, const std::function<void()>& meanwhile) {
  if (!step.command.arguments.empty()) {
    return run_step_command(step, rig, meanwhile);
  }
  for (const Manifest& manifest : step.manifests) {
    Answer answer = send(step.kind, manifest.object, rig.api());
    // A webhook may be down, with a controller that was just killed.
    for (const auto start = Clock::now();
         (answer.status >= http_server_error || answer.status == http_conflict) &&
         Clock::now() - start < rig.test().patience;) {
      meanwhile();
      answer = send(step.kind, manifest.object, rig.api());
    }
    const ObjectId id = id_of(manifest.object);
    // The controller may yet install the kind.
    if (answer.status == Api::unknown_kind && !step.is_check()) {
      reject_at(manifest.place, answer.message());
    }
    if (!answer.is_success()) {
      return {{id, fmt::format("{}: {}", id.text(), answer.message()), manifest.place}};
    }
    if (std::string problem = step.is_check() ? unmet(step.kind, manifest.object, answer.body) : "";
        !problem.empty()) {
      return {{id, std::move(problem), manifest.place}};
    }
  }
  return std::nullopt;
}

std::string action_text(const TestStep& step) {
  constexpr std::size_t most_named = 3;
  if (step.kind == StepKind::Command) {
    return "runs a command";
  }
  std::vector<std::string> names;
  for (const Manifest& manifest : step.manifests) {
    if (names.size() < most_named) {
      names.push_back(id_of(manifest.object).text());
    }
  }
  const std::map<StepKind, const char*> verbs = {
      {StepKind::Apply, "applies"}, {StepKind::Patch, "patches"}, {StepKind::Delete, "deletes"}};
  const std::size_t others = step.manifests.size() - names.size();
  return fmt::format("{} {}{}", verbs.at(step.kind), fmt::join(names, ", "),
                     others == 0 ? "" : fmt::format(" and {} more", others));
}

}  // namespace trawl::live
