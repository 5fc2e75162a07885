#pragma once

#include "checker/explore/state_space.h"
#include "checker/profile/census.h"

namespace trawl::checker {

/// The census of a search that has ended for `stop`, or null if its options ask for none. If ranks share the
/// search, `level_ends` counts the states of them all.
std::shared_ptr<const Census> census_if_wanted(StateSpace& space, std::span<const std::uint64_t> level_ends,
                                               Stop stop);

}  // namespace trawl::checker
