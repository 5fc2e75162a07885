// The built-in `merge`, spelled out as plain assignments.
#pragma once

#include "model/types/tree.h"

namespace trawl::typed {

/// The code of a merge grows with its fields, so there is a limit to them.
inline constexpr std::size_t most_merged_fields = 4096;

/// The fields that a merge of this type goes into, at any depth. Counting stops past the limit.
std::size_t merged_fields(const Type& type);

/// `into` with the difference between `from` and `to` applied, as a JSON merge patch would. All three have
/// one type, and are evaluated once, in that order.
ExprPtr make_merge(Model& model, const ExprPtr& into, const ExprPtr& from, const ExprPtr& to, Span span);

}  // namespace trawl::typed
