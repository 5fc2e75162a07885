#include "cluster/config/pools.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cluster/manifests/groups/nodes.h"

namespace trawl::cluster {
namespace {

constexpr int most_pool_nodes = 1000;

/// As `kubectl taint` takes it: KEY=VALUE:EFFECT, or KEY:EFFECT.
Taint taint_in(const YamlField& field) {
  constexpr std::array<std::string_view, 3> effects = {"NoSchedule", "PreferNoSchedule", "NoExecute"};
  const std::string text = field.name();
  const std::size_t colon = text.rfind(':');
  const auto* const effect = std::ranges::find(effects, text.substr(colon + 1));
  const std::size_t equals = std::min(text.find('='), colon);
  if (colon == std::string::npos || equals == 0 || effect == effects.end()) {
    field.reject("must be KEY=VALUE:EFFECT or KEY:EFFECT",
                 fmt::format("the effects are {}", fmt::join(effects, ", ")));
  }
  return {text.substr(0, equals), equals == colon ? "" : text.substr(equals + 1, colon - equals - 1),
          static_cast<TaintEffect>(effect - effects.begin()), field.place()};
}

std::vector<std::string> zones_in(const YamlField& field) {
  constexpr int usual_zones = 3;
  std::vector<std::string> zones = field.is_list() ? field.names() : std::vector<std::string>();
  for (int zone = 1; !field.is_list() && zone <= std::min(field.count(usual_zones, 1), most_pool_nodes);
       ++zone) {
    zones.push_back(fmt::format("zone-{}", zone));
  }
  if (zones.empty()) {
    field.reject("may not be empty");
  }
  return zones;
}

/// All that its nodes share.
Node pattern_of(const YamlField& pool) {
  constexpr int kubelet_pod_limit = 110;
  Node node{.meta = {.kind = "Node", .labels = platform_labels(), .place = pool.place()},
            .allocatable = pool["resources"].resources()};
  for (const YamlField& label : pool["labels"].parts()) {
    // People write `gpu: true` for "true".
    node.meta.labels[label.key()] = label.is_map() || label.is_list() ? label.name() : label.scalar();
  }
  for (const char* resource : {"cpu", "memory"}) {
    if (pool[resource]) {
      node.allocatable[resource] = pool[resource].quantity();
    }
  }
  node.allocatable["pods"] = pool["pods"].count(kubelet_pod_limit) * one_unit;
  std::ranges::transform(pool["taints"].items(), std::back_inserter(node.taints), taint_in);
  return node;
}

}  // namespace

std::vector<Node> read_pools(const YamlField& pools) {
  constexpr std::size_t most_nodes = 10'000;
  std::vector<Node> nodes;
  for (const YamlField& pool : pools.fields()) {
    pool.expect_only_keys({"nodes", "zones", "cpu", "memory", "pods", "resources", "labels", "taints"},
                          "a pool");
    const int size = pool["nodes"].required().count(0, 1);
    if (size > most_pool_nodes || nodes.size() + static_cast<std::size_t>(size) > most_nodes) {
      pool["nodes"].reject(
          fmt::format("is over the limit of {} nodes in a pool, or {} in all", most_pool_nodes, most_nodes));
    }
    const Node pattern = pattern_of(pool);
    const std::vector<std::string> zones = zones_in(pool["zones"]);
    for (std::size_t index = 0; std::cmp_less(index, size); ++index) {
      Metadata& meta = nodes.emplace_back(pattern).meta;
      meta.labels[hostname_label] = meta.name = fmt::format("{}-{}", pool.key(), index + 1);
      meta.labels.emplace(zone_label, zones[index % zones.size()]);
    }
  }
  return nodes;
}

}  // namespace trawl::cluster
