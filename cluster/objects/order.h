// The order in which Helm, Argo CD or kubectl applies the objects of a release.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cluster/objects/objects.h"

namespace trawl::cluster {

enum class Operation : std::uint8_t { Install, Upgrade };

/// The installer applies all objects of a stage, and waits for them before it starts the next.
struct ApplyStage {
  enum class Phase : std::uint8_t { Before, Main, After };
  Phase phase = Phase::Main;
  /// A hook's weight, or Argo CD's wave.
  int wave = 0;
  /// Helm runs its hooks one at a time: those of one weight by name, and then by kind.
  std::string hook_name;
  int hook_kind = 0;

  auto operator<=>(const ApplyStage&) const = default;
};

/// The words of an annotation that holds a list, in lower case.
std::set<std::string> listed_in(const Metadata& meta, const std::string& annotation);
/// Helm takes a weight that is no number for 0.
int hook_weight(const Metadata& meta);
bool is_hook(const Metadata& meta, Installer installer);
/// The earliest first. A hook may have several, or none.
std::vector<ApplyStage> stages_of(const Metadata& meta, Installer installer, Operation operation);

/// Sets the installer, and turns each `apply_order` from an index of `documents` into the order of an
/// upgrade.
void settle_order(Objects& objects, std::optional<Installer> wanted);

}  // namespace trawl::cluster
