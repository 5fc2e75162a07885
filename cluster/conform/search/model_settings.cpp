#include "cluster/conform/search/model_settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "cluster/placement/filter_settings.h"

namespace trawl::cluster::conform {
namespace {

constexpr std::string_view model_head =
    R"(// Written by `trawl conform`: the library, held to one workload's part of a history.
import "conform/models/history.trawl" { Act, Event, NodeView, RecordedPod, RecordedRevision, Status }
import "conform/models/witness.trawl" { Witness }
import "conform/models/workload.trawl" { WorkloadSpec }
)";

/// The largest `Size` of history.trawl, which is more than any ReplicaSet of a model can have.
constexpr int largest_size = 2047;

std::vector<std::size_t> numbers_below(std::size_t count) {
  std::vector<std::size_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

std::string status_literal(Phase phase, bool is_ready) {
  constexpr std::array phases{"Pending", "Running", "Succeeded", "Failed"};
  return Literal("Status")
      .add("phase", phases.at(static_cast<std::size_t>(phase)))
      .flag("ready", is_ready)
      .text();
}

std::string view_literal(const NodeView& view) {
  static const std::map<std::string, std::string> readiness = {
      {"True", "Ready"}, {"False", "NotReady"}, {"Unknown", "Unknown"}};
  Literal literal("NodeView");
  literal.flag("exists", view.exists).add("ready", readiness.at(view.ready));
  literal.flag("cordoned", view.is_cordoned).flag("repels", view.repels).flag("expels", view.expels);
  return literal.flag("expels_later", view.expels_later).count("kind", view.kind).text();
}

std::string act_literal(const DesiredState& desired, std::size_t after) {
  Literal literal("Act");
  literal.flag("exists", desired.exists)
      .count("replicas", desired.replicas)
      .count("revision", desired.revision);
  return literal.count("after", after).text();
}

std::optional<std::size_t> next_request(const Timeline& timeline, std::size_t from) {
  for (std::optional<std::size_t> next = from; next; next = timeline.events[*next].following) {
    const Event& event = timeline.events[*next];
    if (event.is_about_pod() && event.what != What::Created && timeline.is_for_controller(event)) {
      return next;
    }
  }
  return std::nullopt;
}

std::string event_literal(const Timeline& timeline, std::size_t number) {
  constexpr std::array whats{"Created", "Bound",    "Reported", "Relabelled",  "Deleted",
                             "Stopped", "Released", "Resized",  "NodeChanged", "Corrupted"};
  constexpr std::array actors{"Anybody",  "Controller",   "Outsider",
                              "Eviction", "TaintManager", "GarbageCollector"};
  const Event& event = timeline.events[number];
  Literal literal("Event");
  literal.add("what", whats.at(static_cast<std::size_t>(event.what)));
  literal.add("by", actors.at(static_cast<std::size_t>(event.actor))).count("object", event.object);
  if (event.what == What::Reported) {
    literal.add("status", status_literal(event.phase, event.is_ready));
  } else if (event.what == What::NodeChanged) {
    literal.add("view", view_literal(event.view));
  }
  literal.count("number", std::clamp(event.number, 0, largest_size));
  literal.flag("may_be_manual", event.may_be_manual).flag("may_end_job", event.may_end_job);
  literal.count("after", event.after).count("acts", event.acts);
  literal.maybe("previous", event.previous).maybe("predecessor", event.predecessor);
  return literal.maybe("following", event.following).maybe("request", next_request(timeline, number)).text();
}

std::optional<std::size_t> first_event(const Timeline& timeline, std::size_t object, bool is_pod) {
  for (std::size_t number = 0; number < timeline.events.size(); ++number) {
    const Event& event = timeline.events[number];
    if (event.object == object && !event.previous &&
        (is_pod ? event.is_about_pod() : event.what == What::Resized)) {
      return number;
    }
  }
  return std::nullopt;
}

std::string pod_literal(const Timeline& timeline, std::size_t number) {
  const TimelinePod& pod = timeline.pods[number];
  Literal literal("RecordedPod");
  literal.count("app", pod.app).maybe("revision", pod.revision).maybe("ordinal", pod.ordinal);
  literal.maybe("pinned_to", pod.pinned_to).maybe("node", pod.node).flag("is_born_bound", pod.is_born_bound);
  literal.flag("misses_volume", !pod.reaches_volumes).maybe("first", first_event(timeline, number, true));
  if (pod.initial) {
    literal.add("status", status_literal(pod.initial->phase, pod.initial->is_ready));
    literal.flag("deleting", pod.initial->is_deleting).flag("stopped", pod.initial->is_stopped);
    literal.flag("tracked", pod.initial->is_tracked && pod.app == 0);
  }
  return literal.text();
}

std::string revision_literal(const Timeline& timeline, std::size_t revision) {
  // A template may name a node. The pods say which.
  const auto pod = std::ranges::find_if(timeline.pods, [&](const TimelinePod& each) {
    return each.app == 0 && each.is_born_bound && !each.initial &&
           each.revision.value_or(revision) == revision;
  });
  Literal literal("RecordedRevision");
  literal.count("size", timeline.sizes[revision]).maybe("first", first_event(timeline, revision, false));
  return literal.maybe("node", pod == timeline.pods.end() ? std::nullopt : pod->node).text();
}

/// Pods that were counted before the history began are taken off the Job's goals.
void add_job_goals(const Timeline& timeline, Literal& spec) {
  const auto counted = [&](Phase phase) {
    return static_cast<int>(std::ranges::count_if(timeline.pods, [&](const TimelinePod& pod) {
      return pod.app == 0 && pod.initial && !pod.initial->is_tracked && pod.initial->phase == phase;
    }));
  };
  const JobSpec& job = timeline.workload.job;
  // Goals that the history's pods cannot reach are all alike.
  const std::int64_t beyond = std::ssize(timeline.pods) + job.parallelism;
  const auto within = [](std::int64_t goal, std::int64_t least, std::int64_t most) {
    return static_cast<std::size_t>(std::clamp(goal, least, most));
  };
  spec.count("parallelism", job.parallelism).flag("waits_for_termination", !job.replaces_terminating);
  spec.count("completions",
             job.completions ? within(*job.completions - counted(Phase::Succeeded), 1, beyond + 1) : 0);
  spec.count("backoff_limit", within(job.backoff_limit - counted(Phase::Failed), 0, beyond));
}

std::string spec_literal(const Timeline& timeline) {
  using enum WorkloadKind;
  static const std::map<WorkloadKind, std::string> kinds = {{Deployment, "OfDeployment"},
                                                            {ReplicaSet, "OfReplicaSet"},
                                                            {StatefulSet, "OfStatefulSet"},
                                                            {DaemonSet, "OfDaemonSet"},
                                                            {Job, "OfJob"},
                                                            {Pod, "BarePod"}};
  const Workload& workload = timeline.workload;
  Literal spec("WorkloadSpec");
  spec.add("kind", kinds.at(workload.kind)).flag("recreates", workload.strategy == Strategy::Recreate);
  spec.flag("on_delete", workload.strategy == Strategy::OnDelete).flag("parallel", workload.parallel);
  spec.count("partition", workload.partition).add("max_surge", amount_literal(workload.max_surge));
  if (workload.kind != StatefulSet || timeline.needs_feature_gate()) {
    spec.add("max_unavailable", amount_literal(workload.max_unavailable));
  }
  if (workload.kind == Job) {
    add_job_goals(timeline, spec);
  }
  return spec.text();
}

void add_settings(const Timeline& timeline, Literal& witness) {
  // An unseen change of scale may have asked for any number of the pods.
  const bool may_rescale = !timeline.shows_spec && timeline.workload.kind != WorkloadKind::StatefulSet;
  witness.add("spec", spec_literal(timeline)).add("filters", "Rules");
  witness.number(
      "most", std::max<std::int64_t>(timeline.most_replicas(), may_rescale ? std::ssize(timeline.pods) : 0));
  witness.count("revisions", timeline.revisions)
      .count("neighbours", timeline.shapes.size() - timeline.revisions);
  witness.truth("shows_status", timeline.shows_status).truth("shows_sizes", timeline.shows_sizes);
  witness.add("unseen_counts", set_literal({timeline.unseen_counts.begin(), timeline.unseen_counts.end()}));
  witness.flag("has_unseen_templates", timeline.has_unseen_templates);
  witness.flag("has_unseen_deletions", timeline.has_unseen_deletions);
  witness.flag("has_refusals", timeline.has_refusals).flag("evicts_unready", timeline.evicts_unready);
}

void add_tables(const Timeline& timeline, Literal& witness) {
  const auto table = [&](std::size_t rows, const auto& row) {
    return array_literal(numbers_below(rows), [&](std::size_t number) { return row(timeline, number); });
  };
  witness.count("pod_count", timeline.pods.size()).add("recorded", table(timeline.pods.size(), pod_literal));
  witness.count("node_count", timeline.nodes.size());
  witness.add("first_views", array_literal(timeline.nodes, [](const TimelineNode& node) {
                return view_literal(node.initial);
              }));
  witness.add("sets", table(timeline.revisions, revision_literal));
  std::vector<Act> acts = timeline.acts;
  acts.emplace_back();
  witness.add("start", act_literal(timeline.start, 0)).count("act_count", timeline.acts.size());
  witness.add("acts",
              array_literal(acts, [](const Act& act) { return act_literal(act.desired, act.after); }));
  witness.count("event_count", timeline.events.size())
      .add("history", table(timeline.events.size(), event_literal));
}

std::string filters_of(const Timeline& timeline) {
  const bool is_daemon = timeline.workload.kind == WorkloadKind::DaemonSet;
  std::vector<placement::Shape> shapes;
  for (const std::size_t shape : numbers_below(timeline.shapes.size())) {
    shapes.push_back({.owner = shape, .is_pinned = is_daemon});
  }
  Literal filters("Filters");
  filters.add("node", "Run.Node").add("kind", "Run.kind_of").add("exists", "Run.has_node");
  filters.count("most", timeline.pods.size());
  add_filter_tables(filters, timeline.placement, shapes,
                    numbers_below(timeline.placement.templates.front().fits.size()));
  return filters.component("Rules");
}

}  // namespace

std::string write_model(const Timeline& timeline) {
  Literal witness("Witness");
  add_settings(timeline, witness);
  add_tables(timeline, witness);
  return fmt::format("{}{}\n{}\n{}", model_head, placement::filters_import, witness.component("Run"),
                     filters_of(timeline));
}

}  // namespace trawl::cluster::conform
