// The nodes of a script, and the pods of other workloads that bear on where its own may go. Both are taken as
// the history gives them.
#include <fmt/format.h>

#include <algorithm>

#include "cluster/history/script/draft.h"
#include "cluster/manifests/nodes.h"
#include "cluster/manifests/selection.h"

namespace trawl::cluster::history {
namespace {

/// The last version that the history has, or else that of the manifests.
std::map<std::string, const Node*> known_nodes(const Draft& draft) {
  std::map<std::string, const Node*> nodes;
  for (const Node& node : draft.manifests.nodes) {
    nodes[node.meta.name] = &node;
  }
  for (const NodeVersion& version : draft.history.nodes) {
    nodes[version.node.meta.name] = &version.node;
  }
  return nodes;
}

Shape shape_of(const Subject& subject, const Pod& pod) {
  return {pod.name_space, pod.spec.value_or(subject.workload.pod)};
}

bool bears_on(const Shape& own, const Shape& other) {
  const auto selects_other = [&](const PodAffinityTerm& term) { return selects(own, term, other); };
  return share_a_port(own, other) || std::ranges::any_of(own.spec.affinity, selects_other) ||
         std::ranges::any_of(own.spec.anti_affinity, selects_other) ||
         std::ranges::any_of(own.spec.spread, selects_other, as_term) ||
         std::ranges::any_of(other.spec.anti_affinity,
                             [&](const PodAffinityTerm& term) { return selects(other, term, own); });
}

/// Where each of the history's pods is, or comes to be.
std::map<std::size_t, std::string> homes_of(const History& history) {
  std::map<std::size_t, std::string> homes;
  for (const Fact& fact : history.facts) {
    if (fact.is_about_pod() && !fact.state.node.empty()) {
      homes.emplace(fact.index.value_or(0), fact.state.node);
    }
  }
  return homes;
}

/// The nodes on which all the pods that were ever there would not have fitted at once.
std::set<std::string> find_crowded(Draft& draft, const std::map<std::size_t, std::string>& homes) {
  const std::map<std::string, const Node*> nodes = known_nodes(draft);
  std::set<std::string> resources = {"pods"};
  for (const Shape& shape : draft.script.shapes) {
    for (const auto& [resource, amount] : shape.spec.requests) {
      resources.insert(resource);
    }
  }
  std::set<std::string> crowded;
  for (const std::string& resource : resources) {
    std::map<std::string, double> loads;
    for (const Subject& subject : draft.subjects) {
      for (const auto& [index, hash] : subject.pods) {
        const Pod& pod = draft.history.pods[index];
        if (homes.contains(index)) {
          loads[homes.at(index)] +=
              static_cast<double>(request_of(pod.spec ? *pod.spec : subject.workload.pod, resource));
        }
      }
    }
    bool is_scarce = false;
    for (const ScriptNode& node : draft.script.nodes) {
      const auto room =
          nodes.contains(node.name) ? allocatable(*nodes.at(node.name), resource) : std::nullopt;
      if (room && loads[node.name] > static_cast<double>(*room)) {
        crowded.insert(node.name);
        is_scarce = true;
      }
    }
    if (is_scarce) {
      draft.script.scarce.push_back(resource);
    }
  }
  return crowded;
}

void note_taint(const Script& script, const Taint& taint, NodeView& view) {
  bool is_tolerated = false;
  bool is_tolerated_for_good = false;
  for (std::size_t revision = 0; revision < script.revisions; ++revision) {
    const PodSpec& spec = script.shapes[revision].spec;
    is_tolerated_for_good = is_tolerated_for_good || tolerates(spec, taint);
    is_tolerated = is_tolerated || std::ranges::any_of(spec.tolerations, [&](const Toleration& toleration) {
                     return toleration.tolerates(taint);
                   });
  }
  if (taint.effect == TaintEffect::NoSchedule) {
    view.repels = view.repels || (!is_tolerated && taint.key != cordon_taint().key);
  } else if (taint.effect == TaintEffect::NoExecute) {
    view.expels = view.expels || !is_tolerated;
    view.expels_later = view.expels_later || (is_tolerated && !is_tolerated_for_good);
  }
}

NodeView view_of(const Script& script, const Node* node, const std::string& ready = "True") {
  NodeView view{.ready = ready == "True" || ready == "False" ? ready : "Unknown"};
  bool tolerates_cordon = script.workload.kind == WorkloadKind::DaemonSet;
  for (std::size_t revision = 0; revision < script.revisions; ++revision) {
    const PodSpec& spec = script.shapes[revision].spec;
    tolerates_cordon = tolerates_cordon || tolerates(spec, cordon_taint());
    if (node == nullptr || (spec.node_selector.matches(node->meta.labels) &&
                            (!spec.node_affinity || any_matches(*spec.node_affinity, *node)))) {
      view.selected_by.insert(revision);
    }
  }
  if (node != nullptr) {
    view.is_cordoned = node->unschedulable && !tolerates_cordon;
    for (const Taint& taint : node->taints) {
      note_taint(script, taint, view);
    }
  }
  return view;
}

std::string change_text(const NodeView& before, const NodeView& after) {
  if (before.exists != after.exists) {
    return after.exists ? "joins" : "is deleted";
  }
  if (before.is_cordoned != after.is_cordoned) {
    return after.is_cordoned ? "is cordoned" : "is uncordoned";
  }
  if (before.ready != after.ready) {
    return fmt::format("has Ready {}", after.ready);
  }
  return before.selected_by == after.selected_by ? "has its taints changed" : "has its labels changed";
}

/// The first event that tells of a pod on the node, or for it.
const Event* first_use(const Script& script, std::size_t node) {
  const Event* first = nullptr;
  for (const Event& event : script.events) {
    const bool is_there =
        event.is_about_pod() && (script.pods[event.object].pinned_to == node ||
                                 (event.what != What::Created && script.pods[event.object].node == node));
    if (is_there && (first == nullptr || event.window.closes < first->window.closes)) {
      first = &event;
    }
  }
  return first;
}

bool hosts_scene(const Script& script, std::size_t node) {
  return std::ranges::any_of(script.pods,
                             [&](const ScriptPod& pod) { return pod.initial && pod.node == node; });
}

void follow_node(Draft& draft, std::size_t number, const std::vector<const Fact*>& facts) {
  Script& script = draft.script;
  NodeView view{.exists = false};
  for (const Fact* fact : facts) {
    NodeView next{.exists = false};
    if (fact->kind == FactKind::NodeChanged && fact->index) {
      const NodeVersion& version = draft.history.nodes[*fact->index];
      next = view_of(script, &version.node, version.ready);
    }
    const Event* use = fact == facts.front() ? first_use(script, number) : nullptr;
    const bool was_there =
        fact == facts.front() &&
        (hosts_scene(script, number) || (use != nullptr && use->window.closes < fact->window.opens));
    if (was_there && draft.has_begun_by(*fact)) {
      view = script.nodes[number].initial = view_of(script, nullptr);
    }
    if (draft.is_in_scene(*fact) || (fact == facts.front() && !draft.has_begun_by(*fact))) {
      script.nodes[number].initial = next;
    } else if (next != view) {
      script.nodes[number].initial = fact == facts.front() ? view : script.nodes[number].initial;
      const std::string text = fmt::format("Node {} {}", fact->object.name, change_text(view, next));
      Event& event = draft.add_event(What::NodeChanged, number, *fact, text);
      event.view = next;
      event.actor = Actor::Outsider;
    }
    view = next;
  }
}

/// A DaemonSet would not have waited so long to give a pod to a node that was there all along.
void infer_joining(Draft& draft, std::size_t number) {
  Script& script = draft.script;
  const Event* use = first_use(script, number);
  if (use == nullptr || hosts_scene(script, number) ||
      std::ranges::none_of(script.events, [&](const Event& event) {
        return event.what == What::Deleted && event.window.closes < use->window.opens;
      })) {
    return;
  }
  const Fact joining{.place = use->place,
                     .window = {use->window.opens - 1, use->window.opens - 1},
                     .actor = Actor::Outsider};
  ScriptNode& node = script.nodes[number];
  draft.add_event(What::NodeChanged, number, joining, fmt::format("Node {} joins", node.name)).view =
      node.initial;
  node.initial.exists = false;
}

bool reaches_volumes(const Draft& draft, const PodSpec& spec, const Node& node) {
  const std::string& name_space = draft.script.name.name_space;
  return std::ranges::all_of(spec.claims, [&](const ClaimUse& use) {
    const auto claim = draft.history.claims.find({"PersistentVolumeClaim", name_space, use.claim_name});
    if (claim == draft.history.claims.end()) {
      return true;
    }
    const std::string& name = claim->second.volume_name;
    const auto watched = draft.history.volumes.find(name);
    const auto given =
        std::ranges::find(draft.manifests.volumes, name, [](const Volume& each) { return each.meta.name; });
    const Volume* volume = given == draft.manifests.volumes.end() ? nullptr : &*given;
    volume = watched == draft.history.volumes.end() ? volume : &watched->second;
    return volume == nullptr || !volume->node_affinity || any_matches(*volume->node_affinity, node);
  });
}

}  // namespace

bool selects(const Shape& owner, const PodAffinityTerm& term, const Shape& other) {
  const bool is_listed = std::ranges::count(term.namespaces, other.name_space) != 0;
  const Labels name_label = {{"kubernetes.io/metadata.name", other.name_space}};
  const bool is_in_scope =
      is_listed ||
      (term.namespace_selector ? term.namespace_selector->matches(name_label)
                               : term.namespaces.empty() && owner.name_space == other.name_space);
  const auto agrees = [&](const std::string& key, bool must_match) {
    const auto own = owner.spec.labels.find(key);
    const auto others = other.spec.labels.find(key);
    return own == owner.spec.labels.end() ||
           must_match == (others != other.spec.labels.end() && others->second == own->second);
  };
  return is_in_scope && term.selector && term.selector->matches(other.spec.labels) &&
         std::ranges::all_of(term.match_label_keys,
                             [&](const std::string& key) { return agrees(key, true); }) &&
         std::ranges::all_of(term.mismatch_label_keys,
                             [&](const std::string& key) { return agrees(key, false); });
}

bool share_a_port(const Shape& first, const Shape& second) {
  return std::ranges::any_of(first.spec.host_ports, [&](const HostPort& port) {
    return std::ranges::any_of(second.spec.host_ports,
                               [&](const HostPort& other) { return port.conflicts_with(other); });
  });
}

void add_neighbours(Draft& draft) {
  Script& script = draft.script;
  const std::map<std::size_t, std::string> homes = homes_of(draft.history);
  const std::set<std::string> crowded = find_crowded(draft, homes);
  const std::vector<Shape> own = script.shapes;
  for (const Subject& other : draft.subjects) {
    std::map<std::optional<std::string>, std::size_t> apps;
    for (const auto& [index, hash] : other.pods) {
      if (&other == &draft.subject || !homes.contains(index)) {
        continue;
      }
      const Shape shape = shape_of(other, draft.history.pods[index]);
      if (!crowded.contains(homes.at(index)) &&
          std::ranges::none_of(own, [&](const Shape& each) { return bears_on(each, shape); })) {
        continue;
      }
      const auto [app, is_new] = apps.emplace(hash, script.shapes.size() - script.revisions + 1);
      if (is_new) {
        script.shapes.push_back(shape);
      }
      add_pod(draft, index, app->second, 0);
    }
    for (const Fact* fact : apps.empty() ? std::vector<const Fact*>() : other.facts) {
      add_pod_event(draft, *fact);
    }
  }
}

void add_nodes(Draft& draft) {
  Script& script = draft.script;
  const std::map<std::string, const Node*> known = known_nodes(draft);
  std::map<std::string, std::vector<const Fact*>> facts;
  for (const Fact& fact : draft.history.facts) {
    if (fact.kind == FactKind::NodeChanged || fact.kind == FactKind::NodeDeleted) {
      facts[fact.object.name].push_back(&fact);
    }
  }
  // A node that none of its pods ever comes to matters only as one that could have had some.
  const bool is_daemon = draft.is_kind(WorkloadKind::DaemonSet);
  const bool spreads =
      std::ranges::any_of(script.shapes, [](const Shape& shape) { return !shape.spec.spread.empty(); });
  const bool shows_all = draft.history.lists_all_pods || !draft.began_earlier;
  for (const auto& [name, node] : known) {
    if (shows_all && (spreads || (is_daemon && facts.contains(name))) &&
        !view_of(script, node).selected_by.empty()) {
      draft.node_number(name);
    }
  }
  if (script.nodes.empty()) {
    draft.node_number("(unknown node)");
  }
  for (std::size_t number = 0; number < script.nodes.size(); ++number) {
    ScriptNode& node = script.nodes[number];
    node.object = known.contains(node.name) ? known.at(node.name) : nullptr;
    node.is_watched = facts.contains(node.name);
    node.initial = view_of(script, node.object);
    if (node.is_watched) {
      follow_node(draft, number, facts.at(node.name));
    } else if (is_daemon) {
      infer_joining(draft, number);
    }
  }
  for (const auto& [index, number] : draft.pod_numbers) {
    ScriptPod& pod = script.pods[number];
    const std::optional<PodSpec>& spec = draft.history.pods[index].spec;
    if (pod.app == 0 && spec && pod.node && script.nodes[*pod.node].object != nullptr) {
      pod.reaches_volumes = reaches_volumes(draft, *spec, *script.nodes[*pod.node].object);
    }
  }
}

}  // namespace trawl::cluster::history
