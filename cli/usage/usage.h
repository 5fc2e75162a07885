// The commands and flags as the parser of the command line knows them, and the texts that are made from that.
#pragma once

#include <string>
#include <vector>

namespace trawl::cli {

/// A flag, or a positional argument.
struct UsageParameter {
  /// With its dashes; empty for an argument.
  std::string flag;
  /// Such as "FILE", "4G" or "on|off"; empty for a flag that takes none.
  std::string value;
  std::string help;
  bool is_required = false;
  bool repeats = false;
};

/// The program, or one of its commands.
struct Usage {
  std::string name;
  std::string job;
  std::vector<UsageParameter> arguments;
  std::vector<UsageParameter> flags;
  std::vector<Usage> commands;
};

std::string bash_completion(const Usage& program);
std::string zsh_completion(const Usage& program);
std::string fish_completion(const Usage& program);
/// In roff.
std::string man_page(const Usage& program);

}  // namespace trawl::cli
