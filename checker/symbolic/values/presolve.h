#pragma once

#include <span>

#include "checker/symbolic/values/term.h"
#include "model/ir/program.h"

namespace trawl::checker::symbolic {

enum class Presolved : std::uint8_t { Feasible, Infeasible, TooHard };

/// Settles the easy systems, which are nearly all, in a hundredth of the time of a call to Z3.
/// When the atoms are feasible within the unknowns' ranges, `values` satisfies them.
Presolved presolve(std::span<const ir::Unknown> unknowns, std::span<const Term> atoms, Assignment& values);

}  // namespace trawl::checker::symbolic
