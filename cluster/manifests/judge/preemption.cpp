#include "cluster/manifests/judge/preemption.h"

#include <algorithm>

#include "cluster/manifests/groups/tables.h"

namespace trawl::cluster {
namespace {

using scenarios::Obstacle;

bool is_rival(const Group& group, const PodSpec& pod, const PodSpec& theirs) {
  const bool is_contested = !group.scarce.empty() || !pod.host_ports.empty() || !pod.anti_affinity.empty() ||
                            !theirs.anti_affinity.empty();
  return is_contested && !pod.priority_class.empty() && theirs.priority_class != pod.priority_class;
}

bool is_another_pod(const scenarios::Blockage& cause) {
  return cause.obstacle == Obstacle::Resource || cause.obstacle == Obstacle::HostPort ||
         cause.obstacle == Obstacle::AntiAffinity || cause.obstacle == Obstacle::OthersAntiAffinity;
}

}  // namespace

bool may_preempt(const Group& group, const Member& member) {
  return std::ranges::any_of(group.members, [&](const Member& other) {
    return is_rival(group, member.workload.pod, other.workload.pod);
  });
}

bool preemption_may_mend(const Failure& failure, const scenarios::Decider& decider) {
  const Member& sufferer = failure.sufferer();
  if (!may_preempt(failure.group, sufferer) ||
      std::ranges::none_of(failure.decision.causes, is_another_pod)) {
    return false;
  }
  Group rest = failure.group;
  std::erase_if(rest.members, [&](const Member& other) {
    return is_rival(failure.group, sufferer.workload.pod, other.workload.pod);
  });
  const auto index = static_cast<std::size_t>(
      std::ranges::find(rest.members, sufferer.position, &Member::position) - rest.members.begin());
  return decider.verdict(tabulate(rest, failure.cluster).problem, index, failure.rule) !=
         verify::Verdict::Violated;
}

}  // namespace trawl::cluster
