// The ways in which a cluster can be unhealthy, each as settings of a timeline's model.
#pragma once

#include "cluster/conform/timeline/timeline.h"
#include "model/compile.h"

namespace trawl::cluster::conform {

struct Suspect {
  /// As reports give it.
  std::string name;
  std::string text;
  std::vector<model::Definition> settings;
  /// The faults that it allows, by their names in the model. The first is the one that is counted.
  std::vector<std::string> faults;
  /// How many copies too many of a component it has.
  int extra_copies = 0;
  /// Whether it can show only if the controller reads from a cache.
  bool needs_cache = false;
  /// It is worth trying only if that other suspect explains the history; or only if that one does not.
  std::string narrows;
  std::string widens;
};

/// Those that could help with one of these events.
std::vector<Suspect> suspects_for(const Timeline& timeline, const std::vector<std::size_t>& events);

}  // namespace trawl::cluster::conform
