// Turns a fair component of representatives into a cycle of actual instances.
#pragma once

#include <vector>

#include "checker/progress/cyclic_part.h"
#include "properties/fair_cycles.h"

namespace trawl::checker::progress {

/// An edge of a CyclicPart, taken from its source as `frame` renames it.
struct FramedEdge {
  Edge edge = 0;
  RenamingId frame = RenamingId::Identity;
};

/// A short fair cycle through a witness, near `entry`, in one of `fair_components`. It ends in the state
/// where it began, but for the names of free identities. May throw Stopped or std::bad_alloc.
std::vector<FramedEdge> unfolded_cycle(StateGraph& states, CyclicPart& part,
                                       const properties::Fairness& fairness,
                                       const properties::FairComponent& component, Vertex entry);

/// What `unfolded_cycle` promises, for a component that is too large to unfold. The cycle may be long, but
/// the work does not grow with the number of permutations.
std::vector<FramedEdge> fair_tour(StateGraph& states, CyclicPart& part, const properties::Fairness& fairness,
                                  const properties::FairComponent& component, Vertex entry);

}  // namespace trawl::checker::progress
