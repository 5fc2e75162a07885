// The Rollout of Argo Rollouts. Its pauses and analyses are taken to end in a promotion.
#include <fmt/format.h>

#include <algorithm>

#include "cluster/objects/kinds.h"

namespace trawl::cluster {
namespace {

/// Those of the steps that change how many pods there are.
std::vector<int> read_weights(const YamlField& canary, Workload& workload) {
  constexpr int whole = 100;
  const std::int64_t scale = canary["trafficRouting"]["maxTrafficWeight"].count(whole, 1);
  std::vector<int> weights;
  for (const YamlField& step : canary["steps"].items()) {
    const auto weight =
        static_cast<int>(std::min<std::int64_t>(step["setWeight"].count(0), scale) * whole / scale);
    if (weight > (weights.empty() ? 0 : weights.back()) && weight < whole) {
      weights.push_back(weight);
    }
    if (step["experiment"]) {
      note_unmodelled(workload.meta, step["experiment"], "an experiment runs further pods, which need room");
    }
    const YamlField size = step["setCanaryScale"];
    if (size && (canary["dynamicStableScale"].flag() || size["replicas"].count(0) > workload.replicas)) {
      note_unmodelled(workload.meta, size, "it may run more pods than the weights do");
    }
  }
  return weights;
}

void read_blue_green(const YamlField& strategy, Workload& workload) {
  workload.strategy = Strategy::BlueGreen;
  workload.max_surge = {100, true, strategy.place()};
  workload.max_unavailable = {0, false, strategy.place()};
}

void read_canary(const YamlField& canary, Workload& workload) {
  note_unknown_fields(workload.meta, canary,
                      "canaryService stableService steps trafficRouting maxUnavailable maxSurge analysis "
                      "antiAffinity canaryMetadata stableMetadata scaleDownDelaySeconds "
                      "scaleDownDelayRevisionLimit abortScaleDownDelaySeconds dynamicStableScale pingPong "
                      "minPodsPerReplicaSet replicaProgressThreshold");
  workload.weights = read_weights(canary, workload);
  if (!canary["trafficRouting"]) {
    workload.strategy = workload.weights.empty() ? Strategy::RollingUpdate : Strategy::Canary;
    read_pace(canary, workload, {25, true}, {25, true});
    return;
  }
  read_blue_green(canary["trafficRouting"], workload);
  if (!canary["dynamicStableScale"].flag()) {
    // The old pods all stay until the last new one is ready.
    workload.weights.clear();
  } else if (canary["minPodsPerReplicaSet"].count(1) > 1) {
    note_unmodelled(workload.meta, canary["minPodsPerReplicaSet"],
                    "it may run more pods than the weights do");
  }
}

/// False if the input lacks the Deployment.
bool adopt_template(const YamlField& spec, Workload& rollout, std::vector<Workload>& workloads) {
  const YamlField reference = spec["workloadRef"];
  const auto source = std::ranges::find_if(workloads, [&](const Workload& each) {
    return each.kind != WorkloadKind::Rollout && each.meta.kind == reference["kind"].name() &&
           each.meta.name == reference["name"].name() && each.meta.name_space == rollout.meta.name_space;
  });
  if (source == workloads.end()) {
    return false;
  }
  rollout.pod = source->pod;
  rollout.template_digest = source->template_digest;
  rollout.selector = read_selector(spec["selector"]).value_or(source->selector);
  std::ranges::copy(source->meta.unmodelled, std::back_inserter(rollout.meta.unmodelled));
  if (reference["scaleDown"].word({"never", "onsuccess", "progressively"}) != "never") {
    source->replicas = 0;
    source->applied_replicas.reset();
  }
  return true;
}

/// The controller keeps new pods off the nodes of the stable ones.
void add_anti_affinity(const YamlField& spec, Workload& rollout) {
  for (const YamlField& strategy : spec["strategy"].fields()) {
    if (const YamlField required =
            strategy["antiAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]) {
      rollout.pod.anti_affinity.push_back({.selector = rollout.selector,
                                           .topology_key = "kubernetes.io/hostname",
                                           .mismatch_label_keys = {rollout_hash_label},
                                           .place = required.place()});
    }
  }
}

}  // namespace

void read_rollout(const YamlField& spec, Workload& workload) {
  note_unknown_fields(
      workload.meta, spec,
      "replicas selector template workloadRef strategy minReadySeconds revisionHistoryLimit "
      "paused progressDeadlineSeconds progressDeadlineAbort restartAt analysis rollbackWindow");
  const YamlField strategy = expect_whole(spec["strategy"]);
  note_unknown_fields(workload.meta, strategy, "canary blueGreen");
  if (static_cast<bool>(strategy["canary"]) == static_cast<bool>(strategy["blueGreen"])) {
    throw UnusableObject{"Argo Rollouts needs one of the strategies canary and blueGreen"};
  }
  workload.strategy_place = strategy[strategy["canary"] ? "canary" : "blueGreen"].place();
  if (strategy["canary"]) {
    read_canary(strategy["canary"], workload);
  } else {
    read_blue_green(strategy["blueGreen"], workload);
  }
  workload.paused = spec["paused"].flag();
  workload.kept_revisions = spec["revisionHistoryLimit"].count(workload.kept_revisions);
}

void complete_rollouts(Objects& objects) {
  for (auto rollout = objects.workloads.begin(); rollout != objects.workloads.end();) {
    if (rollout->kind != WorkloadKind::Rollout) {
      ++rollout;
      continue;
    }
    const YamlField spec = objects.documents.at(rollout->meta.apply_order).root()["spec"];
    if (spec["workloadRef"] && !adopt_template(spec, *rollout, objects.workloads)) {
      objects.unusable.push_back(
          {rollout->meta,
           fmt::format("its template is that of {} {}; add that to the input",
                       spec["workloadRef"]["kind"].name(), spec["workloadRef"]["name"].name())});
      rollout = objects.workloads.erase(rollout);
    } else {
      add_anti_affinity(spec, *rollout++);
    }
  }
}

}  // namespace trawl::cluster
