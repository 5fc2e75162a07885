#include "cluster/conform/timeline/timeline.h"

#include <fmt/format.h>

#include <algorithm>

#include "cluster/conform/history/limits.h"
#include "cluster/conform/timeline/draft.h"

namespace trawl::cluster::conform {
namespace {

void fill(Draft& draft) {
  Timeline& timeline = draft.timeline;
  draft.check_limit(draft.subject.pods.size(), limits::pods, "pods");
  number_revisions(draft);
  draft.check_limit(timeline.revisions, limits::revisions, "revisions");
  add_pods(draft);
  add_user_acts(draft);
  draft.check_limit(timeline.most_replicas(), limits::replicas, "replicas");
  complete_start(draft);
  add_neighbours(draft);
  draft.check_limit(timeline.pods.size(), limits::pods, "pods, with those that compete with its own");
  add_nodes(draft);
  draft.check_limit(timeline.nodes.size(), limits::nodes, "nodes");
  draft.check_limit(timeline.events.size() + timeline.acts.size(), limits::events, "changes");
  add_placement(draft);
  judge_deletions(draft);
  judge_job_ending(draft);
  if (draft.end) {
    std::erase_if(timeline.events, [&](const Event& event) { return event.window.closes >= draft.end; });
  }
  order_events(timeline);
}

}  // namespace

bool Timeline::is_for_controller(const Event& event) const {
  if (event.what == What::Resized) {
    return true;
  }
  const bool is_request =
      event.what == What::Created || event.what == What::Deleted || event.what == What::Released;
  return is_request && (event.actor == PodWriter::Unknown || event.actor == PodWriter::Controller);
}

bool Timeline::needs_feature_gate() const {
  const IntOrPercent& amount = workload.max_unavailable;
  return workload.kind == WorkloadKind::StatefulSet && (amount.percent || amount.value > 1);
}

int Timeline::most_replicas() const {
  int most = std::max({start.replicas, unseen_counts.empty() ? 0 : *unseen_counts.rbegin(), 1});
  for (const Act& act : acts) {
    most = std::max(most, act.desired.replicas);
  }
  for (const int size : sizes) {
    most = std::max(most, size);
  }
  for (const TimelinePod& pod : pods) {
    most = std::max(most, pod.ordinal.value_or(0) + 1);
  }
  return most;
}

std::vector<const RecordedFact*> Draft::facts_of(FactKind kind) const {
  std::vector<const RecordedFact*> facts = subject.facts;
  std::erase_if(facts, [&](const RecordedFact* fact) { return fact->kind != kind; });
  return facts;
}

bool Draft::has_begun_by(const RecordedFact& fact) const {
  return std::ranges::any_of(subject.facts, [&](const RecordedFact* other) {
    return other->is_about_pod() && !other->is_initial && other->window.closes < fact.window.opens;
  });
}

std::size_t Draft::node_number(const std::string& name) {
  const auto found = std::ranges::find(timeline.nodes, name, &TimelineNode::name);
  if (found != timeline.nodes.end()) {
    return static_cast<std::size_t>(found - timeline.nodes.begin());
  }
  timeline.nodes.push_back({.name = name});
  return timeline.nodes.size() - 1;
}

std::size_t Draft::add_app(const RevisionShape& shape) {
  timeline.shapes.push_back(shape);
  return timeline.shapes.size() - timeline.revisions;
}

void Draft::check_limit(std::size_t count, std::size_t limit, std::string_view things) {
  if (count > limit) {
    timeline.unchecked = {subject.facts.front()->place,
                          fmt::format("it has {} {}, over the limit of {}", count, things, limit)};
    throw std::length_error("over a limit");
  }
}

Event& Draft::add_event(What what, std::size_t object, const RecordedFact& fact, std::string text) {
  return timeline.events.emplace_back(Event{.what = what,
                                            .actor = fact.actor,
                                            .window = fact.window,
                                            .stream = fact.stream,
                                            .version = fact.version,
                                            .place = fact.place,
                                            .text = std::move(text),
                                            .object = object});
}

Timeline make_timeline(const Subject& subject, const std::vector<Subject>& subjects, const History& history,
                       const Objects& manifests) {
  Draft draft{subject, subjects, history, manifests, {.name = subject.name, .workload = subject.workload}};
  Timeline& timeline = draft.timeline;
  if (timeline.workload.kind == WorkloadKind::CronJob) {
    timeline.workload.kind = WorkloadKind::Job;
  } else if (timeline.workload.kind == WorkloadKind::ReplicationController) {
    timeline.workload.kind = WorkloadKind::ReplicaSet;
  }
  timeline.shows_status = history.form != Form::Events;
  timeline.has_refusals = history.has_quota || !manifests.quotas.empty();
  for (const RecordedFact* fact : subject.facts) {
    if (fact->is_about_pod() && fact->is_initial && fact->window.closes != Window::dusk) {
      draft.start_ends = std::max(draft.start_ends.value_or(Window::dawn), fact->window.closes);
    }
  }
  try {
    fill(draft);
  } catch (const std::length_error&) {
    timeline.events.clear();
  }
  return std::move(timeline);
}

}  // namespace trawl::cluster::conform
