// Two workloads are tied by a selector, a host port, a budget, a claim, or a limit that can run out, and
// a workload to what it was before a change. The groups are the connected components of those ties.
#include "cluster/manifests/groups/splitting.h"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <map>
#include <utility>

#include "cluster/manifests/groups/nodes.h"
#include "cluster/manifests/groups/selection.h"

namespace trawl::cluster {
namespace {

using Indices = std::vector<std::size_t>;
using Components = boost::disjoint_sets_with_storage<>;

void unite(Components& components, std::size_t one, const Indices& others) {
  for (const std::size_t other : others) {
    components.union_set(one, other);
  }
}

void unite(Components& components, const Indices& all) {
  if (!all.empty()) {
    unite(components, all.front(), all);
  }
}

void tie_by_placement(const Group& all, const PodIndex& index, Components& components) {
  for (std::size_t owner = 0; owner < all.members.size(); ++owner) {
    const PodSpec& pod = all.members[owner].workload.pod;
    unite(components, owner, index.attracting(owner));
    unite(components, owner, index.port_clashes(owner));
    for (const auto& term : pod.anti_affinity) {
      unite(components, owner, index.selected(owner, term));
    }
    for (const auto& spread : pod.spread) {
      unite(components, owner, index.selected(owner, as_term(spread)));
    }
  }
}

void tie_by_claims(const Group& all, Components& components) {
  std::map<std::pair<std::string, std::string>, Indices> users;
  for (std::size_t index = 0; index < all.members.size(); ++index) {
    const Member& member = all.members[index];
    for (const Mount& mount : member.mounts) {
      const bool is_contended = mount.access != scenarios::Access::ManyNodes || !mount.topology_key.empty();
      if (mount.is_per_ordinal || !is_contended) {
        continue;
      }
      users[{member.workload.meta.name_space, mount.claim}].push_back(index);
    }
  }
  for (const auto& [claim, indices] : users) {
    unite(components, indices);
  }
}

void tie_by_limits(const Group& all, Components& components) {
  for (const QuotaLine& line : all.quotas) {
    Indices charged;
    for (const auto& [position, charge] : line.charges) {
      // A pod that is always refused takes nothing from the others.
      if (charge > line.hard) {
        continue;
      }
      charged.push_back(all.index_of(position));
    }
    unite(components, charged);
  }
  for (const std::string& resource : all.scarce) {
    Indices users;
    for (std::size_t index = 0; index < all.members.size(); ++index) {
      if (request_of(all.members[index].workload.pod, resource) > 0) {
        users.push_back(index);
      }
    }
    unite(components, users);
  }
}

/// Gives each group the part of the line that charges its members.
void share_out(const QuotaLine& line, const std::map<std::size_t, Group*>& group_at) {
  const QuotaLine empty{line.quota, line.resource, line.hard, line.place, {}, {}, line.from, line.until};
  std::map<Group*, QuotaLine> parts;
  for (const auto& [position, charge] : line.charges) {
    QuotaLine& part = parts.try_emplace(group_at.at(position), empty).first->second;
    part.charges[position] = charge;
    if (std::ranges::binary_search(line.unset, position)) {
      part.unset.push_back(position);
    }
  }
  for (auto& [group, part] : parts) {
    group->quotas.push_back(std::move(part));
  }
}

}  // namespace

std::vector<Group> split(Group all) {
  const PodIndex index(templates_of(all.members));
  Components components(all.members.size());
  tie_by_placement(all, index, components);
  tie_by_claims(all, components);
  tie_by_limits(all, components);
  for (std::size_t member = 0; member < all.members.size(); ++member) {
    if (const scenarios::Transition& change = all.members[member].change; change.has_counterpart()) {
      components.union_set(member, all.index_of(change.counterpart));
    }
  }
  for (const DisruptionBudget& budget : all.budgets) {
    unite(components, index.selected(budget));
  }

  std::map<std::size_t, std::size_t> numbers;
  for (std::size_t member = 0; member < all.members.size(); ++member) {
    numbers.emplace(components.find_set(member), numbers.size());
  }
  std::vector<Group> groups(numbers.size());
  const auto group_of = [&](std::size_t member) -> Group& {
    return groups[numbers[components.find_set(member)]];
  };
  for (const DisruptionBudget& budget : all.budgets) {
    group_of(index.selected(budget).at(0)).budgets.push_back(budget);
  }
  std::map<std::size_t, Group*> group_at;
  for (std::size_t member = 0; member < all.members.size(); ++member) {
    group_at[all.members[member].position] = &group_of(member);
    group_of(member).members.push_back(std::move(all.members[member]));
  }
  for (const QuotaLine& line : all.quotas) {
    share_out(line, group_at);
  }
  for (Group& group : groups) {
    group.scarce = all.scarce;
    group.is_change = all.is_change;
  }
  return groups;
}

}  // namespace trawl::cluster
