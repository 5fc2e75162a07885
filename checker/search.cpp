#include "checker/search.h"

#include <new>
#include <utility>

#include "checker/checkpoint/checkpoints.h"
#include "checker/distributed/shared_search.h"
#include "checker/explore/explorer.h"
#include "checker/partial_order/search.h"
#include "checker/progress/progress.h"
#include "checker/symbolic/search.h"

namespace trawl::checker {
namespace {

SearchResult search_explicitly(const ir::Program& program, const SearchOptions& options) {
  SearchContext context(program, options);
  std::string obstacle;
  if (options.partial_order) {
    if (std::optional<SearchResult> reduced = partial_order::search(context, obstacle)) {
      return std::move(*reduced);
    }
  }
  StateSpace space(context);
  SearchResult result = explore_and_judge(space);
  decide_progress(space, result);
  if (options.checkpoints != nullptr) {
    options.checkpoints->save_last(space, result.stop);
  }
  result.partial_order_obstacle = obstacle;
  return result;
}

/// For a limit so tight that the search could not even keep its results.
SearchResult out_of_memory(const ir::Program& program) {
  return {.stop = Stop::MemoryLimit,
          .findings = std::vector<Finding>(program.properties.size()),
          .cuts = std::vector<std::uint64_t>(program.sites.size()),
          .actions_ran = std::vector<bool>(program.actions.size()),
          .premises_held = std::vector<bool>(program.premises.size())};
}

}  // namespace

SearchResult search(const ir::Program& program, const SearchOptions& options) {
  if (options.ranks != nullptr) {
    return search_together(program, options);
  }
  try {
    if (program.needs_constraints()) {
      return symbolic::search(program, options);
    }
    return search_explicitly(program, options);
  } catch (const std::bad_alloc&) {
    return out_of_memory(program);
  }
}

}  // namespace trawl::checker
