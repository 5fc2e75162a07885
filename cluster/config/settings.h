// How to read and check one release, as the flags and trawl.yaml say it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cluster/charts/render.h"
#include "cluster/ignoring/ignoring.h"

namespace trawl::cluster {

struct OutsideAnnotation {
  /// KIND/NAME or KIND/NAMESPACE/NAME.
  std::string target;
  std::string key;
  std::string value;
};

/// What is not said is empty or 0.
struct ReleaseSettings {
  /// What trawl.yaml calls it.
  std::string name;
  std::vector<std::string> paths;
  ChartOptions chart;
  std::vector<std::string> old_paths;
  /// By default as for the new chart.
  std::optional<std::vector<std::string>> old_value_files;
  std::optional<std::vector<std::string>> old_overrides;
  std::optional<Installer> installer;
  int nodes = 0;
  std::vector<Node> pool_nodes;
  std::vector<std::string> singletons;
  std::vector<OutsideAnnotation> annotations;
  std::vector<std::string> rules;
  std::uint64_t max_states = 0;
  std::optional<FailOn> fail_on;
  std::vector<std::string> ignore_files;
  std::vector<Excuse> excuses;

  /// Values, annotations and ignores are added to; the rest is replaced.
  void override_with(const ReleaseSettings& other);
};

/// The words for them, in flags and in trawl.yaml.
const std::vector<std::pair<std::string, std::optional<Installer>>>& installer_names();
const std::vector<std::pair<std::string, std::optional<FailOn>>>& fail_on_names();

/// Whether it can name a namespace or a release.
bool is_plain_name(const std::string& name);
inline constexpr const char* plain_name_rule = "one has up to 63 lower-case letters, digits and dashes";

}  // namespace trawl::cluster
