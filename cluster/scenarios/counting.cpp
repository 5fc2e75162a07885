// The arguments are for workloads that have a healthy state, that share nothing but budgets and quotas, and
// whose pods either always find a node, or need one each. tests/cluster/counting_test.cpp holds them against
// the models.
#include "cluster/scenarios/counting.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

namespace trawl::cluster::scenarios {
namespace {

using Count = std::int64_t;
constexpr Count whole = 100;

Count divided_up(Count dividend, Count divisor) {
  return (dividend + divisor - 1) / divisor;
}

Count rounded_up(Amount amount, Count total) {
  return amount.is_percent ? divided_up(amount.value * total, whole) : amount.value;
}

Count rounded_down(Amount amount, Count total) {
  return amount.is_percent ? amount.value * total / whole : amount.value;
}

/// What can be said of one workload's pods from the nodes alone.
class Counter {
 public:
  Counter(const Scope& scope, std::size_t index)
      : scope_(scope),
        problem_(*scope.problem),
        index_(index),
        workload_(scope.workload(index)),
        size_(scope.size_of(index)) {
    for (std::size_t node = 0; node < problem_.nodes; ++node) {
      if (may_go(workload_, node) &&
          (spread() == nullptr || counts_for(problem_, workload_, *spread(), node))) {
        usable_.push_back(node);
      }
    }
    for (const std::size_t claim : scope.claims) {
      if (contains(problem_.claims[claim].workloads, index)) {
        claims_.push_back(&problem_.claims[claim]);
      }
    }
  }

  [[nodiscard]] bool is_unhindered() const {
    const auto is_harmless = [&](const Claim* claim) { return only_ties_in_place(*claim); };
    if (!keeps_to_itself() || !workload_.affinity.empty() || usable_.empty() ||
        spread_can_block(problem_, workload_) || !std::ranges::all_of(claims_, is_harmless)) {
      return false;
    }
    if (!needs_own_node()) {
      return workload_.kind != Kind::DaemonSet || spread() == nullptr;
    }
    const auto is_by_node = [&](const Term& term) {
      return term.revisions != Revisions::Other && is_per_node(problem_.topologies[term.topology]);
    };
    return spread() == nullptr && std::ssize(usable_) >= size_ &&
           std::ranges::all_of(workload_.anti_affinity, is_by_node);
  }

  /// An even spread over two nodes or more leaves a pod that a drain does not touch.
  [[nodiscard]] bool has_several_nodes() const { return usable_.size() > 1; }

  /// How many pods a rollout may take down before it waits for one.
  [[nodiscard]] Count most_unavailable() const {
    if (workload_.strategy == Strategy::Recreate) {
      return size_;
    }
    const bool surges = workload_.max_surge.value > 0;
    if (workload_.kind == Kind::Deployment) {
      return std::max<Count>(rounded_down(workload_.max_unavailable, size_), surges ? 0 : 1);
    }
    if (workload_.kind == Kind::DaemonSet) {
      return surges ? 0 : std::max<Count>(rounded_up(workload_.max_unavailable, size_), 1);
    }
    return 1;
  }

  [[nodiscard]] bool extra_pod_finds_node() const { return !needs_own_node() || std::ssize(usable_) > size_; }

  /// At the start of a drain.
  [[nodiscard]] Count most_on_one_node() const {
    const bool is_even = spread() == nullptr || is_per_node(problem_.topologies[spread()->term.topology]);
    return is_even ? divided_up(size_, std::ssize(usable_)) : size_;
  }

  /// Whichever node is cordoned, the emptiest domain that still counts has another.
  [[nodiscard]] bool replacements_find_nodes() const {
    if (needs_own_node() || usable_.size() < 2) {
      return false;
    }
    const auto has_spares = [&](const Claim* claim) { return has_two_nodes_each(*claim->topology); };
    if (!std::ranges::all_of(claims_, has_spares)) {
      return false;
    }
    return spread() == nullptr || (spread()->honors_taints && spread()->min_domains <= 1) ||
           has_two_nodes_each(spread()->term.topology);
  }

  /// Placing a pod never breaks the constraint; only deleting one that counts does.
  [[nodiscard]] bool spread_is_kept() const {
    if (spread() == nullptr || spread()->term.revisions == Revisions::Other) {
      return false;
    }
    if (spread()->term.revisions == Revisions::Same || workload_.strategy == Strategy::Recreate) {
      return true;
    }
    // One pod goes at a time, and its successor must fill the emptiest domain.
    return workload_.kind == Kind::StatefulSet && spread()->max_skew == 1;
  }

 private:
  [[nodiscard]] const Spread* spread() const {
    return workload_.spread.empty() ? nullptr : workload_.spread.data();
  }

  [[nodiscard]] bool needs_own_node() const {
    return !workload_.port_clashes.empty() || !workload_.anti_affinity.empty();
  }

  [[nodiscard]] bool keeps_to_itself() const {
    Indices met = workload_.port_clashes;
    for (const Term& term : workload_.anti_affinity) {
      met.insert(met.end(), term.workloads.begin(), term.workloads.end());
    }
    if (spread() != nullptr) {
      met.insert(met.end(), spread()->term.workloads.begin(), spread()->term.workloads.end());
    }
    return std::ranges::none_of(
        met, [&](std::size_t other) { return other != index_ && contains(scope_.workloads, other); });
  }

  /// Such a claim sends a pod back to the domain that it left, where its place is still free.
  [[nodiscard]] bool only_ties_in_place(const Claim& claim) const {
    const bool suits_spread = spread() == nullptr || (spread()->term.topology == claim.topology &&
                                                      spread()->term.revisions == Revisions::All);
    return claim.is_per_ordinal && claim.topology && claim.reachable.empty() && suits_spread;
  }

  [[nodiscard]] bool has_two_nodes_each(std::size_t topology) const {
    std::map<std::optional<int>, int> nodes;
    for (const std::size_t node : usable_) {
      ++nodes[problem_.topologies[topology].domains[node]];
    }
    return std::ranges::all_of(nodes, [](const auto& domain) { return domain.second > 1; });
  }

  const Scope& scope_;
  const Problem& problem_;
  std::size_t index_;
  const Workload& workload_;
  Count size_;
  Indices usable_;
  std::vector<const Claim*> claims_;
};

/// Whether the quotas hold every workload, and so many more pods of the subject. A pod that is refused then
/// waits only for one that is terminating.
bool quotas_hold(const Scope& scope, Count extra) {
  return std::ranges::all_of(scope.quotas, [&](std::size_t number) {
    const Quota& quota = scope.problem->quotas[number];
    Count left = quota.hard;
    for (const std::size_t index : scope.workloads) {
      const Count pods = scope.size_of(index) + (index == scope.subject ? extra : 0);
      if (pods > 0 && quota.charges[index] > left / pods) {
        return false;
      }
      left -= quota.charges[index] * pods;
    }
    return true;
  });
}

bool drain_finishes(const Scope& scope) {
  Indices own = scope.budgets;
  std::erase_if(own, [&](std::size_t number) {
    return !contains(scope.problem->budgets[number].workloads, scope.subject);
  });
  if (own.size() != 1) {
    return false;
  }
  const Budget& budget = scope.problem->budgets[own.front()];
  Count total = 0;
  Count drained = 0;
  bool are_replaced = true;
  for (const std::size_t index : scope.workloads) {
    if (!contains(budget.workloads, index)) {
      continue;
    }
    const Kind kind = scope.workload(index).kind;
    if (kind == Kind::Pod || kind == Kind::Job || kind == Kind::DaemonSet) {
      return false;
    }
    const Counter counter(scope, index);
    total += scope.size_of(index);
    drained += counter.most_on_one_node();
    are_replaced = are_replaced && counter.replacements_find_nodes();
  }
  const Count amount = rounded_up(budget.amount, total);
  const Count allowed = budget.is_max_unavailable ? amount : total - amount;
  return allowed >= drained || (allowed > 0 && are_replaced);
}

bool passes_at_one_size(const Scope& scope, Rule rule) {
  const auto is_unhindered = [&](std::size_t index) { return Counter(scope, index).is_unhindered(); };
  if (!scope.resources.empty() || scope.may_churn() || !quotas_hold(scope, 0) ||
      !std::ranges::all_of(scope.workloads, is_unhindered)) {
    return false;
  }
  const Counter subject(scope, scope.subject);
  const Count size = scope.sizes.most;
  switch (rule) {
    case Rule::NeverReady:
    case Rule::VolumeConflict:
      return true;
    case Rule::RolloutStuck:
      // A new pod waits only while all room is taken, and then an old pod must be free to go.
      return subject.most_unavailable() > 0 || (subject.extra_pod_finds_node() && quotas_hold(scope, 1));
    case Rule::DrainBlocked:
      return drain_finishes(scope);
    case Rule::Outage:
      return size < 2 || (scope.scenario == Scenario::Drain ? subject.has_several_nodes()
                                                            : subject.most_unavailable() < size);
    case Rule::SpreadSkew:
      return subject.spread_is_kept();
    default:
      return false;
  }
}

}  // namespace

bool passes_by_counting(const Scope& scope, Rule rule) {
  if (scope.sizes.is_empty() || is_cut_short(scope)) {
    return false;
  }
  Scope sized = scope;
  for (int size = scope.sizes.most; size >= std::max(scope.sizes.least, 1); --size) {
    sized.sizes = {size, size};
    if (!passes_at_one_size(sized, rule)) {
      return false;
    }
  }
  return true;
}

}  // namespace trawl::cluster::scenarios
