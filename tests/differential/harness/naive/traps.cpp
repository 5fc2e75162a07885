#include "tests/differential/harness/naive/traps.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

namespace harness::naive {
namespace {

/// Whether some vertex that `matters` has no path to one that `is_exit`.
template <typename IsExit, typename Matters>
bool has_trap(const Graph& graph, bool may_disturb, IsExit is_exit, Matters matters) {
  std::vector<bool> escapes(graph.vertices.size());
  const auto leads_out = [&](const Edge& edge) {
    return escapes[edge.to] && (may_disturb || !edge.disturbs);
  };
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (std::size_t number = escapes.size(); number-- > 0;) {
      const Vertex& vertex = graph.vertices[number];
      if (!escapes[number] && (is_exit(vertex) || std::ranges::any_of(vertex.edges, leads_out))) {
        escapes[number] = has_grown = true;
      }
    }
  }
  for (std::size_t number = 0; number < escapes.size(); ++number) {
    if (!escapes[number] && matters(graph.vertices[number])) {
      return true;
    }
  }
  return false;
}

using Neighbours = std::map<std::size_t, std::vector<std::size_t>>;

std::set<std::size_t> reach(std::size_t start, const Neighbours& neighbours) {
  std::set<std::size_t> reached{start};
  for (std::vector<std::size_t> pending{start}; !pending.empty();) {
    const auto next = neighbours.find(pending.back());
    pending.pop_back();
    if (next != neighbours.end()) {
      std::ranges::copy_if(next->second, std::back_inserter(pending),
                           [&](std::size_t vertex) { return reached.insert(vertex).second; });
    }
  }
  return reached;
}

}  // namespace

std::vector<bool> states_at_rest(const Graph& graph) {
  Neighbours forward;
  Neighbours backward;
  for (std::size_t from = 0; from < graph.vertices.size(); ++from) {
    for (const Edge& edge : graph.vertices[from].edges) {
      if (!edge.disturbs) {
        forward[from].push_back(edge.to);
        backward[edge.to].push_back(from);
      }
    }
  }
  const auto always_can_return = [&](std::size_t start) {
    const std::set<std::size_t> returning = reach(start, backward);
    return std::ranges::all_of(reach(start, forward), [&](std::size_t later) {
      return returning.contains(later) && !graph.vertices[later].undisturbed_runs_may_end;
    });
  };
  std::vector<bool> at_rest;
  for (const Vertex& vertex : graph.vertices) {
    at_rest.push_back(vertex.quiescent || (vertex.between_rounds && always_can_return(at_rest.size())));
  }
  return at_rest;
}

bool breaks_comes_to_rest(const Graph& graph) {
  const std::vector<bool> at_rest = states_at_rest(graph);
  return has_trap(
      graph, false,
      [&](const Vertex& vertex) {
        return at_rest[&vertex - graph.vertices.data()] || vertex.undisturbed_runs_may_end;
      },
      [](const Vertex&) { return true; });
}

bool breaks_no_timelock(const Graph& graph) {
  return has_trap(
      graph, true, [](const Vertex& vertex) { return !vertex.urgent_is_ready || vertex.ends_early; },
      [](const Vertex& vertex) { return vertex.timer_runs; });
}

}  // namespace harness::naive
