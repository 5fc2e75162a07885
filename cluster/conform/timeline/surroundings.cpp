// The nodes of a timeline, and the pods of other workloads that bear on where its own may go. Both are taken
// as the history gives them.
#include <fmt/format.h>

#include <algorithm>

#include "cluster/conform/timeline/draft.h"
#include "cluster/objects/quantity.h"

namespace trawl::cluster::conform {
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

RevisionShape shape_of(const Subject& subject, const Pod& pod) {
  return {pod.name_space, pod.spec.value_or(subject.workload.pod)};
}

bool ever_bears_on(const Draft& draft, RevisionShape shape, const Subject& owner, std::size_t index) {
  return bears_on(draft, shape) || std::ranges::any_of(owner.facts, [&](const RecordedFact* fact) {
           if (fact->kind != FactKind::PodRelabelled || fact->index != index) {
             return false;
           }
           shape.spec.labels = fact->allegiance.labels;
           return bears_on(draft, shape);
         });
}

/// Where each of the history's pods is, or comes to be.
std::map<std::size_t, std::string> homes_of(const History& history) {
  std::map<std::size_t, std::string> homes;
  for (const RecordedFact& fact : history.facts) {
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
  for (const RevisionShape& shape : draft.timeline.shapes) {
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
    for (const TimelineNode& node : draft.timeline.nodes) {
      const auto room =
          nodes.contains(node.name) ? allocatable(*nodes.at(node.name), resource) : std::nullopt;
      if (room && loads[node.name] > static_cast<double>(*room)) {
        crowded.insert(node.name);
        is_scarce = true;
      }
    }
    if (is_scarce) {
      draft.timeline.scarce.push_back(resource);
    }
  }
  return crowded;
}

/// The library's Node has one taint of each effect for all revisions, so it has those that none tolerates.
void note_taint(const Timeline& timeline, const Taint& taint, NodeView& view) {
  bool is_tolerated = false;
  bool is_tolerated_for_good = false;
  for (std::size_t revision = 0; revision < timeline.revisions; ++revision) {
    const Fit fit = fit_of(timeline.shapes[revision].spec, timeline.workload.kind, taint);
    is_tolerated = is_tolerated || fit.is_tolerated;
    is_tolerated_for_good = is_tolerated_for_good || fit == Fit();
  }
  if (taint.effect == TaintEffect::NoSchedule) {
    bool& flag = taint.key == cordon_taint().key ? view.is_cordoned : view.repels;
    flag = flag || !is_tolerated;
  } else if (taint.effect == TaintEffect::NoExecute) {
    view.expels = view.expels || !is_tolerated;
    view.expels_later = view.expels_later || (is_tolerated && !is_tolerated_for_good);
  }
}

/// A node of which only the name is known takes any pod.
NodeView view_by_name(const Timeline& timeline, const std::string& name) {
  return {.fits = std::vector<Fit>(timeline.revisions), .labels = {{hostname_label, name}}};
}

NodeView view_of(const Timeline& timeline, const Node& node, const std::string& ready = "True") {
  NodeView view{.ready = ready == "True" || ready == "False" ? ready : "Unknown"};
  for (std::size_t revision = 0; revision < timeline.revisions; ++revision) {
    view.fits.push_back(fit_of(timeline.shapes[revision].spec, timeline.workload.kind, node));
  }
  for (const Taint& taint : node.taints) {
    note_taint(timeline, taint, view);
  }
  if (node.unschedulable) {
    note_taint(timeline, cordon_taint(), view);
  }
  const auto keep = [&](const auto& rules) {
    for (const auto& rule : rules) {
      if (const auto label = node.meta.labels.find(rule.topology_key); label != node.meta.labels.end()) {
        view.labels.insert(*label);
      }
    }
  };
  for (const RevisionShape& shape : timeline.shapes) {
    keep(shape.spec.affinity);
    keep(shape.spec.anti_affinity);
    keep(shape.spec.spread);
  }
  for (const std::string& resource : timeline.scarce) {
    view.allocatable[resource] = allocatable(node, resource).value_or(largest_quantity);
  }
  return view;
}

/// Before its first record a Node is taken to have been in the same place, and open to any pod.
NodeView view_before(const Timeline& timeline, const Node& node) {
  const NodeView later = view_of(timeline, node);
  return {
      .fits = std::vector<Fit>(timeline.revisions), .labels = later.labels, .allocatable = later.allocatable};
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
  if (before.allocatable != after.allocatable) {
    return "has its allocatable resources changed";
  }
  const bool is_labelled_alike =
      before.labels == after.labels &&
      std::ranges::equal(before.fits, after.fits, {}, &Fit::is_selected, &Fit::is_selected);
  return is_labelled_alike ? "has its taints changed" : "has its labels changed";
}

/// The first event that tells of a pod on the node, or for it.
const Event* first_use(const Timeline& timeline, std::size_t node) {
  const Event* first = nullptr;
  for (const Event& event : timeline.events) {
    const bool is_there =
        event.is_about_pod() && (timeline.pods[event.object].pinned_to == node ||
                                 (event.what != What::Created && timeline.pods[event.object].node == node));
    if (is_there && (first == nullptr || event.window.closes < first->window.closes)) {
      first = &event;
    }
  }
  return first;
}

bool hosts_old_pod(const Timeline& timeline, std::size_t node) {
  return std::ranges::any_of(timeline.pods,
                             [&](const TimelinePod& pod) { return pod.initial && pod.node == node; });
}

void follow_node(Draft& draft, std::size_t number, const std::vector<const RecordedFact*>& facts) {
  Timeline& timeline = draft.timeline;
  NodeView view{.exists = false};
  for (const RecordedFact* fact : facts) {
    NodeView next{.exists = false};
    if (fact->kind == FactKind::NodeChanged && fact->index) {
      const NodeVersion& version = draft.history.nodes[*fact->index];
      next = view_of(timeline, version.node, version.ready);
    }
    const Event* use = fact == facts.front() ? first_use(timeline, number) : nullptr;
    const bool was_there =
        fact == facts.front() &&
        (hosts_old_pod(timeline, number) || (use != nullptr && use->window.closes < fact->window.opens));
    if (was_there && draft.has_begun_by(*fact)) {
      TimelineNode& node = timeline.nodes[number];
      view = node.initial =
          node.object == nullptr ? view_by_name(timeline, node.name) : view_before(timeline, *node.object);
    }
    if (draft.is_at_start(*fact) || (fact == facts.front() && !draft.has_begun_by(*fact))) {
      timeline.nodes[number].initial = next;
    } else if (next != view) {
      timeline.nodes[number].initial = fact == facts.front() ? view : timeline.nodes[number].initial;
      const std::string text = fmt::format("Node {} {}", fact->object.name, change_text(view, next));
      Event& event = draft.add_event(What::NodeChanged, number, *fact, text);
      event.view = next;
      event.actor = PodWriter::Outsider;
    }
    view = next;
  }
}

/// A DaemonSet would not have waited so long to give a pod to a node that was there all along.
void infer_joining(Draft& draft, std::size_t number) {
  Timeline& timeline = draft.timeline;
  const Event* use = first_use(timeline, number);
  if (use == nullptr || hosts_old_pod(timeline, number) ||
      std::ranges::none_of(timeline.events, [&](const Event& event) {
        return event.what == What::Deleted && event.window.closes < use->window.opens;
      })) {
    return;
  }
  const RecordedFact joining{.place = use->place,
                             .window = {use->window.opens - 1, use->window.opens - 1},
                             .actor = PodWriter::Outsider};
  TimelineNode& node = timeline.nodes[number];
  draft.add_event(What::NodeChanged, number, joining, fmt::format("Node {} joins", node.name)).view =
      node.initial;
  node.initial.exists = false;
}

bool reaches_volumes(const Draft& draft, const PodSpec& spec, const Node& node) {
  const std::string& name_space = draft.timeline.name.name_space;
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

void add_neighbours(Draft& draft) {
  const std::map<std::size_t, std::string> homes = homes_of(draft.history);
  const std::set<std::string> crowded = find_crowded(draft, homes);
  for (const Subject& other : draft.subjects) {
    std::map<std::optional<std::string>, std::size_t> apps;
    std::set<std::size_t> added;
    for (const auto& [index, hash] : other.pods) {
      if (draft.subject.pods.contains(index) || other.adopted.contains(index) || !homes.contains(index)) {
        continue;
      }
      const RevisionShape shape = shape_of(other, draft.history.pods[index]);
      if (!crowded.contains(homes.at(index)) && !ever_bears_on(draft, shape, other, index)) {
        continue;
      }
      if (!apps.contains(hash)) {
        apps[hash] = draft.add_app(shape);
      }
      add_pod(draft, index, apps.at(hash), 0);
      added.insert(index);
    }
    for (const RecordedFact* fact : other.facts) {
      if (fact->is_about_pod() && added.contains(fact->index.value_or(0))) {
        add_pod_event(draft, *fact);
      }
    }
  }
}

void add_nodes(Draft& draft) {
  Timeline& timeline = draft.timeline;
  const std::map<std::string, const Node*> known = known_nodes(draft);
  std::map<std::string, std::vector<const RecordedFact*>> facts;
  for (const RecordedFact& fact : draft.history.facts) {
    if (fact.kind == FactKind::NodeChanged || fact.kind == FactKind::NodeDeleted) {
      facts[fact.object.name].push_back(&fact);
    }
  }
  // A node that none of its pods ever comes to matters only as one that could have had some.
  const bool is_daemon = draft.is_kind(WorkloadKind::DaemonSet);
  const bool shows_all = draft.history.lists_all_pods || !draft.began_earlier;
  for (const auto& [name, node] : shows_all ? known : std::map<std::string, const Node*>()) {
    for (std::size_t revision = 0; revision < timeline.revisions; ++revision) {
      const PodSpec& spec = timeline.shapes[revision].spec;
      const bool is_selected = fit_of(spec, timeline.workload.kind, *node).is_selected;
      const auto is_domain = [&](const SpreadConstraint& each) {
        return is_selected || !each.honor_node_affinity;
      };
      if (std::ranges::any_of(spec.spread, is_domain) || (is_daemon && is_selected && facts.contains(name))) {
        draft.node_number(name);
      }
    }
  }
  if (timeline.nodes.empty()) {
    draft.node_number("(unknown node)");
  }
  for (std::size_t number = 0; number < timeline.nodes.size(); ++number) {
    TimelineNode& node = timeline.nodes[number];
    node.object = known.contains(node.name) ? known.at(node.name) : nullptr;
    node.is_watched = facts.contains(node.name);
    node.initial =
        node.object == nullptr ? view_by_name(timeline, node.name) : view_of(timeline, *node.object);
    if (node.is_watched) {
      follow_node(draft, number, facts.at(node.name));
    } else if (is_daemon) {
      infer_joining(draft, number);
    }
  }
  for (const auto& [index, number] : draft.pod_numbers) {
    TimelinePod& pod = timeline.pods[number];
    const std::optional<PodSpec>& spec = draft.history.pods[index].spec;
    if (pod.app == 0 && spec && pod.node && timeline.nodes[*pod.node].object != nullptr) {
      pod.reaches_volumes = reaches_volumes(draft, *spec, *timeline.nodes[*pod.node].object);
    }
  }
}

}  // namespace trawl::cluster::conform
