#include "cluster/scenarios/reduce/twins.h"

#include <map>
#include <set>

namespace trawl::cluster::scenarios {
namespace {

std::set<std::size_t> topologies_in_use(const ModelScope& scope) {
  std::set<std::size_t> used;
  for (const std::size_t index : scope.workloads) {
    for (const PlacementTerm& term : scope.workload(index).affinity) {
      used.insert(term.topology);
    }
    for (const PlacementTerm& term : scope.workload(index).anti_affinity) {
      used.insert(term.topology);
    }
    for (const Spread& spread : scope.workload(index).spread) {
      used.insert(spread.term.topology);
    }
  }
  for (const std::size_t index : scope.claims) {
    if (const std::optional<std::size_t> topology = scope.problem->claims[index].topology) {
      used.insert(*topology);
    }
  }
  if (scope.scenario == Scenario::ZoneLoss) {
    used.insert(scope.problem->zones.value());
  }
  return used;
}

/// All that a model can know of the node, but for its domains.
std::vector<std::int64_t> traits_of(const ModelScope& scope, std::size_t node) {
  const Problem& problem = *scope.problem;
  std::vector<std::int64_t> traits;
  for (const std::size_t index : scope.workloads) {
    const Workload& workload = scope.workload(index);
    const Fit& fit = workload.fits[node];
    traits.insert(traits.end(), {fit.is_selected, fit.is_tolerated, fit.is_expelled, fit.is_expelled_later,
                                 workload.node == node});
  }
  for (const std::size_t index : scope.resources) {
    traits.push_back(problem.resources[index].allocatable[node]);
  }
  for (const std::size_t index : scope.claims) {
    traits.push_back(problem.claims[index].reachable.empty() || problem.claims[index].reachable[node] ? 1
                                                                                                      : 0);
  }
  return traits;
}

/// How many nodes of one kind can stand for any number of them, if some number can.
std::optional<Count> enough_twins(const ModelScope& scope) {
  const bool pods_interact = scope.pods_compete() || scope.has_spread();
  // A DaemonSet has a pod on every node, and with each further drain pods can reach a new placement.
  if (scope.any_workload([](const Workload& each) { return each.kind == Kind::DaemonSet; }) ||
      (pods_interact && scope.scenario == Scenario::Drain)) {
    return std::nullopt;
  }
  // Each pod can have a node of its own, and one is still empty.
  Count enough = 1;
  for (const std::size_t index : scope.workloads) {
    enough += pods_interact ? scope.peak(index) : scope.most[index];
    for (const Spread& spread : scope.workload(index).spread) {
      enough += spread.min_domains;
    }
  }
  // The controller taints no lost node unless it has one that is ready.
  return enough + (scope.scenario == Scenario::NodeLoss ? 1 : 0);
}

}  // namespace

Indices first_twins(const ModelScope& scope) {
  std::vector<std::pair<const Topology*, bool>> topologies;
  for (const std::size_t index : topologies_in_use(scope)) {
    topologies.emplace_back(&scope.problem->topologies[index], is_per_node(scope.problem->topologies[index]));
  }
  std::map<std::vector<std::int64_t>, std::size_t> firsts;
  Indices twins;
  for (const std::size_t node : scope.nodes) {
    std::vector<std::int64_t> traits = traits_of(scope, node);
    for (const auto& [topology, is_by_node] : topologies) {
      const std::optional<int> domain = topology->domains[node];
      traits.push_back(domain && is_by_node ? 0 : domain.value_or(-1));
    }
    twins.push_back(firsts.emplace(std::move(traits), twins.size()).first->second);
  }
  return twins;
}

ModelScope without_spare_twins(ModelScope scope) {
  const std::optional<Count> enough = enough_twins(scope);
  if (!enough) {
    return scope;
  }
  const Indices twins = first_twins(scope);
  std::map<std::size_t, Count> taken;
  Indices needed;
  for (std::size_t position = 0; position < twins.size(); ++position) {
    if (++taken[twins[position]] <= *enough) {
      needed.push_back(scope.nodes[position]);
    }
  }
  scope.nodes = std::move(needed);
  return scope;
}

}  // namespace trawl::cluster::scenarios
