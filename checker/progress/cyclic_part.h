#pragma once

#include <vector>

#include "checker/progress/renamings.h"
#include "checker/progress/state_graph.h"
#include "properties/components.h"
#include "properties/labelled_graph.h"

namespace trawl::checker::progress {

/// The components of a bad region that may hold a fair cycle through a witness, labelled for fairness. Labels
/// name instances as the source of the step does, and no edge leads from one component to another.
struct CyclicPart {
  /// Expands their states once more. `usable`, if given, holds the edges whose instances `fairness` lets
  /// repeat. May throw Stopped or std::bad_alloc.
  CyclicPart(StateGraph& states, const properties::BadRegion& region, const properties::Fairness& fairness,
             const std::vector<bool>* usable);

  /// The indexing part of the renaming that takes the step's successor to the edge's target.
  [[nodiscard]] RenamingId renaming(Edge edge) const {
    return edge_renamings.empty() ? RenamingId::Identity : edge_renamings[edge];
  }

  Renamings renamings;
  properties::LabelledGraph graph;
  properties::Partition components;
  /// For each vertex, its vertex in the StateGraph.
  std::vector<Vertex> origins;
  std::vector<bool> witnesses;
  /// Whether anything is owed that is not firmly owed.
  bool has_doubts = false;
  /// Empty unless renamings can move instances.
  std::vector<RenamingId> edge_renamings;
  Charge charge;
};

}  // namespace trawl::checker::progress
