#include "cluster/scenarios/proof/shortage.h"

#include <algorithm>
#include <limits>

#include "cluster/scenarios/proof/places.h"
#include "cluster/scenarios/proof/readiness.h"
#include "cluster/scenarios/question/allowances.h"

namespace trawl::cluster::scenarios {
namespace {

constexpr Count unlimited = std::numeric_limits<int>::max();

/// Pods are given as a number for each of the problem's workloads.
using Pods = std::vector<int>;

/// While the minimum is 0, no domain gets more than maxSkew pods.
Count most_that_spread(const ModelScope& scope, std::size_t index, const Spread& spread,
                       const Indices& usable) {
  const Indices counted = counted_nodes(scope, index, spread);
  const Count domains = std::ssize(by_domain(*scope.problem, spread.term.topology, counted));
  const Count open = std::ssize(by_domain(*scope.problem, spread.term.topology, usable));
  const bool is_held_at_zero = open < domains || domains < spread.min_domains;
  return is_held_at_zero && selects_only(scope, spread.term, index) ? open * spread.max_skew : unlimited;
}

/// With the cluster to itself. With `mixes_revisions`, the pods may be of two.
Count most_alone(const ModelScope& scope, std::size_t index, bool mixes_revisions) {
  const Workload& workload = scope.workload(index);
  Indices usable = usable_nodes(scope, index);
  std::erase_if(usable, [&](std::size_t node) { return places_on(scope, index, node) <= 0; });
  Count most = 0;
  for (const std::size_t node : usable) {
    most += workload.kind == Kind::DaemonSet && !mixes_revisions ? 1 : places_on(scope, index, node);
  }
  for (const Spread& spread : workload.spread) {
    const bool is_met = !workload.node && workload.kind != Kind::DaemonSet;
    if (is_met && (!mixes_revisions || spread.term.revisions == Revisions::All)) {
      most = std::min(most, most_that_spread(scope, index, spread, usable));
    }
  }
  for (const std::size_t number : scope.claims) {
    const Claim& claim = scope.problem->claims[number];
    if (claim.access == Access::OnePod && !claim.is_per_ordinal && contains(claim.workloads, index)) {
      most = std::min<Count>(most, 1);
    }
  }
  return most;
}

/// Whether the workload, and those that keep out both it and each other, need more domains than there are.
bool lacks_domains(const ModelScope& scope, std::size_t index, const Pods& pods) {
  for (const std::optional<std::size_t> topology : separations(scope, index, index, true)) {
    Indices clique{index};
    for (const std::size_t other : scope.workloads) {
      const auto keeps_out = [&](std::size_t member) {
        return separations(scope, other, member, true).contains(topology);
      };
      if (other != index && pods[other] > 0 && std::ranges::all_of(clique, keeps_out) && keeps_out(other)) {
        clique.push_back(other);
      }
    }
    Indices nodes;
    Count needed = 0;
    for (const std::size_t member : clique) {
      std::ranges::copy(usable_nodes(scope, member), std::back_inserter(nodes));
      needed += pods[member];
    }
    const std::map<int, Indices> domains = by_domain(*scope.problem, topology, nodes);
    if (!domains.contains(-1) && needed > std::ssize(domains)) {
      return true;
    }
  }
  return false;
}

bool exceeds_a_total(const ModelScope& scope, const Pods& pods) {
  const auto exceeds = [&](const std::vector<std::int64_t>& each, long double limit) {
    for (const std::size_t index : scope.workloads) {
      limit -= static_cast<long double>(each[index]) * pods[index];
    }
    return limit < 0;
  };
  const auto runs_out = [&](std::size_t quota) {
    return exceeds(scope.problem->quotas[quota].charges, static_cast<long double>(scope.hard[quota]));
  };
  const auto runs_short = [&](std::size_t index) {
    const Resource& resource = scope.problem->resources[index];
    long double room = 0;
    for (const std::size_t node : scope.nodes) {
      room += static_cast<long double>(resource.allocatable[node]);
    }
    return exceeds(resource.requests, room);
  };
  return std::ranges::any_of(scope.quotas, runs_out) || std::ranges::any_of(scope.resources, runs_short);
}

bool cannot_all_run(const ModelScope& scope, const Pods& pods, bool mixes_revisions) {
  return pods[scope.subject] > most_alone(scope, scope.subject, mixes_revisions) ||
         lacks_domains(scope, scope.subject, pods) || exceeds_a_total(scope, pods);
}

/// The old release, as if it were about to be drained.
ModelScope before_the_change(const ModelScope& scope) {
  ModelScope old = scope;
  old.scenario = Scenario::Drain;
  old.subject = scope.old_row(scope.subject);
  for (const std::size_t index : scope.workloads) {
    if (scope.workload(index).change.is_applied()) {
      leave_out(old, index);
    }
  }
  std::erase_if(old.quotas,
                [&](std::size_t number) { return scope.problem->quotas[number].from.has_value(); });
  return old;
}

}  // namespace

bool cannot_be_healthy(const ModelScope& scope) {
  if (scope.scenario == Scenario::Change) {
    return cannot_be_healthy(before_the_change(scope));
  }
  // An autoscaler may allow a neighbour more pods than it can ever have.
  const auto has_outgrown_the_cluster = [&](std::size_t index) {
    return !scope.workload(index).autoscalers.empty() &&
           scope.least[index] > healthy_sizes(scope.workload(index)).least &&
           (scope.least[index] > most_alone(scope, index, false) || lacks_domains(scope, index, scope.least));
  };
  return cannot_all_run(scope, scope.least, false) ||
         (!scope.problem->is_change && scope.judged().ready_needs.pods > scope.size()) ||
         std::ranges::any_of(scope.workloads, has_outgrown_the_cluster);
}

bool is_certain_to_fail(const ModelScope& scope) {
  const Workload& subject = scope.judged();
  if (scope.scenario == Scenario::Change && !counts_ready_pods(scope.rule)) {
    return false;
  }
  switch (scope.rule) {
    case Rule::NeverReady:
    case Rule::ScaleBlocked: {
      Pods alone(scope.most.size());
      alone[scope.subject] = subject.kind == Kind::Job ? 1 : scope.size();
      return !can_gather_peers(scope, scope.subject) || cannot_all_run(scope, alone, false);
    }
    case Rule::RolloutStuck: {
      Pods surging = scope.most;
      const bool doubles = subject.strategy == Strategy::BlueGreen && subject.weights.empty();
      surging[scope.subject] =
          static_cast<int>(std::min(Count{scope.size()} + (doubles ? scope.size() : 1), unlimited));
      return pace_of(subject, scope.size()).unavailable == 0 && scope.preemptors().empty() &&
             cannot_all_run(scope, surging, true);
    }
    case Rule::DrainBlocked: {
      const std::optional<Count> desired = desired_healthy(*scope.problem, scope.subject, scope.most);
      Count healthy = 0;
      for (const std::size_t index :
           scope.problem->budgets[budgets_over(*scope.problem, scope.subject).at(0)].workloads) {
        healthy += scope.most[index];
      }
      return !desired || healthy <= *desired;
    }
    case Rule::SingletonOverlap:
      return scope.size() > 1;
    case Rule::Outage:
    case Rule::BelowMinimum:
      return scope.scenario == Scenario::NodeLoss || scope.scenario == Scenario::ZoneLoss ||
             (scope.rolls(scope.subject) && subject.strategy == Strategy::Recreate);
    default:
      return false;
  }
}

}  // namespace trawl::cluster::scenarios
