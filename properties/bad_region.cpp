// A small monitor follows each run and says whether the goal is now *awaited*: whether the run would be bad
// if it stayed in the region from here on. The region is the set of vertices at which it can be awaited, and
// a stem is a shortest path in the product of the graph and the monitor.
#include "properties/bad_region.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "support/huge_pages.h"

namespace trawl::properties {
namespace {

using ir::ProgressForm;

/// Whether a run awaits the goal at `vertex`, given whether it did a step before.
bool awaits(const Valuation& valuation, bool awaited_before, Vertex vertex) {
  switch (valuation.form) {
    case ProgressForm::Eventually:
      return awaited_before && !valuation.goal[vertex];
    case ProgressForm::AlwaysEventually:
    case ProgressForm::Stops:
      return !valuation.goal[vertex];
    case ProgressForm::EventuallyAlways:
      return true;
    case ProgressForm::LeadsTo:
      return (awaited_before || valuation.trigger[vertex]) && !valuation.goal[vertex];
  }
  return false;
}

/// Adds to `members` all that they reach while the goal is false.
void spread(const Digraph& graph, const Valuation& valuation, std::vector<bool>& members, const Poll& poll) {
  Pacer pacer(poll);
  // Sweeping in order reads the edges in order; only what joins behind the sweep needs the stack. Bytes are
  // quicker than bits to set at every edge, and that is quicker than asking whether there is a need.
  std::vector<std::uint8_t> is_reached = filled_on_huge_pages<std::uint8_t>(graph.vertex_count());
  std::vector<Vertex> behind;
  const auto spread_from = [&](Vertex vertex, Vertex sweep) {
    pacer.tick();
    members[vertex] = true;
    std::uint8_t* const reached = is_reached.data();
    for (Edge edge = graph.begin(vertex), end = graph.end(vertex); edge < end; ++edge) {
      const Vertex target = graph.targets[edge];
      if (target < sweep && reached[target] == 0 && !members[target] && !valuation.goal[target]) {
        behind.push_back(target);
      }
      reached[target] = 1;
    }
  };
  for (Vertex sweep = 0; sweep < graph.vertex_count(); ++sweep) {
    if (members[sweep] || (is_reached[sweep] != 0 && !valuation.goal[sweep])) {
      spread_from(sweep, sweep);
    }
    while (!behind.empty()) {
      const Vertex vertex = behind.back();
      behind.pop_back();
      spread_from(vertex, sweep);
    }
  }
}

/// A vertex of the product: twice the graph's, plus one if the goal is awaited.
using Node = std::uint32_t;

/// A start is its own parent.
Stem trace_back(const Digraph& graph, const std::vector<Node>& parents, Node end) {
  Stem stem{.end = end / 2};
  Node node = end;
  for (; parents[node] != node; node = parents[node]) {
    Edge edge = graph.begin(parents[node] / 2);
    while (graph.targets[edge] != node / 2) {
      ++edge;
    }
    stem.edges.push_back(edge);
  }
  stem.start = node / 2;
  std::reverse(stem.edges.begin(), stem.edges.end());
  return stem;
}

}  // namespace

BadRegion::BadRegion(const Digraph& graph, const Valuation& valuation, Poll poll)
    : graph_(graph), valuation_(valuation), poll_(std::move(poll)), members_(graph.vertex_count()) {
  assert(valuation.goal.size() == graph.vertex_count() && graph.vertex_count() <= max_vertices);
  for (const Vertex vertex : graph.initial) {
    members_[vertex] = awaits(valuation, true, vertex) && valuation.form == ProgressForm::Eventually;
  }
  for (Vertex vertex = 0; vertex < graph.vertex_count(); ++vertex) {
    if (awaits(valuation, false, vertex)) {
      members_[vertex] = true;
    }
  }
  if (valuation.form == ProgressForm::Eventually || valuation.form == ProgressForm::LeadsTo) {
    spread(graph, valuation, members_, poll_);
  }
  if (valuation.form == ProgressForm::EventuallyAlways) {
    witnesses_ = valuation.goal;
    witnesses_.flip();
  } else {
    witnesses_ = members_;
  }
}

std::optional<Stem> BadRegion::shortest_stem(const std::function<bool(Vertex)>& is_end) const {
  constexpr Node unseen = no_vertex;
  const bool from_the_start = valuation_.form == ProgressForm::Eventually;
  std::vector<Node> parents = filled_on_huge_pages(2 * graph_.vertex_count(), unseen);
  std::vector<Node> queue;
  reserve_on_huge_pages(queue, parents.size());
  const auto discover = [&](Vertex vertex, bool awaited, Node parent) {
    const Node node = 2 * vertex + (awaited ? 1 : 0);
    if (parents[node] == unseen && (awaited || !from_the_start)) {
      parents[node] = parent == unseen ? node : parent;
      queue.push_back(node);
    }
  };

  for (const Vertex vertex : graph_.initial) {
    discover(vertex, awaits(valuation_, from_the_start, vertex), unseen);
  }
  Pacer pacer(poll_);
  for (std::size_t next = 0; next < queue.size(); ++next) {
    pacer.tick();
    const Node node = queue[next];
    const Vertex vertex = node / 2;
    const bool awaited = node % 2 == 1;
    if (awaited && is_end(vertex)) {
      return trace_back(graph_, parents, node);
    }
    for (Edge edge = graph_.begin(vertex); edge < graph_.end(vertex); ++edge) {
      const Vertex target = graph_.targets[edge];
      discover(target, awaits(valuation_, awaited, target), node);
    }
  }
  return std::nullopt;
}

}  // namespace trawl::properties
