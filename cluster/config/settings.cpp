#include "cluster/config/settings.h"

namespace trawl::cluster {

void ReleaseSettings::override_with(const ReleaseSettings& other) {
  const auto add = [](auto& list, const auto& more) { list.insert(list.end(), more.begin(), more.end()); };
  const auto take = [](auto& value, const auto& given) { value = given ? given : value; };
  const auto take_list = [](auto& list, const auto& given) { list = given.empty() ? list : given; };
  take_list(name, other.name);
  take_list(paths, other.paths);
  take(chart.release, other.chart.release);
  take(chart.name_space, other.chart.name_space);
  add(chart.value_files, other.chart.value_files);
  add(chart.overrides, other.chart.overrides);
  take(chart.kube_version, other.chart.kube_version);
  add(chart.api_versions, other.chart.api_versions);
  take_list(old_paths, other.old_paths);
  take(old_value_files, other.old_value_files);
  take(old_overrides, other.old_overrides);
  take(installer, other.installer);
  take(nodes, other.nodes);
  if (other.nodes != 0 || !other.pool_nodes.empty()) {
    pool_nodes = other.pool_nodes;
  }
  add(singletons, other.singletons);
  add(annotations, other.annotations);
  take_list(rules, other.rules);
  take(max_states, other.max_states);
  take(fail_on, other.fail_on);
  add(ignore_files, other.ignore_files);
  add(excuses, other.excuses);
}

const std::vector<std::pair<std::string, std::optional<Installer>>>& installer_names() {
  static const std::vector<std::pair<std::string, std::optional<Installer>>> names = {
      {"helm", Installer::Helm}, {"argocd", Installer::ArgoCd}, {"kubectl", Installer::Kubectl}};
  return names;
}

const std::vector<std::pair<std::string, std::optional<FailOn>>>& fail_on_names() {
  static const std::vector<std::pair<std::string, std::optional<FailOn>>> names = {
      {"error", FailOn{}},
      {"warning", FailOn{.warnings = true}},
      {"new", FailOn{.only_new = true}},
      {"new-warning", FailOn{.warnings = true, .only_new = true}}};
  return names;
}

bool is_plain_name(const std::string& name) {
  constexpr std::size_t longest = 63;
  return !name.empty() && name.size() <= longest && !name.starts_with('-') && !name.ends_with('-') &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos;
}

}  // namespace trawl::cluster
