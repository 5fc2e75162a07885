// The layout of a trace in lanes, with a row for each step. The Mermaid diagram and the page are drawn from
// it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "counterexamples/diagram/state_table.h"

namespace trawl::counterexamples {

/// A step read a part of a cache that differed from the truth.
struct StaleRead {
  /// In the cache.
  std::size_t slot = 0;
  /// Of the truth: "pods[Pod1].phase".
  std::string name;
  std::string cached;
  std::string truth;

  /// "stale read: pods[Pod1].phase is Pending in the cache, but really Running".
  [[nodiscard]] std::string text() const;
};

struct DiagramRow {
  /// Nothing when time passes.
  std::optional<std::size_t> lane;
  /// The step's heading, without what its lane already says.
  std::string label;
  /// Plumbing, in which no fault happens.
  bool is_routine = false;
  /// The other lanes whose variables it changes, in order.
  std::vector<std::size_t> writes_to;
  /// The lane of the truth from which it refreshes a cache.
  std::optional<std::size_t> copies_from;
  std::vector<StaleRead> stale_reads;
  /// Where the step starts, and then each `note` that it runs.
  std::vector<Span> spans;
};

/// It points into the trace's recording.
struct SequenceDiagram {
  /// First those that only hold state that the steps use, and then those that act, as they first do.
  std::vector<std::string> lanes;
  std::size_t passive_lanes = 0;
  std::vector<StateSlot> slots;
  /// The name of each slot's lane, which need not be among `lanes`.
  std::vector<std::string> owners;
  /// One for each step.
  std::vector<DiagramRow> rows;
};

SequenceDiagram sequence_diagram_of(const Trace& trace);

}  // namespace trawl::counterexamples
