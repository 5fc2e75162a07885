#include "cluster/scenarios/write_budgets.h"

#include <fmt/format.h>

#include <algorithm>

namespace trawl::cluster::scenarios {
namespace {

Indices budgets_over(const Scope& scope, std::size_t workload) {
  Indices covering = scope.budgets;
  std::erase_if(covering, [&](std::size_t index) {
    return !contains(scope.problem->budgets[index].workloads, workload);
  });
  std::ranges::sort(covering);
  return covering;
}

/// How many of its pods the budget wants healthy, or nothing if it cannot be worked out and refuses every
/// eviction.
std::optional<std::string> desired_healthy(const ModelText& model, const Budget& budget) {
  if (!budget.is_max_unavailable && !budget.amount.is_percent) {
    return std::to_string(budget.amount.value);
  }
  std::vector<std::string> scales;
  for (const std::size_t index : model.scope().workloads) {
    const Kind kind = model.scope().workload(index).kind;
    if (!contains(budget.workloads, index) || kind == Kind::Pod) {
      continue;
    }
    if (kind == Kind::DaemonSet || kind == Kind::Job) {
      return std::nullopt;
    }
    scales.push_back(fmt::format("wanted({})", model.app(index)));
  }
  if (scales.empty()) {
    return std::nullopt;
  }
  const std::string total = join(scales, " + ", "");
  const std::string pods = budget.amount.is_percent
                               ? fmt::format("({} * ({}) + 99) / 100", budget.amount.value, total)
                               : std::to_string(budget.amount.value);
  return budget.is_max_unavailable ? total + " - " + pods : pods;
}

}  // namespace

void write_budgets(ModelText& model) {
  const Scope& scope = model.scope();
  model.write(R"(
// What its budget wants, less what the other apps under it provide. No eviction is allowed under two budgets, or under
// one that needs a scale where there is none.
fn min_available(app: App) -> int {
)");
  for (const std::size_t index : scope.workloads) {
    const Indices covering = budgets_over(scope, index);
    if (covering.empty()) {
      continue;
    }
    const Budget& budget = scope.problem->budgets[covering.front()];
    const std::optional<std::string> desired = desired_healthy(model, budget);
    std::string needed = desired && covering.size() == 1 ? *desired : "K.pods + 1";
    for (const std::size_t other : scope.workloads) {
      if (other != index && contains(budget.workloads, other)) {
        needed += fmt::format(" - available({})", model.app(other));
      }
    }
    model.write("  if app == $app { return $needed }\n", {{"app", model.app(index)}, {"needed", needed}});
  }
  model.write("  return 0\n}\n");
}

std::optional<Cause> refusing_budget(const Scope& scope) {
  const Indices covering = budgets_over(scope, scope.subject);
  if (covering.empty()) {
    return std::nullopt;
  }
  return covering.size() == 1 ? Cause{Obstacle::Budget, covering[0]}
                              : Cause{Obstacle::SeveralBudgets, covering[1]};
}

}  // namespace trawl::cluster::scenarios
