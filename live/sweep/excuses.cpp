#include "live/sweep/excuses.h"

#include <fmt/format.h>

#include <algorithm>

#include "live/runs/outcome.h"

namespace trawl::live {

std::vector<cluster::Excuse> read_excuses(const std::string& path) {
  return cluster::read_ignore_file(path, [](const std::string& rule) {
    std::vector<std::string> names;
    std::ranges::transform(rule_descriptions(), std::back_inserter(names), &RuleDescription::name);
    return std::ranges::count(names, rule) != 0
               ? ""
               : fmt::format("the rules of 'trawl run' are {}", fmt::join(names, ", "));
  });
}

void apply_excuses(const std::vector<cluster::Excuse>& excuses, SweepResult& result) {
  for (RunFinding& finding : result.findings) {
    const auto excuse = std::ranges::find_if(excuses, [&](const cluster::Excuse& each) {
      return finding.identities.contains(
          {each.rule, {each.workload.kind, each.workload.name_space, each.workload.name}});
    });
    if (excuse != excuses.end()) {
      finding.ignored_because = excuse->reason;
    }
  }
}

std::vector<cluster::Excuse> baseline_excuses(const SweepResult& result) {
  std::vector<cluster::Excuse> excuses;
  for (const RunFinding& finding : result.findings) {
    for (const auto& [rule, object] : finding.identities) {
      if (finding.ignored_because.empty()) {
        excuses.push_back(
            {rule, {object.kind, object.name_space, object.name}, "in the baseline: " + finding.message});
      }
    }
  }
  return excuses;
}

}  // namespace trawl::live
