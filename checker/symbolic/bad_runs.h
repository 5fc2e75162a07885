// The graph of the runs that could break one binding of a `progress` property.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "checker/symbolic/zone_graph.h"
#include "properties/fair_cycles.h"

namespace trawl::checker::symbolic {

/// What the search for cycles knows of a node. It is the same at every point of the node.
struct Label {
  properties::Demands demands;
  /// Whether the goal is false.
  bool is_witness = false;
  /// The timers that have run since a unit of time was last made to pass.
  Timers pending;

  bool operator==(const Label&) const = default;
  [[nodiscard]] std::size_t hash() const { return hash_of_parts(demands.owed, is_witness, pending); }
};

/// One binding of a property, over an automaton that is made for fairness and not reduced.
///
/// For a `final`, a bad run is undisturbed and finds it false between rounds again and again. For
/// `comes_to_rest`, it is undisturbed and never lies between rounds.
struct BadRunQuery {
  Automaton& automaton;
  const properties::Fairness& fairness;
  const ir::Property& property;
  ir::Arguments binding;
};

/// A *rough* graph has a fair cycle wherever the model has one, and perhaps elsewhere. It merges by
/// inclusion, and takes any step that restarts a timer as a change.
///
/// In an *exact* graph each fair cycle is a fair run, for every assignment of its nodes. Waiting inside a
/// node takes no edge, so the clock is taken only on edges that make a unit pass. To keep those from counting
/// down a long timer unit by unit, one is offered only when each timer has been restarted since the last.
class BadRuns {
 public:
  /// Says whether a step is worth following. It is called from several threads at once.
  using Filter = std::function<bool(const Transition&, const Zone&)>;

  /// A rough graph, from the reachable nodes.
  BadRuns(const BadRunQuery& query, std::span<const ZoneNode* const> reachable);
  /// An exact graph, from some nodes of a rough one.
  BadRuns(const BadRunQuery& query, std::span<const ZoneNode* const> suspects, Filter follows);

  /// Adds a level. Throws Undecidable past the budget, and then keeps the levels that it has.
  void advance();
  [[nodiscard]] bool is_complete() const { return graph_.frontier().empty(); }
  [[nodiscard]] const ZoneGraph& graph() const { return graph_; }

  /// The graph so far. Its vertices are the nodes and its edges the links, by number.
  struct Snapshot {
    properties::LabelledGraph graph;
    std::vector<bool> witnesses;
  };
  [[nodiscard]] Snapshot snapshot() const;

 private:
  void seed(const ZoneNode& source, std::vector<ZoneNode>& nodes);
  void step(const ZoneNode& node, const Transition& edge, const Zone* zone, std::vector<ZoneNode>& nodes);
  void step_exactly(const ZoneNode& node, const Transition& edge, const Zone* zone,
                    std::vector<ZoneNode>& nodes);
  void arrive(const ZoneNode& like, const Timers& pending, std::vector<ZoneNode>& nodes);
  [[nodiscard]] bool is_witness(Truth goal, const properties::Demands& demands,
                                const Location* location) const;
  const std::vector<Answer>& answers(Memo<std::vector<Answer>>& memo, ir::FunctionId function,
                                     const Location* location);

  const BadRunQuery& query_;
  const SymbolicContext& context_;
  bool is_exact_;
  Filter follows_;
  /// The goal of a property that has no condition.
  std::vector<Answer> always_false_{{.where = context_.constraints.everything()}};
  Interner<Label> labels_;
  Memo<std::vector<Answer>> goals_;
  Memo<std::vector<Answer>> triggers_;
  ZoneGraph graph_;
};

}  // namespace trawl::checker::symbolic
