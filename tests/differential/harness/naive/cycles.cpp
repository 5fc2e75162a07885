// A run can tour a whole strongly connected component, so the component has a fair run if that tour is fair.
// If it neglects a weak duty, so does every run inside it. If it neglects a strong one, a fair run must avoid
// the states that owe it, and the search starts again without them.
#include "tests/differential/harness/naive/cycles.h"

#include <algorithm>
#include <map>
#include <set>

namespace harness::naive {
namespace {

using Members = std::set<std::size_t>;
using Neighbours = std::map<std::size_t, std::vector<std::size_t>>;

/// Appends, in postorder, what `vertex` reaches among `unseen`. The graphs are small enough to recurse.
void visit(std::size_t vertex, Neighbours& neighbours, Members& unseen, std::vector<std::size_t>& order) {
  if (unseen.erase(vertex) == 0) {
    return;
  }
  for (const std::size_t next : neighbours[vertex]) {
    visit(next, neighbours, unseen, order);
  }
  order.push_back(vertex);
}

/// Kosaraju's algorithm. It leaves out single vertices, since a step to the same state changes nothing.
std::vector<Members> components(const Graph& graph, const Members& region) {
  Neighbours forward;
  Neighbours backward;
  for (const std::size_t from : region) {
    for (const Edge& edge : graph.vertices[from].edges) {
      forward[from].push_back(edge.to);
      backward[edge.to].push_back(from);
    }
  }
  std::vector<std::size_t> order;
  Members unseen = region;
  for (const std::size_t vertex : region) {
    visit(vertex, forward, unseen, order);
  }
  std::vector<Members> found;
  unseen = region;
  for (auto vertex = order.rbegin(); vertex != order.rend(); ++vertex) {
    std::vector<std::size_t> component;
    visit(*vertex, backward, unseen, component);
    if (component.size() > 1) {
      found.emplace_back(component.begin(), component.end());
    }
  }
  return found;
}

std::set<Duty> taken_inside(const Graph& graph, const Members& component) {
  std::set<Duty> taken;
  for (const std::size_t from : component) {
    for (const Edge& edge : graph.vertices[from].edges) {
      if (edge.to == from || !component.contains(edge.to)) {
        continue;
      }
      taken.insert(edge.actor);
      taken.insert(edge.picks.begin(), edge.picks.end());
      if (graph.is_urgent(edge.actor)) {
        taken.insert(graph.release_of_time());
      }
    }
  }
  return taken;
}

/// The vertices of a component that a fair run inside it might still visit for ever.
Members without_neglect(const Graph& graph, const Members& component, Fairness fairness) {
  const std::set<Duty> taken = taken_inside(graph, component);
  Members rest = component;
  const Duty end = graph.first_pick() + (fairness == Fairness::NoPicks ? 0 : graph.pick_count);
  for (Duty duty = 0; duty < end && fairness != Fairness::None; ++duty) {
    if (taken.contains(duty)) {
      continue;
    }
    const auto owes = [&](std::size_t number) {
      const Vertex& vertex = graph.vertices[number];
      return (fairness == Fairness::Firm ? vertex.firmly_owed : vertex.owed).contains(duty);
    };
    if (graph.is_strong(duty) && fairness != Fairness::AllWeak) {
      std::erase_if(rest, owes);
    } else if (std::ranges::all_of(component, owes)) {
      return {};
    }
  }
  return rest;
}

bool search(const Graph& graph, const Members& region, const VertexSet& marked, Fairness fairness) {
  return std::ranges::any_of(components(graph, region), [&](const Members& component) {
    if (std::ranges::none_of(component, [&](std::size_t vertex) { return marked[vertex]; })) {
      return false;
    }
    const Members rest = without_neglect(graph, component, fairness);
    return rest == component || search(graph, rest, marked, fairness);
  });
}

}  // namespace

bool has_fair_cycle(const Graph& graph, const VertexSet& region, const VertexSet& marked, Fairness fairness) {
  Members members;
  for (std::size_t vertex = 0; vertex < region.size(); ++vertex) {
    if (region[vertex]) {
      members.insert(vertex);
    }
  }
  return search(graph, members, marked, fairness);
}

}  // namespace harness::naive
