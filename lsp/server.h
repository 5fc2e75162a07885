// The language server: errors, hovers, definitions and formatting for an editor.
#pragma once

#include <functional>
#include <string_view>

namespace trawl::lsp {

/// Sends bytes to the editor.
using Output = std::function<void(std::string_view)>;

/// Answers the messages on standard input until the editor leaves. Returns whether it sent `shutdown` first.
bool serve(const Output& output);

}  // namespace trawl::lsp
