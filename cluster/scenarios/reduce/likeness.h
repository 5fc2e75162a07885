// Changes whose old pods nothing tells from their new ones.
#pragma once

#include <optional>

#include "cluster/scenarios/reduce/scope.h"

namespace trawl::cluster::scenarios {

/// For a workload that is updated: whether every filter and claim of the scope treats its two rows alike,
/// their requests aside; and whether they are alike in those and in priority too.
bool is_placed_as_before(const ModelScope& scope, std::size_t index);
bool is_scheduled_as_before(const ModelScope& scope, std::size_t index);
/// At each of the scope's sizes.
bool keeps_its_size(const ModelScope& scope, std::size_t index);

/// The scope as a rollout of the subject alone, with its old pods taken for new ones.
ModelScope as_rollout(ModelScope scope);
/// Whether that is all that the change comes to, as when only an image is new.
bool is_plain_rollout(const ModelScope& scope);

}  // namespace trawl::cluster::scenarios
