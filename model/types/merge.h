#pragma once

#include "model/types/tree.h"

namespace trawl::typed {

/// `into` with the difference between `from` and `to` applied, as a JSON merge patch would. All three have
/// one type, and are evaluated once, in that order.
ExprPtr make_merge(Model& model, const ExprPtr& into, const ExprPtr& from, const ExprPtr& to, Span span);

}  // namespace trawl::typed
