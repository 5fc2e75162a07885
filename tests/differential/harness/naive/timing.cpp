#include "tests/differential/harness/naive/timing.h"

#include <set>
#include <vector>

namespace harness::naive {
namespace {

/// A vertex, with the units and the starts that were counted on the way to it.
struct Moment {
  std::size_t vertex = 0;
  std::int64_t elapsed = 0;
  std::size_t starts = 0;

  auto operator<=>(const Moment&) const = default;
};

/// Hands out each moment once.
class Worklist {
 public:
  void add(const Moment& moment) {
    if (seen_.insert(moment).second) {
      pending_.push_back(moment);
    }
  }

  std::optional<Moment> next() {
    return taken_ < pending_.size() ? std::optional(pending_[taken_++]) : std::nullopt;
  }

 private:
  std::set<Moment> seen_;
  std::vector<Moment> pending_;
  std::size_t taken_ = 0;
};

}  // namespace

bool misses_deadline(const Graph& graph, const VertexSet& trigger, const VertexSet& goal,
                     std::int64_t deadline) {
  Worklist work;
  for (std::size_t vertex = 0; vertex < graph.vertices.size(); ++vertex) {
    if (trigger[vertex]) {
      work.add({vertex});
    }
  }
  while (const std::optional<Moment> moment = work.next()) {
    if (goal[moment->vertex]) {
      continue;
    }
    const Vertex& vertex = graph.vertices[moment->vertex];
    // With no timer running, any amount of time can pass.
    if (!vertex.urgent_is_ready && (moment->elapsed == deadline || !vertex.timer_runs)) {
      return true;
    }
    for (const Edge& edge : vertex.edges) {
      work.add({edge.to, moment->elapsed + (edge.actor == graph.clock() ? 1 : 0)});
    }
  }
  return false;
}

bool exceeds_rate(const Graph& graph, const Property& property, std::int64_t window) {
  Worklist work;
  for (std::size_t vertex = 0; vertex < graph.vertices.size(); ++vertex) {
    work.add({vertex});
  }
  while (const std::optional<Moment> moment = work.next()) {
    if (moment->elapsed >= window) {
      continue;
    }
    if (moment->starts > property.limit) {
      return true;
    }
    for (const Edge& edge : graph.vertices[moment->vertex].edges) {
      const bool counts = edge.starts && graph.instances[edge.actor].action->name == property.action;
      work.add({edge.to, moment->elapsed + (edge.actor == graph.clock() ? 1 : 0),
                moment->starts + (counts ? 1 : 0)});
    }
  }
  return false;
}

}  // namespace harness::naive
