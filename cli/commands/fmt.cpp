#include <fmt/format.h>
#include <unistd.h>

#include <memory>

#include "cli/commands/commands.h"
#include "model/format/format.h"
#include "support/diagnostic.h"
#include "support/files.h"
#include "support/terminal.h"
#include "verify/test.h"

namespace trawl::cli {
namespace {

struct FormatRequest {
  std::vector<std::string> paths;
  bool only_checks = false;
};

/// Replacing a file needs only the right to its folder, so its own mode must be looked at.
void require_writable(const std::string& path) {
  if (::access(path.c_str(), W_OK) != 0) {
    throw InputError({{}, fmt::format("cannot write '{}': it is read-only", path), ""});
  }
}

/// Returns whether the file was formatted already.
bool format_one(const std::string& path, bool only_checks) {
  const bool is_piped = path == "-";
  const std::string name = is_piped ? "<stdin>" : path;
  const std::string text =
      is_piped ? read_file(stdin, name, model::largest_model) : read_file(path, model::largest_model);
  const std::string formatted = format::formatted(name, text);
  if (is_piped && !only_checks) {
    print_result(formatted);
  } else if (formatted != text) {
    if (!only_checks) {
      require_writable(path);
      write_whole(path, formatted);
    }
    print_result(printable(name) + "\n");
  }
  return formatted == text;
}

ExitCode run_fmt(FormatRequest request) {
  if (request.paths.empty() && ::isatty(STDIN_FILENO) != 0) {
    throw InputError({{}, "there is nothing to format", "'trawl fmt .' formats every model below here"});
  }
  if (request.paths.empty()) {
    request.paths.emplace_back("-");
  }
  ExitCode status = ExitCode::Success;
  for (const std::string& path : verify::find_models(request.paths)) {
    try {
      if (!format_one(path, request.only_checks) && request.only_checks) {
        status = std::max(status, ExitCode::Violation);
      }
    } catch (const InputError& error) {
      print_error(error.what());
      status = ExitCode::BadInput;
    }
  }
  return status;
}

}  // namespace

CommandBody declare_fmt(Flags& flags) {
  const auto request = std::make_shared<FormatRequest>();
  flags.arguments("PATH", Flags::Need::Optional,
                  "Models or folders, to rewrite; - or nothing filters standard input", request->paths);
  flags.toggle("--check", "Write nothing; list the files that would change, and exit 1 if there are any",
               request->only_checks);
  return [request] { return run_fmt(*request); };
}

}  // namespace trawl::cli
