#include "cli/trace_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "cli/terminal.h"
#include "counterexamples/export.h"
#include "counterexamples/files.h"
#include "counterexamples/lines.h"
#include "counterexamples/state_graph.h"
#include "model/diagnostic.h"

namespace trawl::cli {

void check_trace_paths(const std::vector<std::string>& paths, const std::string& input) {
  for (const std::string& path : paths) {
    counterexamples::check_trace_path(path);
    std::error_code either_is_missing;
    if (std::filesystem::equivalent(path, input, either_is_missing)) {
      throw model::InputError(
          {{}, fmt::format("cannot write '{}': it is the input", model::printable(path))});
    }
  }
}

void remove_old_traces(const std::vector<std::string>& paths) {
  std::ranges::for_each(paths, counterexamples::remove_stale);
}

void write_traces(const std::vector<std::string>& paths, const verify::CheckRequest& request,
                  const verify::CheckReport& report) {
  if (paths.empty()) {
    return;
  }
  const std::string names = model::printable(fmt::format("{}", fmt::join(paths, ", ")));
  for (const verify::PropertyReport& property : report.properties) {
    if (!property.trace) {
      continue;
    }
    const counterexamples::Subject subject{report.model, request.settings.variant, property.name,
                                           property.description};
    for (const std::string& path : paths) {
      counterexamples::export_trace(path, *property.trace, subject, []() -> std::string {
        throw model::InputError(model::Diagnostic{{}, "this build cannot save a trace as .json"});
      });
    }
    print_error(fmt::format("trawl: wrote the trace of {} to {}\n", property.name, names));
    return;
  }
  print_error(fmt::format("trawl: there is no trace to write to {}\n", names));
}

void write_state_graph(const std::string& path, const std::vector<std::string>& traces,
                       const verify::CheckRequest& request) {
  if (!path.ends_with(".dot")) {
    throw model::InputError(
        {{}, fmt::format("--graph expects a .dot file, not '{}'", model::printable(path))});
  }
  check_trace_paths({path}, request.source->path());
  const auto resolved = [](const std::string& name) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(name));
  };
  if (std::ranges::count(traces, resolved(path), resolved) != 0) {
    throw model::InputError({{}, fmt::format("--graph and --trace both name '{}'", model::printable(path))});
  }
  const model::Model model = model::compile(request.source, request.settings, {model::TimeChoice::Ticks});
  const std::string title = counterexamples::origin_of({request.source->path(), request.settings.variant});
  counterexamples::write_whole(path, counterexamples::state_graph_dot(model.program, title));
}

}  // namespace trawl::cli
