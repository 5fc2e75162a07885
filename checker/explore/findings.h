// Turns what an explicit search has seen into its result.
#pragma once

#include <cstdint>
#include <span>

#include "checker/explore/beginning.h"
#include "checker/explore/state_space.h"
#include "checker/explore/tally.h"
#include "checker/interface/results.h"

namespace trawl::checker {

/// How far a search got. If ranks share it, these count the states of all of them.
struct Extent {
  std::span<const std::uint64_t> level_ends;
  std::uint64_t stored = 0;
};

/// Whether each binding of the `reachable` with this number has a witness.
bool is_witnessed(const SearchContext& context, std::size_t property, const Tally& tally);

/// The result of a search that has ended, with findings for the safety properties and for `no_errors`.
SearchResult conclude(StateSpace& space, Stop stop, const InitRun& init_run, Tally tally, Extent extent);

}  // namespace trawl::checker
