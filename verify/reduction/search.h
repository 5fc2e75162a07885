// Searches a large model through a reduced form of it. docs/internals/reductions.md has the design.
#pragma once

#include <string>
#include <vector>

#include "checker/search.h"
#include "model/compile.h"

namespace trawl::verify {

struct ReducedSearch {
  /// It speaks of the model itself: its paths are runs of that, and its tables are numbered as that is. Only
  /// its counts, and its census, are those of the search that decided.
  checker::SearchResult result;
  /// The names of the reductions that the deciding search had.
  std::vector<std::string> reductions;
};

/// As `checker::search` on `program`, which is what the source compiles to with `settings`.
ReducedSearch search_reducing(const ir::Program& program, const model::Settings& settings,
                              const checker::SearchOptions& options);

}  // namespace trawl::verify
