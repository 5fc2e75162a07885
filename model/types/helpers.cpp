#include "model/types/helpers.h"

#include <algorithm>
#include <set>

namespace trawl::typed {
namespace {

bool is_member_of(const std::string& actor, const Component& component) {
  return component.name.starts_with(actor + ".");
}

std::set<const Component*> processes_of(const Model& model, const std::string& actor) {
  std::set<const Component*> processes;
  for (const Component& component : model.component_storage) {
    if (component.name == actor) {
      processes.insert(&component);
    } else if (is_member_of(actor, component)) {
      processes.insert(component.whole);
    }
  }
  return processes;
}

/// Controllers that share a manager are all indexed by its replicas, and each answers for itself.
bool is_watched_by_name(const Model& model, ir::Marks mark, const Component& component) {
  return std::ranges::any_of(model.properties, [&](const Property& property) {
    const std::string& actor = property.header.actor;
    return property.header.mark == mark && (component.name == actor || is_member_of(actor, component));
  });
}

}  // namespace

void add_helpers(Model& model) {
  for (Property& property : model.properties) {
    ir::Property& stops = property.header;
    if (stops.actor.empty()) {
      continue;
    }
    const std::set<const Component*> processes = processes_of(model, stops.actor);
    for (const Component& component : model.component_storage) {
      if (processes.contains(component.whole) && !is_watched_by_name(model, stops.mark, component)) {
        stops.helpers.push_back(component.name);
      }
    }
  }
}

}  // namespace trawl::typed
