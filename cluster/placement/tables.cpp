#include "cluster/placement/tables.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "cluster/objects/quantity.h"

namespace trawl::cluster::placement {

NodeDemands Tabulator::constraints(std::size_t owner) {
  const PodTemplate& given = pods_.templates()[owner];
  const PodSpec& pod = *given.pod;
  NodeDemands row{.port_clashes = pods_.port_clashes(owner)};
  for (const Node& node : nodes_) {
    row.fits.push_back(fit_of(pod, given.kind, node));
  }
  Revisions attracting = Revisions::All;
  for (const PodAffinityTerm& term : pod.affinity) {
    attracting = attracting == Revisions::All ? revisions_of(given, term) : attracting;
  }
  for (const PodAffinityTerm& term : pod.affinity) {
    row.affinity.push_back({topology(term.topology_key), pods_.attracting(owner), attracting});
  }
  for (const PodAffinityTerm& term : pod.anti_affinity) {
    row.anti_affinity.push_back(term_row(owner, term));
  }
  for (const SpreadConstraint& spread : pod.spread) {
    row.spread.push_back({term_row(owner, as_term(spread)), spread.max_skew, spread.min_domains,
                          spread.honor_node_affinity, spread.honor_taints});
  }
  return row;
}

Resource Tabulator::resource(const std::string& name) const {
  Resource row;
  for (const PodTemplate& each : pods_.templates()) {
    row.requests.push_back(request_of(*each.pod, name));
  }
  const std::int64_t unit = divide_by_common_factor(row.requests);
  for (const Node& node : nodes_) {
    row.allocatable.push_back(allocatable(node, name).value_or(largest_quantity) / unit);
  }
  return row;
}

std::size_t Tabulator::topology(const std::string& key) {
  const auto [entry, is_new] = topology_of_key_.emplace(key, topologies_.size());
  if (!is_new) {
    return entry->second;
  }
  std::map<std::string, int> numbers;
  Topology& added = topologies_.emplace_back();
  for (const Node& node : nodes_) {
    std::optional<int>& domain = added.domains.emplace_back();
    if (const auto label = node.meta.labels.find(key); label != node.meta.labels.end()) {
      domain = numbers.emplace(label->second, static_cast<int>(numbers.size())).first->second;
    }
  }
  return entry->second;
}

PlacementTerm Tabulator::term_row(std::size_t owner, const PodAffinityTerm& term) {
  return {topology(term.topology_key), pods_.selected(owner, term),
          revisions_of(pods_.templates()[owner], term)};
}

bool is_per_node(const Topology& topology) {
  std::set<int> seen;
  return std::ranges::all_of(
      topology.domains, [&](std::optional<int> domain) { return !domain || seen.insert(*domain).second; });
}

bool counts_for(const Spread& spread, const std::vector<Spread>& all, const Fit& fit,
                const std::vector<Topology>& topologies, std::size_t node) {
  const auto has_key = [&](const Spread& each) {
    return topologies[each.term.topology].domains[node].has_value();
  };
  return std::ranges::all_of(all, has_key) && (fit.is_selected || !spread.honors_affinity) &&
         (fit.is_tolerated || !spread.honors_taints);
}

std::int64_t divide_by_common_factor(std::vector<std::int64_t>& amounts) {
  std::int64_t unit = 0;
  for (const std::int64_t amount : amounts) {
    unit = std::gcd(unit, amount);
  }
  unit = std::max<std::int64_t>(unit, 1);
  for (std::int64_t& amount : amounts) {
    amount /= unit;
  }
  return unit;
}

}  // namespace trawl::cluster::placement
