// The breadth-first search, shared among `SearchOptions::ranks`. See docs/internals/ranks.md.
#pragma once

#include "checker/interface/options.h"
#include "checker/interface/results.h"

namespace trawl::checker {

/// Gives every rank the result that one process would get. Throws InputError for what it does not cover, and
/// RankLeft. After any exception the caller must leave the ranks.
SearchResult search_together(const ir::Program& program, const SearchOptions& options);

}  // namespace trawl::checker
