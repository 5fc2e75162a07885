#pragma once

#include <atomic>
#include <string>

#include "checker/symbolic/values/constraints.h"
#include "model/ir/program.h"

namespace trawl::checker::symbolic {

/// The assignments that satisfy every assumption, in disjoint pieces. Throws InputError at the first
/// assumption that leaves none, or that fails to evaluate.
Union assumed_domain(const ir::Program& program, Constraints& constraints,
                     const std::atomic<bool>* stop = nullptr);

/// "lease = 3, grace = 1".
std::string describe(const ir::Program& program, const Assignment& values);

}  // namespace trawl::checker::symbolic
