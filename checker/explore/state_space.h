// What an explicit search works with, and what it fills.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "checker/explore/engine.h"
#include "checker/explore/watchdog.h"
#include "checker/explore/workers.h"
#include "checker/interface/options.h"
#include "checker/store/state_store.h"
#include "checker/symmetry/symmetry.h"

namespace trawl::checker {

/// What all the passes of one search share.
struct SearchContext {
  SearchContext(const ir::Program& searched, const SearchOptions& asked)
      : program(searched),
        options(asked),
        watchdog(asked),
        engine(searched, asked.engine, watchdog, asked.shortcuts),
        workers(asked.threads),
        symmetry(searched, asked.symmetry) {}

  const ir::Program& program;
  const SearchOptions& options;
  Watchdog watchdog;
  Engine engine;
  Workers workers;
  Symmetry symmetry;
};

/// The reachable states, level by level, each standing for its renamings by those permutations that fix
/// `pinned`. Which states a level holds is the same on any engine and number of threads; their order in it is
/// not.
struct StateSpace {
  /// Empty, until it is explored. Throws std::bad_alloc.
  explicit StateSpace(SearchContext& shared, std::vector<Identity> fixed = {})
      : context(shared),
        pinned(std::move(fixed)),
        store(shared.program.state_bits, shared.watchdog.memory()) {}

  [[nodiscard]] std::uint64_t level_begin(std::size_t depth) const {
    return depth == 0 ? 0 : level_ends[depth - 1];
  }

  SearchContext& context;
  std::vector<Identity> pinned;
  StateStore store;
  /// For each depth, the number after that of its last state.
  std::vector<std::uint64_t> level_ends;
};

}  // namespace trawl::checker
