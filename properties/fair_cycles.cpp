// Finds the fair components by refinement, after Emerson and Lei.
//
// The tour of a whole component takes every obligation that any cycle in it takes. So if the component owes a
// weak obligation everywhere and never takes it, none of its cycles is fair; and if it owes a strong one that
// it never takes, a fair cycle must avoid the vertices that owe it, and the rest are split again.
#include "properties/fair_cycles.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "support/huge_pages.h"

namespace trawl::properties {
namespace {

class Refinement {
 public:
  Refinement(const FairCycles& search, const std::vector<bool>* usable)
      : search_(search),
        shape_(search.graph.shape()),
        finder_(shape_, search.poll, usable),
        pacer_(search.poll),
        inside_(shape_.vertex_count()),
        taken_in_round_(search.fairness.obligation_count()) {}

  std::vector<FairComponent> among(std::span<const Vertex> vertices) {
    return of(finder_.cyclic_components(vertices));
  }

  std::vector<FairComponent> of(const Partition& connected) {
    judge_all(connected);
    while (!remainders_.empty()) {
      const std::vector<Vertex> remainder = std::move(remainders_.back());
      remainders_.pop_back();
      judge_all(finder_.cyclic_components(remainder));
    }
    std::sort(fair_.begin(), fair_.end(), [](const FairComponent& left, const FairComponent& right) {
      return left.vertices.front() < right.vertices.front();
    });
    return std::move(fair_);
  }

 private:
  void judge_all(const Partition& connected) {
    for (std::size_t index = 0; index < connected.size(); ++index) {
      const std::span<const Vertex> part = connected[index];
      if (std::any_of(part.begin(), part.end(), [&](Vertex vertex) { return search_.witnesses[vertex]; })) {
        mark(part, true);
        judge(part);
        mark(part, false);
      }
    }
  }

  void judge(std::span<const Vertex> part) {
    ++round_;
    std::size_t edge_count = 0;
    for_each_edge(part, [&](Edge edge) {
      ++edge_count;
      for (const Obligation taken : search_.graph.taken(edge)) {
        taken_in_round_[taken] = round_;
      }
    });
    if (always_owes_untaken(part)) {
      return;
    }

    const auto may_stay = [&](Vertex vertex) { return !owes_untaken_strong(vertex); };
    if (!std::all_of(part.begin(), part.end(), may_stay)) {
      std::copy_if(part.begin(), part.end(), std::back_inserter(remainders_.emplace_back()), may_stay);
      return;
    }
    FairComponent& component = fair_.emplace_back();
    component.vertices.assign(part.begin(), part.end());
    reserve_on_huge_pages(component.edges, edge_count);
    for_each_edge(part, [&](Edge edge) { component.edges.push_back(edge); });
  }

  [[nodiscard]] bool always_owes_untaken(std::span<const Vertex> part) const {
    const auto is_always_owed = [&](Obligation obligation) {
      return std::all_of(part.begin(), part.end(), [&](Vertex vertex) {
        return std::binary_search(owed(vertex).begin(), owed(vertex).end(), obligation);
      });
    };
    const Obligations& candidates = owed(part.front());
    return std::any_of(candidates.begin(), candidates.end(), [&](Obligation obligation) {
      return !is_taken(obligation) && is_always_owed(obligation);
    });
  }

  [[nodiscard]] bool owes_untaken_strong(Vertex vertex) const {
    return std::any_of(owed(vertex).begin(), owed(vertex).end(), [&](Obligation obligation) {
      return !is_taken(obligation) && search_.fairness.is_strong(obligation);
    });
  }

  template <typename Visit>
  void for_each_edge(std::span<const Vertex> part, const Visit& visit) {
    for (const Vertex vertex : part) {
      pacer_.tick();
      for (Edge edge = shape_.begin(vertex); edge < shape_.end(vertex); ++edge) {
        if (inside_[shape_.targets[edge]] && finder_.is_usable(edge)) {
          visit(edge);
        }
      }
    }
  }

  void mark(std::span<const Vertex> part, bool inside) {
    for (const Vertex vertex : part) {
      inside_[vertex] = inside;
    }
  }

  [[nodiscard]] const Obligations& owed(Vertex vertex) const {
    return search_.graph.owed(vertex, search_.standard);
  }
  [[nodiscard]] bool is_taken(Obligation obligation) const { return taken_in_round_[obligation] == round_; }

  const FairCycles& search_;
  const Digraph& shape_;
  ComponentFinder finder_;
  Pacer pacer_;
  std::vector<bool> inside_;
  /// Each part is judged in a round of its own, so nothing needs clearing between them.
  std::size_t round_ = 0;
  std::vector<std::size_t> taken_in_round_;
  std::vector<std::vector<Vertex>> remainders_;
  std::vector<FairComponent> fair_;
};

}  // namespace

std::vector<FairComponent> FairCycles::components_among(const std::vector<bool>& members) const {
  return Refinement(*this, nullptr).among(vertices_in(members));
}

std::vector<FairComponent> FairCycles::components_of(const Partition& connected) const {
  return Refinement(*this, nullptr).of(connected);
}

std::vector<FairComponent> FairCycles::components_within(std::span<const Edge> edges) const {
  std::vector<bool> usable(graph.shape().targets.size());
  std::vector<Vertex> sources;
  for (const Edge edge : edges) {
    usable[edge] = true;
    if (sources.empty() || edge >= graph.shape().end(sources.back())) {
      sources.push_back(graph.shape().source(edge));
    }
  }
  return Refinement(*this, &usable).among(sources);
}

Lasso lasso_into(const FairComponent& component, const FairCycles& cycles, const BadRegion& region) {
  const Digraph& shape = cycles.graph.shape();
  const std::optional<Stem> entry = region.shortest_stem([&](Vertex vertex) {
    return std::binary_search(component.vertices.begin(), component.vertices.end(), vertex);
  });
  assert(entry);
  std::vector<Edge> cycle = cycles.cycle_near(entry->end, component);

  std::vector<bool> on_cycle(shape.vertex_count());
  for (const Edge edge : cycle) {
    on_cycle[shape.targets[edge]] = true;
  }
  std::optional<Stem> stem = region.shortest_stem([&](Vertex vertex) { return on_cycle[vertex]; });
  assert(stem);
  const auto first =
      std::find_if(cycle.begin(), cycle.end(), [&](Edge edge) { return shape.source(edge) == stem->end; });
  std::rotate(cycle.begin(), first, cycle.end());
  return {.stem = std::move(*stem), .cycle = std::move(cycle)};
}

}  // namespace trawl::properties
