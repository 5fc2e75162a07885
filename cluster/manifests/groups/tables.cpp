#include "cluster/manifests/groups/tables.h"

#include <algorithm>
#include <cstdint>
#include <map>

#include "cluster/manifests/groups/selection.h"

namespace trawl::cluster {
namespace {

scenarios::Kind kind_of(WorkloadKind kind) {
  using scenarios::Kind;
  switch (kind) {
    case WorkloadKind::Deployment:
    case WorkloadKind::Rollout:
      return Kind::Deployment;
    case WorkloadKind::ReplicaSet:
    case WorkloadKind::ReplicationController:
      return Kind::ReplicaSet;
    case WorkloadKind::StatefulSet:
      return Kind::StatefulSet;
    case WorkloadKind::DaemonSet:
      return Kind::DaemonSet;
    case WorkloadKind::Job:
    case WorkloadKind::CronJob:
      return Kind::Job;
    case WorkloadKind::Pod:
      break;
  }
  return Kind::Pod;
}

scenarios::Strategy strategy_of(const Workload& workload) {
  switch (workload.paused ? Strategy::None : workload.strategy) {
    case Strategy::RollingUpdate:
      return scenarios::Strategy::RollingUpdate;
    case Strategy::Recreate:
      return scenarios::Strategy::Recreate;
    case Strategy::Canary:
      return scenarios::Strategy::Canary;
    case Strategy::BlueGreen:
      return scenarios::Strategy::BlueGreen;
    case Strategy::None:
    case Strategy::OnDelete:
      break;
  }
  return scenarios::Strategy::None;
}

scenarios::Quorum quorum_of(const PodCount& count) {
  return {count.pods, count.is_majority};
}

scenarios::Amount amount_of(const IntOrPercent& amount) {
  return {amount.value, amount.percent};
}

scenarios::Workload controller_of(const Member& member) {
  const Workload& workload = member.workload;
  scenarios::Workload row;
  row.kind = kind_of(workload.kind);
  row.replicas = workload.replicas;
  row.strategy = strategy_of(workload);
  row.max_surge = amount_of(workload.max_surge);
  row.max_unavailable = amount_of(workload.max_unavailable);
  row.weights = workload.weights;
  row.is_parallel = workload.parallel;
  row.partition = workload.partition;
  if (row.kind == scenarios::Kind::Job) {
    row.completions = workload.job.completions.value_or(0);
    row.backoff_limit = workload.job.backoff_limit;
    row.waits_for_termination = !workload.job.replaces_terminating;
    row.runs_overlap = member.runs_overlap();
  }
  row.is_singleton = member.is_singleton;
  if (row.kind != scenarios::Kind::Job) {
    row.min_available = quorum_of(workload.meta.directives.min_available);
    row.ready_needs = quorum_of(workload.meta.directives.ready_needs);
  }
  row.priority = member.priority;
  row.preempts = member.preempts;
  row.change = member.change;
  row.has_no_grace = workload.pod.termination_grace_seconds == 0;
  row.stage = member.stage;
  row.meets_release = member.meets_release;
  for (const Autoscaler& autoscaler : member.autoscalers) {
    row.autoscalers.push_back({autoscaler.min_replicas, autoscaler.max_replicas});
  }
  return row;
}

class ProblemBuilder {
 public:
  ProblemBuilder(const Group& group, const Cluster& cluster)
      : group_(group),
        cluster_(cluster),
        index_(templates_of(group.members)),
        placement_(index_, cluster.nodes) {}

  TabulatedGroup run() && {
    scenarios::Problem& problem = tables_.problem;
    problem.nodes = cluster_.nodes.size();
    for (const Node& node : cluster_.nodes) {
      tables_.names.nodes.push_back(node.meta.name);
    }
    for (std::size_t member = 0; member < group_.members.size(); ++member) {
      const Workload& workload = group_.members[member].workload;
      tables_.names.workloads.push_back(workload.meta.name);
      tables_.names.kinds.push_back(lower_case(workload.meta.kind));
      tables_.names.first_ordinals.push_back(workload.first_ordinal);
      problem.workloads.push_back(workload_row(member));
      for (const Mount& mount : group_.members[member].mounts) {
        add_mount(member, mount);
      }
    }
    for (const DisruptionBudget& budget : group_.budgets) {
      problem.budgets.push_back(budget_row(budget));
    }
    for (const QuotaLine& line : group_.quotas) {
      problem.quotas.push_back(quota_row(line));
      tables_.names.quotas.push_back(line.quota);
    }
    for (const std::string& resource : group_.scarce) {
      problem.resources.push_back(placement_.resource(resource));
    }
    const auto has_minimum = [](const scenarios::Workload& row) {
      return row.min_available != scenarios::Quorum();
    };
    if (std::ranges::any_of(problem.workloads, has_minimum) && cluster_.has_label(zone_label)) {
      problem.zones = placement_.topology(zone_label);
    }
    problem.is_change = group_.is_change;
    problem.topologies = placement_.topologies();
    return std::move(tables_);
  }

 private:
  scenarios::Workload workload_row(std::size_t member) {
    const Workload& workload = group_.members[member].workload;
    const PodSpec& pod = workload.pod;
    scenarios::Workload row = controller_of(group_.members[member]);
    if (row.change.has_counterpart()) {
      row.change.counterpart = group_.index_of(row.change.counterpart);
    }
    if (!pod.node_name.empty()) {
      row.node = cluster_.find(pod.node_name);
    }
    row.tolerates_cordon = tolerates(pod, cordon_taint());
    row.tolerates_lost_node = tolerates(pod, unreachable_taint());
    placement::NodeDemands constraints = placement_.constraints(member);
    row.fits = std::move(constraints.fits);
    row.port_clashes = std::move(constraints.port_clashes);
    row.affinity = std::move(constraints.affinity);
    row.anti_affinity = std::move(constraints.anti_affinity);
    row.spread = std::move(constraints.spread);
    return row;
  }

  void add_mount(std::size_t member, const Mount& mount) {
    std::vector<scenarios::Claim>& claims = tables_.problem.claims;
    // The claims of a template pass from a StatefulSet's old pods to its new ones.
    const Metadata& meta = group_.members[member].workload.meta;
    const std::string name = mount.is_per_ordinal ? meta.name + "/" + mount.claim : mount.claim;
    const auto [entry, is_new] = claims_.emplace(std::pair(meta.name_space, name), claims.size());
    if (!is_new) {
      claims[entry->second].workloads.push_back(member);
      return;
    }
    scenarios::Claim& claim = claims.emplace_back();
    claim.workloads = {member};
    claim.access = mount.access;
    claim.is_per_ordinal = mount.is_per_ordinal;
    if (mount.reach) {
      for (const Node& node : cluster_.nodes) {
        claim.reachable.push_back(any_matches(*mount.reach, node));
      }
    }
    if (cluster_.has_label(mount.topology_key)) {
      claim.topology = placement_.topology(mount.topology_key);
    }
    tables_.mounts.push_back(mount);
  }

  [[nodiscard]] scenarios::Budget budget_row(const DisruptionBudget& budget) const {
    const IntOrPercent amount =
        budget.max_unavailable.value_or(budget.min_available.value_or(IntOrPercent{}));
    std::vector<std::size_t> covered = index_.selected(budget);
    // A Job upsets the budget only for as long as its pods exist. Old pods count with their workload.
    std::erase_if(covered, [&](std::size_t index) {
      const Member& member = group_.members[index];
      return member.change.is_old() || (member.is_job() && !member.leaves_pods());
    });
    // A budget with neither amount expects no pods, and then allows no eviction.
    return {std::move(covered), amount_of(amount), budget.max_unavailable || !budget.min_available};
  }

  [[nodiscard]] scenarios::Quota quota_row(const QuotaLine& line) const {
    scenarios::Quota quota;
    quota.counts_objects = line.counts_objects();
    quota.from = line.from;
    quota.until = line.until;
    std::vector<std::size_t> refused;
    for (const Member& member : group_.members) {
      const auto found = line.charges.find(member.position);
      const std::int64_t charge = found == line.charges.end() ? 0 : found->second;
      if (charge > line.hard) {
        refused.push_back(quota.charges.size());
      }
      quota.charges.push_back(charge > line.hard ? 0 : charge);
    }
    const bool charges_any = std::ranges::any_of(quota.charges, [](std::int64_t each) { return each > 0; });
    quota.hard = charges_any ? line.hard / placement::divide_by_common_factor(quota.charges) : 0;
    for (const std::size_t member : refused) {
      quota.charges[member] = quota.hard + 1;
    }
    return quota;
  }

  const Group& group_;
  const Cluster& cluster_;
  PodIndex index_;
  placement::Tabulator placement_;
  TabulatedGroup tables_;
  std::map<std::pair<std::string, std::string>, std::size_t> claims_;
};

}  // namespace

TabulatedGroup tabulate(const Group& group, const Cluster& cluster) {
  return ProblemBuilder(group, cluster).run();
}

}  // namespace trawl::cluster
