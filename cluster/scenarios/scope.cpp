// Grows a scope from its subject until nothing outside can affect it. A limit is left out only if no schedule
// can make a pod wait on it, and a node only if a twin stands for it.
#include "cluster/scenarios/scope.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <numeric>
#include <set>

namespace trawl::cluster::scenarios {
namespace {

/// A scope stops growing here, where it already has more pods than any search takes.
constexpr std::size_t too_many_workloads = 129;

bool add(Indices& indices, std::size_t index) {
  const bool is_new = !contains(indices, index);
  if (is_new) {
    indices.push_back(index);
  }
  return is_new;
}

/// Its size once it has been applied, and its autoscalers have enforced their bounds.
int applied_size(const Workload& workload) {
  const Sizes sizes = healthy_sizes(workload);
  return sizes.is_empty() ? sizes.least : std::clamp(workload.replicas, sizes.least, sizes.most);
}

/// The most pods that it can have at once, terminating ones included.
std::int64_t peak(const Scope& scope, std::size_t index) {
  const bool is_replaced =
      scope.scenario == Scenario::Drain || (scope.scenario != Scenario::Apply && index == scope.subject);
  // A StatefulSet's pod holds its name until it has gone.
  const bool overlaps = is_replaced && scope.workload(index).kind != Kind::StatefulSet;
  return std::int64_t{scope.size_of(index)} * (overlaps ? 2 : 1);
}

/// Sums are only compared with limits, and may exceed 64 bits.
using Demand = long double;

Demand demand_on(const Scope& scope, const Resource& resource, std::size_t node) {
  Demand demand = 0;
  for (std::size_t index = 0; index < resource.requests.size(); ++index) {
    const Workload& workload = scope.workload(index);
    if (may_go(workload, node) && scope.size_of(index) > 0) {
      const std::int64_t pods =
          peak(scope, index) / (workload.kind == Kind::DaemonSet ? scope.size_of(index) : 1);
      demand += static_cast<Demand>(resource.requests[index]) * pods;
    }
  }
  return demand;
}

Demand total_demand(const Scope& scope, const std::vector<std::int64_t>& each) {
  Demand demand = 0;
  for (std::size_t index = 0; index < each.size(); ++index) {
    demand += static_cast<Demand>(each[index]) * peak(scope, index);
  }
  return demand;
}

/// The most of the subject's nodes that all pods together can leave too full for one more of its own.
std::size_t fillable_nodes(const Scope& scope, const Resource& resource) {
  const std::int64_t request = resource.requests[scope.subject];
  std::vector<Demand> fillings;
  for (std::size_t node = 0; node < scope.problem->nodes; ++node) {
    if (request > 0 && may_go(scope.workload(scope.subject), node)) {
      fillings.push_back(std::max<Demand>(static_cast<Demand>(resource.allocatable[node] - request) + 1, 0));
    }
  }
  std::ranges::sort(fillings);
  std::partial_sum(fillings.begin(), fillings.end(), fillings.begin());
  const Demand others = total_demand(scope, resource.requests) - static_cast<Demand>(request);
  return static_cast<std::size_t>(std::ranges::count_if(fillings, [&](Demand sum) { return sum <= others; }));
}

/// For a subject that nothing else constrains: whether some node always has room for it. A drain's outage
/// also depends on there being room to spread, so it takes one node to drain and one more.
bool always_has_room(const Scope& scope) {
  const Workload& subject = scope.workload(scope.subject);
  std::size_t lost = scope.scenario == Scenario::Drain || scope.scenario == Scenario::NodeLoss ? 1 : 0;
  for (const Resource& resource : scope.problem->resources) {
    lost += fillable_nodes(scope, resource);
  }
  std::size_t usable = 0;
  for (std::size_t node = 0; node < scope.problem->nodes; ++node) {
    usable += may_go(subject, node) ? 1 : 0;
  }
  return lost < usable;
}

class Growth {
 public:
  Growth(Scope scope, bool has_resources) : scope_(std::move(scope)), has_resources_(has_resources) {}

  Scope run() {
    scope_.workloads = {scope_.subject};
    // The list grows as it is read.
    std::size_t next = 0;
    while (next < scope_.workloads.size() && !is_full()) {
      const std::size_t index = scope_.workloads[next++];
      follow_terms(index);
      follow_shared(index);
      follow_quotas(index);
      if (has_resources_) {
        follow_resources(index);
      }
    }
    return std::move(scope_);
  }

 private:
  [[nodiscard]] bool is_full() const { return is_cut_short(scope_); }

  void include(std::size_t index) {
    // Where the others only stand by, a Job has finished.
    const bool stands_by = scope_.scenario == Scenario::Rollout || scope_.scenario == Scenario::NodeLoss;
    if (!is_full() && scope_.size_of(index) > 0 && !(stands_by && scope_.workload(index).kind == Kind::Job)) {
      add(scope_.workloads, index);
    }
  }

  void include(const Indices& indices) {
    for (const std::size_t index : indices) {
      include(index);
    }
  }

  void follow_terms(std::size_t index) {
    const Workload& workload = scope_.workload(index);
    include(workload.port_clashes);
    for (const Term& term : workload.affinity) {
      include(term.workloads);
    }
    for (const Term& term : workload.anti_affinity) {
      include(term.workloads);
    }
    for (const Spread& spread : workload.spread) {
      include(scope_.has_spread ? spread.term.workloads : Indices{});
    }
    for (std::size_t other = 0; other < scope_.problem->workloads.size(); ++other) {
      for (const Term& term : scope_.workload(other).anti_affinity) {
        if (contains(term.workloads, index)) {
          include(other);
        }
      }
    }
  }

  void follow_shared(std::size_t index) {
    const Problem& problem = *scope_.problem;
    for (std::size_t number = 0; number < problem.claims.size(); ++number) {
      const Claim& claim = problem.claims[number];
      if (can_conflict(claim) && contains(claim.workloads, index) && add(scope_.claims, number)) {
        include(claim.workloads);
      }
    }
    for (std::size_t number = 0; number < problem.budgets.size(); ++number) {
      const Indices& covered = problem.budgets[number].workloads;
      if (scope_.scenario == Scenario::Drain && contains(covered, index) && add(scope_.budgets, number)) {
        include(covered);
      }
    }
  }

  void follow_quotas(std::size_t index) {
    for (std::size_t number = 0; number < scope_.problem->quotas.size(); ++number) {
      const Quota& quota = scope_.problem->quotas[number];
      if (quota.charges[index] == 0 || contains(scope_.quotas, number) ||
          total_demand(scope_, quota.charges) <= static_cast<Demand>(quota.hard)) {
        continue;
      }
      scope_.quotas.push_back(number);
      for (std::size_t other = 0; other < quota.charges.size(); ++other) {
        // One that is always refused takes nothing from the rest.
        if (quota.charges[other] > 0 && quota.charges[other] <= quota.hard) {
          include(other);
        }
      }
    }
  }

  void follow_resources(std::size_t index) {
    for (std::size_t number = 0; number < scope_.problem->resources.size(); ++number) {
      const Resource& resource = scope_.problem->resources[number];
      for (std::size_t node = 0; node < scope_.problem->nodes && resource.requests[index] > 0; ++node) {
        if (may_go(scope_.workload(index), node) && weighed_.emplace(number, node).second &&
            demand_on(scope_, resource, node) > static_cast<Demand>(resource.allocatable[node])) {
          add(scope_.resources, number);
          include_rivals(resource, node);
        }
      }
    }
  }

  void include_rivals(const Resource& resource, std::size_t node) {
    for (std::size_t other = 0; other < resource.requests.size(); ++other) {
      const std::int64_t request = resource.requests[other];
      if (request > 0 && request <= resource.allocatable[node] && may_go(scope_.workload(other), node)) {
        include(other);
      }
    }
  }

  Scope scope_;
  bool has_resources_;
  std::set<std::pair<std::size_t, std::size_t>> weighed_;
};

bool is_pinned(const Workload& workload) {
  return workload.kind == Kind::DaemonSet || workload.node;
}

Scope grown(Scope seed, bool judges_spread) {
  const auto has_spread = [](const Workload& workload) { return !workload.spread.empty(); };
  Scope loose = Growth(seed, false).run();
  const bool is_free = !loose.pods_compete() && !loose.any_workload(is_pinned);
  const bool keeps_all_nodes = seed.scenario == Scenario::Apply || seed.scenario == Scenario::Rollout;
  const bool spread_matters =
      loose.any_workload(has_spread) &&
      (judges_spread || !is_free || !keeps_all_nodes ||
       loose.any_workload([&](const Workload& each) { return spread_can_block(*seed.problem, each); }));
  if (is_free && !spread_matters) {
    const bool is_alone = loose.workloads.size() == 1 && !loose.any_workload(has_spread);
    if ((is_alone && always_has_room(loose)) || Growth(seed, true).run().resources.empty()) {
      return loose;
    }
  }
  seed.has_spread = true;
  Scope scope = Growth(seed, true).run();
  scope.has_spread = scope.any_workload(has_spread);
  return scope;
}

void place_after_its_targets(const Scope& scope, std::size_t index, Indices& seen, Indices& order) {
  if (!contains(scope.workloads, index) || !add(seen, index)) {
    return;
  }
  for (const Term& term : scope.workload(index).affinity) {
    for (const std::size_t target : term.workloads) {
      place_after_its_targets(scope, target, seen, order);
    }
  }
  order.push_back(index);
}

Indices placing_order(const Scope& scope) {
  Indices wished = scope.workloads;
  std::ranges::stable_partition(wished, [&](std::size_t index) { return is_pinned(scope.workload(index)); });
  Indices seen;
  Indices order;
  for (const std::size_t index : wished) {
    place_after_its_targets(scope, index, seen, order);
  }
  return order;
}

/// How many nodes of one kind can stand for any number of them.
std::int64_t enough_twins(const Scope& scope) {
  const bool loses_node = scope.scenario == Scenario::Drain || scope.scenario == Scenario::NodeLoss;
  const bool pods_interact = scope.pods_compete() || scope.has_spread;
  // Where pods ignore each other, one will do unless it is to go. Otherwise one must be left when all are
  // placed.
  std::int64_t enough = 1;
  for (const std::size_t index : scope.workloads) {
    if (pods_interact) {
      enough += std::int64_t{scope.size_of(index)} * 2;
    } else if (loses_node) {
      enough += scope.size_of(index);
    }
    for (const Spread& spread : scope.workload(index).spread) {
      enough += pods_interact ? spread.min_domains : 0;
    }
  }
  return enough;
}

Indices needed_nodes(const Scope& scope) {
  if (scope.any_workload([](const Workload& workload) { return workload.kind == Kind::DaemonSet; })) {
    return scope.nodes;
  }
  const std::int64_t most = enough_twins(scope);
  const Indices twins = scope.first_twins();
  std::map<std::size_t, int> taken;
  Indices needed;
  for (std::size_t position = 0; position < twins.size(); ++position) {
    if (++taken[twins[position]] <= most) {
      needed.push_back(scope.nodes[position]);
    }
  }
  return needed;
}

/// All that a model can know of the node.
std::vector<std::int64_t> traits_of(const Scope& scope, const Indices& shared_topologies, std::size_t node) {
  const Problem& problem = *scope.problem;
  std::vector<std::int64_t> traits;
  const auto note = [&](bool fact) { traits.push_back(fact ? 1 : 0); };
  for (const std::size_t index : scope.workloads) {
    const Workload& workload = scope.workload(index);
    const Fit& fit = workload.fits[node];
    for (const bool fact : {fit.is_selected, fit.is_tolerated, fit.is_expelled, fit.is_expelled_later}) {
      note(fact);
    }
    note(workload.node == node);
  }
  for (const std::size_t index : scope.resources) {
    traits.push_back(problem.resources[index].allocatable[node]);
  }
  for (const std::size_t index : scope.claims) {
    note(problem.claims[index].reachable.empty() || problem.claims[index].reachable[node]);
  }
  for (const std::size_t index : scope.topologies()) {
    const Topology& topology = problem.topologies[index];
    note(topology.domains[node].has_value());
    traits.push_back(contains(shared_topologies, index) ? topology.domains[node].value_or(0) : 0);
  }
  return traits;
}

}  // namespace

int Scope::size_of(std::size_t index) const {
  return index == subject ? sizes.most : applied_size(workload(index));
}

bool Scope::pods_compete() const {
  return !resources.empty() || !claims.empty() || any_workload([](const Workload& each) {
    return !each.port_clashes.empty() || !each.affinity.empty() || !each.anti_affinity.empty();
  });
}

bool Scope::may_churn() const {
  const auto is_removed = [](const Workload& each) {
    return each.node || std::ranges::any_of(each.fits, &Fit::is_expelled_later);
  };
  return any_workload(is_removed) || healthy_sizes(workload(subject)).is_empty();
}

Indices Scope::topologies() const {
  Indices used;
  for (const std::size_t index : workloads) {
    for (const Term& term : workload(index).affinity) {
      add(used, term.topology);
    }
    for (const Term& term : workload(index).anti_affinity) {
      add(used, term.topology);
    }
    for (const Spread& spread : workload(index).spread) {
      if (has_spread) {
        add(used, spread.term.topology);
      }
    }
  }
  for (const std::size_t index : claims) {
    if (const std::optional<std::size_t> topology = problem->claims[index].topology) {
      add(used, *topology);
    }
  }
  return used;
}

Indices Scope::first_twins() const {
  std::map<std::vector<std::int64_t>, std::size_t> firsts;
  Indices shared = topologies();
  std::erase_if(shared, [&](std::size_t index) { return is_per_node(problem->topologies[index]); });
  Indices twins;
  for (const std::size_t node : nodes) {
    twins.push_back(firsts.emplace(traits_of(*this, shared, node), twins.size()).first->second);
  }
  return twins;
}

Scope scope_of(const Problem& problem, std::size_t subject, Scenario scenario, bool judges_spread) {
  return scope_of(problem, subject, scenario, judges_spread,
                  starting_sizes(problem.workloads[subject], scenario));
}

Scope scope_of(const Problem& problem, std::size_t subject, Scenario scenario, bool judges_spread,
               Sizes sizes) {
  Scope seed{.problem = &problem, .subject = subject, .scenario = scenario, .sizes = sizes};
  seed.nodes.resize(problem.nodes);
  std::iota(seed.nodes.begin(), seed.nodes.end(), 0);
  Scope scope = grown(std::move(seed), judges_spread);
  scope.workloads = placing_order(scope);
  scope.nodes = needed_nodes(scope);
  return scope;
}

bool is_cut_short(const Scope& scope) {
  return scope.workloads.size() >= too_many_workloads;
}

Sizes starting_sizes(const Workload& workload, Scenario scenario) {
  const int applied = applied_size(workload);
  return scenario == Scenario::Apply ? Sizes{applied, applied} : healthy_sizes(workload);
}

Sizes healthy_sizes(const Workload& workload) {
  int size = workload.replicas;
  if (workload.kind == Kind::DaemonSet) {
    const auto is_eligible = [&](std::size_t node) { return may_go(workload, node) ? 1 : 0; };
    size = 0;
    for (std::size_t node = 0; node < workload.fits.size(); ++node) {
      size += is_eligible(node);
    }
  } else if (workload.kind == Kind::Job) {
    size = workload.completions > 0 ? std::min(size, workload.completions) : size;
  } else if (workload.kind == Kind::Pod) {
    size = 1;
  } else if (size > 0 && !workload.autoscalers.empty()) {
    return {std::ranges::max(workload.autoscalers, {}, &Autoscaler::min_replicas).min_replicas,
            std::ranges::min(workload.autoscalers, {}, &Autoscaler::max_replicas).max_replicas};
  }
  return {size, size};
}

bool contains(const Indices& indices, std::size_t index) {
  return std::ranges::find(indices, index) != indices.end();
}

bool may_go(const Workload& workload, std::size_t node) {
  const Fit& fit = workload.fits[node];
  if (workload.node) {
    return workload.node == node && fit.is_selected && !fit.is_expelled;
  }
  return fit.is_selected && fit.is_tolerated && !fit.is_expelled;
}

bool counts_for(const Problem& problem, const Workload& workload, const Spread& spread, std::size_t node) {
  return placement::counts_for(spread, workload.spread, workload.fits[node], problem.topologies, node);
}

bool spread_can_block(const Problem& problem, const Workload& workload) {
  // One constraint alone always lets a pod into the emptiest domain, unless that has no usable node.
  if (workload.spread.size() != 1) {
    return !workload.spread.empty();
  }
  const Spread& spread = workload.spread.front();
  std::set<std::optional<int>> counted;
  std::set<std::optional<int>> usable;
  for (std::size_t node = 0; node < problem.nodes; ++node) {
    if (counts_for(problem, workload, spread, node)) {
      const std::optional<int> domain = problem.topologies[spread.term.topology].domains[node];
      counted.insert(domain);
      if (may_go(workload, node)) {
        usable.insert(domain);
      }
    }
  }
  return usable != counted || std::ssize(counted) < std::max(spread.min_domains, 1);
}

bool can_conflict(const Claim& claim) {
  const bool is_exclusive = claim.access != Access::ManyNodes && !claim.is_per_ordinal;
  return is_exclusive || claim.topology || std::ranges::find(claim.reachable, false) != claim.reachable.end();
}

}  // namespace trawl::cluster::scenarios
