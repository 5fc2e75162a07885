// Symmetry reduction renames identities, which is sound only if no loop over them depends on their order.
#pragma once

#include "model/types/tree.h"

namespace trawl::typed {

/// Sets `ordered_by` for each symmetric type with a `for` loop whose result could depend on the order of its
/// turns. It errs only towards finding one.
void find_order_dependent_loops(Model& model);
/// Such a loop, over any symmetric type, that evaluating `expr` can run.
std::optional<Span> find_order_dependent_loop(const Expr& expr);

}  // namespace trawl::typed
