// The language server: errors, hovers, definitions and formatting for an editor.
#pragma once

namespace trawl::lsp {

/// Answers the messages on standard input until the editor leaves. Returns whether it sent `shutdown` first.
bool serve();

}  // namespace trawl::lsp
