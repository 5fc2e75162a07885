// What is known of storage drivers: from the input's CSIDrivers, and from the manuals of well-known ones.
#pragma once

#include <optional>
#include <string>

#include "cluster/objects/objects.h"

namespace trawl::cluster {

/// The node label to whose value the driver ties each volume, or empty.
std::string topology_of(const std::string& driver);

/// Kubernetes holds a volume to one node only when it attaches it.
bool needs_attach(const std::string& driver, const Objects& objects);
bool needs_attach(const Volume& volume, const Objects& objects);

/// A mode of the claim for which the class makes no volume.
std::optional<AccessMode> lacking_mode(const StorageClass& storage_class, const Claim& claim);

}  // namespace trawl::cluster
