// The part of a problem that can matter to one question.
#pragma once

#include <cstdint>
#include <vector>

#include "cluster/scenarios/question/question.h"

namespace trawl::cluster::scenarios {

/// Its lists index the problem. A model numbers things by their positions in them.
struct ModelScope : Question {
  /// For each of the problem's workloads. A model needs the two to be equal.
  std::vector<int> least;
  std::vector<int> most;
  /// In an order in which their pods can be placed.
  Indices workloads;
  Indices nodes;
  Indices resources;
  Indices quotas;
  Indices claims;
  /// For each of the problem's quotas, less what is held by workloads that were left out.
  std::vector<std::int64_t> hard;

  [[nodiscard]] int size() const { return most[subject]; }
  [[nodiscard]] Count pods() const;
  /// Whether the place of one pod can matter to another, spread aside.
  [[nodiscard]] bool pods_compete() const;
  [[nodiscard]] bool has_spread() const;
  /// Whether the scenario evicts pods, so that budgets matter.
  [[nodiscard]] bool evicts() const { return scenario == Scenario::Drain || scenario == Scenario::Eviction; }
  /// The most pods that the workload can have at once, terminating ones included.
  [[nodiscard]] Count peak(std::size_t index) const;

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

/// Leaves nothing out.
ModelScope whole_problem(const Question& question, const std::vector<Sizes>& sizes);

/// Grows a scope from its subject until nothing outside can affect it. A limit is left out only if it holds
/// every pod that there can be at once.
ModelScope scope_of(const Question& question, const std::vector<Sizes>& sizes);

/// Leaves out the bystanders: the workloads that only share quotas and the nodes' room with the rest. They
/// keep what they hold of quotas, and take no room. The scope must be of one size.
ModelScope without_bystanders(const ModelScope& scope);

}  // namespace trawl::cluster::scenarios
