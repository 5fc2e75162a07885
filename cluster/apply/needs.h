// The objects without which another cannot start.
#pragma once

#include <string>
#include <vector>

#include "cluster/manifests/findings/report.h"
#include "cluster/objects/objects.h"

namespace trawl::cluster::apply {

struct Need {
  ObjectName object;
  /// Of a Secret or a ConfigMap; empty if any will do.
  std::string key;
  Place place;
};

/// Without what is optional, and without volumes that no container mounts, which a kubelet leaves alone.
std::vector<Need> needs_of(const Document& document);

/// The object itself, and those that its controller makes of it, such as the Secret of a Certificate.
std::vector<ObjectName> products_of(const Document& document);

/// The claims for which it makes pods.
std::vector<ObjectName> claims_used_by(const Document& document);

/// The class that a claim names, or else the default one; null if that is not among `classes`. The last one
/// wins.
const Document* class_of(const Document& claim, const std::vector<const Document*>& classes);

}  // namespace trawl::cluster::apply
