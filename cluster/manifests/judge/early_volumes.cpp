#include "cluster/manifests/judge/early_volumes.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace trawl::cluster {
namespace {

/// The values of the mount's topology key, on the nodes where its volume may be made.
std::vector<std::string> domains_of(const Mount& mount, const Cluster& cluster) {
  std::set<std::string> domains;
  for (const Node& node : cluster.nodes) {
    const auto label = node.meta.labels.find(mount.topology_key);
    if (label != node.meta.labels.end() && (!mount.reach || any_matches(*mount.reach, node))) {
      domains.insert(label->second);
    }
  }
  return {domains.begin(), domains.end()};
}

/// The same, less those where the member can run.
std::vector<std::string> foreign_domains(const Member& member, const Mount& mount, const Cluster& cluster) {
  std::vector<std::string> domains = domains_of(mount, cluster);
  for (const Node& node : cluster.nodes) {
    const scenarios::Fit fit = fit_of(member.workload, node);
    const auto label = node.meta.labels.find(mount.topology_key);
    if (fit.is_selected && fit.is_tolerated && label != node.meta.labels.end()) {
      std::erase(domains, label->second);
    }
  }
  return domains;
}

void place_volume(Group& group, const Member& user, const Mount& placed, const std::string& domain) {
  const std::string& name_space = user.workload.meta.name_space;
  for (Member& member : group.members) {
    for (Mount& mount : member.mounts) {
      if (member.workload.meta.name_space != name_space || mount.claim != placed.claim ||
          mount.is_per_ordinal != placed.is_per_ordinal ||
          (placed.is_per_ordinal && member.position != user.position)) {
        continue;
      }
      NodeTerm there;
      there.labels.requirements.push_back({mount.topology_key, Requirement::Operator::In, {domain}});
      mount.reach = std::vector{there};
    }
  }
}

}  // namespace

std::optional<Group> early_placement(const Group& group, std::size_t member, const Cluster& cluster,
                                     std::size_t number) {
  const Member& user = group.members[member];
  Group placed = group;
  std::size_t volumes = 0;
  for (const Mount& mount : user.mounts) {
    if (!mount.is_placed_early || domains_of(mount, cluster).size() < 2) {
      continue;
    }
    // A provisioner deals the volumes of a template out over the zones, so all that is sure is that any may
    // be first.
    const std::vector<std::string> domains =
        mount.is_per_ordinal ? foreign_domains(user, mount, cluster) : domains_of(mount, cluster);
    if (domains.empty()) {
      continue;
    }
    // Each volume takes one digit of the number. They start in different zones, where failure is likeliest.
    place_volume(placed, user, mount, domains[(number + volumes++) % domains.size()]);
    number /= domains.size();
  }
  return volumes != 0 && number == 0 ? std::optional(std::move(placed)) : std::nullopt;
}

}  // namespace trawl::cluster
