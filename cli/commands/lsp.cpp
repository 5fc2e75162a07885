#include <memory>

#include "cli/commands/commands.h"
#include "lsp/server.h"

namespace trawl::cli {

CommandBody declare_lsp(Flags& flags) {
  const auto ignored = std::make_shared<bool>();
  flags.toggle("--stdio", "Changes nothing; some editors pass it", *ignored);
  // The protocol asks for status 1 when the editor leaves without a `shutdown`.
  return [ignored] { return lsp::serve() ? ExitCode::Success : ExitCode::Violation; };
}

}  // namespace trawl::cli
