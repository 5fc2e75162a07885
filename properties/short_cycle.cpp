// Short fair cycles within a fair component.
//
// The shortest is NP-hard to find, so there are two searches. The greedy one always succeeds: it walks to the
// nearest place that meets an outstanding obligation until none is left, and returns. The exact one then
// looks for something shorter, within a fixed budget, by a breadth-first search that remembers which
// obligations a path has met. It starts by tracking none, and adds one whenever the cycle that it finds
// neglects it.
//
// Both follow edges in their order, and count work rather than time, so the result is always the same.
#include <algorithm>
#include <cassert>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "properties/fair_cycles.h"

namespace trawl::properties {
namespace {

using Cycle = std::vector<Edge>;

/// How many edges each attempt at shortening may look at.
constexpr std::size_t shortening_budget = 400'000;

bool contains(const Obligations& obligations, Obligation obligation) {
  return std::binary_search(obligations.begin(), obligations.end(), obligation);
}

/// A component, and what its cycles must do.
class Arena {
 public:
  Arena(const FairCycles& search, const FairComponent& component)
      : search(search), shape(search.graph.shape()), usable_(shape.targets.size()) {
    for (const Edge edge : component.edges) {
      usable_[edge] = true;
    }
  }

  [[nodiscard]] bool is_usable(Edge edge) const { return usable_[edge]; }
  [[nodiscard]] bool owes(Vertex vertex, Obligation obligation) const {
    return contains(search.graph.owed(vertex, search.standard), obligation);
  }
  /// Whether a cycle with this edge is fair to the obligation, whatever else it does.
  [[nodiscard]] bool meets(Edge edge, Obligation obligation) const {
    return contains(search.graph.taken(edge), obligation) ||
           (!search.fairness.is_strong(obligation) && !owes(shape.targets[edge], obligation));
  }
  [[nodiscard]] bool enters_witness(Edge edge) const { return search.witnesses[shape.targets[edge]]; }

  [[nodiscard]] Obligations neglected_by(const Cycle& cycle) const {
    std::vector<CycleStep> steps;
    steps.reserve(cycle.size());
    for (const Edge edge : cycle) {
      steps.push_back({search.graph.demands(shape.targets[edge]), search.graph.taken(edge)});
    }
    return neglected(search.fairness, steps, search.standard);
  }

  [[nodiscard]] bool has_witness(const Cycle& cycle) const {
    return std::any_of(cycle.begin(), cycle.end(), [&](Edge edge) { return enters_witness(edge); });
  }

  const FairCycles& search;
  const Digraph& shape;

 private:
  std::vector<bool> usable_;
};

class GreedySearch {
 public:
  explicit GreedySearch(const Arena& arena)
      : arena_(arena), pacer_(arena.search.poll), seen_(arena.shape.vertex_count()) {}

  Cycle from(Vertex start) {
    const auto is_home = [&](Edge edge) { return arena_.shape.targets[edge] == start; };
    Cycle walk;
    if (!arena_.search.witnesses[start]) {
      extend(walk, start, [&](Edge edge) { return arena_.enters_witness(edge); });
    }
    // The way home may meet what is outstanding, so it is tried after every stretch.
    while (true) {
      Cycle closed = walk;
      if (closed.empty() || !is_home(closed.back())) {
        extend(closed, start, is_home);
      }
      Obligations outstanding = arena_.neglected_by(closed);
      if (outstanding.empty()) {
        return without_detours(std::move(closed));
      }
      meet_all(walk, start, std::move(outstanding));
    }
  }

 private:
  struct Visit {
    Vertex vertex;
    Edge edge;
    std::uint32_t parent;
  };

  void meet_all(Cycle& walk, Vertex start, Obligations outstanding) {
    while (!outstanding.empty()) {
      extend(walk, start, [&](Edge edge) {
        return std::any_of(outstanding.begin(), outstanding.end(),
                           [&](Obligation obligation) { return arena_.meets(edge, obligation); });
      });
      std::erase_if(outstanding,
                    [&](Obligation obligation) { return arena_.meets(walk.back(), obligation); });
    }
  }

  /// Adds the shortest path that ends with a wanted edge. The component is fair, so there is one.
  template <typename IsWanted>
  void extend(Cycle& walk, Vertex start, const IsWanted& is_wanted) {
    const Vertex from = walk.empty() ? start : arena_.shape.targets[walk.back()];
    visits_.assign(1, {from, 0, 0});
    seen_[from] = true;
    for (std::uint32_t next = 0;; ++next) {
      assert(next < visits_.size());
      pacer_.tick();
      const Vertex vertex = visits_[next].vertex;
      for (Edge edge = arena_.shape.begin(vertex); edge < arena_.shape.end(vertex); ++edge) {
        if (!arena_.is_usable(edge)) {
          continue;
        }
        if (is_wanted(edge)) {
          finish(walk, next, edge);
          return;
        }
        if (const Vertex target = arena_.shape.targets[edge]; !seen_[target]) {
          seen_[target] = true;
          visits_.push_back({target, edge, next});
        }
      }
    }
  }

  void finish(Cycle& walk, std::uint32_t visit, Edge last) {
    std::ranges::copy(path_to(visits_, visit, &Visit::edge), std::back_inserter(walk));
    walk.push_back(last);
    for (const Visit& made : visits_) {
      seen_[made.vertex] = false;
    }
  }

  /// Leaves out each stretch that returns to where it began, if the rest is still fair and bad.
  [[nodiscard]] Cycle without_detours(Cycle cycle) const {
    std::size_t work = 0;
    std::unordered_map<Vertex, std::size_t> left_at;
    std::size_t position = 0;
    while (position < cycle.size() && work < shortening_budget) {
      const Edge edge = cycle[position];
      left_at[arena_.shape.source(edge)] = position++;
      const auto earlier = left_at.find(arena_.shape.targets[edge]);
      if (earlier == left_at.end()) {
        continue;
      }
      const std::size_t detour = earlier->second;
      Cycle shorter(cycle.begin(), cycle.begin() + static_cast<std::ptrdiff_t>(detour));
      shorter.insert(shorter.end(), cycle.begin() + static_cast<std::ptrdiff_t>(position), cycle.end());
      work += cycle.size();
      if (arena_.has_witness(shorter) && arena_.neglected_by(shorter).empty()) {
        std::erase_if(left_at, [&](const auto& entry) { return entry.second >= detour; });
        cycle = std::move(shorter);
        position = detour;
      }
    }
    return cycle;
  }

  const Arena& arena_;
  Pacer pacer_;
  std::vector<bool> seen_;
  std::vector<Visit> visits_;
};

class ExactSearch {
 public:
  explicit ExactSearch(const Arena& arena) : arena_(arena) {}

  /// The shortest fair cycle from `start`, if it is shorter than `bound` and the budget lasts.
  std::optional<Cycle> from(Vertex start, std::size_t bound) {
    while (std::optional<Cycle> cycle = fair_to_tracked(start, bound)) {
      const Obligations outstanding = arena_.neglected_by(*cycle);
      if (outstanding.empty()) {
        return cycle;
      }
      if (tracked_.size() == most_tracked) {
        break;
      }
      tracked_.push_back(outstanding.front());
    }
    return std::nullopt;
  }

 private:
  /// Bit `n` of the masks speaks of `tracked_[n]`, and this one of the witness.
  static constexpr std::size_t most_tracked = 15;
  static constexpr std::uint16_t witness_bit = 1U << most_tracked;

  struct Node {
    Vertex vertex = 0;
    std::uint16_t met = 0;
    /// Owed somewhere on the path, and not met.
    std::uint16_t due = 0;

    [[nodiscard]] std::uint64_t key() const {
      return std::uint64_t{vertex} << 32U | std::uint64_t{met} << 16U | due;
    }
  };

  struct Visit {
    Node node;
    Edge edge = 0;
    std::size_t parent = 0;
    std::size_t length = 0;
  };

  [[nodiscard]] Node follow(Node node, Edge edge) const {
    node.vertex = arena_.shape.targets[edge];
    if (arena_.enters_witness(edge)) {
      node.met |= witness_bit;
    }
    for (std::size_t index = 0; index < tracked_.size(); ++index) {
      const auto bit = static_cast<std::uint16_t>(1U << index);
      if ((node.met & bit) != 0 || arena_.meets(edge, tracked_[index])) {
        node.met |= bit;
      } else if (arena_.owes(node.vertex, tracked_[index])) {
        node.due |= bit;
      }
    }
    node.due &= static_cast<std::uint16_t>(~node.met);
    return node;
  }

  std::optional<Cycle> fair_to_tracked(Vertex start, std::size_t bound) {
    std::vector<Visit> visits{{.node = {.vertex = start, .due = witness_bit}}};
    std::unordered_set<std::uint64_t> seen;
    for (std::size_t next = 0; next < visits.size() && visits[next].length + 1 < bound; ++next) {
      const Visit visit = visits[next];
      for (Edge edge = arena_.shape.begin(visit.node.vertex); edge < arena_.shape.end(visit.node.vertex);
           ++edge) {
        if (!arena_.is_usable(edge)) {
          continue;
        }
        if (++work_ > shortening_budget) {
          return std::nullopt;
        }
        const Node node = follow(visit.node, edge);
        if (seen.insert(node.key()).second) {
          visits.push_back({node, edge, next, visit.length + 1});
          if (node.vertex == start && node.due == 0) {
            return path_to(visits, visits.size() - 1, &Visit::edge);
          }
        }
      }
    }
    return std::nullopt;
  }

  const Arena& arena_;
  Obligations tracked_;
  std::size_t work_ = 0;
};

Cycle shortest_from(const Arena& arena, Vertex start) {
  Cycle greedy = GreedySearch(arena).from(start);
  std::optional<Cycle> exact = ExactSearch(arena).from(start, greedy.size());
  Cycle cycle = exact ? std::move(*exact) : std::move(greedy);
  assert(arena.shape.source(cycle.front()) == start && arena.shape.targets[cycle.back()] == start);
  assert(arena.has_witness(cycle) && arena.neglected_by(cycle).empty());
  return cycle;
}

/// The vertices of `cycle`, then a few more in order of their distance from those.
std::vector<Vertex> surroundings(const Arena& arena, const Cycle& cycle) {
  constexpr std::size_t most_beyond = 64;
  std::vector<Vertex> vertices;
  std::unordered_set<Vertex> seen;
  const auto add_target = [&](Edge edge) {
    if (arena.is_usable(edge) && seen.insert(arena.shape.targets[edge]).second) {
      vertices.push_back(arena.shape.targets[edge]);
    }
  };
  std::for_each(cycle.begin(), cycle.end(), add_target);
  const std::size_t most = vertices.size() + most_beyond;
  for (std::size_t next = 0; next < vertices.size() && vertices.size() < most; ++next) {
    const Vertex vertex = vertices[next];
    for (Edge edge = arena.shape.begin(vertex); edge < arena.shape.end(vertex); ++edge) {
      add_target(edge);
    }
  }
  return vertices;
}

}  // namespace

std::vector<Edge> FairCycles::cycle_from(Vertex start, const FairComponent& component) const {
  return shortest_from(Arena(*this, component), start);
}

std::vector<Edge> FairCycles::cycle_near(Vertex near, const FairComponent& component) const {
  const Arena arena(*this, component);
  Cycle best = shortest_from(arena, near);
  ExactSearch exact(arena);
  for (const Vertex start : surroundings(arena, best)) {
    if (std::optional<Cycle> shorter = exact.from(start, best.size())) {
      best = std::move(*shorter);
    }
  }
  return best;
}

}  // namespace trawl::properties
