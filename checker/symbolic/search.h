// The search over zones, for symbolic values and long timers. See docs/internals/symbolic.md.
#pragma once

#include "checker/interface/options.h"
#include "checker/interface/results.h"

namespace trawl::checker::symbolic {

/// `checker::search` for a program that needs constraints. Its states are symbolic ones, and its depth counts
/// a stretch of time in which no timer expires as nothing.
SearchResult search(const ir::Program& program, const SearchOptions& options);

}  // namespace trawl::checker::symbolic
