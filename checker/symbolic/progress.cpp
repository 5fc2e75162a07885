// For each binding, a rough graph shows where a bad run stands still and where one might cycle. Each suspect
// component is then searched exactly, until its assignments are known to fail or it has no more to show.
#include "checker/symbolic/progress.h"

#include <algorithm>
#include <deque>
#include <exception>
#include <unordered_set>

#include "checker/symbolic/bad_runs.h"
#include "checker/symbolic/values/undecidable.h"

namespace trawl::checker::symbolic {
namespace {

using properties::FairComponent;
using properties::FairCycles;
using properties::Standard;

/// Whether some timer runs all through the component and is never restarted. Then time cannot pass for ever.
bool time_runs_out(const ZoneGraph& graph, const FairComponent& component) {
  Timers unrenewed = graph.nodes()[component.vertices.front()].zone->timers;
  for (const properties::Edge edge : component.edges) {
    const Effect& effect = *graph.links()[edge].entry.edge->effect;
    std::erase_if(unrenewed, [&](TimerId timer) {
      return std::ranges::count(effect.starts, timer, &Restart::timer) > 0;
    });
  }
  return !unrenewed.empty();
}

std::vector<FairComponent> suspects_in(const ZoneGraph& graph, const FairCycles& cycles) {
  std::vector<FairComponent> suspects;
  for (FairComponent& component : cycles.components_among(std::vector<bool>(graph.nodes().size(), true))) {
    std::vector<FairComponent> parts{std::move(component)};
    while (!parts.empty()) {
      FairComponent part = std::move(parts.back());
      parts.pop_back();
      const auto passes_time = [&](properties::Edge edge) {
        return graph.links()[edge].entry.edge->instance == ir::time_passes;
      };
      if (time_runs_out(graph, part) && std::erase_if(part.edges, passes_time) > 0) {
        std::ranges::move(cycles.components_within(part.edges), std::back_inserter(parts));
      } else {
        suspects.push_back(std::move(part));
      }
    }
  }
  return suspects;
}

class ProgressChecker {
 public:
  ProgressChecker(ZoneSpace& space, const ir::Property& property, bool wants_region, RegionFinding& decision,
                  const Union* among)
      : space_(space),
        context_(space.automaton().context()),
        constraints_(context_.constraints),
        fairness_(context_.program, &property),
        query_{space.automaton(), fairness_, property},
        wants_region_(wants_region),
        decision_(decision) {
    for (const ZoneNode& node : space.graph().nodes()) {
      if (among == nullptr) {
        reachable_.push_back(&node);
        continue;
      }
      for (const Constraint* piece : *among) {
        if (const Zone* zone = context_.zones.restrict(node.zone, piece)) {
          reachable_.push_back(&narrowed_.emplace_back(node));
          narrowed_.back().zone = zone;
        }
      }
    }
  }

  void judge(const std::vector<ir::Arguments>& bindings) {
    for (const ir::Arguments& binding : bindings) {
      if (!is_settled(context_.domain)) {
        query_.binding = binding;
        search_roughly();
      }
    }
    PropertyFinding& finding = decision_.finding;
    if (finding.status == Status::Open && space_.is_complete()) {
      finding.status = doubtful_.empty() ? Status::NoCounterexample : Status::Undecided;
      finding.reason = doubt_;
    }
    decision_.is_exact =
        wants_region_ && space_.is_complete() && constraints_.covers(decision_.failing, doubtful_);
  }

 private:
  /// Whether nothing that happens under these assignments can change the decision.
  bool is_settled(const Union& assignments) {
    const bool is_refuted = decision_.finding.status == Status::Refuted;
    return is_refuted && (!wants_region_ || constraints_.covers(decision_.failing, assignments));
  }

  FairCycles cycles_in(const BadRuns::Snapshot& snapshot, Standard standard) {
    return {snapshot.graph, fairness_, snapshot.witnesses, standard, [this] { context_.poll(); }};
  }

  void search_roughly() {
    BadRuns runs(query_, reachable_);
    std::exception_ptr over_budget;
    try {
      while (!runs.is_complete()) {
        runs.advance();
      }
    } catch (const Undecidable&) {
      over_budget = std::current_exception();
    }

    for (const ZoneNode& node : runs.graph().nodes()) {
      if (node.label->is_witness && node.label->demands.quiescent) {
        refute(node, [] { return std::vector<ZoneNode>{}; });
      }
    }
    const BadRuns::Snapshot snapshot = runs.snapshot();
    for (const FairComponent& suspect :
         suspects_in(runs.graph(), cycles_in(snapshot, Standard::FirmlyOwed))) {
      search_exactly(runs.graph(), suspect);
    }
    if (over_budget && !is_settled(context_.domain)) {
      std::rethrow_exception(over_budget);
    }
  }

  void search_exactly(const ZoneGraph& rough, const FairComponent& suspect) {
    std::vector<const ZoneNode*> seeds;
    Union assignments;
    for (const properties::Vertex vertex : suspect.vertices) {
      seeds.push_back(&rough.nodes()[vertex]);
      constraints_.add(assignments, seeds.back()->zone->values);
    }
    if (is_settled(assignments)) {
      return;
    }
    std::unordered_set<const Transition*> edges;
    for (const properties::Edge edge : suspect.edges) {
      edges.insert(rough.links()[edge].entry.edge);
    }
    BadRuns runs(query_, seeds, [&](const Transition& edge, const Zone& zone) {
      const auto includes_it = [&](const Constraint* failing) {
        return constraints_.includes(failing, zone.values);
      };
      return edges.contains(&edge) && std::ranges::none_of(decision_.failing, includes_it);
    });

    // A cycle usually shows long before the graph is complete, so look whenever it has doubled.
    std::size_t next_look = 0;
    while (!runs.is_complete() && !is_settled(assignments)) {
      try {
        runs.advance();
      } catch (const Undecidable&) {
        look_for_cycles(runs);
        if (is_settled(assignments)) {
          return;
        }
        throw;
      }
      if (runs.is_complete() || runs.graph().links().size() >= next_look) {
        next_look = 2 * runs.graph().links().size();
        look_for_cycles(runs);
      }
    }
  }

  void look_for_cycles(const BadRuns& runs) {
    const ZoneGraph& graph = runs.graph();
    const BadRuns::Snapshot snapshot = runs.snapshot();
    const std::vector<bool> all(graph.nodes().size(), true);
    const FairCycles cycles = cycles_in(snapshot, Standard::Owed);
    for (const FairComponent& component : cycles.components_among(all)) {
      const properties::Vertex head = component.vertices.front();
      refute(graph.nodes()[head], [&] {
        std::vector<ZoneNode> cycle;
        for (const properties::Edge edge : cycles.cycle_from(head, component)) {
          const ZoneLink& link = graph.links()[edge];
          cycle.emplace_back(graph.nodes()[link.target]).entry = link.entry;
        }
        return cycle;
      });
    }
    for (const FairComponent& component : cycles_in(snapshot, Standard::FirmlyOwed).components_among(all)) {
      doubt(graph.nodes()[component.vertices.front()],
            "a bad cycle is unfair only to an action that can go on only through a cut or an error");
    }
  }

  /// Every assignment of `head` has a bad run. The counterexample is kept for the smallest so far.
  template <class MakeCycle>
  void refute(const ZoneNode& head, const MakeCycle& make_cycle) {
    const Constraint* where = head.zone->values;
    Union failing = decision_.failing;
    if (!constraints_.add(failing, where)) {
      return;
    }
    PropertyFinding& finding = decision_.finding;
    const Assignment values = constraints_.smallest({where});
    if (finding.status != Status::Refuted || values < finding.path.values) {
      if (std::optional<ir::Path> path = lasso(context_, head, make_cycle(), values)) {
        finding = {.status = Status::Refuted, .path = std::move(*path), .binding = query_.binding};
      } else if (finding.status != Status::Refuted) {
        doubt(head, "a bad cycle was found, but no run of it that brings the timers back to the same values");
        return;
      }
    }
    decision_.failing = std::move(failing);
  }

  void doubt(const ZoneNode& head, const std::string& reason) {
    if (doubtful_.empty()) {
      doubt_ = reason;
    }
    constraints_.add(doubtful_, head.zone->values);
  }

  ZoneSpace& space_;
  const SymbolicContext& context_;
  Constraints& constraints_;
  properties::Fairness fairness_;
  BadRunQuery query_;
  bool wants_region_;
  RegionFinding& decision_;
  std::vector<const ZoneNode*> reachable_;
  std::deque<ZoneNode> narrowed_;
  Union doubtful_;
  std::string doubt_;
};

}  // namespace

void judge_progress(ZoneSpace& space, const Symmetry& symmetry, const ir::Property& property,
                    bool wants_region, RegionFinding& decision, const Union* among) {
  ProgressChecker(space, property, wants_region, decision, among)
      .judge(symmetry.representative_bindings(property.parameters));
}

}  // namespace trawl::checker::symbolic
