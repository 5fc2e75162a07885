#pragma once

#include <vector>

#include "checker/symbolic/zone_graph.h"

namespace trawl::checker::symbolic {

/// The reachable points, as nodes. Once its frontier is empty, they hold every reachable point and no other.
class ZoneSpace {
 public:
  /// See Automaton.
  ZoneSpace(const SymbolicContext& context, Symmetry symmetry, bool for_fairness)
      : automaton_(context, std::move(symmetry), for_fairness), graph_(context, Merging::Inclusion) {}

  void begin();
  void advance();

  Automaton& automaton() { return automaton_; }
  [[nodiscard]] const ZoneGraph& graph() const { return graph_; }
  [[nodiscard]] bool is_complete() const { return has_begun_ && graph_.frontier().empty(); }
  [[nodiscard]] std::uint64_t depth() const { return depth_; }

 private:
  void arrive(const ZoneNode* parent, const Transition& edge, const Zone* zone, std::vector<ZoneNode>& nodes);
  void report();

  Automaton automaton_;
  ZoneGraph graph_;
  bool has_begun_ = false;
  std::uint64_t depth_ = 0;
};

}  // namespace trawl::checker::symbolic
