// The arguments are for a workload that is alone in its scope and has a healthy state, and whose pods either
// always find a node, or need one each. tests/cluster/counting_test.cpp holds them against the models.
#include "cluster/scenarios/counting.h"

#include <algorithm>
#include <cstdint>
#include <map>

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

class Counter {
 public:
  explicit Counter(const Scope& scope)
      : scope_(scope),
        problem_(*scope.problem),
        subject_(scope.workload(scope.subject)),
        size_(scope.sizes.most) {
    for (std::size_t node = 0; node < problem_.nodes; ++node) {
      if (may_go(subject_, node) &&
          (spread() == nullptr || counts_for(problem_, subject_, *spread(), node))) {
        usable_.push_back(node);
      }
    }
  }

  [[nodiscard]] bool passes(Rule rule) const {
    if (!is_unhindered()) {
      return false;
    }
    switch (rule) {
      case Rule::NeverReady:
        return true;
      case Rule::RolloutStuck:
        return rollout_finishes();
      case Rule::DrainBlocked:
        return drain_finishes();
      case Rule::Outage:
        // An even spread over two nodes or more leaves a pod that the drain does not touch.
        return size_ < 2 ||
               (scope_.scenario == Scenario::Drain ? usable_.size() > 1 : most_unavailable() < size_);
      case Rule::SpreadSkew:
        return spread_is_kept();
      default:
        return false;
    }
  }

 private:
  [[nodiscard]] const Spread* spread() const {
    return subject_.spread.empty() ? nullptr : subject_.spread.data();
  }

  [[nodiscard]] bool needs_own_node() const {
    return !subject_.port_clashes.empty() || !subject_.anti_affinity.empty();
  }

  [[nodiscard]] bool is_unhindered() const {
    const bool has_limits = !scope_.resources.empty() || !scope_.quotas.empty() || !scope_.claims.empty();
    if (scope_.workloads.size() > 1 || has_limits || scope_.may_churn() || !subject_.affinity.empty() ||
        usable_.empty() || spread_can_block(problem_, subject_)) {
      return false;
    }
    if (!needs_own_node()) {
      return subject_.kind != Kind::DaemonSet || spread() == nullptr;
    }
    const auto is_by_node = [&](const Term& term) {
      return term.revisions != Revisions::Other && is_per_node(problem_.topologies[term.topology]);
    };
    return spread() == nullptr && std::ssize(usable_) >= size_ &&
           std::ranges::all_of(subject_.anti_affinity, is_by_node);
  }

  /// How many pods a rollout may take down before it waits for one.
  [[nodiscard]] Count most_unavailable() const {
    if (subject_.strategy == Strategy::Recreate) {
      return size_;
    }
    const bool surges = subject_.max_surge.value > 0;
    if (subject_.kind == Kind::Deployment) {
      return std::max<Count>(rounded_down(subject_.max_unavailable, size_), surges ? 0 : 1);
    }
    if (subject_.kind == Kind::DaemonSet) {
      return surges ? 0 : std::max<Count>(rounded_up(subject_.max_unavailable, size_), 1);
    }
    return 1;
  }

  /// A new pod waits only while every node is taken, and then an old pod must be free to go.
  [[nodiscard]] bool rollout_finishes() const {
    return !needs_own_node() || most_unavailable() > 0 || std::ssize(usable_) > size_;
  }

  [[nodiscard]] bool drain_finishes() const {
    if (scope_.budgets.size() != 1 || subject_.kind == Kind::Pod || subject_.kind == Kind::Job) {
      return false;
    }
    const Budget& budget = problem_.budgets[scope_.budgets.front()];
    const Count amount = rounded_up(budget.amount, size_);
    const Count allowed = budget.is_max_unavailable ? amount : size_ - amount;
    return allowed >= most_on_one_node() || (allowed > 0 && replacements_find_nodes());
  }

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
    if (spread() == nullptr || (spread()->honors_taints && spread()->min_domains <= 1)) {
      return true;
    }
    std::map<std::optional<int>, int> nodes;
    for (const std::size_t node : usable_) {
      ++nodes[problem_.topologies[spread()->term.topology].domains[node]];
    }
    return std::ranges::all_of(nodes, [](const auto& domain) { return domain.second > 1; });
  }

  /// Placing a pod never breaks the constraint; only deleting one that counts does.
  [[nodiscard]] bool spread_is_kept() const {
    if (spread() == nullptr || spread()->term.revisions == Revisions::Other) {
      return false;
    }
    if (spread()->term.revisions == Revisions::Same || subject_.strategy == Strategy::Recreate) {
      return true;
    }
    // One pod goes at a time, and its successor must fill the emptiest domain.
    return subject_.kind == Kind::StatefulSet && spread()->max_skew == 1;
  }

  const Scope& scope_;
  const Problem& problem_;
  const Workload& subject_;
  Count size_;
  Indices usable_;
};

}  // namespace

bool passes_by_counting(const Scope& scope, Rule rule) {
  return scope.sizes.least == scope.sizes.most && Counter(scope).passes(rule);
}

}  // namespace trawl::cluster::scenarios
