// Which namespace each object is in, and which objects are one and the same.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "cluster/objects/objects.h"

namespace trawl::cluster {

/// Gives each object a namespace, and then leaves one object of each name. Those that name no namespace join
/// `wanted`, or else the one that the rest name. `named_by_others` are those that the skipped kinds name.
void settle_identities(Objects& objects, const std::optional<std::string>& wanted,
                       const std::set<std::string>& named_by_others);

/// Whether `target` names it as KIND/NAME or KIND/NAMESPACE/NAME, in any letter case.
bool is_named(const Metadata& meta, const std::string& target);

/// The objects, with those that name no namespace in this one. Nothing if two would then have one name.
std::optional<Objects> in_namespace(Objects objects, const std::string& name_space);

}  // namespace trawl::cluster
