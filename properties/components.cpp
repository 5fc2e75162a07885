// Tarjan's algorithm, arranged for a graph that is far larger than the cache. A depth-first search waits for
// one miss after another, so it keeps one number for each vertex, and reads the edges of a vertex only once,
// all together. Boost.Graph's version would need a copy of the edges, and four numbers for each vertex.
#include "properties/components.h"

#include <algorithm>
#include <span>
#include <utility>

#include "support/huge_pages.h"

namespace trawl::properties {
namespace {

// What a vertex's mark can be, in rising order: `unvisited`; its place on the stack of open vertices, from 1;
// `first_component` plus the number of its component, if that has a cycle; and `no_vertex`.
constexpr Vertex unvisited = 0;
constexpr Vertex first_component = max_vertices + 1;

class Tarjan {
 public:
  Tarjan(const Digraph& graph, const std::vector<bool>* usable, std::vector<Vertex>& marks,
         std::size_t unvisited_count, const Poll& poll)
      : graph_(graph), usable_(usable), marks_(marks.data()), pacer_(poll) {
    reserve_on_huge_pages(open_, unvisited_count);
    reserve_on_huge_pages(path_, unvisited_count);
  }

  /// Gives a final mark to `vertex`, and to all that it reaches. Most edges lead to a later vertex, so taking
  /// the vertices backwards settles many without a jump.
  void settle(Vertex vertex) {
    if (marks_[vertex] == unvisited) {
      search_from(vertex);
    }
  }

  /// Those of the components that have a cycle, as in Partition.
  std::vector<Vertex> take_starts() { return std::move(starts_); }

 private:
  struct Visit {
    Vertex mark;
    /// The least mark at the end of an edge from it or from its descendants.
    Vertex least_reached;
    Edge waiting_before;
  };

  void search_from(Vertex root) {
    enter(root);
    while (!path_.empty()) {
      if (waiting_count_ == path_.back().waiting_before) {
        leave();
      } else if (const Vertex next = waiting_[--waiting_count_]; marks_[next] == unvisited) {
        enter(next);
      }
    }
  }

  void enter(Vertex vertex) {
    pacer_.tick();
    open_.push_back(vertex);
    Visit visit{static_cast<Vertex>(open_.size()), no_vertex, waiting_count_};
    marks_[vertex] = visit.mark;

    const Edge begin = graph_.begin(vertex);
    const Edge end = graph_.end(vertex);
    if (waiting_.size() < std::size_t{waiting_count_} + (end - begin)) {
      waiting_.resize(2 * (std::size_t{waiting_count_} + (end - begin)));
    }
    Edge count = waiting_count_;
    for (Edge edge = begin; edge < end; ++edge) {
      if (usable_ != nullptr && !(*usable_)[edge]) {
        continue;
      }
      // No branch depends on a mark, so the misses of all the edges overlap.
      const Vertex target = graph_.targets[edge];
      const Vertex mark = marks_[target];
      const auto is_unvisited = static_cast<Vertex>(mark == unvisited);
      __builtin_prefetch(graph_.first_edge.data() + target);
      visit.least_reached = std::min(visit.least_reached, mark - is_unvisited);
      waiting_[count] = target;
      count += is_unvisited;
    }
    for (; waiting_count_ < count; ++waiting_count_) {
      graph_.targets.prefetch(graph_.begin(waiting_[waiting_count_]));
    }
    path_.push_back(visit);
  }

  void leave() {
    const Visit visit = path_.back();
    path_.pop_back();
    if (visit.least_reached < visit.mark) {
      path_.back().least_reached = std::min(path_.back().least_reached, visit.least_reached);
      return;
    }
    const std::span members = std::span(open_).subspan(visit.mark - 1);
    Vertex final_mark = no_vertex;
    if (visit.least_reached == visit.mark) {
      final_mark = first_component + static_cast<Vertex>(starts_.size() - 1);
      starts_.push_back(starts_.back() + static_cast<Vertex>(members.size()));
    }
    for (const Vertex member : members) {
      marks_[member] = final_mark;
    }
    open_.resize(visit.mark - 1);
  }

  const Digraph& graph_;
  const std::vector<bool>* usable_;
  Vertex* marks_;
  Pacer pacer_;
  /// Visited, and in no component yet.
  std::vector<Vertex> open_;
  std::vector<Visit> path_;
  /// A stack of the successors that were unvisited when each vertex of the path was entered. One that is
  /// visited before its turn is a descendant of that vertex, so its edge no longer matters.
  std::vector<Vertex> waiting_;
  Edge waiting_count_ = 0;
  std::vector<Vertex> starts_{0};
};

/// The components with a cycle among `vertex_at(0)` up to `vertex_at(count)`. Those of them whose mark is not
/// `unvisited` are left out.
template <typename VertexAt>
Partition split(const Digraph& graph, const std::vector<bool>* usable, std::vector<Vertex>& marks,
                const Poll& poll, std::size_t count, VertexAt vertex_at) {
  Partition partition;
  {
    Tarjan tarjan(graph, usable, marks, count, poll);
    for (std::size_t position = count; position-- > 0;) {
      tarjan.settle(vertex_at(position));
    }
    partition.starts = tarjan.take_starts();
  }
  partition.vertices = filled_on_huge_pages<Vertex>(partition.starts.back());
  std::vector<Vertex> places = partition.starts;
  for (std::size_t position = 0; position < count; ++position) {
    const Vertex vertex = vertex_at(position);
    if (const Vertex mark = std::exchange(marks[vertex], no_vertex); mark != no_vertex) {
      partition.vertices[places[mark - first_component]++] = vertex;
    }
  }
  return partition;
}

}  // namespace

void Partition::add(std::span<const Vertex> part) {
  vertices.insert(vertices.end(), part.begin(), part.end());
  starts.push_back(static_cast<Vertex>(vertices.size()));
}

ComponentFinder::ComponentFinder(const Digraph& graph, Poll poll, const std::vector<bool>* usable)
    : graph_(graph),
      poll_(std::move(poll)),
      usable_(usable),
      marks_(filled_on_huge_pages(graph.vertex_count(), no_vertex)) {}

Partition ComponentFinder::cyclic_components(std::span<const Vertex> vertices) {
  for (const Vertex vertex : vertices) {
    marks_[vertex] = unvisited;
  }
  return split(graph_, usable_, marks_, poll_, vertices.size(),
               [&](std::size_t position) { return vertices[position]; });
}

Partition region_components(const Digraph& graph, const std::vector<bool>& region, const Poll& poll,
                            const std::vector<bool>* usable) {
  std::vector<Vertex> marks;
  reserve_on_huge_pages(marks, region.size());
  for (const bool is_member : region) {
    marks.push_back(is_member ? unvisited : no_vertex);
  }
  return split(graph, usable, marks, poll, marks.size(),
               [](std::size_t position) { return static_cast<Vertex>(position); });
}

std::vector<Vertex> vertices_in(const std::vector<bool>& set) {
  std::vector<Vertex> vertices;
  reserve_on_huge_pages(vertices, set.size());
  for (Vertex vertex = 0; vertex < set.size(); ++vertex) {
    if (set[vertex]) {
      vertices.push_back(vertex);
    }
  }
  return vertices;
}

}  // namespace trawl::properties
