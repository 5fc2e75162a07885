// From the text of a model to the IR of a reduced form of it.
#pragma once

#include <optional>

#include "model/compile.h"
#include "model/types/reductions.h"

namespace trawl::model {

/// It has every run of the model, as far as the model's properties can tell, unless it has a model error.
/// Each assumption that it makes is checked by a step that fails, at a site whose text ends with the name of
/// the reduction, or with none if caches cannot be forgotten.
struct ReducedModel {
  /// Its properties begin with those of the model. The rest are further assumptions, and must hold too.
  ir::Program program;
  Reductions reductions;
};

/// Applies those of `allowed` that suit the model, and gives nothing if none does. The model must compile,
/// and have neither timers nor symbolic values.
std::optional<ReducedModel> compile_reduced(const SourcePtr& source, const Settings& settings,
                                            Reductions allowed);

}  // namespace trawl::model
