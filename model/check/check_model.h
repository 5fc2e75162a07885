// From the syntax trees of a model and its imports to one typed tree.
#pragma once

#include <vector>

#include "model/check/overrides.h"
#include "model/check/settings.h"
#include "model/syntax/files.h"
#include "model/types/tree.h"

namespace trawl::check {

class NameIndex;

struct CheckedModel {
  typed::Model model;
  std::vector<model::Bound> bounds;
  /// Every scalar that -D could set, with its value.
  std::vector<model::Bound> settings;
  std::vector<model::Simplification> simplifications;
  /// Those of the chosen variant.
  std::vector<model::Expectation> expectations;
  /// One for each expectation that has a `region`, in order.
  std::vector<typed::ExprPtr> expected_regions;
  std::vector<model::Waiver> waivers;
};

/// Resolves and checks a whole model. Timers get room for `longest_duration`. Throws InputError.
/// An `index` gets the names that could be resolved, even then.
CheckedModel check_model(const syntax::Files& files, const Overrides& overrides,
                         const model::Settings& settings, std::int64_t longest_duration,
                         NameIndex* index = nullptr, const model::Reductions& reductions = {});

}  // namespace trawl::check
