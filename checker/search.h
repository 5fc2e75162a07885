// The checker's entry point: picks the kind of search that suits a program and the options, and runs it.
#pragma once

#include "checker/interface/options.h"
#include "checker/interface/results.h"

namespace trawl::checker {

/// The result is the same on any engine and any number of threads, unless a limit ends the search.
/// Throws InputError for a model with no initial state, an `init` that leaves an identity unassigned, or
/// assumptions that contradict each other.
SearchResult search(const ir::Program& program, const SearchOptions& options);

}  // namespace trawl::checker
