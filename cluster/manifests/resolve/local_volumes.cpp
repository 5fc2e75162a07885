#include "cluster/manifests/resolve/local_volumes.h"

#include <algorithm>
#include <set>
#include <string>

#include "cluster/placement/fit.h"

namespace trawl::cluster {
namespace {

using VolumeSet = std::set<std::size_t>;

/// The nodes that the volumes name, as far as their names rule them in for the pod. Empty unless each volume
/// is tied to nodes by name alone.
std::vector<Node> named_hosts(const std::vector<Bid*>& bids, PodSpec pod, const Objects& objects) {
  std::set<std::string> names;
  for (const Bid* bid : bids) {
    for (const auto& [index, rank] : bid->ranks) {
      for (const NodeTerm& term : objects.volumes[index].node_affinity.value_or(std::vector{NodeTerm()})) {
        const std::vector<Requirement>& needs = term.labels.requirements;
        if (needs.size() != 1 || needs[0].key != hostname_label || needs[0].op != Requirement::Operator::In) {
          return {};
        }
        names.insert(needs[0].values.begin(), needs[0].values.end());
      }
    }
  }
  // A made-up node gets whatever other labels its pods ask for.
  const auto relax = [](Selector& selector) {
    for (Requirement& each : selector.requirements) {
      if (each.key != hostname_label) {
        each = {hostname_label, Requirement::Operator::Exists, {}};
      }
    }
  };
  relax(pod.node_selector);
  if (pod.node_affinity) {
    std::ranges::for_each(*pod.node_affinity, relax, &NodeTerm::labels);
  }
  std::vector<Node> hosts;
  for (const std::string& name : names) {
    Node host{.meta = {.name = name, .labels = {{hostname_label, name}}}};
    if (fit_of(pod, WorkloadKind::Pod, host).is_selected) {
      hosts.push_back(std::move(host));
    }
  }
  return hosts;
}

VolumeSet volumes_on(const Node& node, const Bid& bid, const Objects& objects) {
  VolumeSet volumes;
  for (const auto& [index, rank] : bid.ranks) {
    const auto& affinity = objects.volumes[index].node_affinity;
    if (!affinity || any_matches(*affinity, node)) {
      volumes.insert(index);
    }
  }
  return volumes;
}

/// A pod takes one of a claim's volumes for each of its claims that has no others.
std::int64_t pods_served(const std::vector<VolumeSet>& offers) {
  std::int64_t pods = INT64_MAX;
  for (const VolumeSet& offer : offers) {
    const auto is_confined = [&](const VolumeSet& other) { return std::ranges::includes(offer, other); };
    pods = std::min<std::int64_t>(pods, std::ssize(offer) / std::ranges::count_if(offers, is_confined));
  }
  return pods;
}

}  // namespace

std::optional<std::int64_t> keep_usable_volumes(const std::vector<Bid*>& bids, const Workload& user,
                                                const Objects& objects) {
  const bool is_made_up = objects.nodes.empty();
  const std::vector<Node> hosts = is_made_up ? named_hosts(bids, user.pod, objects) : std::vector<Node>();
  std::optional<std::int64_t> places;
  VolumeSet usable;
  for (const Node& node : is_made_up ? hosts : objects.nodes) {
    if (const Fit fit = is_made_up ? Fit() : fit_of(user, node); !fit.is_selected || !fit.is_tolerated) {
      continue;
    }
    std::vector<VolumeSet> offers;
    offers.reserve(bids.size());
    for (const Bid* bid : bids) {
      offers.push_back(volumes_on(node, *bid, objects));
    }
    if (std::ranges::all_of(offers, &VolumeSet::empty)) {
      continue;
    }
    const std::int64_t pods = pods_served(offers);
    places = places.value_or(0) + pods;
    for (std::size_t index = 0; pods > 0 && index < offers.size(); ++index) {
      usable.merge(offers[index]);
    }
  }
  for (Bid* bid : bids) {
    std::erase_if(bid->ranks, [&](const auto& entry) { return places > 0 && !usable.contains(entry.first); });
  }
  return places;
}

}  // namespace trawl::cluster
