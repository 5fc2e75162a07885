#include "cluster/reproduce/change.h"

#include <algorithm>
#include <map>

#include "cluster/manifests/resolve/change.h"

namespace trawl::cluster::reproduce {
namespace {

using Steps = std::multimap<scenarios::Moment, ChangeStep>;

void add_quota_steps(const Stage& stage, const std::vector<const Quota*>& old_quotas, Steps& steps) {
  for (const Quota* quota : stage.quotas) {
    steps.emplace(moment_of(quota->meta), ChangeStep{.quota = quota});
  }
  for (const Quota* quota : old_quotas) {
    if (std::ranges::none_of(
            stage.quotas, [&](const Quota* each) { return name_of(each->meta) == name_of(quota->meta); })) {
      steps.emplace(removal_of(quota->meta), ChangeStep{.quota = quota, .is_removal = true});
    }
  }
}

void add_workload_step(Stage& stage, std::size_t index, const Objects& old, Steps& steps) {
  Workload& workload = stage.workloads[index];
  if (namesake_in(stage.input.workloads, workload.meta) == nullptr) {
    steps.emplace(removal_of(workload.meta), ChangeStep{.workload = index, .is_removal = true});
    return;
  }
  steps.emplace(moment_of(workload.meta), ChangeStep{.workload = index});
  const Workload* before = namesake_in(old.workloads, workload.meta);
  if (before == nullptr || workload.kind == WorkloadKind::Job) {
    stage.first[index].reset();
    return;
  }
  stage.first[index] = *before;
  const auto scales_it = [&](const Autoscaler& each) {
    return each.target_name == workload.meta.name && each.target_kind == workload.meta.kind;
  };
  if (index == 0 || std::ranges::any_of(old.autoscalers, scales_it)) {
    stage.first[index]->replicas = index == 0 ? stage.finding.old_replicas : workload.replicas;
  }
  // There is no autoscaler to undo a reset, which only the rules on ready pods are about.
  const bool counts_ready_pods = stage.finding.rule == "outage" || stage.finding.rule == "below-minimum";
  if (index == 0 && counts_ready_pods) {
    workload.replicas = std::min(workload.replicas, reset_by(workload, *before).value_or(workload.replicas));
  }
}

}  // namespace

void stage_change(Stage& stage, const Objects& old, const std::vector<const Quota*>& old_quotas) {
  Steps steps;
  add_quota_steps(stage, old_quotas, steps);
  for (std::size_t index = 0; index < stage.workloads.size(); ++index) {
    add_workload_step(stage, index, old, steps);
  }
  stage.quotas = old_quotas;
  for (auto [moment, step] : steps) {
    if (moment.stage > stage.workloads.front().meta.apply_stage) {
      break;
    }
    for (const auto& [earlier, other] : steps) {
      if (earlier.stage < moment.stage && other.quota == nullptr && !other.is_removal) {
        step.awaited.push_back(other.workload);
      }
    }
    stage.steps.push_back(std::move(step));
  }
}

void stage_reset(Stage& stage) {
  Workload& workload = stage.workloads.front();
  workload.replicas = stage.finding.replicas;
  stage.first.front()->replicas = workload.applied_replicas.value_or(workload.replicas + 1);
  stage.steps = {ChangeStep()};
}

}  // namespace trawl::cluster::reproduce
