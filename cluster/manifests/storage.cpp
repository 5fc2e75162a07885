// A claim is resolved in the order of the volume binder: a volume that it names or that is reserved for it,
// then the free volumes that suit it, then its class's provisioner.
#include "cluster/manifests/storage.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>

namespace trawl::cluster {
namespace {

using scenarios::Access;
using ClaimKey = std::pair<std::string, std::string>;
using Volumes = std::vector<const Volume*>;

bool has(const std::vector<AccessMode>& modes, AccessMode mode) {
  return std::ranges::find(modes, mode) != modes.end();
}

Access access_of(const std::vector<AccessMode>& modes) {
  if (has(modes, AccessMode::ReadWriteOncePod)) {
    return Access::OnePod;
  }
  const bool is_shared = has(modes, AccessMode::ReadWriteMany) || has(modes, AccessMode::ReadOnlyMany);
  return is_shared ? Access::ManyNodes : Access::OneNode;
}

/// One node at a time is enforced when a volume is attached, by the volume's own modes.
bool allows_many_nodes(const Volume* volume) {
  return volume->source == "nfs" || volume->source == "hostPath" ||
         access_of(volume->access_modes) == Access::ManyNodes;
}

/// The label to which a well-known provisioner ties its volumes, or empty.
std::string topology_of(const std::string& provisioner) {
  static const std::set<std::string> zonal = {"ebs.csi.aws.com",          "ebs.csi.eks.amazonaws.com",
                                              "kubernetes.io/aws-ebs",    "pd.csi.storage.gke.io",
                                              "kubernetes.io/gce-pd",     "disk.csi.azure.com",
                                              "kubernetes.io/azure-disk", "cinder.csi.openstack.org"};
  static const std::set<std::string> local = {"rancher.io/local-path", "openebs.io/local", "topolvm.io"};
  if (zonal.contains(provisioner)) {
    return zone_label;
  }
  return local.contains(provisioner) ? hostname_label : "";
}

bool suits(const Volume& volume, const Claim& claim, const std::string& class_name) {
  const auto is_offered = [&](AccessMode mode) { return has(volume.access_modes, mode); };
  return volume.storage_class == class_name && volume.capacity >= claim.storage &&
         volume.volume_mode == claim.volume_mode && std::ranges::all_of(claim.access_modes, is_offered) &&
         (!claim.selector || claim.selector->matches(volume.meta.labels));
}

/// Ties the mount to wherever one of the volumes is.
void bind_to(const Volumes& volumes, Mount& mount) {
  if (mount.access == Access::OneNode && std::ranges::all_of(volumes, allows_many_nodes)) {
    mount.access = Access::ManyNodes;
  }
  std::vector<NodeTerm> terms;
  for (const Volume* volume : volumes) {
    if (!volume->node_affinity) {
      return;
    }
    terms.insert(terms.end(), volume->node_affinity->begin(), volume->node_affinity->end());
  }
  if (volumes.size() > 1 && !terms.empty()) {
    const std::vector<Requirement>& first = terms.front().labels.requirements;
    mount.topology_key = first.empty() ? hostname_label : first.front().key;
  }
  mount.reach = std::move(terms);
  mount.reach_place = volumes.front()->node_affinity_place;
}

void provision(const StorageClass& storage_class, Mount& mount) {
  mount.topology_key = topology_of(storage_class.provisioner);
  mount.reach_place = storage_class.binding_mode_place;
  if (storage_class.allowed_topologies.empty()) {
    return;
  }
  mount.reach.emplace();
  for (const Selector& allowed : storage_class.allowed_topologies) {
    mount.reach->push_back({allowed, {}});
  }
  const Selector& first = storage_class.allowed_topologies.front();
  mount.reach_place = first.place;
  if (mount.topology_key.empty() && !first.requirements.empty()) {
    mount.topology_key = first.requirements.front().key;
  }
}

bool is_choosy(const Member& member) {
  const PodSpec& pod = member.workload.pod;
  return member.mounts.size() > 1 || !pod.node_name.empty() || !pod.affinity.empty() ||
         !pod.anti_affinity.empty() || !pod.spread.empty();
}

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

class Resolver {
 public:
  Resolver(const Objects& objects, std::vector<NotChecked>& omissions)
      : objects_(objects), omissions_(omissions) {
    for (const Claim& claim : objects.claims) {
      claims_[{claim.meta.name_space, claim.meta.name}] = &claim;
      if (!claim.volume_name.empty()) {
        taken_.insert(claim.volume_name);
      }
    }
  }

  void resolve(Member& member) {
    const Workload& workload = member.workload;
    for (const Claim& claim : workload.claim_templates) {
      member.mounts.push_back(mount_of(claim, &workload));
    }
    for (const ClaimUse& use : workload.pod.claims) {
      const auto is_same = [&](const Mount& mount) { return mount.claim == use.claim_name; };
      if (std::ranges::none_of(member.mounts, is_same)) {
        add_claim(use, member);
      }
    }
    const auto early = std::ranges::find_if(
        member.mounts, [](const Mount& mount) { return mount.is_placed_early && mount.is_per_ordinal; });
    if (early != member.mounts.end() && is_choosy(member)) {
      const std::string reason = fmt::format(
          "volumeBindingMode Immediate may put the volume of claim {} where its pod cannot run; it was taken "
          "to bind at first use",
          early->claim);
      omissions_.push_back(not_checked(workload.meta, reason, early->reach_place));
    }
  }

  void list_unused() {
    for (const Claim& claim : objects_.claims) {
      if (mounts_.contains({claim.meta.name_space, claim.meta.name})) {
        continue;
      }
      omissions_.push_back(not_checked(claim.meta, "no workload in the input mounts it by name"));
    }
  }

 private:
  void add_claim(const ClaimUse& use, Member& member) {
    const Metadata& meta = member.workload.meta;
    const ClaimKey key{meta.name_space, use.claim_name};
    if (const auto claim = claims_.find(key); claim != claims_.end()) {
      if (!mounts_.contains(key)) {
        mounts_[key] = mount_of(*claim->second, nullptr);
      }
      member.mounts.push_back(mounts_[key]);
      return;
    }
    NotChecked missing = not_checked(
        meta, fmt::format("it is not in the input, so {} was checked without it", title_of(meta)), use.place);
    missing.object = {"PersistentVolumeClaim", meta.name_space, use.claim_name};
    omissions_.push_back(std::move(missing));
    const std::string reason = fmt::format("its claim {} is not in the input", use.claim_name);
    member.undecidable.emplace(scenarios::Rule::VolumeConflict, reason);
    if (member.is_singleton) {
      member.undecidable.emplace(scenarios::Rule::SingletonOverlap, reason);
    }
  }

  [[nodiscard]] const StorageClass* class_of(const Claim& claim) const {
    const auto found = std::ranges::find_if(objects_.storage_classes, [&](const StorageClass& candidate) {
      return claim.storage_class ? candidate.meta.name == *claim.storage_class : candidate.is_default;
    });
    return found == objects_.storage_classes.end() ? nullptr : &*found;
  }

  [[nodiscard]] Volumes reserved_for(const Claim& claim, const Workload* owner) const {
    const std::string& name_space = owner != nullptr ? owner->meta.name_space : claim.meta.name_space;
    Volumes found;
    for (const Volume& volume : objects_.volumes) {
      const bool is_named =
          owner != nullptr ? volume.claim_name.starts_with(claim.meta.name + "-" + owner->meta.name + "-")
                           : volume.claim_name == claim.meta.name;
      const bool is_reserved = is_named && volume.claim_namespace == name_space;
      if (claim.volume_name.empty() ? is_reserved : volume.meta.name == claim.volume_name) {
        found.push_back(&volume);
      }
    }
    return found;
  }

  [[nodiscard]] Volumes free_for(const Claim& claim, const std::string& class_name) const {
    Volumes found;
    for (const Volume& volume : objects_.volumes) {
      const bool is_free = volume.claim_name.empty() && !taken_.contains(volume.meta.name);
      if (is_free && suits(volume, claim, class_name)) {
        found.push_back(&volume);
      }
    }
    return found;
  }

  /// `owner` is the StatefulSet of a claim template.
  Mount mount_of(const Claim& claim, const Workload* owner) {
    Mount mount;
    mount.claim = claim.meta.name;
    mount.access = access_of(claim.access_modes);
    mount.access_place = mount.reach_place = claim.access_modes_place;
    mount.is_per_ordinal = owner != nullptr;
    const auto omit = [&](const std::string& reason) {
      omissions_.push_back(not_checked(owner != nullptr ? owner->meta : claim.meta,
                                       fmt::format("claim {} {}", mount.claim, reason), claim.meta.place));
    };

    const StorageClass* storage_class = class_of(claim);
    const std::string class_name =
        storage_class != nullptr ? storage_class->meta.name : claim.storage_class.value_or("");
    Volumes volumes = reserved_for(claim, owner);
    if (volumes.empty() && claim.volume_name.empty()) {
      volumes = free_for(claim, class_name);
    }
    const bool is_static =
        !claim.volume_name.empty() || claim.storage_class == "" ||
        (storage_class != nullptr && storage_class->provisioner.ends_with("/no-provisioner"));
    const std::size_t needed = owner != nullptr ? static_cast<std::size_t>(std::max(owner->replicas, 1)) : 1;
    if (volumes.size() >= needed) {
      bind_to(volumes, mount);
      if (!mount.topology_key.empty()) {
        omit("suits several PersistentVolumes; it was taken to get one wherever its pod first runs");
      }
    } else if (is_static) {
      omit("needs a PersistentVolume that is not in the input; it was taken to bind, and to have no zone");
    } else if (storage_class != nullptr) {
      provision(*storage_class, mount);
      mount.is_placed_early = !storage_class->waits_for_consumer && !mount.topology_key.empty();
    }
    return mount;
  }

  const Objects& objects_;
  std::vector<NotChecked>& omissions_;
  std::map<ClaimKey, const Claim*> claims_;
  std::map<ClaimKey, Mount> mounts_;
  /// The volumes that claims name.
  std::set<std::string> taken_;
};

}  // namespace

void resolve_storage(const Objects& objects, std::vector<Member>& members,
                     std::vector<NotChecked>& omissions) {
  Resolver resolver(objects, omissions);
  for (Member& member : members) {
    resolver.resolve(member);
  }
  resolver.list_unused();
}

std::vector<Group> early_placements(const Group& group, std::size_t member, const Cluster& cluster) {
  const Member& user = group.members[member];
  std::vector<std::pair<const Mount*, std::vector<std::string>>> choices;
  std::size_t count = 0;
  for (const Mount& mount : user.mounts) {
    if (!mount.is_placed_early || domains_of(mount, cluster).size() < 2) {
      continue;
    }
    // A provisioner deals the volumes of a template out over the zones, so all that is sure is that any may
    // be first.
    std::vector<std::string> domains =
        mount.is_per_ordinal ? foreign_domains(user, mount, cluster) : domains_of(mount, cluster);
    if (domains.empty()) {
      continue;
    }
    count = std::max(count, domains.size());
    choices.emplace_back(&mount, std::move(domains));
  }
  std::vector<Group> placements(count, group);
  for (std::size_t first = 0; first < count; ++first) {
    // Each further volume goes to the next zone, since apart is worse than together.
    std::size_t next = first;
    for (const auto& [mount, domains] : choices) {
      place_volume(placements[first], user, *mount, domains[next++ % domains.size()]);
    }
  }
  return placements;
}

}  // namespace trawl::cluster
