#include "cluster/history/script/script.h"

#include <fmt/format.h>

#include <algorithm>

#include "cluster/history/limits.h"
#include "cluster/history/script/draft.h"

namespace trawl::cluster::history {
namespace {

void check_limit(Draft& draft, std::size_t count, std::size_t limit, std::string_view things) {
  if (count > limit) {
    draft.script.unchecked = {draft.subject.facts.front()->place,
                              fmt::format("it has {} {}, over the limit of {}", count, things, limit)};
    throw std::length_error("over a limit");
  }
}

void fill(Draft& draft) {
  Script& script = draft.script;
  check_limit(draft, draft.subject.pods.size(), limits::pods, "pods");
  number_revisions(draft);
  check_limit(draft, script.revisions, limits::revisions, "revisions");
  add_pods(draft);
  add_wishes(draft);
  check_limit(draft, script.most_replicas(), limits::replicas, "replicas");
  complete_scene(draft);
  add_neighbours(draft);
  check_limit(draft, script.pods.size(), limits::pods, "pods, with those that compete with its own");
  add_nodes(draft);
  check_limit(draft, script.nodes.size(), limits::nodes, "nodes");
  check_limit(draft, script.events.size() + script.acts.size(), limits::events, "changes");
  judge_deletions(draft);
  if (draft.end) {
    std::erase_if(script.events, [&](const Event& event) { return event.window.closes >= draft.end; });
  }
  order_events(script);
}

}  // namespace

bool Script::is_for_controller(const Event& event) const {
  if (event.what == What::Resized) {
    return true;
  }
  const bool is_request =
      event.what == What::Created || event.what == What::Deleted || event.what == What::Released;
  return is_request && (event.actor == Actor::Unknown || event.actor == Actor::Controller);
}

int Script::most_replicas() const {
  int most = std::max({start.replicas, unseen_counts.empty() ? 0 : *unseen_counts.rbegin(), 1});
  for (const Act& act : acts) {
    most = std::max(most, act.wish.replicas);
  }
  for (const int size : sizes) {
    most = std::max(most, size);
  }
  for (const ScriptPod& pod : pods) {
    most = std::max(most, pod.ordinal.value_or(0) + 1);
  }
  return most;
}

std::vector<const Fact*> Draft::facts_of(FactKind kind) const {
  std::vector<const Fact*> facts = subject.facts;
  std::erase_if(facts, [&](const Fact* fact) { return fact->kind != kind; });
  return facts;
}

bool Draft::has_begun_by(const Fact& fact) const {
  return std::ranges::any_of(subject.facts, [&](const Fact* other) {
    return other->is_about_pod() && !other->is_initial && other->window.closes < fact.window.opens;
  });
}

std::size_t Draft::node_number(const std::string& name) {
  const auto found = std::ranges::find(script.nodes, name, &ScriptNode::name);
  if (found != script.nodes.end()) {
    return static_cast<std::size_t>(found - script.nodes.begin());
  }
  script.nodes.push_back({.name = name});
  return script.nodes.size() - 1;
}

Event& Draft::add_event(What what, std::size_t object, const Fact& fact, std::string text) {
  return script.events.emplace_back(Event{.what = what,
                                          .actor = fact.actor,
                                          .window = fact.window,
                                          .stream = fact.stream,
                                          .version = fact.version,
                                          .place = fact.place,
                                          .text = std::move(text),
                                          .object = object});
}

Script write_script(const Subject& subject, const std::vector<Subject>& subjects, const History& history,
                    const Objects& manifests) {
  Draft draft{subject, subjects, history, manifests, {.name = subject.name, .workload = subject.workload}};
  Script& script = draft.script;
  if (script.workload.kind == WorkloadKind::CronJob) {
    script.workload.kind = WorkloadKind::Job;
  } else if (script.workload.kind == WorkloadKind::ReplicationController) {
    script.workload.kind = WorkloadKind::ReplicaSet;
  }
  script.shows_status = history.form != Form::Events;
  script.has_refusals = history.has_quota || !manifests.quotas.empty();
  for (const Fact* fact : subject.facts) {
    if (fact->is_about_pod() && fact->is_initial && fact->window.closes != Window::dusk) {
      draft.scene_end = std::max(draft.scene_end.value_or(Window::dawn), fact->window.closes);
    }
  }
  try {
    fill(draft);
  } catch (const std::length_error&) {
    script.events.clear();
  }
  return std::move(script);
}

}  // namespace trawl::cluster::history
