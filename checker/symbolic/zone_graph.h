// Symbolic states, found level by level. Nodes are numbered alike on any number of threads.
#pragma once

#include <deque>
#include <functional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "checker/symbolic/automaton/automaton.h"

namespace trawl::checker::symbolic {

/// What the search for cycles knows of a node. Nodes merge only if their labels are the same.
struct Label;

/// How a node is entered.
struct NodeEntry {
  /// Null for a node that only looks more closely at its parent, which then belongs to another graph.
  const Transition* edge = nullptr;
  /// Whether an edge that only restarts timers must give one a new value.
  bool must_change = false;
};

/// Each point of a node can be reached from a point of its parent, by `entry` and then by waiting.
struct ZoneNode {
  const Location* location = nullptr;
  const Zone* zone = nullptr;
  const Label* label = nullptr;
  /// Null for an initial node.
  const ZoneNode* parent = nullptr;
  NodeEntry entry;
  bool can_wait = false;
  std::uint32_t number = 0;
};

/// Calls `visit(edge, zone)` with each edge that some point of `node` can take, time included, and the points
/// that it leads to.
template <class Visit>
void for_each_step(Automaton& automaton, const ZoneNode& node, const Visit& visit) {
  Zones& zones = automaton.context().zones;
  for (const Transition& edge : automaton.behaviour(node.location).edges) {
    if (const Zone* zone = zones.apply(node.zone, edge.effect)) {
      visit(edge, zone);
    }
  }
  if (node.can_wait) {
    for (const Tick& tick : zones.ticks(node.zone)) {
      const Transition& edge = automaton.passage(node.location, tick.expiring).edge;
      visit(edge, zones.rename(tick.zone, edge.effect));
    }
  }
}

/// Whether it is a unit of time in which no timer expires.
inline bool only_waits(const Transition& edge) {
  return edge.instance == ir::time_passes && edge.effect->ends.empty();
}

struct ZoneLink {
  std::uint32_t source = 0;
  std::uint32_t target = 0;
  NodeEntry entry;
};

enum class Merging : std::uint8_t {
  /// A node stands for those that it includes. No links are kept.
  Inclusion,
  /// The same, with links. Every run has a path in the graph, but a cycle of the graph may be no run.
  InclusionWithLinks,
  /// Each point of a link's target can be reached from a point of its source, so every cycle is a run.
  Equality,
};

class ZoneGraph {
 public:
  /// Appends nodes, all but their numbers filled in. It is called from several threads at once.
  using Successors = std::function<void(const ZoneNode&, std::vector<ZoneNode>&)>;

  ZoneGraph(const SymbolicContext& context, Merging merging) : context_(context), merging_(merging) {}

  /// Makes the first level from what `seeds_of` gives for each of `sources`.
  void begin(std::span<const ZoneNode* const> sources, const Successors& seeds_of);
  /// Expands the last level into a new one. Throws Undecidable instead if the graph is past its budget.
  void advance(const Successors& successors);

  [[nodiscard]] const std::deque<ZoneNode>& nodes() const { return nodes_; }
  /// The last level, which is not expanded yet.
  [[nodiscard]] const std::vector<const ZoneNode*>& frontier() const { return frontier_; }
  /// By ascending source.
  [[nodiscard]] const std::vector<ZoneLink>& links() const { return links_; }

 private:
  struct Arrival;
  struct Group;
  struct Shelved {
    const Zone* zone = nullptr;
    const ZoneNode* node = nullptr;
  };
  /// The nodes of one location and label that no later one stands for.
  using Shelf = std::vector<Shelved>;

  std::vector<Arrival> gather(std::span<const ZoneNode* const> sources, const Successors& successors,
                              bool links);
  void add_level(std::vector<Arrival>& arrivals);
  void merge_group(Group& group);
  bool stands_for(const Zone* zone, const Zone* other) const;
  const ZoneNode* find(const ZoneNode& node, std::uint64_t& comparisons) const;
  void require_budget() const;

  const SymbolicContext& context_;
  Merging merging_;
  std::deque<ZoneNode> nodes_;
  std::vector<const ZoneNode*> frontier_;
  std::vector<ZoneLink> links_;
  std::unordered_map<MemoKey, Shelf, HashByMember> shelves_;
  std::unordered_set<const Zone*> distinct_zones_;
  std::uint64_t comparisons_ = 0;
};

}  // namespace trawl::checker::symbolic
