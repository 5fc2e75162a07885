// Puts the workloads and quotas of an old release beside those of the new one, each with what the apply does
// to it.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "cluster/manifests/groups/group.h"
#include "cluster/manifests/groups/nodes.h"

namespace trawl::cluster {

/// The object of that name in a list of the other release, if it has one.
template <typename Object>
const Object* namesake_in(const std::vector<Object>& objects, const Metadata& meta) {
  const auto found = std::ranges::find_if(objects, [&](const Object& each) {
    return each.meta.name == meta.name && each.meta.name_space == meta.name_space &&
           each.meta.kind == meta.kind;
  });
  return found == objects.end() ? nullptr : &*found;
}

bool ask_the_same(const std::vector<Requirement>& one, const std::vector<Requirement>& other);

scenarios::Moment moment_of(const Metadata& meta);
/// What the new release lacks is deleted once the plain objects have been applied, with no wait.
scenarios::Moment removal_of(const Metadata& old);
/// The replicas that the apply of a workload over its old self writes, if it does.
std::optional<int> reset_by(const Workload& workload, const Workload& old);

/// `members` are those of `objects`, and gain those of `old` that are replaced, resized or removed. What runs
/// no pods in an upgrade is dropped.
void add_old_members(const Objects& objects, std::vector<Member>& members, std::vector<Member> old);

/// For after some members have been left out: drops an old one that has lost its successor, and marks as
/// undecidable a new one that has lost its past.
void mend_counterparts(std::vector<Member>& members);

/// The lines of both releases that may refuse a pod, each with the time for which it is in force.
std::vector<QuotaLine> changing_quotas(const Objects& objects, const Objects& old,
                                       const std::vector<Member>& members, const Cluster& cluster);

}  // namespace trawl::cluster
