// A timeline's pods and their events, and the pods that a history with no first list leaves out.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cluster/conform/history/limits.h"
#include "cluster/conform/timeline/draft.h"
#include "cluster/objects/parsing.h"

namespace trawl::cluster::conform {
namespace {

std::optional<int> ordinal_of(const std::string& name, int first) {
  const auto ordinal = parsed<int>(name.substr(name.rfind('-') + 1));
  return ordinal && *ordinal >= first ? std::optional(std::min(*ordinal - first, limits::replicas))
                                      : std::nullopt;
}

std::string status_text(const PodState& state) {
  constexpr std::array phases{"Pending", "Running", "Succeeded", "Failed"};
  if (state.phase == Phase::Running) {
    return state.is_ready ? "is Running and ready" : "is Running and not ready";
  }
  return fmt::format("is {}", phases.at(static_cast<std::size_t>(state.phase)));
}

std::pair<What, std::string> meaning_of(const RecordedFact& fact) {
  switch (fact.kind) {
    case FactKind::PodCreated:
      return {What::Created, "is created"};
    case FactKind::PodBound:
      return {What::Bound, "is bound to " + fact.state.node};
    case FactKind::PodReported:
      return {What::Reported, status_text(fact.state)};
    case FactKind::PodDeleted:
      return {What::Deleted, fact.actor == PodWriter::Eviction ? "is evicted" : "is deleted"};
    case FactKind::PodStopped:
      return {What::Stopped, fact.state.is_tracked ? "has stopped" : "is gone"};
    case FactKind::PodReleased:
      return {What::Released, "loses its Job's finalizer"};
    default:
      return {What::Corrupted, fact.oddity};
  }
}

std::size_t unknown_node(Draft& draft) {
  return draft.node_number(fmt::format("(unknown node {})", draft.timeline.nodes.size() + 1));
}

void add_unnamed_pod(Draft& draft, std::string name, std::size_t revision, std::optional<int> ordinal) {
  const std::size_t node = unknown_node(draft);
  draft.apps.push_back(0);
  draft.timeline.pods.push_back({.name = std::move(name),
                                 .revision = revision,
                                 .ordinal = ordinal,
                                 .node = node,
                                 .is_born_bound = true,
                                 .initial = PodState{.phase = Phase::Running, .is_ready = true}});
}

int active_at_start(const Timeline& timeline, std::size_t revision) {
  return static_cast<int>(std::ranges::count_if(timeline.pods, [&](const TimelinePod& pod) {
    return pod.app == 0 && pod.initial && !pod.initial->is_deleting && !pod.initial->is_finished() &&
           pod.revision == revision;
  }));
}

/// A pod that nothing happened to is in no history that lacks a first list.
void add_quiet_pods(Draft& draft) {
  Timeline& timeline = draft.timeline;
  if (draft.is_kind(WorkloadKind::StatefulSet)) {
    const bool lacks_first = std::ranges::count(timeline.pods, std::optional(0), &TimelinePod::ordinal) == 0;
    for (int ordinal = 0; ordinal < timeline.start.replicas && (draft.began_earlier || lacks_first);
         ++ordinal) {
      if (std::ranges::count(timeline.pods, std::optional(ordinal), &TimelinePod::ordinal) == 0) {
        const int number = ordinal + timeline.workload.first_ordinal;
        add_unnamed_pod(draft, fmt::format("{}-{}", timeline.name.name, number), timeline.start.revision,
                        ordinal);
      }
    }
  } else if (draft.is_kind(WorkloadKind::Deployment) || draft.is_kind(WorkloadKind::ReplicaSet)) {
    if (draft.began_earlier && std::ranges::max(timeline.sizes) == 0) {
      timeline.sizes[timeline.start.revision] = timeline.start.replicas;
    }
    for (std::size_t revision = 0; revision < timeline.revisions; ++revision) {
      for (int active = active_at_start(timeline, revision); active < timeline.sizes[revision]; ++active) {
        add_unnamed_pod(draft, fmt::format("(unnamed pod {})", timeline.pods.size() + 1), revision,
                        std::nullopt);
      }
    }
  }
}

/// A controller counts the pods that it owns and that its selector matches.
bool is_own(const Draft& draft, std::size_t index, const Allegiance& pod) {
  if (!draft.subject.pods.contains(index) || draft.is_kind(WorkloadKind::Pod)) {
    return draft.subject.pods.contains(index);
  }
  std::string owner = draft.subject.name.name;
  if (draft.is_kind(WorkloadKind::Deployment)) {
    const auto hash = pod.labels.find(revision_label(WorkloadKind::Deployment));
    if (hash == pod.labels.end() || hash->second != draft.subject.pods.at(index)) {
      return false;
    }
    owner += "-" + hash->second;
  }
  return pod.owner_name == owner && draft.subject.workload.selector.matches(pod.labels);
}

RevisionShape shape_of_pod(const Draft& draft, std::size_t index) {
  const Pod& pod = draft.history.pods[index];
  return {pod.name_space, pod.spec.value_or(PodSpec())};
}

/// A pod that is not the workload's becomes an app of its own, with the labels that it now has.
void add_relabelling(Draft& draft, const RecordedFact& fact, std::size_t number) {
  const std::size_t index = fact.index.value_or(0);
  const std::size_t before = draft.apps[number];
  RevisionShape shape = shape_of_pod(draft, index);
  shape.spec.labels = fact.allegiance.labels;
  // Once the workload is deleted, an owner of its name is another workload.
  const bool is_over = std::ranges::any_of(draft.facts_of(FactKind::WorkloadDeleted),
                                           [&](const RecordedFact* deletion) { return deletion < &fact; });
  const bool joins = is_own(draft, index, fact.allegiance) && (before == 0 || !is_over);
  const auto& shapes = draft.timeline.shapes;
  if (before == 0
          ? joins
          : !joins && shapes[draft.timeline.revisions - 1 + before].spec.labels == shape.spec.labels) {
    return;
  }
  draft.apps[number] = joins ? 0 : draft.add_app(shape);
  const char* deed = joins         ? "is adopted"
                     : before == 0 ? "is relabelled or orphaned, and no longer counts"
                                   : "is relabelled";
  const std::string text = fmt::format("pod {} {}", draft.timeline.pods[number].name, deed);
  draft.add_event(What::Relabelled, number, fact, text).number = static_cast<int>(draft.apps[number]);
}

}  // namespace

void add_pod(Draft& draft, std::size_t index, std::size_t app, std::optional<std::size_t> revision) {
  const Pod& pod = draft.history.pods[index];
  if (pod.initial && pod.initial->is_stopped && !pod.initial->is_tracked) {
    return;
  }
  TimelinePod added{.name = pod.name, .app = app, .revision = revision, .initial = pod.initial};
  const bool is_ever_own = draft.subject.pods.contains(index);
  if (is_ever_own && draft.is_kind(WorkloadKind::StatefulSet)) {
    added.ordinal = ordinal_of(pod.name, draft.timeline.workload.first_ordinal);
  }
  if (is_ever_own && !pod.pinned_to.empty()) {
    added.pinned_to = draft.node_number(pod.pinned_to);
  }
  if (pod.initial && !pod.initial->node.empty()) {
    added.node = draft.node_number(pod.initial->node);
  } else if (pod.initial && pod.initial->phase == Phase::Running) {
    added.node = unknown_node(draft);
  }
  added.is_born_bound = added.node.has_value();
  draft.pod_numbers[index] = draft.timeline.pods.size();
  draft.apps.push_back(app);
  draft.timeline.pods.push_back(std::move(added));
}

void add_pod_event(Draft& draft, const RecordedFact& fact) {
  const auto number = draft.pod_numbers.find(fact.index.value_or(0));
  if (!fact.is_about_pod() || fact.is_initial || number == draft.pod_numbers.end()) {
    return;
  }
  if (fact.kind == FactKind::PodRelabelled) {
    add_relabelling(draft, fact, number->second);
    return;
  }
  const auto [what, text] = meaning_of(fact);
  if ((what == What::Created || what == What::Bound) && !fact.state.node.empty()) {
    const std::size_t node = draft.node_number(fact.state.node);
    draft.timeline.pods[number->second].node = node;
    draft.timeline.pods[number->second].is_born_bound = what == What::Created;
  }
  const TimelinePod& pod = draft.timeline.pods[number->second];
  Event& event = draft.add_event(what, number->second, fact, fmt::format("pod {} {}", pod.name, text));
  event.phase = fact.state.phase;
  event.is_ready = fact.state.is_ready;
  const std::size_t app = draft.apps[number->second];
  const bool is_uncontrolled = app != 0 || draft.is_kind(WorkloadKind::Pod);
  const bool keeps_actor = app == 0 && fact.actor == PodWriter::Eviction;
  if (is_uncontrolled && !keeps_actor &&
      (what == What::Created || what == What::Deleted || what == What::Released)) {
    event.actor = PodWriter::Outsider;
  }
}

void add_pods(Draft& draft) {
  for (const auto& [index, hash] : draft.subject.pods) {
    const auto revision = draft.revision_of_hash.find(hash.value_or(""));
    const bool is_known = revision != draft.revision_of_hash.end();
    const std::size_t app =
        draft.subject.adopted.contains(index) ? draft.add_app(shape_of_pod(draft, index)) : 0;
    add_pod(draft, index, app, is_known ? std::optional(revision->second) : std::nullopt);
    draft.began_earlier = draft.began_earlier || draft.history.pods[index].initial;
  }
  for (const RecordedFact* fact : draft.subject.facts) {
    add_pod_event(draft, *fact);
  }
  for (TimelinePod& pod : draft.timeline.pods) {
    if (draft.is_kind(WorkloadKind::DaemonSet) && !pod.pinned_to) {
      pod.pinned_to = pod.node ? *pod.node : unknown_node(draft);
    }
    // Events do not say so when a template names the node.
    if (!pod.node && !draft.timeline.shows_status && !draft.timeline.workload.pod.node_name.empty()) {
      pod.node = draft.node_number(draft.timeline.workload.pod.node_name);
      pod.is_born_bound = true;
    }
  }
}

void complete_start(Draft& draft) {
  Timeline& timeline = draft.timeline;
  if (!draft.history.lists_all_pods) {
    add_quiet_pods(draft);
  }
  if (timeline.shows_sizes && timeline.shows_status) {
    return;
  }
  for (std::size_t revision = 0; revision < timeline.revisions; ++revision) {
    if (timeline.sizes[revision] == 0) {
      timeline.sizes[revision] = active_at_start(timeline, revision);
    }
  }
}

}  // namespace trawl::cluster::conform
