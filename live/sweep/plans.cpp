#include "live/sweep/plans.h"

#include <algorithm>
#include <array>
#include <random>

namespace trawl::live {

std::vector<Plan> single_faults(const Test& test, const std::set<FaultKind>& kinds,
                                const std::vector<WriteAddress>& writes) {
  std::vector<Plan> plans;
  for (const FaultKind kind : kinds) {
    for (auto write = writes.begin(); write != writes.end(); ++write) {
      if (kind == FaultKind::VeryLateWrite && write->step == test.stages.back().number) {
        continue;
      }
      plans.push_back({.faults = {{kind, *write}}});
      // A list from an earlier step is tried once for each later one, when that is all but done.
      const bool ends_step = write + 1 == writes.end() || write[1].step != write->step;
      for (const Stage& stage : test.stages) {
        if (kind == FaultKind::OlderList && ends_step && stage.number > 0 && stage.number <= write->step) {
          plans.push_back({.faults = {{kind, *write, stage.number}}});
        }
      }
    }
  }
  return plans;
}

std::vector<Plan> fault_pairs(const Test& test, const std::set<FaultKind>& kinds, std::vector<Sequel> sequels,
                              std::size_t budget) {
  std::ranges::sort(sequels, {}, &Sequel::fault);
  std::mt19937 random;
  // Reservoirs of the pairs within a step, and of those across steps.
  std::array<std::vector<Plan>, 2> drawn;
  std::array<std::size_t, 2> offered{};
  for (const Sequel& sequel : sequels) {
    for (Plan& plan : single_faults(test, kinds, sequel.writes)) {
      const std::size_t group = plan.faults.front().write.step == sequel.fault.write.step ? 0 : 1;
      plan.faults.insert(plan.faults.begin(), sequel.fault);
      if (const std::size_t place = random() % ++offered.at(group); drawn.at(group).size() < budget) {
        drawn.at(group).insert(drawn.at(group).begin() + static_cast<std::ptrdiff_t>(place), std::move(plan));
      } else if (place < budget) {
        drawn.at(group)[place] = std::move(plan);
      }
    }
  }
  auto& [near, far] = drawn;
  near.resize(std::min(near.size(), budget - std::min(far.size(), budget / 2)));
  far.resize(std::min(far.size(), budget - near.size()));
  std::ranges::move(far, std::back_inserter(near));
  return near;
}

}  // namespace trawl::live
