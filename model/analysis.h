// Checks a model for an editor: errors are returned rather than thrown, with whatever names could be
// resolved.
#pragma once

#include <vector>

#include "model/check/name_index.h"
#include "support/diagnostic.h"

namespace trawl::model {

/// What an editor needs to know of a model, which may be wrong or half written.
struct Analysis {
  /// The errors of the model with no variant or, if it has none, those that only some variant has.
  std::vector<LocatedError> problems;
  /// The model's own text, then all that it imports. Empty if one of them does not parse.
  std::vector<SourcePtr> sources;
  check::NameIndex names;
};

/// `stand_ins` are imported in place of the files at their paths.
Analysis analyse(const SourcePtr& source, const std::vector<SourcePtr>& stand_ins);

}  // namespace trawl::model
