// A script's pods and their events, and the pods that a history with no first list leaves out.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "cluster/history/limits.h"
#include "cluster/history/script/draft.h"

namespace trawl::cluster::history {
namespace {

std::optional<int> ordinal_of(const std::string& name, int first) {
  const std::string ending = name.substr(name.rfind('-') + 1);
  int ordinal = 0;
  const auto [end, error] = std::from_chars(ending.data(), ending.data() + ending.size(), ordinal);
  const bool is_number = error == std::errc() && end == ending.data() + ending.size();
  return is_number && ordinal >= first ? std::optional(std::min(ordinal - first, limits::replicas))
                                       : std::nullopt;
}

std::string status_text(const PodState& state) {
  constexpr std::array phases{"Pending", "Running", "Succeeded", "Failed"};
  if (state.phase == Phase::Running) {
    return state.is_ready ? "is Running and ready" : "is Running and not ready";
  }
  return fmt::format("is {}", phases.at(static_cast<std::size_t>(state.phase)));
}

std::pair<What, std::string> meaning_of(const Fact& fact) {
  switch (fact.kind) {
    case FactKind::PodCreated:
      return {What::Created, "is created"};
    case FactKind::PodBound:
      return {What::Bound, "is bound to " + fact.state.node};
    case FactKind::PodReported:
      return {What::Reported, status_text(fact.state)};
    case FactKind::PodDeleted:
      return {What::Deleted, fact.actor == Actor::Eviction ? "is evicted" : "is deleted"};
    case FactKind::PodStopped:
      return {What::Stopped, fact.state.is_tracked ? "has stopped" : "is gone"};
    case FactKind::PodReleased:
      return {What::Released, "loses its Job's finalizer"};
    default:
      return {What::Corrupted, fact.oddity};
  }
}

std::size_t unknown_node(Draft& draft) {
  return draft.node_number(fmt::format("(unknown node {})", draft.script.nodes.size() + 1));
}

void add_unnamed_pod(Draft& draft, std::string name, std::size_t revision, std::optional<int> ordinal) {
  const std::size_t node = unknown_node(draft);
  draft.script.pods.push_back({.name = std::move(name),
                               .revision = revision,
                               .ordinal = ordinal,
                               .node = node,
                               .is_born_bound = true,
                               .initial = PodState{.phase = Phase::Running, .is_ready = true}});
}

int active_at_start(const Script& script, std::size_t revision) {
  return static_cast<int>(std::ranges::count_if(script.pods, [&](const ScriptPod& pod) {
    return pod.initial && !pod.initial->is_deleting && !pod.initial->is_finished() &&
           pod.revision == revision;
  }));
}

/// A pod that nothing happened to is in no history that lacks a first list.
void add_quiet_pods(Draft& draft) {
  Script& script = draft.script;
  if (draft.is_kind(WorkloadKind::StatefulSet)) {
    const bool lacks_first = std::ranges::count(script.pods, std::optional(0), &ScriptPod::ordinal) == 0;
    for (int ordinal = 0; ordinal < script.start.replicas && (draft.began_earlier || lacks_first);
         ++ordinal) {
      if (std::ranges::count(script.pods, std::optional(ordinal), &ScriptPod::ordinal) == 0) {
        const int number = ordinal + script.workload.first_ordinal;
        add_unnamed_pod(draft, fmt::format("{}-{}", script.name.name, number), script.start.revision,
                        ordinal);
      }
    }
  } else if (draft.is_kind(WorkloadKind::Deployment) || draft.is_kind(WorkloadKind::ReplicaSet)) {
    if (draft.began_earlier && std::ranges::max(script.sizes) == 0) {
      script.sizes[script.start.revision] = script.start.replicas;
    }
    for (std::size_t revision = 0; revision < script.revisions; ++revision) {
      for (int active = active_at_start(script, revision); active < script.sizes[revision]; ++active) {
        add_unnamed_pod(draft, fmt::format("(unnamed pod {})", script.pods.size() + 1), revision,
                        std::nullopt);
      }
    }
  }
}

}  // namespace

void add_pod(Draft& draft, std::size_t index, std::size_t app, std::optional<std::size_t> revision) {
  const Pod& pod = draft.history.pods[index];
  if (pod.initial && pod.initial->is_stopped && !pod.initial->is_tracked) {
    return;
  }
  ScriptPod added{.name = pod.name, .app = app, .revision = revision, .initial = pod.initial};
  if (app == 0 && draft.is_kind(WorkloadKind::StatefulSet)) {
    added.ordinal = ordinal_of(pod.name, draft.script.workload.first_ordinal);
  }
  if (app == 0 && !pod.pinned_to.empty()) {
    added.pinned_to = draft.node_number(pod.pinned_to);
  }
  if (pod.initial && !pod.initial->node.empty()) {
    added.node = draft.node_number(pod.initial->node);
  } else if (pod.initial && pod.initial->phase == Phase::Running) {
    added.node = unknown_node(draft);
  }
  added.is_born_bound = added.node.has_value();
  draft.pod_numbers[index] = draft.script.pods.size();
  draft.script.pods.push_back(std::move(added));
}

void add_pod_event(Draft& draft, const Fact& fact) {
  const auto number = draft.pod_numbers.find(fact.index.value_or(0));
  if (!fact.is_about_pod() || fact.is_initial || number == draft.pod_numbers.end()) {
    return;
  }
  const auto [what, text] = meaning_of(fact);
  if ((what == What::Created || what == What::Bound) && !fact.state.node.empty()) {
    const std::size_t node = draft.node_number(fact.state.node);
    draft.script.pods[number->second].node = node;
    draft.script.pods[number->second].is_born_bound = what == What::Created;
  }
  const ScriptPod& pod = draft.script.pods[number->second];
  Event& event = draft.add_event(what, number->second, fact, fmt::format("pod {} {}", pod.name, text));
  event.phase = fact.state.phase;
  event.is_ready = fact.state.is_ready;
  const bool is_uncontrolled = pod.app != 0 || draft.is_kind(WorkloadKind::Pod);
  const bool keeps_actor = pod.app == 0 && fact.actor == Actor::Eviction;
  if (is_uncontrolled && !keeps_actor &&
      (what == What::Created || what == What::Deleted || what == What::Released)) {
    event.actor = Actor::Outsider;
  }
}

void add_pods(Draft& draft) {
  for (const auto& [index, hash] : draft.subject.pods) {
    const auto revision = draft.revision_of_hash.find(hash.value_or(""));
    const bool is_known = revision != draft.revision_of_hash.end();
    add_pod(draft, index, 0, is_known ? std::optional(revision->second) : std::nullopt);
    draft.began_earlier = draft.began_earlier || draft.history.pods[index].initial;
  }
  for (const Fact* fact : draft.subject.facts) {
    add_pod_event(draft, *fact);
  }
  for (ScriptPod& pod : draft.script.pods) {
    if (draft.is_kind(WorkloadKind::DaemonSet) && !pod.pinned_to) {
      pod.pinned_to = pod.node ? *pod.node : unknown_node(draft);
    }
    // Events do not say so when a template names the node.
    if (!pod.node && !draft.script.shows_status && !draft.script.workload.pod.node_name.empty()) {
      pod.node = draft.node_number(draft.script.workload.pod.node_name);
      pod.is_born_bound = true;
    }
  }
}

void complete_scene(Draft& draft) {
  Script& script = draft.script;
  if (!draft.history.lists_all_pods) {
    add_quiet_pods(draft);
  }
  if (script.shows_sizes && script.shows_status) {
    return;
  }
  for (std::size_t revision = 0; revision < script.revisions; ++revision) {
    if (script.sizes[revision] == 0) {
      script.sizes[revision] = active_at_start(script, revision);
    }
  }
}

}  // namespace trawl::cluster::history
