#include "checker/progress/judgement.h"

#include <algorithm>
#include <cassert>
#include <optional>
#include <utility>

#include "checker/progress/actual_run.h"
#include "checker/progress/fair_quotient.h"

namespace trawl::checker::progress {
namespace {

using properties::BadRegion;
using properties::Component;
using properties::Standard;
using properties::Stem;

/// One of `ends` is in the region.
Stem stem_to(const StateGraph& states, const BadRegion& region, const std::vector<Vertex>& ends) {
  const std::size_t count = states.shape().vertex_count();
  const Charge charge(states.memory(), 3 * sizeof(Vertex) * count);
  std::vector<bool> is_end(count);
  for (const Vertex end : ends) {
    is_end[end] = true;
  }
  std::optional<Stem> stem = region.shortest_stem([&](Vertex vertex) { return is_end[vertex]; });
  assert(stem);
  return std::move(*stem);
}

/// The vertex of `fair` that a bad run reaches soonest, and its component.
std::pair<Vertex, const Component*> nearest_entry(const StateGraph& states, const BadRegion& region,
                                                  const CyclicPart& part,
                                                  const std::vector<Component>& fair) {
  std::vector<Vertex> ends;
  for (const Component& component : fair) {
    for (const Vertex vertex : component.vertices) {
      ends.push_back(part.origins[vertex]);
    }
  }
  const auto origin = std::ranges::find(part.origins, stem_to(states, region, ends).end);
  const auto entry = static_cast<Vertex>(origin - part.origins.begin());
  const auto component = std::ranges::find_if(fair, [&](const Component& candidate) {
    return std::ranges::binary_search(candidate.vertices, entry);
  });
  return {entry, &*component};
}

ir::Path lasso(StateGraph& states, const BadRegion& region, CyclicPart& part,
               const properties::Fairness& fairness, const std::vector<Component>& fair) {
  const auto [entry, component] = nearest_entry(states, region, part, fair);
  std::vector<FramedEdge> cycle = unfolded_cycle(states, part, fairness, *component, entry);

  std::vector<Vertex> sources;
  sources.reserve(cycle.size());
  for (const FramedEdge& framed : cycle) {
    sources.push_back(part.origins[part.graph.shape().source(framed.edge)]);
  }
  const Stem stem = stem_to(states, region, sources);
  std::ranges::rotate(cycle, cycle.begin() + (std::ranges::find(sources, stem.end) - sources.begin()));
  return run_into_cycle(states, stem, part, cycle);
}

}  // namespace

Finding judge_progress(StateGraph& states, const ir::Property& property, const ir::Arguments& binding) {
  const properties::Valuation valuation = states.evaluate(property, binding);
  const BadRegion region(states.shape(), valuation, states.poll());

  std::vector<Vertex> stuck;
  std::ranges::copy_if(states.quiescent(), std::back_inserter(stuck),
                       [&](Vertex vertex) { return region.witnesses()[vertex]; });
  if (!stuck.empty()) {
    return {.status = Status::Refuted,
            .path = run_to_standstill(states, stem_to(states, region, stuck)),
            .binding = binding};
  }

  const properties::Fairness fairness(states.program());
  CyclicPart part(states, region, fairness);
  if (const auto fair = fair_components(part, fairness, Standard::Owed, states.poll()); !fair.empty()) {
    return {
        .status = Status::Refuted, .path = lasso(states, region, part, fairness, fair), .binding = binding};
  }
  if (part.has_doubts && !fair_components(part, fairness, Standard::FirmlyOwed, states.poll()).empty()) {
    return {.status = Status::Undecided,
            .binding = binding,
            .reason = "a cycle that breaks it is unfair only to actions that would be cut or fail"};
  }
  return {.status = Status::NoCounterexample};
}

}  // namespace trawl::checker::progress
