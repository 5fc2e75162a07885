#include "cluster/scenarios/proof/room.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace trawl::cluster::scenarios {
namespace {

constexpr long double priceless = 1e30L;
/// Far more than the rounding of any sum, and far less than one pod in any cluster.
constexpr long double safety_margin = 1 + 1e-12L;

/// One resource that the pod asks for.
struct Need {
  const Resource* resource = nullptr;
  long double request = 0;
  /// For each of the problem's nodes, beside the DaemonSets' pods.
  std::vector<long double> left;
  /// What fills a typical node too far for the pod.
  long double filling = 1;
};

Need need_of(const ModelScope& scope, const Resource& resource, std::size_t workload, const Indices& nodes,
             const std::vector<Neighbour>& neighbours) {
  Need need{&resource, static_cast<long double>(resource.requests[workload]),
            std::vector<long double>(resource.allocatable.begin(), resource.allocatable.end())};
  for (const Neighbour& neighbour : neighbours) {
    const Workload& other = scope.workload(neighbour.workload);
    for (std::size_t node = 0; other.kind == Kind::DaemonSet && neighbour.pods > 0 && node < need.left.size();
         ++node) {
      need.left[node] -= may_go(other, node) ? resource.requests[neighbour.workload] : 0;
    }
  }
  std::vector<long double> fillings;
  for (const std::size_t node : nodes) {
    fillings.push_back(std::max(need.left[node] - need.request + 1, 1.0L));
  }
  std::ranges::sort(fillings);
  need.filling = fillings.empty() ? 1 : fillings[fillings.size() / 2];
  return need;
}

}  // namespace

Room::Room(const ModelScope& scope, std::size_t workload, const Indices& nodes,
           const std::vector<Neighbour>& neighbours) {
  std::vector<Need> needs;
  for (const std::size_t index : scope.resources) {
    if (const Resource& resource = scope.problem->resources[index]; resource.requests[workload] > 0) {
      needs.push_back(need_of(scope, resource, workload, nodes, neighbours));
    }
  }
  auto& [places, shares] = currencies_;
  places.costs = shares.costs = std::vector(scope.problem->nodes, priceless);
  for (const Need& need : needs) {
    for (const std::size_t node : nodes) {
      places.costs[node] = std::min(places.costs[node], std::floor(need.left[node] / need.request));
      shares.costs[node] = std::min(shares.costs[node], (need.left[node] - need.request + 1) / need.filling);
    }
    places.paid_by_own = 1;
    shares.paid_by_own = std::max(shares.paid_by_own, need.request / need.filling);
  }
  for (const Neighbour& neighbour : neighbours) {
    if (scope.workload(neighbour.workload).kind == Kind::DaemonSet) {
      continue;
    }
    // A node is closed by one resource, so a pod pays in the one in which it weighs most.
    long double places_taken = 0;
    long double share_taken = 0;
    for (const Need& need : needs) {
      const auto request = static_cast<long double>(need.resource->requests[neighbour.workload]);
      places_taken = std::max(places_taken, std::ceil(request / need.request));
      share_taken = std::max(share_taken, request / need.filling);
    }
    places.paid_by_neighbours += places_taken * neighbour.pods;
    shares.paid_by_neighbours += share_taken * neighbour.pods;
  }
}

bool Room::is_left(const Indices& nodes, Count closed, Count own) const {
  if (closed >= std::ssize(nodes)) {
    return false;
  }
  return std::ranges::any_of(currencies_, [&](const Currency& currency) {
    std::vector<long double> costs;
    for (const std::size_t node : nodes) {
      costs.push_back(currency.costs[node]);
    }
    // The worst is that the roomiest nodes are the closed ones.
    std::ranges::sort(costs);
    return std::accumulate(costs.begin(), costs.end() - closed, 0.0L) >
           (currency.paid_by_neighbours + currency.paid_by_own * own) * safety_margin;
  });
}

}  // namespace trawl::cluster::scenarios
