// The layout of a trace in lanes, with a row for each step. The Mermaid diagram and the page are drawn from
// it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "counterexamples/diagram/state_table.h"
#include "counterexamples/story/facts.h"

namespace trawl::counterexamples {

struct DiagramRow {
  /// Nothing when time passes.
  std::optional<std::size_t> lane;
  /// The other lanes whose variables it changes, in order.
  std::vector<std::size_t> writes_to;
  /// The lane of the truth from which it refreshes a cache.
  std::optional<std::size_t> copies_from;
};

/// It points into the trace's recording.
struct SequenceDiagram {
  /// First those that only hold state that the steps use, and then the actors, as they first act.
  std::vector<std::string> lanes;
  std::size_t passive_lanes = 0;
  std::vector<StateSlot> slots;
  /// The name of each slot's lane, which need not be among `lanes`.
  std::vector<std::string> owners;
  /// One for each step.
  std::vector<DiagramRow> rows;
};

SequenceDiagram sequence_diagram_of(const Trace& trace, const RunFacts& facts);

}  // namespace trawl::counterexamples
