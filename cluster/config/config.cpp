#include "cluster/config/config.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <filesystem>

#include "cluster/config/pools.h"
#include "support/diagnostic.h"
#include "support/quantities.h"
#include "support/repository.h"

namespace trawl::cluster {
namespace {

namespace fs = std::filesystem;

constexpr int config_format = 1;
constexpr const char* config_name = "trawl.yaml";

std::vector<std::string> shared_keys_and(std::vector<std::string> keys) {
  keys.insert(keys.end(),
              {"namespace", "installer", "kube-version", "api-versions", "nodes", "pools", "singletons",
               "annotate", "rules", "max-states", "fail-on", "ignore", "ignore-files"});
  return keys;
}

fs::path folder_of(const std::string& file) {
  return fs::path(file).has_parent_path() ? fs::path(file).parent_path() : ".";
}

/// One text stands for a list of it.
std::vector<YamlField> one_or_more(const YamlField& field) {
  return field.is_list() || !field ? field.items() : std::vector{field};
}

std::vector<std::string> texts_in(const YamlField& field) {
  std::vector<std::string> texts;
  for (const YamlField& item : one_or_more(field)) {
    texts.push_back(item.text());
  }
  return texts;
}

/// Numbers and booleans too, as they are written.
std::string word_in(const YamlField& field) {
  return field.is_map() || field.is_list() ? field.text() : field.scalar();
}

std::optional<std::string> plain_name_in(const YamlField& field) {
  if (field && !is_plain_name(word_in(field))) {
    field.reject("is not a name", plain_name_rule);
  }
  return field ? std::optional(field.scalar()) : std::nullopt;
}

template <typename Value>
Value choice_in(const YamlField& field, const std::vector<std::pair<std::string, Value>>& choices) {
  std::vector<std::string> words;
  for (const auto& [word, value] : choices) {
    if (word == field.text()) {
      return value;
    }
    words.push_back(word);
  }
  if (field) {
    field.reject(fmt::format("must be one of {}", fmt::join(words, ", ")), did_you_mean(field.text(), words));
  }
  return {};
}

/// A list of KEY=VALUE as `--set` takes them, or a map in which each value is one value.
std::vector<std::string> overrides_in(const YamlField& field) {
  if (!field.is_map()) {
    return texts_in(field);
  }
  std::vector<std::string> overrides;
  for (const YamlField& entry : field.fields()) {
    const std::string value = entry ? boost::replace_all_copy(word_in(entry), "\\", "\\\\") : "null";
    overrides.push_back(entry.key() + "=" + boost::replace_all_copy(value, ",", "\\,"));
  }
  return overrides;
}

class ConfigReader {
 public:
  explicit ConfigReader(const std::string& path)
      : folder_(folder_of(path)), root_(repository_root(folder_)) {}

  void read(const YamlField& document, Config& config) const {
    document.expect_format(config_format, "a trawl.yaml");
    document.expect_only_keys(shared_keys_and({"format", "releases"}), config_name);
    config.shared = shared_settings(document);
    for (const YamlField& entry : document["releases"].items()) {
      ReleaseSettings release = config.shared;
      release.override_with(release_settings(entry));
      if (std::ranges::count(config.releases, release.name, &ReleaseSettings::name) != 0) {
        entry["name"].reject("is that of an earlier release too",
                             "'helm-release' gives two of them one name in Helm");
      }
      config.releases.push_back(std::move(release));
    }
  }

 private:
  [[nodiscard]] std::vector<std::string> paths_in(const YamlField& field) const {
    std::vector<std::string> paths;
    for (const YamlField& item : one_or_more(field)) {
      std::error_code error;
      const fs::path path = fs::proximate(fs::absolute(folder_ / item.name()), error);
      // Git's own folder may hold a token.
      const fs::path inner = path_within(root_, path);
      if (item.name().empty() || item.name().find('\0') != std::string::npos || inner.empty() ||
          std::ranges::count(inner, fs::path(".git")) != 0) {
        item.reject("must be a path within the repository", "give any other on the command line");
      }
      paths.push_back(path == "-" ? "./-" : path.string());
    }
    return paths;
  }

  [[nodiscard]] ReleaseSettings shared_settings(const YamlField& map) const {
    constexpr int most_nodes = 1000;
    ReleaseSettings settings{.chart = {.name_space = plain_name_in(map["namespace"]),
                                       .api_versions = texts_in(map["api-versions"])},
                             .installer = choice_in(map["installer"], installer_names()),
                             .nodes = map["nodes"].count(0, 1),
                             .pool_nodes = read_pools(map["pools"]),
                             .singletons = texts_in(map["singletons"]),
                             .rules = texts_in(map["rules"]),
                             .max_states = parse_count(word_in(map["max-states"])).value_or(0),
                             .fail_on = choice_in(map["fail-on"], fail_on_names()),
                             .ignore_files = paths_in(map["ignore-files"]),
                             .excuses = read_excuses(map["ignore"])};
    if (map["kube-version"]) {
      settings.chart.kube_version = word_in(map["kube-version"]);
    }
    if (settings.nodes > most_nodes || (settings.nodes != 0 && map["pools"])) {
      map["nodes"].reject(fmt::format("may be {} at most, and is not for use with pools", most_nodes));
    }
    if (map["max-states"] && settings.max_states == 0) {
      map["max-states"].reject("must be a count such as 1M");
    }
    for (const YamlField& rule : one_or_more(map["rules"])) {
      if (std::ranges::count(rule_descriptions(), rule.text(), &RuleDescription::name) == 0) {
        rule.reject("names no rule");
      }
    }
    for (const YamlField& target : map["annotate"].fields()) {
      for (const YamlField& annotation : target.fields()) {
        settings.annotations.push_back({target.key(), annotation.key(), word_in(annotation)});
      }
    }
    return settings;
  }

  [[nodiscard]] ReleaseSettings release_settings(const YamlField& entry) const {
    entry.expect_only_keys(
        shared_keys_and({"name", "path", "helm-release", "values", "set", "from", "from-values", "from-set"}),
        "a release");
    ReleaseSettings settings = shared_settings(entry);
    settings.name = plain_name_in(entry["name"].required()).value_or("");
    settings.paths = paths_in(entry["path"].required());
    if (settings.paths.empty()) {
      entry["path"].reject("may not be empty");
    }
    settings.chart.release = plain_name_in(entry["helm-release"]).value_or(settings.name);
    settings.chart.value_files = paths_in(entry["values"]);
    settings.chart.overrides = overrides_in(entry["set"]);
    settings.old_paths = paths_in(entry["from"]);
    if (entry["from-values"]) {
      settings.old_value_files = paths_in(entry["from-values"]);
    }
    if (entry["from-set"]) {
      settings.old_overrides = overrides_in(entry["from-set"]);
    }
    return settings;
  }

  fs::path folder_;
  fs::path root_;
};

/// The releases of `config`, as far as `folder` has their files.
std::vector<ReleaseSettings> mirrored(const Config& config, const fs::path& folder) {
  const auto mirror = [&](std::vector<std::string>& paths) {
    for (std::string& path : paths) {
      path = (folder / fs::proximate(path, folder_of(config.path))).lexically_normal().string();
    }
    std::erase_if(paths, [](const std::string& path) { return !fs::exists(path); });
  };
  std::vector<ReleaseSettings> releases = config.releases;
  for (ReleaseSettings& release : releases) {
    mirror(release.paths);
    mirror(release.chart.value_files);
  }
  std::erase_if(releases, [](const ReleaseSettings& release) { return release.paths.empty(); });
  return releases;
}

}  // namespace

std::optional<std::string> find_config() {
  const fs::path root = repository_root(".");
  std::error_code error;
  for (fs::path folder = "."; !path_within(root, folder).empty(); folder /= "..") {
    if (fs::exists(fs::symlink_status(folder / config_name, error))) {
      return (folder / config_name).lexically_normal().string();
    }
    if (fs::equivalent(folder, root, error)) {
      break;
    }
  }
  return std::nullopt;
}

Config read_config(const std::string& path) {
  const SourcePtr source = read_text(path);
  Config config{path};
  int documents = 0;
  yaml::read_documents(*source, [&](const yaml::Value& value) {
    if (const YamlField document(value); document) {
      if (++documents > 1) {
        document.reject("is a second one", "trawl.yaml has one document");
      }
      ConfigReader(path).read(document, config);
    }
  });
  if (documents == 0) {
    throw InputError({{}, fmt::format("{} is empty", path), "it starts with 'format: 1'"});
  }
  return config;
}

bool take_old_releases(const std::string& checkout, Config& config) {
  std::error_code error;
  fs::path folder =
      fs::path(checkout) / path_within(repository_root(folder_of(config.path)), folder_of(config.path));
  folder = (fs::is_directory(folder, error) ? folder : fs::path(checkout)).lexically_normal();
  if (!fs::is_directory(folder, error)) {
    return false;
  }
  const fs::path old_config = folder / fs::path(config.path).filename();
  std::vector<ReleaseSettings> olds = mirrored(config, folder);
  // What the old file says of a release comes first. One that it does not list may run all the same.
  if (fs::is_regular_file(old_config, error)) {
    const std::vector<ReleaseSettings> listed = read_config(old_config).releases;
    olds.insert(olds.begin(), listed.begin(), listed.end());
  }
  bool has_found = false;
  for (ReleaseSettings& release : config.releases) {
    if (const auto old = std::ranges::find(olds, release.name, &ReleaseSettings::name); old != olds.end()) {
      release.old_paths = old->paths;
      release.old_value_files = old->chart.value_files;
      release.old_overrides = old->chart.overrides;
      has_found = true;
    }
  }
  return has_found;
}

}  // namespace trawl::cluster
