// The part of a problem that can matter to one question.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "cluster/scenarios/question/question.h"

namespace trawl::cluster::scenarios {

/// Its lists index the problem. A model numbers things by their positions in them.
struct ModelScope : Question {
  /// For each of the problem's workloads. A model needs the two to be equal.
  std::vector<int> least;
  std::vector<int> most;
  /// In an order in which their pods can be placed, and with the superseded ones last.
  Indices workloads;
  Indices nodes;
  Indices resources;
  Indices quotas;
  Indices claims;
  /// For each of the problem's quotas, less what is held by workloads that were left out.
  std::vector<std::int64_t> hard;
  /// A proof about a rollout may not take it that the other workloads stay where they were.
  bool others_move = false;
  /// Pods of a lower priority may be preempted.
  std::optional<std::int64_t> top_priority{};

  [[nodiscard]] int size() const { return most[subject]; }
  [[nodiscard]] Count pods() const;
  /// Whether the place of one pod can matter to another, spread aside.
  [[nodiscard]] bool pods_compete() const;
  [[nodiscard]] bool has_spread() const;
  /// The workloads that are not superseded, each of which is an app of a model.
  [[nodiscard]] std::span<const std::size_t> apps() const;
  /// The row for the pods that it has at the start, and how many those are.
  [[nodiscard]] std::size_t old_row(std::size_t index) const;
  [[nodiscard]] int first_size(std::size_t index) const;
  /// Whether it may get a new revision.
  [[nodiscard]] bool rolls(std::size_t index) const;
  /// Whether the scenario itself has pods made for it.
  [[nodiscard]] bool gets_new_pods(std::size_t index) const;
  /// Those of them that outrank another, if pods can be in each other's way.
  [[nodiscard]] Indices preemptors() const;
  /// When a change applies or removes one of the workloads or quotas, ascending.
  [[nodiscard]] std::vector<Moment> moments() const;
  /// How many of its pods must run for any to be ready; and how many of the subject's the rule wants ready.
  [[nodiscard]] int ready_needs(std::size_t index) const;
  [[nodiscard]] int least_ready() const;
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

/// Takes a workload out, as if it had no pods.
void leave_out(ModelScope& scope, std::size_t index);

/// Leaves nothing out.
ModelScope whole_problem(const Question& question, const std::vector<Sizes>& sizes);

/// Grows a scope from its subject until nothing outside can affect it. A limit is left out only if it holds
/// every pod that there can be at once.
ModelScope scope_of(const Question& question, const std::vector<Sizes>& sizes);

/// Leaves out the bystanders: the workloads that only share quotas and the nodes' room with the rest. They
/// keep what they hold of quotas, and take no room. The scope must be of one size.
ModelScope without_bystanders(const ModelScope& scope);

}  // namespace trawl::cluster::scenarios
