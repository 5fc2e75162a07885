// What an editor shows when the pointer rests on a name.
#pragma once

#include <string>

#include "model/check/name_index.h"

namespace trawl::lsp {

/// Markdown: the signature, and the comment that goes with the declaration.
std::string hover_text(const check::Entity& entity);

}  // namespace trawl::lsp
