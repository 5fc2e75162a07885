#include "cluster/scenarios/neighbours.h"

#include <algorithm>

#include "cluster/scenarios/applicability.h"

namespace trawl::cluster::scenarios {

Neighbours::Neighbours(const Problem& given, std::size_t subject, Scenario scenario, Rule rule)
    : given_(&given) {
  for (std::size_t index = 0; index < given.workloads.size(); ++index) {
    const Sizes sizes = healthy_sizes(given.workloads[index]);
    if (index != subject && sizes.least < sizes.most) {
      scaled_.push_back(index);
    }
  }
  if (scaled_.empty()) {
    return;
  }
  // One that does not matter at its largest never does.
  problem_ = given;
  for (const std::size_t index : scaled_) {
    problem_.workloads[index].replicas = healthy_sizes(given.workloads[index]).most;
  }
  const Scope widest = scope_of(problem_, subject, scenario, rule == Rule::SpreadSkew);
  share_a_limit_ = !widest.quotas.empty() || !widest.resources.empty();
  const bool matters = can_fail(widest, rule);
  problem_ = given;
  std::erase_if(scaled_, [&](std::size_t index) { return !matters || !contains(widest.workloads, index); });
}

bool Neighbours::grow() {
  if (!has_begun_) {
    has_begun_ = true;
    for (const std::size_t index : scaled_) {
      // No replicas at all would turn its autoscaler off.
      problem_.workloads[index].replicas = std::max(healthy_sizes(given_->workloads[index]).least, 1);
    }
    return !scaled_.empty();
  }
  for (std::size_t tried = 0; tried < scaled_.size(); ++tried) {
    Workload& next = problem_.workloads[scaled_[turn_++ % scaled_.size()]];
    if (next.replicas < healthy_sizes(next).most) {
      ++next.replicas;
      return true;
    }
  }
  return false;
}

std::vector<Resized> Neighbours::resized() const {
  std::vector<Resized> changed;
  for (const std::size_t index : scaled_) {
    if (problem_.workloads[index].replicas != given_->workloads[index].replicas) {
      changed.push_back({index, problem_.workloads[index].replicas});
    }
  }
  return changed;
}

}  // namespace trawl::cluster::scenarios
