// One rule of one workload in one scenario, and the sizes at which it is asked.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cluster/scenarios/decide/decide.h"

namespace trawl::cluster::scenarios {

using Count = std::int64_t;

/// `problem` must outlive it.
struct Question {
  const Problem* problem = nullptr;
  std::size_t subject = 0;
  Rule rule = Rule::NeverReady;
  Scenario scenario = Scenario::Apply;

  [[nodiscard]] const Workload& workload(std::size_t index) const { return problem->workloads[index]; }
  [[nodiscard]] const Workload& judged() const { return workload(subject); }
};

/// Sizes from `least` to `most`. There is none if autoscalers disagree.
struct Sizes {
  int least = 0;
  int most = 0;
  [[nodiscard]] bool is_empty() const { return least > most; }
};

/// A workload's replicas before a change, once it has been applied, and once its autoscaler has acted. None
/// falls as the first grows.
struct Resize {
  int before = 0;
  int applied = 0;
  int after = 0;
  [[nodiscard]] bool keeps_size() const { return before == applied && applied == after; }
};

/// Those in which the rule is judged for the subject; none if it does not apply.
std::vector<Scenario> scenarios_of(const Question& question);
/// Whether the subject has what it takes to break the rule: no drain is blocked without a budget, say.
bool can_fail(const Question& question);
/// Whether one moment breaks the rule, rather than a wait that never ends.
bool is_momentary(Rule rule);
/// Whether too few ready pods break it.
bool counts_ready_pods(Rule rule);

Sizes healthy_sizes(const Workload& workload);
/// Its size once it has been applied, and its autoscalers have enforced their bounds.
int applied_size(const Workload& workload);
/// For each of the problem's workloads. Those that have no pods at the time have the size 0.
std::vector<Sizes> starting_sizes(const Question& question);
/// The load stays as it was, so an autoscaler goes back to the old size, or as near as its new bounds allow.
Resize resize_of(const Workload& updated, int before);
/// Gives each workload that a change updates the sizes that follow from its old ones.
void follow_old_sizes(const Problem& problem, std::vector<Sizes>& sizes);

/// Such as "rollout", and "rollout-stuck".
std::string label_of(Scenario scenario);
std::string label_of(Rule rule);

bool contains(const Indices& indices, std::size_t index);
/// Whether the scheduler, or `nodeName`, may put a pod on the node when it is empty.
bool may_go(const Workload& workload, std::size_t node);
bool has_rollouts(const Workload& workload);
bool may_preempt(const Workload& workload);
/// Whether its pods may preempt the other's. A Job's are left to finish.
bool outranks(const Workload& workload, const Workload& other);
/// Whether its pods may be rejected or expelled with no outside change.
bool may_lose_pods(const Workload& workload);
/// Whether the claim can ever keep a pod waiting.
bool can_conflict(const Claim& claim);

}  // namespace trawl::cluster::scenarios
