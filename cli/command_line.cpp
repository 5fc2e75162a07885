#include "cli/command_line.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "cli/quantities.h"
#include "cli/terminal.h"
#include "model/diagnostic.h"

namespace trawl::cli {
namespace {

constexpr unsigned most_threads = 1024;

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

CLI::App* add_command(CLI::App& app, const std::string& name, const std::string& job,
                      Invocation& invocation) {
  CLI::App* command = app.add_subcommand(name, job);
  add_settings(*command, invocation.request.settings);
  add_search_options(*command, invocation.request.search);
  add_choice(*command, "--format", invocation.format, {{"text", Format::Text}, {"json", Format::Json}},
             "The form of the report (text)");
  return command;
}

ExitCode parse_and_run(int argc, char** argv) {
  CLI::App app("Trawl, a model checker for Kubernetes", "trawl");
  app.set_version_flag("--version", "trawl " TRAWL_VERSION);
  Invocation invocation;
  std::string model;
  CLI::App* check =
      add_command(app, "check", "Explore a model exhaustively and decide its properties", invocation);
  CLI::App* test =
      add_command(app, "test", "Check every variant of every model against its expectations", invocation);
  CLI::App* solve =
      add_command(app, "solve", "Find the symbolic values under which each property holds", invocation);
  for (CLI::App* command : {check, solve}) {
    command->add_option("MODEL", model, "A .trawl file")->required();
  }
  check
      ->add_option("--trace", invocation.traces,
                   "Write the counterexample as .txt, .md, .html, .mmd, .dot, .itf.json or .json; repeatable")
      ->allow_extra_args(false)
      ->option_text("FILE");
  check->add_option("--graph", invocation.graph, "Draw every state of a small model for Graphviz")
      ->option_text("FILE.dot");
  test->add_option("PATH", invocation.paths, "Models, or folders of them")->required();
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
  invocation.request.search.limits.interrupt = &catch_interrupts();
  if (test->parsed()) {
    return run_test(invocation);
  }
  invocation.paths = {model};
  return check->parsed() ? run_check(std::move(invocation)) : run_solve(std::move(invocation));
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
