#include <memory>

#include "cli/editing/commands.h"
#include "lsp/server.h"
#include "support/terminal.h"

namespace trawl::cli {

Run declare_lsp(Flags& flags) {
  const auto ignored = std::make_shared<bool>();
  flags.toggle("--stdio", "Changes nothing; some editors pass it", *ignored);
  // The protocol asks for status 1 when the editor leaves without a `shutdown`.
  return [ignored] { return lsp::serve(print_result) ? ExitCode::Success : ExitCode::Violation; };
}

}  // namespace trawl::cli
