// `trawl completion` and `trawl man`.
#include <map>
#include <memory>

#include "cli/commands/commands.h"
#include "support/terminal.h"

namespace trawl::cli {

CommandBody declare_completion(Flags& flags) {
  using Writer = std::string (*)(const Usage&);
  const auto writer = std::make_shared<Writer>();
  flags.argument("bash|zsh|fish", Flags::Need::Required, "The shell", [writer](const std::string& shell) {
    const std::map<std::string, Writer> writers = {
        {"bash", bash_completion}, {"zsh", zsh_completion}, {"fish", fish_completion}};
    if (!writers.contains(shell)) {
      throw UsageError("expected bash, zsh or fish, not '" + shell + "'");
    }
    *writer = writers.at(shell);
  });
  return [flags, writer] {
    print_result((*writer)(flags.program_usage()));
    return ExitCode::Success;
  };
}

CommandBody declare_man(Flags& flags) {
  return [flags] {
    print_result(man_page(flags.program_usage()));
    return ExitCode::Success;
  };
}

}  // namespace trawl::cli
