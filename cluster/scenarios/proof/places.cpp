#include "cluster/scenarios/proof/places.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>
#include <ranges>

namespace trawl::cluster::scenarios {
namespace {

bool selects(const PlacementTerm& term, std::size_t workload) {
  return std::ranges::binary_search(term.workloads, workload);
}

/// A topology that gives every node a domain of its own is the same as none.
std::optional<std::size_t> unless_by_node(const Problem& problem, std::size_t topology) {
  const Topology& key = problem.topologies[topology];
  const bool labels_all = std::ranges::all_of(key.domains, &std::optional<int>::has_value);
  return labels_all && is_per_node(key) ? std::nullopt : std::optional(topology);
}

bool labels_each(const Problem& problem, std::optional<std::size_t> topology, const Indices& nodes) {
  return !topology || !by_domain(problem, topology, nodes).contains(-1);
}

}  // namespace

Separations separations(const ModelScope& scope, std::size_t first, std::size_t second, bool must_be_sure) {
  Separations found;
  if (std::ranges::binary_search(scope.workload(first).port_clashes, second)) {
    found.insert(std::nullopt);
  }
  // Only a rollout has two revisions, and a pod with a nodeName never meets the scheduler.
  const bool has_revisions = scope.scenario == Scenario::Rollout || first != second;
  const bool is_scheduled = !scope.workload(first).node && !scope.workload(second).node;
  for (const auto& [owner, other] : {std::pair(first, second), std::pair(second, first)}) {
    for (const PlacementTerm& term : scope.workload(owner).anti_affinity) {
      const bool is_sure = is_scheduled && (term.revisions == Revisions::All ||
                                            (term.revisions == Revisions::Same && !has_revisions));
      if (selects(term, other) && (is_sure || !must_be_sure)) {
        found.insert(unless_by_node(*scope.problem, term.topology));
      }
    }
  }
  return found;
}

Indices usable_nodes(const ModelScope& scope, std::size_t workload) {
  const Problem& problem = *scope.problem;
  const Workload& own = scope.workload(workload);
  Indices nodes = scope.nodes;
  const auto drop_unlabelled = [&](const PlacementTerm& term) {
    std::erase_if(nodes, [&](std::size_t node) { return !problem.topologies[term.topology].domains[node]; });
  };
  std::erase_if(nodes, [&](std::size_t node) { return !may_go(own, node); });
  if (!own.node) {
    std::ranges::for_each(own.affinity, drop_unlabelled);
  }
  if (!own.node && own.kind != Kind::DaemonSet) {
    std::ranges::for_each(own.spread, drop_unlabelled, &Spread::term);
  }
  for (const std::size_t number : scope.claims) {
    const Claim& claim = problem.claims[number];
    if (!claim.reachable.empty() && contains(claim.workloads, workload)) {
      std::erase_if(nodes, [&](std::size_t node) { return !claim.reachable[node]; });
    }
  }
  return nodes;
}

Indices counted_nodes(const ModelScope& scope, std::size_t workload, const Spread& spread) {
  const Workload& own = scope.workload(workload);
  Indices counted = scope.nodes;
  std::erase_if(counted, [&](std::size_t node) {
    return !placement::counts_for(spread, own.spread, own.fits[node], scope.problem->topologies, node);
  });
  return counted;
}

std::map<int, Indices> by_domain(const Problem& problem, std::optional<std::size_t> topology,
                                 const Indices& nodes) {
  std::map<int, Indices> domains;
  for (const std::size_t node : nodes) {
    domains[topology ? problem.topologies[*topology].domains[node].value_or(-1) : static_cast<int>(node)]
        .push_back(node);
  }
  return domains;
}

Count places_on(const ModelScope& scope, std::size_t workload, std::size_t node) {
  Count places = std::numeric_limits<int>::max();
  for (const std::size_t index : scope.resources) {
    const Resource& resource = scope.problem->resources[index];
    if (resource.requests[workload] > 0) {
      places = std::min(places, resource.allocatable[node] / resource.requests[workload]);
    }
  }
  return places;
}

bool selects_only(const ModelScope& scope, const PlacementTerm& term, std::size_t workload) {
  const auto is_foreign = [&](std::size_t other) { return other != workload && scope.most[other] > 0; };
  return selects(term, workload) && term.revisions != Revisions::Other &&
         std::ranges::none_of(term.workloads, is_foreign);
}

Places::Places(const ModelScope& scope, std::size_t workload, bool preempts)
    : scope_(scope),
      problem_(*scope.problem),
      index_(workload),
      workload_(scope.workload(workload)),
      usable_(usable_nodes(scope, workload)),
      neighbours_(list_neighbours(preempts)),
      room_(scope, workload, usable_, neighbours_),
      own_separations_(separations(scope, workload, workload, false)),
      sure_separations_(separations(scope, workload, workload, true)) {
  std::erase_if(sure_separations_, [&](auto topology) { return !labels_each(problem_, topology, usable_); });
  list_rivals();
  list_ties();
}

std::vector<Neighbour> Places::list_neighbours(bool preempts) const {
  std::vector<bool> has_claim(scope_.most.size());
  for (const std::size_t number : scope_.claims) {
    for (const std::size_t user : problem_.claims[number].workloads) {
      has_claim[user] = true;
    }
  }
  std::vector<Neighbour> neighbours;
  for (const std::size_t other : scope_.workloads) {
    // A Job's pod that has a node finishes, unless it waits there for a volume.
    if (other != index_ && (scope_.workload(other).kind != Kind::Job || has_claim[other])) {
      const auto shares = [&](std::size_t node) { return may_go(scope_.workload(other), node); };
      const bool gives_way = preempts && outranks(workload_, scope_.workload(other));
      neighbours.push_back(
          {other, !gives_way && std::ranges::any_of(usable_, shares) ? scope_.most[other] : 0});
    }
  }
  return neighbours;
}

void Places::list_rivals() {
  for (const Neighbour& neighbour : neighbours_) {
    for (const std::optional<std::size_t> topology : separations(scope_, index_, neighbour.workload, false)) {
      // A pod can close a wider domain from a node that this workload cannot use.
      rivals_[topology] += topology ? scope_.most[neighbour.workload] : neighbour.pods;
    }
  }
}

void Places::list_ties() {
  for (const std::size_t number : scope_.claims) {
    const Claim& claim = problem_.claims[number];
    if (!contains(claim.workloads, index_)) {
      continue;
    }
    if (claim.topology && (!claim.is_per_ordinal || scope_.scenario != Scenario::Apply)) {
      is_tied_by_ordinal_ = claim.is_per_ordinal && (ties_.empty() || is_tied_by_ordinal_);
      ties_.insert(*claim.topology);
    }
    Count users = 0;
    for (const std::size_t user : claim.workloads) {
      users += scope_.most[user];
    }
    const bool is_exclusive = claim.access != Access::ManyNodes && !claim.is_per_ordinal;
    // A rollout's new pod would meet the old one, and another workload could tie the volume out of reach.
    is_beyond_counting_ |= is_exclusive ? users > 1 || scope_.scenario == Scenario::Rollout
                                        : claim.topology && users > scope_.most[index_];
  }
  for (const PlacementTerm& term : workload_.affinity) {
    is_tied_by_ordinal_ = false;
    ties_.insert(term.topology);
    is_beyond_counting_ |= !selects_only(scope_, term, index_);
  }
  is_beyond_counting_ |= ties_.size() > 1;
}

bool Places::has_one(const Standstill& standstill) const {
  if (is_beyond_counting_ || (workload_.node && scope_.scenario == Scenario::Drain)) {
    return false;
  }
  if (workload_.kind == Kind::DaemonSet || workload_.node) {
    const bool is_daemon = workload_.kind == Kind::DaemonSet;
    const Count beside = is_daemon ? (standstill.own < scope_.most[index_] ? 0 : 1) : standstill.own;
    return ties_.empty() && std::ssize(usable_) == (is_daemon ? scope_.most[index_] : 1) &&
           has_one_on_each_node(usable_, beside, standstill.own + beside);
  }
  const Standstill known = workload_.tolerates_cordon ? Standstill{standstill.own} : standstill;
  const Count own = known.own - (known.holds_own_pod ? 1 : 0);
  Region all{usable_, std::nullopt, own, own, known.lacks_a_node ? 1 : 0};
  std::erase_if(all.nodes, [&](std::size_t node) {
    const auto is_closed_from_there = [&](std::optional<std::size_t> topology) {
      return topology && problem_.topologies[*topology].domains[node] ==
                             problem_.topologies[*topology].domains[known.cordoned.value()];
    };
    return node == known.cordoned || !room_.fits_alone(node) ||
           (known.holds_own_pod && std::ranges::any_of(own_separations_, is_closed_from_there));
  });
  return ties_.empty() ? has_one_despite_spread(all, known) : has_one_where_tied(all, known);
}

Count Places::most_on_a_node() const {
  Count most = sure_separations_.empty() ? scope_.most[index_] : 1;
  for (const Spread& spread : workload_.spread) {
    most = std::min(most, most_in_a_domain(spread));
  }
  return most;
}

Count Places::most_on(Indices nodes) const {
  std::erase_if(nodes, [&](std::size_t node) { return !contains(usable_, node); });
  const auto domains = [&](std::optional<std::size_t> topology) {
    return std::ssize(by_domain(problem_, topology, nodes));
  };
  Count most = 0;
  for (const std::size_t node : nodes) {
    most += std::min(workload_.kind == Kind::DaemonSet ? 1 : Count{scope_.most[index_]},
                     places_on(scope_, index_, node));
  }
  for (const std::optional<std::size_t> separation : sure_separations_) {
    most = std::min(most, domains(separation));
  }
  for (const Spread& spread : workload_.spread) {
    if (workload_.kind != Kind::DaemonSet) {
      most = std::min(most, domains(spread.term.topology) * most_in_a_domain(spread));
    }
  }
  return std::min<Count>(most, scope_.most[index_]);
}

/// The pod may be held to any domain, so each must have a place.
bool Places::has_one_where_tied(const Region& all, const Standstill& standstill) const {
  const std::size_t topology = *ties_.begin();
  Count most_in_each = scope_.most[index_];
  for (const Spread& spread : workload_.spread) {
    if (!is_tied_by_ordinal_ || !standstill.most_missing || spread.term.topology != topology ||
        !selects_only(scope_, spread.term, index_) || !lets_a_pod_back(spread, *standstill.most_missing)) {
      return false;
    }
    most_in_each = std::min(most_in_each, most_in_a_domain(spread));
  }
  std::map<int, Indices> open = by_domain(problem_, topology, all.nodes);
  for (const auto& [domain, nodes] : by_domain(problem_, topology, usable_)) {
    Count most_here = most_in_each;
    for (const std::optional<std::size_t> separation : sure_separations_) {
      most_here = std::min(most_here, std::ssize(by_domain(problem_, separation, nodes)));
    }
    // Each ordinal's volume is where its pod once ran, so no more are tied to a domain than can run there.
    const bool holds_one = standstill.holds_own_pod && contains(nodes, standstill.cordoned.value());
    const Count inside = is_tied_by_ordinal_ ? std::min(all.own, most_here - (holds_one ? 2 : 1)) : all.own;
    if (inside >= 0 && !has_one_in({open[domain], topology, inside, all.own, all.closed})) {
      return false;
    }
  }
  return !usable_.empty();
}

/// Each pod goes back to the domain that it left, towards a spread that was allowed. So the one whose domain
/// is emptiest is let in. An ordered StatefulSet may not have created that one, and then the others that are
/// missing may all hold one domain down.
bool Places::lets_a_pod_back(const Spread& spread, Count missing) const {
  if (missing <= 1) {
    return true;
  }
  const Count size = scope_.most[index_];
  const Count domains =
      std::ssize(by_domain(problem_, spread.term.topology, counted_nodes(scope_, index_, spread)));
  const bool was_even =
      spread.max_skew == 1 && scope_.least[index_] == size && domains > 0 && size % domains == 0;
  // A constraint that honours taints overlooks the pods on a cordoned node.
  return !spread.honors_taints && (workload_.is_parallel || (was_even && missing == 2));
}

/// At most one constraint is met by going to its emptiest domain. The others just close nodes.
bool Places::has_one_despite_spread(const Region& all, const Standstill& standstill) const {
  Region free = all;
  for (const Spread& spread : workload_.spread) {
    free.closed += closed_by_spread(spread, all);
  }
  return has_one_in(free) || fills_nodes_evenly(all) ||
         std::ranges::any_of(workload_.spread, [&](const Spread& spread) {
           return emptiest_domain_has_one(spread, all, standstill);
         });
}

bool Places::emptiest_domain_has_one(const Spread& spread, const Region& all,
                                     const Standstill& standstill) const {
  const std::size_t topology = spread.term.topology;
  Indices counted = counted_nodes(scope_, index_, spread);
  if (spread.honors_taints) {
    std::erase(counted, standstill.cordoned);
  }
  const std::map<int, Indices> domains = by_domain(problem_, topology, counted);
  const std::map<int, Indices> open = by_domain(problem_, topology, all.nodes);
  if (open.empty()) {
    return false;
  }
  const Count emptiest =
      (own_selected(spread.term, all.own) + others_selected(spread.term)) / std::ssize(open);
  // A domain that counts, but that has no node for the pod, may hold the minimum down: at 0, or at 1 if it
  // is that of the cordoned node and a pod stays there.
  const bool lacks_domains = std::ssize(domains) < spread.min_domains;
  const bool stays = standstill.holds_own_pod && contains(counted, standstill.cordoned.value()) &&
                     own_selected(spread.term, 1) > 0;
  const bool stays_in_open_domain =
      stays && open.contains(problem_.topologies[topology].domains[*standstill.cordoned].value());
  const Count fewest =
      stays_in_open_domain
          ? (own_selected(spread.term, all.own + 1) + others_selected(spread.term)) / std::ssize(open)
          : emptiest;
  if (lacks_domains || open.size() < domains.size()) {
    const bool is_held_at_one =
        stays && !stays_in_open_domain && !lacks_domains && open.size() + 1 == domains.size();
    if (fewest >= spread.max_skew + Count{is_held_at_one ? 1 : 0}) {
      return false;
    }
  }
  const auto each_has_one_with = [&](Count inside) {
    return std::ranges::all_of(open, [&](const auto& domain) {
      Region region{domain.second, topology, std::min(inside, all.own), all.own, all.closed};
      for (const Spread& other : workload_.spread) {
        region.closed += &other == &spread ? 0 : closed_by_spread(other, region);
      }
      return has_one_in(region);
    });
  };
  if (!selects(spread.term, index_) || spread.term.revisions == Revisions::Other) {
    return each_has_one_with(all.own);
  }
  const bool overlooks_old = spread.term.revisions == Revisions::Same &&
                             scope_.scenario == Scenario::Rollout && !standstill.has_no_old_pods;
  const Count old = overlooks_old ? most_in_a_domain(spread) : 0;
  if (each_has_one_with(fewest + old)) {
    return true;
  }
  if (!overlooks_old || lacks_domains || open.size() < domains.size() ||
      !selects_only(scope_, spread.term, index_)) {
    return false;
  }
  // Old pods may help to fill the emptiest domain. But each of the others must then be full too, or ahead by
  // the skew, and that may take more pods than there are.
  const auto numbers = std::views::iota(Count{0}, fewest + old + 1);
  const Count full = *std::ranges::partition_point(numbers, each_has_one_with);
  const Count elsewhere = std::min(full, std::max<Count>(full - old, 0) + spread.max_skew);
  return all.own < full + (std::ssize(open) - 1) * elsewhere;
}

/// Pods that are only ever added keep within the skew by node. If the domains of the other constraint are
/// equally large, the emptiest of them then cannot have all its nodes that far ahead of some node elsewhere.
bool Places::fills_nodes_evenly(const Region& all) const {
  const std::vector<Spread>& both = workload_.spread;
  const auto is_by_node = [&](const Spread& spread) {
    return is_per_node(problem_.topologies[spread.term.topology]);
  };
  const auto only_grows_evenly = [&](const Spread& spread) {
    const std::map<int, Indices> domains = by_domain(problem_, spread.term.topology, all.nodes);
    const auto is_equal = [&](const auto& domain) {
      return domain.second.size() * domains.size() == all.nodes.size();
    };
    const bool only_grows = scope_.scenario == Scenario::Apply ||
                            (scope_.scenario == Scenario::Rollout && workload_.kind == Kind::Deployment &&
                             spread.term.revisions == Revisions::Same);
    return only_grows && selects_only(scope_, spread.term, index_) &&
           counted_nodes(scope_, index_, spread) == all.nodes && std::ssize(domains) >= spread.min_domains &&
           std::ranges::all_of(domains, is_equal);
  };
  if (both.size() != 2 || std::ranges::none_of(both, is_by_node) ||
      !std::ranges::all_of(both, only_grows_evenly)) {
    return false;
  }
  const Count average = (scope_.most[index_] - 1) / std::ssize(all.nodes);
  const Count old =
      scope_.scenario == Scenario::Apply ? 0 : most_in_a_domain(*std::ranges::find_if(both, is_by_node));
  return has_one_on_each_node(all.nodes, average + old, all.own);
}

bool Places::has_one_on_each_node(const Indices& nodes, Count own_inside, Count own) const {
  return std::ranges::all_of(nodes, [&](std::size_t node) {
    // No domain is named, and `own_inside` holds of the node alone.
    return room_.fits_alone(node) && has_one_in({{node}, std::nullopt, own_inside, own});
  });
}

bool Places::has_one_in(const Region& region) const {
  const bool minds_old_pods = !workload_.port_clashes.empty() ||
                              std::ranges::any_of(workload_.anti_affinity, [](const PlacementTerm& term) {
                                return term.revisions != Revisions::Same;
                              });
  std::map<std::optional<std::size_t>, Count> pods = rivals_;
  for (const std::optional<std::size_t> topology : own_separations_) {
    // A wider domain that a pod closes takes in its node.
    const auto is_wider = [&](std::optional<std::size_t> other) { return other.has_value(); };
    if (topology || std::ranges::none_of(sure_separations_, is_wider)) {
      const Count own = !topology || topology == region.topology ? region.own_inside : region.own;
      pods[topology] += minds_old_pods ? own : std::min<Count>(own, scope_.most[index_] - 1);
    }
  }
  Count closed = region.closed;
  for (const auto& [topology, number] : pods) {
    closed += largest_domains(topology, region.nodes, number);
  }
  // Pods that close their nodes take no room on the others.
  return room_.is_left(region.nodes, closed, sure_separations_.empty() ? region.own_inside : 0);
}

/// However low the minimum is, only a domain with maxSkew pods refuses one more.
Count Places::closed_by_spread(const Spread& spread, const Region& region) const {
  const bool is_by_node = is_per_node(problem_.topologies[spread.term.topology]);
  const Count pods =
      own_selected(spread.term, is_by_node ? region.own_inside : region.own) + others_selected(spread.term);
  // A pod that stays on a cordoned node counts for the rest of its domain.
  const Count staying = !is_by_node && scope_.scenario == Scenario::Drain ? 1 : 0;
  return largest_domains(spread.term.topology, region.nodes, (pods + staying) / spread.max_skew);
}

/// How many of the nodes are in the largest `number` domains.
Count Places::largest_domains(std::optional<std::size_t> topology, const Indices& nodes, Count number) const {
  if (!topology || number <= 0) {
    return std::clamp<Count>(number, 0, std::ssize(nodes));
  }
  std::vector<Count> sizes;
  for (const auto& [domain, members] : by_domain(problem_, topology, nodes)) {
    sizes.push_back(domain < 0 ? 0 : std::ssize(members));
  }
  std::ranges::sort(sizes, std::greater{});
  return std::accumulate(sizes.begin(), sizes.begin() + std::min(number, std::ssize(sizes)), Count{0});
}

/// Of `own` pods. While a new pod waits, fewer than all of the new ones have a node.
Count Places::own_selected(const PlacementTerm& term, Count own) const {
  if (!selects(term, index_) ||
      (term.revisions == Revisions::Other && scope_.scenario != Scenario::Rollout)) {
    return 0;
  }
  return term.revisions == Revisions::Same ? std::min<Count>(own, scope_.most[index_] - 1) : own;
}

Count Places::others_selected(const PlacementTerm& term) const {
  Count pods = 0;
  for (const std::size_t other : term.workloads) {
    pods += other == index_ ? 0 : scope_.most[other];
  }
  return pods;
}

/// When its last pod came, some domain had no more than an even share of the others.
Count Places::most_in_a_domain(const Spread& spread) const {
  const Count size = scope_.most[index_];
  const Count domains =
      std::ssize(by_domain(problem_, spread.term.topology, counted_nodes(scope_, index_, spread)));
  // A constraint that honours taints overlooks a cordoned node, and the pods on it.
  const bool may_overlook = spread.honors_taints && scope_.scenario == Scenario::Drain;
  const bool is_by_node = is_per_node(problem_.topologies[spread.term.topology]);
  if (workload_.node || !selects_only(scope_, spread.term, index_) || (may_overlook && !is_by_node)) {
    return size;
  }
  return std::min(size, (size - 1) / std::max<Count>(domains - (may_overlook ? 1 : 0), 1) + spread.max_skew);
}

}  // namespace trawl::cluster::scenarios
