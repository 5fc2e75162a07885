#include "cli/files/checkpoints.h"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <map>
#include <set>

#include "checker/checkpoint/checkpoints.h"
#include "support/diagnostic.h"
#include "support/terminal.h"

namespace trawl::cli {
namespace {

constexpr std::chrono::minutes usual_interval{10};

/// A checkpoint stores this text and resumes only if it matches, so it must be the same in every release. A
/// new flag that shapes the search goes at the end, and only when it is not at its default.
std::string settings_text(const verify::CheckRequest& request) {
  const model::Settings& settings = request.settings;
  std::vector<std::string> flags;
  if (settings.variant) {
    flags.push_back("--variant " + *settings.variant);
  }
  std::multimap<std::string, std::string> definitions;
  for (const model::Definition& definition : settings.definitions) {
    definitions.emplace(definition.name, definition.value);
  }
  for (const auto& [name, value] : definitions) {
    flags.push_back(fmt::format("-D {}={}", name, value));
  }
  for (const std::string& property : std::set(settings.properties.begin(), settings.properties.end())) {
    flags.push_back("--property " + property);
  }
  if (settings.allow_cuts) {
    flags.emplace_back("--allow-cuts");
  }
  if (request.search.keep_going) {
    flags.emplace_back("--keep-going");
  }
  if (!request.search.symmetry) {
    flags.emplace_back("--symmetry off");
  }
  if (settings.faults) {
    flags.push_back(fmt::format("--faults {}", *settings.faults));
  }
  return fmt::format("{}", fmt::join(flags, " "));
}

void keep_signals_from_cutting_saves() {
  // `timeout`, and some schedulers, send SIGTERM to the process and again to its group.
  struct sigaction action{};
  sigaction(SIGTERM, nullptr, &action);
  action.sa_flags = SA_RESTART;
  sigaction(SIGTERM, &action, nullptr);
}

void require_own_file(const std::string& checkpoint, const Invocation& invocation) {
  const auto resolved = [](const std::string& path) {
    std::error_code reported_later;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, reported_later), reported_later);
  };
  if (std::ranges::count(invocation.traces, resolved(checkpoint), resolved) != 0 ||
      (invocation.graph && resolved(*invocation.graph) == resolved(checkpoint))) {
    throw InputError(
        {{}, fmt::format("--checkpoint and another flag both name '{}'", printable(checkpoint))});
  }
}

void notify(const std::string& line) {
  // On a terminal, the cursor may be at the end of the progress line.
  print_error(fmt::format("{}trawl: {}\n", isatty(STDERR_FILENO) != 0 ? "\r" : "", line));
}

}  // namespace

std::unique_ptr<checker::Checkpoints> open_checkpoints(const Invocation& invocation,
                                                       const model::Model& model) {
  const CheckpointRequest& asked = invocation.checkpoint;
  if (!asked.path) {
    if (asked.resumes || asked.interval) {
      throw InputError(
          {{}, fmt::format("{} needs --checkpoint FILE", asked.resumes ? "--resume" : "--checkpoint-every")});
    }
    return nullptr;
  }
  if (invocation.request.search.reducing == checker::Reducing::Always) {
    throw InputError({{}, "--checkpoint does not cover --por always", "leave that flag out"});
  }
  require_own_file(*asked.path, invocation);
  keep_signals_from_cutting_saves();
  checker::Checkpoints::Options options{.path = *asked.path,
                                        .interval = asked.interval.value_or(usual_interval),
                                        .resumes = asked.resumes,
                                        .settings = settings_text(invocation.request),
                                        .notify = notify};
  return std::make_unique<checker::Checkpoints>(std::move(options), model.program);
}

}  // namespace trawl::cli
