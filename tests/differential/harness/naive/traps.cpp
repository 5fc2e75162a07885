#include "tests/differential/harness/naive/traps.h"

#include <algorithm>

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

}  // namespace

bool breaks_comes_to_rest(const Graph& graph) {
  return has_trap(
      graph, false, [](const Vertex& vertex) { return vertex.quiescent || vertex.undisturbed_runs_may_end; },
      [](const Vertex&) { return true; });
}

bool breaks_no_timelock(const Graph& graph) {
  return has_trap(
      graph, true, [](const Vertex& vertex) { return !vertex.urgent_is_ready || vertex.ends_early; },
      [](const Vertex& vertex) { return vertex.timer_runs; });
}

}  // namespace harness::naive
