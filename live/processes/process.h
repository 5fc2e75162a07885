// A program that Trawl starts, with all that the program starts in turn.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "live/processes/workspace.h"

namespace trawl::live {

using Environment = std::map<std::string, std::string>;

struct Launch {
  /// The first is looked for on the environment's PATH, unless it has a slash.
  std::vector<std::string> arguments;
  Environment environment;
  /// Empty for Trawl's own.
  std::filesystem::path folder;
  /// Standard output and standard error are added to this file.
  std::filesystem::path log;
  /// Where standard output goes instead, if anywhere.
  std::filesystem::path output;
};

/// The program runs under a keeper, a process that adopts its orphans. When the program ends, or this object
/// or Trawl itself does, the keeper kills them all, in whatever session or group they are.
class Process {
 public:
  Process(const Workspace& workspace, const Launch& launch);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  /// Returns once they are all gone.
  ~Process();

  [[nodiscard]] pid_t keeper() const { return keeper_; }
  /// As `waitpid` gives it, or nothing while the program runs. Also keeps the log from filling the disk.
  std::optional<int> status();

 private:
  std::filesystem::path log_;
  pid_t keeper_ = 0;
  int line_ = -1;
  std::optional<int> status_;
};

/// "exits with status 1", or "is ended by signal 11".
std::string ending_text(int status);

/// The last whole lines of a log, or nothing if there is none.
std::string log_tail(const std::filesystem::path& log);

/// The file that can be run under this name, in folders that are listed as in PATH.
std::optional<std::string> find_program(const std::string& name, const std::string& folders);

}  // namespace trawl::live
