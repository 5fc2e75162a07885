#include "cluster/scenarios/question/rule.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace trawl::cluster::scenarios {

const std::vector<RuleDescription>& rule_descriptions() {
  static const std::vector<RuleDescription> descriptions = {
      {Rule::NeverReady, "never-ready",
       "Applied to an empty cluster, the workload can settle short of its replicas."},
      {Rule::RolloutStuck, "rollout-stuck",
       "From a healthy state, a change of the pod template may never finish."},
      {Rule::DrainBlocked, "drain-blocked", "In a node upgrade, the drain of a node may never finish."},
      {Rule::SingletonOverlap, "singleton-overlap", "Two pods of a singleton run at once."},
      {Rule::VolumeConflict, "volume-conflict",
       "A pod waits for ever on a volume that is tied elsewhere or held by another pod."},
      {Rule::Outage, "outage",
       "A rollout or a node upgrade leaves a workload of two or more replicas with none ready.", true},
      {Rule::SpreadSkew, "spread-skew", "A rollout ends with a DoNotSchedule spread constraint exceeded.",
       true},
      {Rule::NeverSettles, "never-settles",
       "With no outside change, pods are replaced, or replicas rewritten, for ever."},
  };
  return descriptions;
}

const RuleDescription& description_of(Rule rule) {
  return rule_descriptions().at(static_cast<std::size_t>(rule));
}

std::vector<Rule> rules_named(const std::vector<std::string>& names) {
  std::vector<std::string> known;
  std::vector<Rule> chosen;
  for (const RuleDescription& description : rule_descriptions()) {
    known.push_back(description.name);
    if (names.empty() || std::ranges::count(names, known.back()) > 0) {
      chosen.push_back(description.rule);
    }
  }
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) > 0) {
      continue;
    }
    throw std::invalid_argument(
        fmt::format("there is no rule '{}'; choose from {}", name, fmt::join(known, ", ")));
  }
  return chosen;
}

}  // namespace trawl::cluster::scenarios
