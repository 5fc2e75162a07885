// A breadth-first search of the product of the program and what guides it, such as a saved run. For
// `progress` the product is then searched for fair cycles as a state graph would be, so a loop may take
// several turns of a saved one.
#include "counterexamples/follow/any_run.h"

#include "properties/fair_cycles.h"

namespace trawl::counterexamples {
namespace {

using properties::Edge;
using properties::Vertex;

struct ByPoint {
  const RunTree* tree;

  bool operator()(std::size_t left, std::size_t right) const {
    return tree->point(left) < tree->point(right);
  }
};

class ProductSearch {
 public:
  ProductSearch(Stepper& stepper, const ir::Property* property, const RunSpace& runs)
      : runs_(runs),
        stepper_(stepper),
        property_(property),
        is_progress_(property_ != nullptr && property_->kind == ir::PropertyKind::Progress),
        monitor_(stepper_, property_) {}

  std::optional<Followed> run() {
    for (const AlignedMove& start : runs_.starts) {
      graph_.add_initial(reach(start, std::nullopt));
    }
    for (std::size_t node = 0; node < tree_.size() && !found_; ++node) {
      expand(node);
    }
    for (std::size_t binding = 0; is_progress_ && !found_ && binding < property_->parameters.binding_count();
         ++binding) {
      look_for_lasso(property_->parameters.binding(binding));
    }
    return std::move(found_);
  }

 private:
  void expand(std::size_t node) {
    const AlignedState from = tree_.point(node);
    if (is_progress_) {
      graph_.add_vertex(graph_.intern(stepper_.demands(from.state)));
    }
    for (AlignedMove& hop : runs_.hops(from)) {
      // To fairness, a step that changes nothing is no step.
      const std::optional<ir::Move> move = hop.to.state == from.state ? std::nullopt : hop.move;
      const Vertex target = reach(std::move(hop), node);
      if (is_progress_) {
        graph_.add_edge(
            target, graph_.intern(move ? stepper_.taken_by(*move, from.state) : properties::Obligations()));
        edge_moves_.push_back(move);
      }
    }
  }

  Vertex reach(AlignedMove hop, std::optional<std::size_t> parent) {
    const std::size_t node = tree_.add(std::move(hop), parent);
    if (!is_progress_ && !found_) {
      const AlignedState& point = tree_.point(node);
      const std::optional<PathClaim> claim =
          point.failed ? PathClaim() : monitor_.observe(point.state, tree_.state_before(node));
      if (claim) {
        report({tree_.path_to(node), *claim}, point);
      }
    }
    const auto [known, is_new] = seen_.insert(node);
    if (!is_new) {
      tree_.remove_last();
    }
    return static_cast<Vertex>(*known);
  }

  void look_for_lasso(const ir::Arguments& binding) {
    properties::Valuation valuation{property_->form};
    for (std::size_t node = 0; node < tree_.size(); ++node) {
      const Bits& state = tree_.point(node).state;
      valuation.goal.push_back(!stepper_.evaluates_to(false, property_->condition, binding, state));
      if (property_->trigger) {
        valuation.trigger.push_back(stepper_.evaluates_to(true, *property_->trigger, binding, state));
      }
    }
    const properties::BadRegion region(graph_.shape(), valuation);
    const auto is_stuck = [&](Vertex vertex) {
      return region.witnesses()[vertex] && graph_.demands(vertex).quiescent;
    };
    if (const std::optional<properties::Stem> stem = region.shortest_stem(is_stuck)) {
      report({path_of({*stem}), {property_, binding}}, tree_.point(stem->end));
      return;
    }
    const properties::FairCycles cycles{graph_, stepper_.fairness(), region.witnesses()};
    const std::vector<properties::FairComponent> components =
        property_->is_stops() ? cycles.components_within(repeatable_edges())
                              : cycles.components_among(region.members());
    if (!components.empty()) {
      report({path_of(lasso_into(components.front(), cycles, region)), {property_, binding}},
             {.position = runs_.length});
    }
  }

  [[nodiscard]] std::vector<Edge> repeatable_edges() const {
    std::vector<Edge> edges;
    for (Edge edge = 0; edge < edge_moves_.size(); ++edge) {
      if (const std::optional<ir::Move>& move = edge_moves_[edge];
          !move || stepper_.fairness().may_repeat(move->instance)) {
        edges.push_back(edge);
      }
    }
    return edges;
  }

  [[nodiscard]] ir::Path path_of(const properties::Lasso& lasso) const {
    ir::Path path = tree_.path_to(lasso.stem.start);
    const auto append = [&](const std::vector<Edge>& edges) {
      for (const Edge edge : edges) {
        if (const std::optional<ir::Move>& move = edge_moves_[edge]) {
          path.moves.push_back(*move);
        }
      }
    };
    append(lasso.stem.edges);
    path.loop_start = path.moves.size();
    append(lasso.cycle);
    return path;
  }

  void report(Counterexample counterexample, const AlignedState& end) {
    if (!is_confirmed(stepper_, counterexample)) {
      found_ = {.reason = "a run that seems to fail could not be confirmed"};
      return;
    }
    found_ = {.fate = Fate::Fails,
              .step = end.position + (end.acting || end.waited != 0 ? 1 : 0),
              .path = std::move(counterexample.path),
              .claim = std::move(counterexample.claim)};
  }

  const RunSpace& runs_;
  Stepper& stepper_;
  const ir::Property* property_;
  bool is_progress_;
  RunMonitor monitor_;
  /// Its nodes are the vertices of `graph_`.
  RunTree tree_;
  std::set<std::size_t, ByPoint> seen_{ByPoint{&tree_}};
  properties::LabelledGraph graph_;
  std::vector<std::optional<ir::Move>> edge_moves_;
  std::optional<Followed> found_;
};

}  // namespace

std::optional<Followed> any_failing_run(Stepper& stepper, const ir::Property* property,
                                        const RunSpace& runs) {
  return ProductSearch(stepper, property, runs).run();
}

}  // namespace trawl::counterexamples
