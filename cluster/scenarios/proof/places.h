// Whether a pod of one workload must find a node once all is at rest, when no pod is terminating and no Job
// is running. It knows only how many pods there can be, and lets them stand wherever they do most harm.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "cluster/scenarios/proof/room.h"

namespace trawl::cluster::scenarios {

/// A set of topologies, in which nothing stands for the nodes themselves, as for a host port.
using Separations = std::set<std::optional<std::size_t>>;

/// The topologies in a domain of which a pod of one workload keeps out a pod of the other. With
/// `must_be_sure`, only those in which it does so whatever their revisions.
Separations separations(const ModelScope& scope, std::size_t first, std::size_t second, bool must_be_sure);

/// The nodes that a pod of the workload can have when the cluster is empty, its requests aside.
Indices usable_nodes(const ModelScope& scope, std::size_t workload);

/// The nodes that are in the domains of one of the workload's constraints.
Indices counted_nodes(const ModelScope& scope, std::size_t workload, const Spread& spread);

/// Nodes by their domain. Those with none are under -1.
std::map<int, Indices> by_domain(const Problem& problem, std::optional<std::size_t> topology,
                                 const Indices& nodes);

/// How many of its pods the node has room for when it is empty.
Count places_on(const ModelScope& scope, std::size_t workload, std::size_t node);

/// Whether it selects the workload's pods and no other pods of the scope.
bool selects_only(const ModelScope& scope, const PlacementTerm& term, std::size_t workload);

/// What is known of the state in which the pod waits.
struct Standstill {
  /// The most pods of its workload that hold a node.
  Count own = 0;
  /// A node that is being drained, and whether one of those pods is known to be on it.
  std::optional<std::size_t> cordoned{};
  bool holds_own_pod = false;
  /// Some node is being drained, and it may be any.
  bool lacks_a_node = false;
  /// In a rollout, all those pods are new.
  bool has_no_old_pods = false;
  /// In a node upgrade, the most pods of its workload that have left their places, with this one.
  std::optional<Count> most_missing{};
};

class Places {
 public:
  /// The scope must outlive it. With `preempts`, a place that the pod can clear counts as free.
  Places(const ModelScope& scope, std::size_t workload, bool preempts = true);

  /// Whether the pod is sure to be bound and to start. False says nothing.
  [[nodiscard]] bool has_one(const Standstill& standstill) const;
  /// The most of its pods that can be on one node, in a scenario with one revision.
  [[nodiscard]] Count most_on_a_node() const;
  /// The most that can be on these nodes when all is healthy.
  [[nodiscard]] Count most_on(Indices nodes) const;

 private:
  /// Nodes among which the pod must find its place.
  struct Region {
    Indices nodes;
    /// Of which it is a domain; nothing for a single node.
    std::optional<std::size_t> topology;
    /// The most pods of its workload that are in it, and that are anywhere but on the cordoned node.
    Count own_inside = 0;
    Count own = 0;
    /// How many of the nodes are closed for reasons of the caller's.
    Count closed = 0;
  };

  [[nodiscard]] std::vector<Neighbour> list_neighbours(bool preempts) const;
  void list_rivals();
  void list_ties();

  [[nodiscard]] bool has_one_where_tied(const Region& all, const Standstill& standstill) const;
  [[nodiscard]] bool lets_a_pod_back(const Spread& spread, Count missing) const;
  [[nodiscard]] bool has_one_despite_spread(const Region& all, const Standstill& standstill) const;
  [[nodiscard]] bool emptiest_domain_has_one(const Spread& spread, const Region& all,
                                             const Standstill& standstill) const;
  [[nodiscard]] bool fills_nodes_evenly(const Region& all) const;
  [[nodiscard]] bool has_one_on_each_node(const Indices& nodes, Count own_inside, Count own) const;
  [[nodiscard]] bool has_one_in(const Region& region) const;

  [[nodiscard]] Count closed_by_spread(const Spread& spread, const Region& region) const;
  [[nodiscard]] Count largest_domains(std::optional<std::size_t> topology, const Indices& nodes,
                                      Count number) const;
  [[nodiscard]] Count own_selected(const PlacementTerm& term, Count own) const;
  [[nodiscard]] Count others_selected(const PlacementTerm& term) const;
  [[nodiscard]] Count most_in_a_domain(const Spread& spread) const;

  const ModelScope& scope_;
  const Problem& problem_;
  std::size_t index_;
  const Workload& workload_;
  Indices usable_;
  std::vector<Neighbour> neighbours_;
  Room room_;
  /// How many pods of other workloads each keep it out of a domain.
  std::map<std::optional<std::size_t>, Count> rivals_;
  /// Where its own pods may keep each other out, and where they surely do.
  Separations own_separations_;
  Separations sure_separations_;
  /// The topologies to one domain of which a volume or an affinity may hold it.
  std::set<std::size_t> ties_;
  bool is_tied_by_ordinal_ = false;
  /// It has a claim or an affinity of which nothing can be proved.
  bool is_beyond_counting_ = false;
};

}  // namespace trawl::cluster::scenarios
