// The part of a problem that can matter to one workload in one scenario.
#pragma once

#include <cstddef>
#include <vector>

#include "cluster/scenarios/decide.h"
#include "cluster/scenarios/problem.h"

namespace trawl::cluster::scenarios {

using Indices = std::vector<std::size_t>;

/// Sizes from `least` to `most`. There is none if autoscalers disagree.
struct Sizes {
  int least = 0;
  int most = 0;
  [[nodiscard]] bool is_empty() const { return least > most; }
};

/// All its lists index `problem`, which must outlive it. A model numbers things by their positions in them.
struct Scope {
  const Problem* problem = nullptr;
  std::size_t subject = 0;
  Scenario scenario = Scenario::Apply;
  /// The subject's, at the start.
  Sizes sizes;
  /// In an order in which their pods can be placed.
  Indices workloads;
  Indices nodes;
  Indices resources;
  Indices quotas;
  Indices budgets;
  Indices claims;
  bool has_spread = false;

  [[nodiscard]] const Workload& workload(std::size_t index) const { return problem->workloads[index]; }
  /// How many pods it has when healthy, at most.
  [[nodiscard]] int size_of(std::size_t index) const;
  /// Whether the place of one pod can matter to another, spread aside.
  [[nodiscard]] bool pods_compete() const;
  /// Whether pods may be removed, or replicas rewritten, with no outside change.
  [[nodiscard]] bool may_churn() const;
  /// The topologies that its terms and claims use.
  [[nodiscard]] Indices topologies() const;
  /// For each of `nodes`, the position of the first that nothing tells apart from it.
  [[nodiscard]] Indices first_twins() const;

  template <typename Test>
  [[nodiscard]] bool any_workload(Test test) const {
    for (const std::size_t index : workloads) {
      if (test(workload(index))) {
        return true;
      }
    }
    return false;
  }
};

/// With `judges_spread`, spread constraints stay even if they can keep no pod waiting.
Scope scope_of(const Problem& problem, std::size_t subject, Scenario scenario, bool judges_spread);
/// The same, for some of its `starting_sizes`.
Scope scope_of(const Problem& problem, std::size_t subject, Scenario scenario, bool judges_spread,
               Sizes sizes);

/// Whether it stopped growing with more workloads than any search takes, and so may lack some.
bool is_cut_short(const Scope& scope);
Sizes starting_sizes(const Workload& workload, Scenario scenario);
Sizes healthy_sizes(const Workload& workload);
bool contains(const Indices& indices, std::size_t index);
/// Whether the scheduler, or `nodeName`, may put a pod on the node when it is empty.
bool may_go(const Workload& workload, std::size_t node);
/// Whether the node is in one of the constraint's domains.
bool counts_for(const Problem& problem, const Workload& workload, const Spread& spread, std::size_t node);
/// Whether its spread constraints can keep a pod waiting while no node is cordoned.
bool spread_can_block(const Problem& problem, const Workload& workload);
/// Whether the claim can ever keep a pod waiting.
bool can_conflict(const Claim& claim);

}  // namespace trawl::cluster::scenarios
