#include "cli/command_line.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>

#include "cli/quantities.h"
#include "cli/terminal.h"
#include "model/diagnostic.h"

namespace trawl::cli {
namespace {

constexpr unsigned most_threads = 1024;
constexpr int most_nodes = 1000;

/// A flag that takes one word from a list.
template <typename Value>
void add_choice(CLI::App& command, const std::string& flag, Value& target,
                const std::vector<std::pair<std::string, Value>>& choices, const std::string& help) {
  std::vector<std::string> words;
  std::ranges::transform(choices, std::back_inserter(words), &std::pair<std::string, Value>::first);
  const auto store = [&target, choices](const std::string& word) {
    target = std::ranges::find(choices, word, &std::pair<std::string, Value>::first)->second;
  };
  command.add_option_function<std::string>(flag, store, help)
      ->check(CLI::IsMember(words))
      ->option_text(fmt::format("{}", fmt::join(words, "|")));
}

/// A flag whose value `store` parses, returning whether it could.
void add_quantity(CLI::App& command, const std::string& flag, const std::string& example,
                  const std::string& help, const std::function<bool(const std::string&)>& store) {
  const auto parse = [=](const std::string& text) {
    if (!store(text)) {
      throw CLI::ValidationError(fmt::format("{} expects a value such as {}, not '{}'", flag, example, text));
    }
  };
  command.add_option_function<std::string>(flag, parse, help)->option_text(example);
}

void add_settings(CLI::App& command, model::Settings& settings) {
  const auto define = [&settings](const std::vector<std::string>& definitions) {
    for (const std::string& definition : definitions) {
      const std::size_t equals = definition.find('=');
      if (equals == std::string::npos) {
        throw CLI::ValidationError(fmt::format("-D expects NAME=VALUE, not '{}'", definition));
      }
      settings.definitions.push_back({definition.substr(0, equals), definition.substr(equals + 1)});
    }
  };
  command
      .add_option_function<std::vector<std::string>>("-D", define,
                                                     "Set a constant, a fault's budget or a symbolic value")
      ->allow_extra_args(false)
      ->option_text("NAME=VALUE");
  command.add_option("--variant", settings.variant, "Apply this variant of the model")->option_text("NAME");
  command
      .add_option("--property", settings.properties, "Check only this property, and no_errors; repeatable")
      ->allow_extra_args(false)
      ->option_text("NAME");
  command.add_flag("--allow-cuts", settings.allow_cuts,
                   "Let properties hold within bounds when paths are cut");
}

void add_search_options(CLI::App& command, checker::SearchOptions& search) {
  command.add_flag("--keep-going", search.keep_going,
                   "Decide every property, rather than stop at the first violation");
  command.add_option("--threads", search.threads, "Threads to search on; by default one for each core")
      ->check(CLI::Range(1U, most_threads))
      ->option_text("N");
  checker::Limits& limits = search.limits;
  add_quantity(command, "--max-states", "10M", "Stop after this many states",
               [&limits](const std::string& text) {
                 limits.states = parse_count(text);
                 return limits.states.has_value();
               });
  add_quantity(command, "--max-memory", "4G", "Stop at this much memory; by default 80% of what there is",
               [&limits](const std::string& text) {
                 limits.memory = parse_bytes(text);
                 return limits.memory.has_value();
               });
  add_quantity(command, "--max-time", "30s", "Stop after this long", [&limits](const std::string& text) {
    const auto duration = parse_duration(text);
    limits.deadline = std::chrono::steady_clock::now() + duration.value_or(std::chrono::nanoseconds());
    return duration.has_value();
  });
  add_choice(command, "--symmetry", search.symmetry, {{"on", true}, {"off", false}},
             "Treat symmetric identities as interchangeable (on)");
  command.add_option("--por", "Allow partial-order reduction; no search uses it yet")
      ->check(CLI::IsMember({"on", "off"}))
      ->option_text("on|off");
  add_choice(command, "--engine", search.engine,
             {{"auto", checker::EngineChoice::Automatic},
              {"native", checker::EngineChoice::Native},
              {"interpreter", checker::EngineChoice::Interpreter}},
             "How steps are run; auto interprets while it compiles");
}

void add_simulation_options(CLI::App& command, verify::SimulationOptions& simulation) {
  add_quantity(command, "--seed", "42", "Picks the runs (1)", [&simulation](const std::string& text) {
    const char* end = text.data() + text.size();
    const auto [last, error] = std::from_chars(text.data(), end, simulation.seed);
    return error == std::errc() && last == end;
  });
  add_quantity(command, "--runs", "10k", "Stop after this many runs; with no limit at all, after 1M states",
               [&simulation](const std::string& text) {
                 simulation.runs = parse_count(text);
                 return simulation.runs.value_or(0) != 0;
               });
  add_quantity(command, "--depth", "1000", "The most steps in one run (1000)",
               [&simulation](const std::string& text) {
                 simulation.depth = parse_count(text).value_or(0);
                 return simulation.depth != 0;
               });
}

struct Command {
  const char* name;
  const char* job;
  std::function<ExitCode(Invocation)> run;
  /// It has each format up to this one.
  Format last_format;
};

const std::vector<Command>& all_commands() {
  static const std::vector<Command> commands = {
      {"check", "Explore a model exhaustively and decide its properties", run_check, Format::Sarif},
      {"test", "Check every variant of every model against its expectations", run_test, Format::Sarif},
      {"review", "Compare variants, or two files: what is fixed, and what is broken", run_review,
       Format::Markdown},
      {"explain", "Find the fewest faults under which each property fails", run_explain, Format::Json},
      {"solve", "Find the symbolic values under which each property holds", run_solve, Format::Sarif},
      {"replay", "Run a saved trace again, on the same or a changed model", run_replay, Format::Markdown},
      {"simulate", "Take random runs of a model that is too large to exhaust", run_simulate, Format::Sarif}};
  return commands;
}

void add_format(CLI::App& command, Format last_format, Format& format) {
  std::vector<std::pair<std::string, Format>> formats = {{"text", Format::Text},
                                                         {"json", Format::Json},
                                                         {"markdown", Format::Markdown},
                                                         {"junit", Format::Junit},
                                                         {"sarif", Format::Sarif}};
  formats.resize(static_cast<std::size_t>(last_format) + 1);
  add_choice(command, "--format", format, formats, "The form of the report (text)");
}

void add_command(CLI::App& app, const Command& description, Invocation& invocation) {
  CLI::App& command = *app.add_subcommand(description.name, description.job);
  add_settings(command, invocation.request.settings);
  add_search_options(command, invocation.request.search);
  add_format(command, description.last_format, invocation.format);
}

/// It has no model, and so none of the flags that set one up.
void add_manifests_command(CLI::App& app, Invocation& invocation) {
  CLI::App& command =
      *app.add_subcommand("manifests", "Check Kubernetes YAML or JSON, with no model to write");
  ManifestsRequest& request = invocation.manifests;
  cluster::ManifestOptions& options = request.options;
  const auto add_list = [&command](const char* flag, std::vector<std::string>& target, const char* value,
                                   const std::string& help) {
    command.add_option(flag, target, help + "; repeatable")->allow_extra_args(false)->option_text(value);
  };
  command.add_option("PATH", invocation.paths, "Files, folders, or - for standard input")->required();
  command.add_option("--nodes", options.nodes, "Workers in the cluster, unless the input has Nodes (3)")
      ->check(CLI::Range(1, most_nodes))
      ->option_text("N");
  add_list("--singleton", options.singletons, "KIND/NAME",
           "Two pods of this workload must never run at once");
  add_list("--rule", options.rules, "NAME", "Check only this rule");
  add_choice(command, "--fail-on", request.fails_on_warning, {{"error", false}, {"warning", true}},
             "The least finding that gives exit status 1 (error)");
  add_list("--ignore", request.ignore_files, "FILE", "Let the findings that this file lists pass");
  command.add_option("--write-baseline", request.baseline, "Add today's findings to this file, for --ignore")
      ->option_text("FILE");
  add_format(command, Format::Sarif, invocation.format);
  add_list("--trace", invocation.traces, "FILE",
           "Write the first finding's trace as .txt, .md, .html, .mmd or .dot");
  command.add_option("--emit-model", request.model_folder, "Write the models that were checked there")
      ->option_text("DIR");
  add_quantity(command, "--max-states", "1M", "The budget of states for each workload and rule",
               [&options](const std::string& text) {
                 options.max_states = parse_count(text).value_or(0);
                 return options.max_states != 0;
               });
  command.add_option("--threads", options.threads, "Threads to search on; by default one for each core")
      ->check(CLI::Range(1U, most_threads))
      ->option_text("N");
}

/// The arguments and flags that only some commands have.
void add_own_options(CLI::App& app, Invocation& invocation) {
  const auto add_path = [&](const char* command, const char* name, const char* help) {
    const auto store = [&invocation](const std::string& path) { invocation.paths.push_back(path); };
    return app.get_subcommand(command)->add_option_function<std::string>(name, store, help);
  };
  for (const char* command : {"check", "review", "explain", "solve", "simulate"}) {
    add_path(command, "MODEL", "A .trawl file")->required();
  }
  add_path("review", "OTHER", "A changed model, to compare with MODEL");
  add_path("replay", "TRACE", "A .json file from --trace")->required();
  add_path("replay", "MODEL", "A .trawl file; by default the model inside the trace");
  for (const char* command : {"check", "replay", "simulate"}) {
    app.get_subcommand(command)
        ->add_option(
            "--trace", invocation.traces,
            "Write the counterexample as .txt, .md, .html, .mmd, .dot, .itf.json or .json; repeatable")
        ->allow_extra_args(false)
        ->option_text("FILE");
  }
  app.get_subcommand("check")
      ->add_option("--graph", invocation.graph, "Draw every state of a small model for Graphviz")
      ->option_text("FILE.dot");
  CLI::App& test = *app.get_subcommand("test");
  test.add_option("PATH", invocation.paths, "Models, or folders of them")->required();
  test.add_option("--traces", invocation.trace_folder, "Save the trace of each unmet expectation there")
      ->option_text("DIR");
  add_simulation_options(*app.get_subcommand("simulate"), invocation.simulation);
}

ExitCode parse_and_run(int argc, char** argv) {
  CLI::App app("Trawl, a model checker for Kubernetes", "trawl");
  app.set_version_flag("--version", "trawl " TRAWL_VERSION);
  Invocation invocation;
  for (const Command& command : all_commands()) {
    add_command(app, command, invocation);
  }
  add_own_options(app, invocation);
  add_manifests_command(app, invocation);
  app.require_subcommand(0, 1);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return ExitCode::Success;
  } catch (const CLI::ParseError& error) {
    const auto commands = app.get_subcommands();
    const std::string command = commands.empty() ? "trawl" : "trawl " + commands.front()->get_name();
    throw model::InputError({{}, error.what(), fmt::format("'{} --help' shows the usage", command)});
  }
  if (app.get_subcommands().empty()) {
    print_error(app.help());
    return ExitCode::BadInput;
  }
  if (app.got_subcommand("manifests")) {
    return run_manifests(invocation);
  }
  invocation.request.search.limits.interrupt = &catch_interrupts();
  const std::string name = app.get_subcommands().front()->get_name();
  return std::ranges::find(all_commands(), name, &Command::name)->run(std::move(invocation));
}

}  // namespace

ExitCode run(int argc, char** argv) {
  try {
    return parse_and_run(argc, argv);
  } catch (const model::InputError& error) {
    print_error(error.what());
    return ExitCode::BadInput;
  } catch (const OutputError& error) {
    print_error(fmt::format("trawl: error: {}\n", error.what()));
    return ExitCode::BadInput;
  } catch (const std::bad_alloc&) {
    print_error("trawl: incomplete: out of memory\n");
    return ExitCode::Incomplete;
  } catch (const std::exception& error) {
    print_error(fmt::format(
        "trawl: internal error: {}\nThis is a bug in Trawl, not a finding about the model.\n", error.what()));
    return ExitCode::InternalError;
  }
}

}  // namespace trawl::cli
