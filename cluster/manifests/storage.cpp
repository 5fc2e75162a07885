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

/// Whether the StatefulSet gives this name to a claim of the template.
bool is_of_template(const std::string& name, const Claim& pattern, const Workload& owner) {
  const std::string prefix = pattern.meta.name + "-" + owner.meta.name + "-";
  return name.starts_with(prefix) && name.find_first_not_of("0123456789", prefix.size()) == std::string::npos;
}

class Resolver {
 public:
  Resolver(const Objects& objects, std::vector<NotChecked>& omissions)
      : objects_(objects), omissions_(omissions) {
    for (const Claim& claim : objects.claims) {
      claims_[{claim.meta.name_space, claim.meta.name}] = &claim;
      if (!claim.volume_name.empty()) {
        taken_[claim.volume_name] = &claim.meta;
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

  /// Whether the input already has one of the template's claims, and that names the volume.
  [[nodiscard]] bool is_bound_ahead(const Volume& volume, const Claim& pattern, const Workload& owner) const {
    const auto named = taken_.find(volume.meta.name);
    return named != taken_.end() && named->second->name_space == owner.meta.name_space &&
           is_of_template(named->second->name, pattern, owner);
  }

  [[nodiscard]] Volumes reserved_for(const Claim& claim, const Workload* owner) const {
    const std::string& name_space = owner != nullptr ? owner->meta.name_space : claim.meta.name_space;
    Volumes found;
    for (const Volume& volume : objects_.volumes) {
      const bool is_named = owner != nullptr ? is_of_template(volume.claim_name, claim, *owner)
                                             : volume.claim_name == claim.meta.name;
      const bool is_reserved = is_named && volume.claim_namespace == name_space;
      const bool is_made_ahead = owner != nullptr && is_bound_ahead(volume, claim, *owner);
      if (claim.volume_name.empty() ? is_reserved || is_made_ahead : volume.meta.name == claim.volume_name) {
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
  /// The volumes that claims name, each with its claim.
  std::map<std::string, const Metadata*> taken_;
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

}  // namespace trawl::cluster
