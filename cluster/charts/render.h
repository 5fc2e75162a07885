// Has the user's own helm or kubectl render a chart or a kustomization. Both may come from a pull request, so
// no text of theirs, or of trawl.yaml, can become a flag, an address or the name of a program.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cluster/objects/input.h"

namespace trawl::cluster {

enum class Renderer : std::uint8_t { None, Helm, Kustomize };

struct ChartOptions {
  /// By default those of `helm template`, whatever the kubeconfig says.
  std::optional<std::string> release;
  std::optional<std::string> name_space;
  std::vector<std::string> value_files;
  /// As for `--set`.
  std::vector<std::string> overrides;
  std::optional<std::string> kube_version;
  std::vector<std::string> api_versions;
  bool is_upgrade = false;
};

/// A text of the input that a program made.
struct Rendering {
  Renderer renderer = Renderer::None;
  /// The chart or the kustomization.
  std::string path;
  /// What places call the text.
  std::string name;
};

Renderer renderer_for(const std::string& path);
/// Empty if the folder has none.
std::string kustomization_in(const std::string& folder);

/// Throws InputError.
InputText render(const Rendering& rendering, const ChartOptions& options);

}  // namespace trawl::cluster
