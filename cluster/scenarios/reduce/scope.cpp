#include "cluster/scenarios/reduce/scope.h"

#include <algorithm>
#include <cassert>
#include <numeric>
#include <set>

namespace trawl::cluster::scenarios {
namespace {

/// Sums are only compared with limits, and may exceed 64 bits.
using Demand = long double;
using Role = Transition::Role;

Indices all_below(std::size_t count) {
  Indices indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

ModelScope empty_scope(const Question& question, const std::vector<Sizes>& sizes) {
  ModelScope scope{question};
  for (const Sizes& each : sizes) {
    scope.least.push_back(each.least);
    scope.most.push_back(each.most);
  }
  scope.nodes = all_below(question.problem->nodes);
  for (const Quota& quota : question.problem->quotas) {
    scope.hard.push_back(quota.hard);
  }
  for (std::size_t index = 0; index < sizes.size(); ++index) {
    if (const Workload& each = scope.workload(index); may_preempt(each) && scope.gets_new_pods(index)) {
      scope.top_priority = std::max(scope.top_priority.value_or(each.priority), each.priority);
    }
  }
  return scope;
}

bool may_run_out(const ModelScope& scope, std::size_t quota, const Indices& users) {
  Demand demand = 0;
  for (const std::size_t index : users) {
    demand += static_cast<Demand>(scope.problem->quotas[quota].charges[index]) * scope.peak(index);
  }
  return demand > static_cast<Demand>(scope.hard[quota]);
}

/// Whether the smallest node is too small for all the pods that could be on one node.
bool may_run_short(const ModelScope& scope, const Resource& resource, const Indices& users) {
  Demand demand = 0;
  for (const std::size_t index : users) {
    const bool is_per_node = scope.workload(index).kind == Kind::DaemonSet && scope.most[index] > 0;
    const Count pods = scope.peak(index) / (is_per_node ? scope.most[index] : 1);
    demand += static_cast<Demand>(resource.requests[index]) * pods;
  }
  return std::ranges::any_of(resource.allocatable,
                             [&](std::int64_t room) { return demand > static_cast<Demand>(room); });
}

class Growth {
 public:
  /// With `follows_limits` it also takes in the quotas and resources that may run out, and their users.
  Growth(ModelScope& scope, bool follows_limits)
      : scope_(scope),
        problem_(*scope.problem),
        follows_limits_(follows_limits),
        is_included_(problem_.workloads.size()),
        ties_(problem_.workloads.size()),
        is_quota_weighed_(problem_.quotas.size()),
        is_resource_weighed_(problem_.resources.size()) {}

  void run() {
    list_ties();
    include(scope_.subject);
    // The list grows as it is read.
    for (std::size_t next = 0; next < scope_.workloads.size(); ++next) {
      const std::size_t index = scope_.workloads[next];
      follow_ties(index);
      if (follows_limits_) {
        follow_quotas(index);
        follow_resources(index);
      }
    }
    for (std::size_t number = 0; number < problem_.claims.size(); ++number) {
      const Claim& claim = problem_.claims[number];
      const auto is_included = [&](std::size_t index) -> bool { return is_included_[index]; };
      if (std::ranges::any_of(claim.workloads, is_included) && can_conflict(claim)) {
        scope_.claims.push_back(number);
      }
    }
  }

 private:
  /// Those that a workload's own row does not show.
  struct Ties {
    Indices repelled_by;
    std::vector<const Indices*> sharers;
  };

  void list_ties() {
    for (std::size_t owner = 0; owner < problem_.workloads.size(); ++owner) {
      for (const PlacementTerm& term : problem_.workloads[owner].anti_affinity) {
        for (const std::size_t index : term.workloads) {
          ties_[index].repelled_by.push_back(owner);
        }
      }
      for (const Spread& spread : problem_.workloads[owner].spread) {
        for (const std::size_t index : spread.term.workloads) {
          if (outranks(problem_.workloads[owner], problem_.workloads[index])) {
            ties_[index].repelled_by.push_back(owner);
          }
        }
      }
    }
    for (const Claim& claim : problem_.claims) {
      if (claim.workloads.size() > 1 && can_conflict(claim)) {
        tie_together(claim.workloads);
      }
    }
    for (const Budget& budget : problem_.budgets) {
      if (budget.workloads.size() > 1 && (scope_.evicts() || has_victim(budget))) {
        tie_together(budget.workloads);
      }
    }
  }

  /// The scheduler would rather not break a budget.
  [[nodiscard]] bool has_victim(const Budget& budget) const {
    return std::ranges::any_of(budget.workloads, [&](std::size_t index) {
      return scope_.top_priority > scope_.workload(index).priority;
    });
  }

  void tie_together(const Indices& sharers) {
    for (const std::size_t index : sharers) {
      ties_[index].sharers.push_back(&sharers);
    }
  }

  void include(std::size_t index) {
    if (!is_included_[index] && scope_.most[index] > 0) {
      is_included_[index] = true;
      scope_.workloads.push_back(index);
    }
  }

  void include(const Indices& indices) {
    for (const std::size_t index : indices) {
      include(index);
    }
  }

  void follow_ties(std::size_t index) {
    const Workload& workload = scope_.workload(index);
    if (workload.change.has_counterpart()) {
      include(workload.change.counterpart);
    }
    include(workload.port_clashes);
    for (const PlacementTerm& term : workload.affinity) {
      include(term.workloads);
    }
    for (const PlacementTerm& term : workload.anti_affinity) {
      include(term.workloads);
    }
    for (const Spread& spread : workload.spread) {
      include(spread.term.workloads);
    }
    include(ties_[index].repelled_by);
    for (const Indices* sharers : ties_[index].sharers) {
      include(*sharers);
    }
  }

  void follow_quotas(std::size_t index) {
    for (std::size_t number = 0; number < problem_.quotas.size(); ++number) {
      const Quota& quota = problem_.quotas[number];
      if (quota.charges[index] == 0 || is_quota_weighed_[number]) {
        continue;
      }
      is_quota_weighed_[number] = true;
      Indices users = all_below(quota.charges.size());
      if (may_run_out(scope_, number, users)) {
        scope_.quotas.push_back(number);
        // One that is always refused takes nothing from the rest.
        std::erase_if(users, [&](std::size_t user) {
          return quota.charges[user] == 0 || quota.charges[user] > quota.hard;
        });
        include(users);
      }
    }
  }

  void follow_resources(std::size_t index) {
    for (std::size_t number = 0; number < problem_.resources.size(); ++number) {
      const Resource& resource = problem_.resources[number];
      if (resource.requests[index] == 0 || is_resource_weighed_[number]) {
        continue;
      }
      is_resource_weighed_[number] = true;
      Indices users = all_below(resource.requests.size());
      if (may_run_short(scope_, resource, users)) {
        scope_.resources.push_back(number);
        const std::int64_t largest = std::ranges::max(resource.allocatable);
        std::erase_if(users, [&](std::size_t user) {
          return resource.requests[user] == 0 || resource.requests[user] > largest;
        });
        include(users);
      }
    }
  }

  ModelScope& scope_;
  const Problem& problem_;
  bool follows_limits_;
  std::vector<bool> is_included_;
  std::vector<Ties> ties_;
  std::vector<bool> is_quota_weighed_;
  std::vector<bool> is_resource_weighed_;
};

void place_after_its_targets(const ModelScope& scope, std::size_t index, std::vector<bool>& is_due,
                             Indices& order) {
  if (!is_due[index]) {
    return;
  }
  is_due[index] = false;
  for (const PlacementTerm& term : scope.workload(index).affinity) {
    for (const std::size_t target : term.workloads) {
      place_after_its_targets(scope, target, is_due, order);
    }
  }
  order.push_back(index);
}

/// Those with no choice of node come first, and each after those that it must be near.
void sort_for_placing(ModelScope& scope) {
  std::vector<bool> is_due(scope.most.size());
  for (const std::size_t index : scope.workloads) {
    is_due[index] = true;
  }
  std::ranges::stable_partition(scope.workloads, [&](std::size_t index) {
    return scope.workload(index).kind == Kind::DaemonSet || scope.workload(index).node;
  });
  Indices order;
  for (const std::size_t index : scope.workloads) {
    place_after_its_targets(scope, index, is_due, order);
  }
  std::ranges::stable_partition(
      order, [&](std::size_t index) { return scope.workload(index).change.role != Role::Superseded; });
  scope.workloads = std::move(order);
}

/// Once its workloads are known.
void settle(ModelScope& scope) {
  sort_for_placing(scope);
  if (scope.preemptors().empty()) {
    scope.top_priority.reset();
  }
}

/// A change answers for no more than the smaller of the two sizes.
int quorum_size(const ModelScope& scope, std::size_t index) {
  const int first = scope.first_size(index);
  return first > 0 ? std::min(first, scope.most[index]) : scope.most[index];
}

/// As if they had been applied first, and had got what they could.
std::int64_t left_by(const Indices& bystanders, const ModelScope& scope, std::size_t quota) {
  std::int64_t left = scope.hard[quota];
  for (const std::size_t index : bystanders) {
    const std::int64_t charge = scope.problem->quotas[quota].charges[index];
    left -= charge == 0 ? 0 : charge * std::min<Count>(scope.most[index], left / charge);
  }
  return left;
}

}  // namespace

Count ModelScope::pods() const {
  Count total = 0;
  for (const std::size_t index : workloads) {
    total += most[index];
  }
  return total;
}

bool ModelScope::pods_compete() const {
  return !resources.empty() || !claims.empty() || any_workload([](const Workload& each) {
    return !each.port_clashes.empty() || !each.affinity.empty() || !each.anti_affinity.empty();
  });
}

bool ModelScope::has_spread() const {
  return any_workload([](const Workload& each) { return !each.spread.empty(); });
}

std::span<const std::size_t> ModelScope::apps() const {
  const auto is_app = [&](std::size_t index) { return workload(index).change.role != Role::Superseded; };
  return {workloads.begin(), std::ranges::partition_point(workloads, is_app)};
}

std::size_t ModelScope::old_row(std::size_t index) const {
  const Transition& change = workload(index).change;
  return scenario == Scenario::Change && change.role == Role::Updated ? change.counterpart : index;
}

int ModelScope::first_size(std::size_t index) const {
  return workload(index).change.role == Role::Added ? 0 : most[old_row(index)];
}

bool ModelScope::rolls(std::size_t index) const {
  switch (scenario) {
    case Scenario::Rollout:
      return index == subject;
    case Scenario::OtherRollout:
      return has_rollouts(workload(index)) && outranks(workload(index), judged());
    default:
      return scenario == Scenario::Change && workload(index).change.rolls;
  }
}

bool ModelScope::gets_new_pods(std::size_t index) const {
  switch (scenario) {
    case Scenario::Apply:
      return true;
    case Scenario::Drain:
      return workload(index).kind != Kind::DaemonSet;
    case Scenario::OtherRollout:
      return rolls(index);
    case Scenario::Change:
      return workload(index).change.is_applied() || workload(index).change.role == Role::Superseded;
    case Scenario::NodeLoss:
    case Scenario::ZoneLoss:
      return index == subject && rule != Rule::BelowMinimum;
    case Scenario::Rollout:
    case Scenario::Eviction:
      break;
  }
  return index == subject;
}

Indices ModelScope::preemptors() const {
  const auto lowest = std::ranges::min_element(workloads, {}, [&](std::size_t index) {
    return std::pair(workload(index).kind == Kind::Job, workload(index).priority);
  });
  Indices found;
  std::ranges::copy_if(workloads, std::back_inserter(found), [&](std::size_t index) {
    return gets_new_pods(index) && outranks(workload(index), workload(*lowest));
  });
  return !found.empty() && (pods_compete() || has_spread()) ? found : Indices();
}

std::vector<Moment> ModelScope::moments() const {
  if (scenario != Scenario::Change) {
    return {};
  }
  std::set<Moment> all;
  for (const std::size_t index : workloads) {
    if (workload(index).change.role != Role::Unchanged) {
      all.insert(workload(index).change.moment);
    }
  }
  for (const std::size_t number : quotas) {
    for (const std::optional<Moment>& moment :
         {problem->quotas[number].from, problem->quotas[number].until}) {
      if (moment) {
        all.insert(*moment);
      }
    }
  }
  return {all.begin(), all.end()};
}

int ModelScope::ready_needs(std::size_t index) const {
  const int needs = workload(index).ready_needs.of(quorum_size(*this, index));
  return problem->is_change && first_size(index) > 0 ? std::min(needs, first_size(index)) : needs;
}

int ModelScope::least_ready() const {
  const int pods = quorum_size(*this, subject);
  if (rule == Rule::Outage) {
    return pods >= 2 ? 1 : 0;
  }
  const int wanted = judged().min_available.of(pods);
  return problem->is_change ? std::min(wanted, first_size(subject)) : wanted;
}

Count ModelScope::peak(std::size_t index) const {
  const Workload& each = workload(index);
  const Count pods = most[index];
  const Count preempted = each.kind != Kind::Job && top_priority > each.priority ? pods : 0;
  if (scenario != Scenario::Change) {
    const bool is_replaced = scenario == Scenario::Apply ? may_lose_pods(each) : gets_new_pods(index);
    return pods + (is_replaced || scenario == Scenario::Drain ? pods : preempted);
  }
  if (each.change.role != Role::Superseded || !each.change.rolls || each.kind != Kind::Deployment) {
    return pods + preempted;
  }
  // A Deployment that grows makes pods of the old revision first, maybe while others of them terminate.
  const Resize smallest = resize_of(workload(each.change.counterpart), least[index]);
  const Resize largest = resize_of(workload(each.change.counterpart), most[index]);
  const bool keeps_size = smallest.keeps_size() && largest.keeps_size();
  return pods + preempted +
         (keeps_size ? 0 : std::max(largest.after - std::min(smallest.before, smallest.applied), 0));
}

void leave_out(ModelScope& scope, std::size_t index) {
  scope.least[index] = scope.most[index] = 0;
  std::erase(scope.workloads, index);
}

ModelScope whole_problem(const Question& question, const std::vector<Sizes>& sizes) {
  ModelScope scope = empty_scope(question, sizes);
  scope.workloads = all_below(sizes.size());
  std::erase_if(scope.workloads, [&](std::size_t index) { return sizes[index].most == 0; });
  scope.resources = all_below(question.problem->resources.size());
  scope.quotas = all_below(question.problem->quotas.size());
  scope.claims = all_below(question.problem->claims.size());
  settle(scope);
  return scope;
}

ModelScope scope_of(const Question& question, const std::vector<Sizes>& sizes) {
  ModelScope scope = empty_scope(question, sizes);
  Growth(scope, true).run();
  settle(scope);
  return scope;
}

ModelScope without_bystanders(const ModelScope& scope) {
  assert(scope.least[scope.subject] == scope.size());
  ModelScope core = scope;
  core.workloads.clear();
  core.claims.clear();
  Growth(core, false).run();
  sort_for_placing(core);
  Indices bystanders = scope.workloads;
  std::erase_if(bystanders, [&](std::size_t index) { return contains(core.workloads, index); });
  for (const std::size_t quota : scope.quotas) {
    core.hard[quota] = left_by(bystanders, scope, quota);
  }
  std::erase_if(core.quotas, [&](std::size_t quota) { return !may_run_out(core, quota, core.workloads); });
  std::erase_if(core.resources, [&](std::size_t resource) {
    return !may_run_short(core, core.problem->resources[resource], core.workloads);
  });
  return core;
}

}  // namespace trawl::cluster::scenarios
