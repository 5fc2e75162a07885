// Where each claim's volume comes from, in the order of the volume binder: a volume that the claim names or
// that is reserved for it, then the free volumes that suit it, then its class's provisioner.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cluster/objects/objects.h"

namespace trawl::cluster {

/// A claim, or the claims that are made from a template.
struct ClaimRequest {
  const Claim* claim = nullptr;
  /// The StatefulSet of a claim template.
  const Workload* owner = nullptr;
  /// How many there are for sure, and at most. A template's leave out those that the input has as objects.
  std::int64_t least = 1;
  std::int64_t most = 1;
  /// The workloads that mount it.
  std::vector<const Workload*> users{};
  /// What its class is taken to be, if that is not in the input.
  const StorageClass* supposed_class = nullptr;
};

struct Binding {
  enum class Source : std::uint8_t {
    /// Among `volumes`.
    Input,
    Provisioner,
    /// Someone has to make a PersistentVolume, and the input does not show it.
    MissingVolume,
    /// The class is not in the input.
    UsualClass,
  };
  Source source = Source::UsualClass;
  const StorageClass* storage_class = nullptr;
  /// Those that it may get.
  std::vector<const Volume*> volumes;
  /// Whether the volume is chosen only when the scheduler places a pod.
  bool waits_for_scheduler = false;
  std::optional<Refusal> refusal;
  /// What the input leaves open, and how to settle it; or empty.
  std::string doubt;
};

/// One for each request.
std::vector<Binding> bind_claims(const std::vector<ClaimRequest>& requests, const Objects& objects,
                                 bool shortcuts);

/// The ordinal for which the StatefulSet gives this name to a claim of the template, if it does.
std::optional<std::int64_t> ordinal_of(const std::string& name, const Claim& pattern, const Workload& owner);

}  // namespace trawl::cluster
