// Writes sets of assignments down.
#pragma once

#include <span>
#include <vector>

#include "checker/interface/results.h"
#include "checker/symbolic/values/term.h"

namespace trawl::checker::symbolic {

/// The assignments that satisfy all of these atoms.
using Cube = std::vector<Term>;
/// The assignments that are in any of these cubes.
using Cover = std::vector<Cube>;

/// The set that `inside` covers and `outside` does not, in the terms of whichever is shorter.
Region shorter_region(std::span<const ir::Unknown> unknowns, const Cover& inside, const Cover& outside);
Region region_excluding(std::span<const ir::Unknown> unknowns, const Cover& outside);

/// How much there is to read in an atom.
std::size_t weight(const Term& atom);

}  // namespace trawl::checker::symbolic
