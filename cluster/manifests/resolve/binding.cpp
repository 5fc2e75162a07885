#include "cluster/manifests/resolve/binding.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cluster/library/rules.h"
#include "cluster/manifests/resolve/drivers.h"
#include "cluster/manifests/resolve/local_volumes.h"
#include "cluster/manifests/resolve/matching.h"
#include "cluster/objects/parsing.h"
#include "cluster/objects/quantity.h"

namespace trawl::cluster {
namespace {

using Source = Binding::Source;

const char* mode_name(AccessMode mode) {
  constexpr std::array names{"ReadWriteOnce", "ReadWriteOncePod", "ReadOnlyMany", "ReadWriteMany"};
  return names.at(static_cast<std::size_t>(mode));
}

/// Why the volume cannot serve the claim, whatever its class; or empty.
std::string shortfall(const Volume& volume, const Claim& claim) {
  if (volume.capacity < claim.storage) {
    return fmt::format("has {}, not {}", quantity_text(volume.capacity), quantity_text(claim.storage));
  }
  if (volume.volume_mode != claim.volume_mode) {
    return fmt::format("has volumeMode {}, not {}", volume.volume_mode, claim.volume_mode);
  }
  for (const AccessMode mode : claim.access_modes) {
    if (std::ranges::count(volume.access_modes, mode) == 0) {
      return fmt::format("does not offer {}", mode_name(mode));
    }
  }
  return "";
}

Refusal pending(const Claim& claim, const std::string& why, const Place& place, bool is_certain = true) {
  return {"volume-binder",
          fmt::format("claim {} {} Pending: {}", claim.meta.name, is_certain ? "stays" : "may stay", why),
          place, is_certain};
}

class ClaimBinder {
 public:
  ClaimBinder(const std::vector<ClaimRequest>& requests, const Objects& objects)
      : requests_(requests), objects_(objects) {
    for (const Claim& claim : objects.claims) {
      if (!claim.volume_name.empty()) {
        ++namers_[claim.volume_name];
      }
    }
    for (const Volume& volume : objects.volumes) {
      by_name_[volume.meta.name] = &volume;
    }
  }

  std::vector<Binding> run(bool shortcuts) {
    std::vector<Binding> bindings;
    std::vector<Bid> bids;
    for (const ClaimRequest& request : requests_) {
      Binding& binding = bindings.emplace_back(Binding{.storage_class = request.supposed_class != nullptr
                                                                            ? request.supposed_class
                                                                            : class_of(*request.claim)});
      if (request.claim->volume_name.empty()) {
        bids.push_back(bid_for(request, binding));
      } else {
        bids.push_back({.claims = 0});
        bind_by_name(request, binding);
      }
    }
    narrow_late_bids(bids, bindings);
    const std::vector<Award> awards = match_claims(bids, shortcuts);
    for (std::size_t index = 0; index < bindings.size(); ++index) {
      if (bids[index].claims > 0) {
        settle(requests_[index], bids[index], awards[index], bindings[index]);
      }
      check_volumes(requests_[index], bindings[index]);
    }
    return bindings;
  }

 private:
  /// The scheduler binds all the late claims of a pod at once, to volumes on a node that the pod can use.
  void narrow_late_bids(std::vector<Bid>& bids, std::vector<Binding>& bindings) const {
    // In the order of the input, since the workloads are in one array.
    std::map<const Workload*, std::vector<std::size_t>> late;
    for (std::size_t index = 0; index < bids.size(); ++index) {
      if (bindings[index].waits_for_scheduler && !bids[index].ranks.empty() &&
          requests_[index].users.size() == 1 && !provisions(bindings[index])) {
        late[requests_[index].users.front()].push_back(index);
      }
    }
    for (const auto& [user, indices] : late) {
      std::vector<Bid*> own;
      std::int64_t pods = INT64_MAX;
      for (const std::size_t index : indices) {
        own.push_back(&bids[index]);
        pods = std::min(pods, bids[index].claims - (requests_[index].most - requests_[index].least));
      }
      const std::optional<std::int64_t> places = keep_usable_volumes(own, *user, objects_);
      if (places && own.size() > 1 && *places < pods) {
        const Claim& claim = *requests_[indices.back()].claim;
        bindings[indices.back()].refusal = pending(
            claim,
            fmt::format("each pod needs {} PersistentVolumes on one node, and there are such sets for "
                        "{} of {} pods",
                        own.size(), *places, pods),
            claim.meta.place);
      }
    }
  }

  /// For what the binder accepts on paper.
  static void check_volumes(const ClaimRequest& request, Binding& binding) {
    const Claim& claim = *request.claim;
    for (const Volume* volume : binding.volumes) {
      if (!binding.refusal && overstates_sharing(*volume)) {
        binding.refusal = {"attach-detach-controller",
                           fmt::format("PersistentVolume {} of claim {} says ReadWriteMany, and {} cannot "
                                       "share it so",
                                       volume->meta.name, claim.meta.name, volume->driver),
                           volume->meta.place, binding.volumes.size() == 1};
      }
      if (volume->names_claim_uid && request.owner == nullptr && !claim.is_bound) {
        binding.doubt = fmt::format(
            "never gets PersistentVolume {} if it is created anew, since that is kept for the claim with one "
            "uid; remove claimRef.uid, or add the claim as it is in the cluster",
            volume->meta.name);
      }
    }
  }

  /// Of several default classes, the newest counts.
  [[nodiscard]] const StorageClass* class_of(const Claim& claim) const {
    const auto& classes = objects_.storage_classes;
    const auto found = std::find_if(classes.rbegin(), classes.rend(), [&](const StorageClass& candidate) {
      return claim.storage_class ? candidate.meta.name == *claim.storage_class : candidate.is_default;
    });
    return found == classes.rend() ? nullptr : &*found;
  }

  static std::string class_name(const Claim& claim, const Binding& binding) {
    return binding.storage_class != nullptr ? binding.storage_class->meta.name
                                            : claim.storage_class.value_or("");
  }

  static bool provisions(const Binding& binding) {
    return binding.storage_class != nullptr &&
           !binding.storage_class->provisioner.ends_with("/no-provisioner");
  }

  static bool is_reserved_for(const Volume& volume, const ClaimRequest& request) {
    if (volume.claim_namespace != request.claim->meta.name_space) {
      return false;
    }
    if (request.owner == nullptr) {
      return volume.claim_name == request.claim->meta.name;
    }
    const auto ordinal = ordinal_of(volume.claim_name, *request.claim, *request.owner);
    return ordinal && *ordinal - request.owner->first_ordinal <
                          std::max<std::int64_t>(request.most, request.owner->replicas);
  }

  void bind_by_name(const ClaimRequest& request, Binding& binding) const {
    const Claim& claim = *request.claim;
    const auto found = by_name_.find(claim.volume_name);
    if (found == by_name_.end()) {
      binding.source = claim.is_bound && provisions(binding) ? Source::Provisioner : Source::MissingVolume;
      return;
    }
    const Volume& volume = *found->second;
    binding.source = Source::Input;
    binding.volumes = {&volume};
    // The binder checks nothing when each names the other.
    if (claim.is_bound || is_reserved_for(volume, request)) {
      return;
    }
    const auto refuse = [&](const std::string& why, bool is_certain) {
      binding.refusal =
          pending(claim, fmt::format("PersistentVolume {}, which it names, {}", volume.meta.name, why),
                  claim.volume_name_place, is_certain);
    };
    const std::string wanted = class_name(claim, binding);
    const bool is_class_open = !claim.storage_class && binding.storage_class == nullptr &&
                               class_of({.storage_class = volume.storage_class}) == nullptr;
    if (!volume.claim_name.empty()) {
      refuse(fmt::format("is reserved for claim {}/{}", volume.claim_namespace, volume.claim_name), true);
    } else if (const std::string why = shortfall(volume, claim); !why.empty()) {
      refuse(why, true);
    } else if (volume.storage_class != wanted && !is_class_open) {
      refuse(fmt::format("is of class '{}', not '{}'", volume.storage_class, wanted), true);
    } else if (namers_.contains(volume.meta.name) &&
               namers_.at(volume.meta.name) + request.most - (request.owner == nullptr ? 1 : 0) > 1) {
      refuse("is named by another claim too", false);
    } else if (request.most > 1) {
      refuse("can serve only one of the claims that are made from this template", request.least > 1);
    } else if (volume.storage_class != wanted) {
      binding.doubt =
          fmt::format("binds to its volume only if {} is the cluster's default class; set storageClassName",
                      volume.storage_class);
    }
  }

  /// Takes the volumes that are reserved, and bids for the rest.
  Bid bid_for(const ClaimRequest& request, Binding& binding) const {
    const Claim& claim = *request.claim;
    const bool is_late = binding.storage_class != nullptr && binding.storage_class->waits_for_consumer;
    const std::string wanted = class_name(claim, binding);
    Bid bid{.claims = is_late && request.users.empty() ? 0 : request.most};
    std::map<std::pair<std::size_t, std::int64_t>, std::vector<std::size_t>> by_merit;
    for (std::size_t index = 0; index < objects_.volumes.size(); ++index) {
      const Volume& volume = objects_.volumes[index];
      const library::VolumeMatch match = library::match_volume(
          {.is_reserved_for_claim = is_reserved_for(volume, request),
           .is_free = volume.claim_name.empty() && !namers_.contains(volume.meta.name),
           .is_enough = shortfall(volume, claim).empty(),
           .is_as_asked = volume.storage_class == wanted &&
                          (!claim.selector || claim.selector->matches(volume.meta.labels))});
      if (match == library::VolumeMatch::Mismatch) {
        continue;
      }
      if (match == library::VolumeMatch::Reservation) {
        binding.source = Source::Input;
        binding.volumes.push_back(&volume);
        bid.claims -= has_object(volume.claim_name, request) ? 0 : 1;
      } else if (!is_late) {
        by_merit[{volume.access_modes.size(), volume.capacity}].push_back(index);
      } else {
        // The scheduler may pick any node, and so any volume that is tied to one.
        by_merit[{0, volume.node_affinity ? 0 : volume.capacity}].push_back(index);
      }
    }
    std::int64_t rank = 0;
    for (const auto& [merit, volumes] : by_merit) {
      for (const std::size_t volume : volumes) {
        bid.ranks[volume] = rank;
      }
      ++rank;
    }
    binding.waits_for_scheduler = is_late && bid.claims > 0;
    return bid.claims > 0 ? bid : Bid{.claims = 0};
  }

  /// Whether a template's claim is in the input, and so has a request of its own.
  [[nodiscard]] bool has_object(const std::string& name, const ClaimRequest& request) const {
    return request.owner != nullptr && std::ranges::any_of(objects_.claims, [&](const Claim& claim) {
             return claim.meta.name == name && claim.meta.name_space == request.claim->meta.name_space;
           });
  }

  void settle(const ClaimRequest& request, const Bid& bid, const Award& award, Binding& binding) const {
    const Claim& claim = *request.claim;
    for (const std::size_t volume : award.volumes) {
      binding.volumes.push_back(&objects_.volumes[volume]);
    }
    binding.source = binding.volumes.empty() ? Source::UsualClass : Source::Input;
    if (!award.is_decided) {
      binding.doubt = "competes for PersistentVolumes with too many other claims; give each a volumeName";
      return;
    }
    if (!award.may_lose) {
      return;
    }
    const auto suiting = static_cast<std::int64_t>(bid.ranks.size());
    const bool must_lose = suiting < bid.claims - (request.most - request.least);
    const std::string wanted = class_name(claim, binding);
    if (provisions(binding)) {
      provision(claim, must_lose, binding);
    } else if (binding.storage_class == nullptr && claim.storage_class != "") {
      binding.source = Source::UsualClass;
      const auto is_of_class = [&](const Volume& volume) { return volume.storage_class == wanted; };
      if (!binding.volumes.empty() ||
          (claim.storage_class && std::ranges::any_of(objects_.volumes, is_of_class))) {
        binding.doubt =
            "may find no PersistentVolume that suits it, and then needs its class to make one; add the "
            "StorageClass to the input";
      }
    } else if (objects_.volumes.empty()) {
      binding.source = Source::MissingVolume;
    } else {
      const std::string supply = suiting == 0 ? "no free PersistentVolume suits it"
                                 : suiting < bid.claims
                                     ? fmt::format("its pods need {} PersistentVolumes, and only {} suit{}",
                                                   bid.claims, suiting, suiting == 1 ? "s" : "")
                                     : "other claims can take every PersistentVolume that suits it";
      binding.refusal =
          pending(claim,
                  fmt::format("{}, and {}", supply,
                              wanted.empty() ? "it has no class" : "class " + wanted + " has no provisioner"),
                  claim.meta.place, must_lose);
    }
  }

  static void provision(const Claim& claim, bool is_certain, Binding& binding) {
    const StorageClass& storage_class = *binding.storage_class;
    binding.source = Source::Provisioner;
    if (const std::optional<AccessMode> mode = lacking_mode(storage_class, claim)) {
      binding.refusal = pending(
          claim,
          fmt::format("{}, of class {}, makes no {} {}", storage_class.provisioner, storage_class.meta.name,
                      mode_name(*mode), claim.volume_mode == "Block" ? "block device" : "file system"),
          claim.access_modes_place, is_certain);
    } else if (claim.selector && !topology_of(storage_class).empty()) {
      binding.refusal = pending(
          claim,
          "no free PersistentVolume is sure to match its selector, and none is made for a claim that has one",
          claim.selector->place, is_certain);
    } else if (std::ranges::any_of(binding.volumes,
                                   [](const Volume* volume) { return volume->node_affinity.has_value(); })) {
      binding.doubt =
          "may get a new volume or a PersistentVolume that is tied to some nodes, and only the first was "
          "tried; give those volumes a class of their own";
    }
  }

  const std::vector<ClaimRequest>& requests_;
  const Objects& objects_;
  std::map<std::string, const Volume*> by_name_;
  /// How many claims of the input name each volume.
  std::map<std::string, int> namers_;
};

}  // namespace

std::vector<Binding> bind_claims(const std::vector<ClaimRequest>& requests, const Objects& objects,
                                 bool shortcuts) {
  return ClaimBinder(requests, objects).run(shortcuts);
}

std::optional<std::int64_t> ordinal_of(const std::string& name, const Claim& pattern, const Workload& owner) {
  const std::string prefix = pattern.meta.name + "-" + owner.meta.name + "-";
  const std::int64_t ordinal =
      name.starts_with(prefix) ? parsed<std::int64_t>(name.substr(prefix.size())).value_or(-1) : -1;
  return ordinal >= owner.first_ordinal && name == prefix + std::to_string(ordinal) ? std::optional(ordinal)
                                                                                    : std::nullopt;
}

}  // namespace trawl::cluster
