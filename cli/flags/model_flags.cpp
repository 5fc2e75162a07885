#include "cli/flags/model_flags.h"

#include <fmt/format.h>

#include <charconv>
#include <memory>

#include "cli/commands/commands.h"
#include "cli/files/checkpoints.h"
#include "model/limits.h"
#include "support/quantities.h"
#include "support/terminal.h"

namespace trawl::cli {
namespace {

using Need = Flags::Need;

bool parse_whole(const std::string& text, std::uint64_t& number) {
  const char* end = text.data() + text.size();
  const auto [last, error] = std::from_chars(text.data(), end, number);
  return error == std::errc() && last == end;
}

void add_settings(Flags& flags, model::Settings& settings) {
  flags.repeated(
      "-D", "NAME=VALUE", "Set a constant, a fault's budget or a symbolic value",
      [&settings](const std::string& definition) {
        const std::size_t equals = definition.find('=');
        if (equals == std::string::npos) {
          throw UsageError(fmt::format("-D expects NAME=VALUE, not '{}'", definition));
        }
        settings.definitions.push_back({definition.substr(0, equals), definition.substr(equals + 1)});
      });
  flags.quantity("--faults", "1", "Allow this many faults in all, of any kind that the model has",
                 [&settings](const std::string& text) {
                   std::uint64_t count = 0;
                   const bool fits = parse_whole(text, count) && count <= model::limits::keys;
                   settings.faults = count;
                   return fits;
                 });
  flags.text("--variant", "NAME", "Apply this variant of the model", settings.variant);
  flags.repeated("--property", "NAME", "Check only this property, and no_errors", settings.properties);
  flags.toggle("--allow-cuts", "Let properties hold within bounds when paths are cut", settings.allow_cuts);
}

void add_limits(Flags& flags, checker::Limits& limits) {
  flags.quantity("--max-states", "10M", "Stop after this many states", [&limits](const std::string& text) {
    limits.states = parse_count(text);
    return limits.states.has_value();
  });
  flags.quantity("--max-memory", "4G", "Stop at this much memory; by default 80% of what there is",
                 [&limits](const std::string& text) {
                   limits.memory = parse_bytes(text);
                   return limits.memory.has_value();
                 });
  flags.quantity("--max-time", "30s", "Stop after this long", [&limits](const std::string& text) {
    const auto duration = parse_duration(text);
    limits.deadline = std::chrono::steady_clock::now() + duration.value_or(std::chrono::nanoseconds());
    return duration.has_value();
  });
}

void add_search_options(Flags& flags, checker::SearchOptions& search) {
  flags.toggle("--keep-going", "Decide every property, rather than stop at the first violation",
               search.keep_going);
  flags.threads(search.threads);
  add_limits(flags, search.limits);
  flags.choice("--symmetry", {{"on", true}, {"off", false}},
               "Treat symmetric identities as interchangeable (on)", search.symmetry);
  flags.choice("--por", {{"on", true}, {"off", false}},
               "Leave out orders of independent steps, for safety properties (off)", search.partial_order);
  flags.choice("--engine",
               {{"auto", checker::EngineChoice::Automatic},
                {"native", checker::EngineChoice::Native},
                {"interpreter", checker::EngineChoice::Interpreter}},
               "How steps are run; auto interprets while it compiles", search.engine);
}

void add_simulation_options(Flags& flags, verify::SimulationOptions& simulation) {
  flags.quantity("--seed", "42", "Picks the runs (1)",
                 [&simulation](const std::string& text) { return parse_whole(text, simulation.seed); });
  flags.quantity("--runs", "10k", "Stop after this many runs; with no limit at all, after 1M states",
                 [&simulation](const std::string& text) {
                   simulation.runs = parse_count(text);
                   return simulation.runs.value_or(0) != 0;
                 });
  flags.quantity("--depth", "1000", "The most steps in one run (1000)",
                 [&simulation](const std::string& text) {
                   simulation.depth = parse_count(text).value_or(0);
                   return simulation.depth != 0;
                 });
}

/// Declares the flags that all these commands have, and then those that are asked for.
class ModelCommand {
 public:
  ModelCommand(Flags& flags, Format last_format) : flags_(flags) {
    add_settings(flags, invocation_->request.settings);
    add_search_options(flags, invocation_->request.search);
    flags.format(last_format, invocation_->format);
  }

  [[nodiscard]] Invocation& invocation() const { return *invocation_; }

  void add_path(const char* name, Need need, const char* help) const {
    flags_.argument(name, need, help,
                    [&paths = invocation_->paths](const std::string& path) { paths.push_back(path); });
  }

  void add_model() const { add_path("MODEL", Need::Required, "A .trawl file"); }

  void add_traces() const {
    flags_.repeated("--trace", "FILE",
                    "Write the counterexample as .txt, .md, .html, .mmd, .dot, .itf.json or .json",
                    invocation_->traces);
  }

  [[nodiscard]] Run running(const std::function<ExitCode(Invocation)>& run) const {
    return [run, invocation = invocation_] {
      invocation->request.search.limits.interrupt = &catch_interrupts();
      return run(std::move(*invocation));
    };
  }

 private:
  Flags& flags_;
  std::shared_ptr<Invocation> invocation_ = std::make_shared<Invocation>();
};

}  // namespace

Run declare_check(Flags& flags) {
  const ModelCommand command(flags, Format::Sarif);
  command.add_model();
  command.add_traces();
  flags.text("--graph", "FILE.dot", "Draw every state of a small model for Graphviz",
             command.invocation().graph);
  add_checkpoint_flags(flags, command.invocation().checkpoint);
  return command.running(run_check);
}

Run declare_test(Flags& flags) {
  const ModelCommand command(flags, Format::Sarif);
  flags.arguments("PATH", Need::Required, "Models, or folders of them", command.invocation().paths);
  flags.text("--traces", "DIR", "Save the trace of each unmet expectation there",
             command.invocation().trace_folder);
  return command.running(run_test);
}

Run declare_review(Flags& flags) {
  const ModelCommand command(flags, Format::Markdown);
  command.add_model();
  command.add_path("OTHER", Need::Optional, "A changed model, to compare with MODEL");
  return command.running(run_review);
}

Run declare_explain(Flags& flags) {
  const ModelCommand command(flags, Format::Json);
  command.add_model();
  return command.running(run_explain);
}

Run declare_solve(Flags& flags) {
  const ModelCommand command(flags, Format::Sarif);
  command.add_model();
  return command.running(run_solve);
}

Run declare_replay(Flags& flags) {
  const ModelCommand command(flags, Format::Markdown);
  command.add_path("TRACE", Need::Required, "A .json file from --trace");
  command.add_path("MODEL", Need::Optional, "A .trawl file; by default the model inside the trace");
  command.add_traces();
  return command.running(run_replay);
}

Run declare_simulate(Flags& flags) {
  const ModelCommand command(flags, Format::Sarif);
  command.add_model();
  command.add_traces();
  add_simulation_options(flags, command.invocation().simulation);
  return command.running(run_simulate);
}

}  // namespace trawl::cli
