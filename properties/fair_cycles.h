// The search for fair cycles in a finished graph.
//
// A caller with a condition of its own on cycles can strike edges from a component, and pass the rest to
// `components_within`.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "properties/bad_region.h"
#include "properties/components.h"
#include "properties/labelled_graph.h"

namespace trawl::properties {

/// Strongly connected, with at least one edge. Both lists are ascending.
struct FairComponent {
  std::vector<Vertex> vertices;
  std::vector<Edge> edges;
};

/// Its arguments must outlive it.
struct FairCycles {
  const LabelledGraph& graph;
  const Fairness& fairness;
  /// A cycle counts only if it visits one of these.
  const std::vector<bool>& witnesses;
  Standard standard = Standard::Owed;
  Poll poll;

  /// The largest components among `members` that have a witness, and whose tour is fair. They are disjoint,
  /// ordered by their first vertex, and every fair cycle through a witness lies within one of them.
  [[nodiscard]] std::vector<FairComponent> components_among(const std::vector<bool>& members) const;
  /// The same, among parts that are each known to be strongly connected.
  [[nodiscard]] std::vector<FairComponent> components_of(const Partition& connected) const;
  /// The same, for the subgraph of these edges, which are ascending.
  [[nodiscard]] std::vector<FairComponent> components_within(std::span<const Edge> edges) const;

  /// A short fair cycle through a witness, from `start` back to it, within one of those components.
  [[nodiscard]] std::vector<Edge> cycle_from(Vertex start, const FairComponent& component) const;
  /// The same from anywhere in the component, which may be shorter still. It is sought near `near`.
  [[nodiscard]] std::vector<Edge> cycle_near(Vertex near, const FairComponent& component) const;
};

/// A bad run. It stands still at the end of its stem if its cycle is empty.
struct Lasso {
  Stem stem;
  std::vector<Edge> cycle;
};

/// A short bad run whose cycle is in `component`, which `cycles` found among the region's members.
Lasso lasso_into(const FairComponent& component, const FairCycles& cycles, const BadRegion& region);

}  // namespace trawl::properties
