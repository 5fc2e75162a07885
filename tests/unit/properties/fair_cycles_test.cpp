#include "properties/fair_cycles.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <random>
#include <set>
#include <stdexcept>

#include "tests/unit/properties/actions.h"

namespace trawl::properties {
namespace {

using ir::ProgressForm;

struct Step {
  Obligation by;
  Vertex to;
};

/// Obligations 0 and 1 are weak, 2 and 3 strong, and `exempt` is never owed.
struct Graph {
  static constexpr Obligation exempt = 4;

  ir::Program program = tests::program_of({{}, {}, {.is_strong = true}, {.is_strong = true}, {}});
  Fairness fairness{program};
  LabelledGraph graph;

  Graph() { graph.add_initial(0); }

  /// The next vertex. It owes the steps that leave it, and `only_cut` too, but not firmly.
  void add(const std::vector<Step>& steps, const Obligations& only_cut = {}) {
    std::set<Obligation> owed;
    for (const Step& step : steps) {
      owed.insert(step.by);
    }
    owed.erase(exempt);
    const Obligations firm(owed.begin(), owed.end());
    owed.insert(only_cut.begin(), only_cut.end());
    graph.add_vertex(graph.intern(Demands{{owed.begin(), owed.end()}, firm, owed.empty()}));
    for (const Step& step : steps) {
      graph.add_edge(step.to, graph.intern(Obligations{step.by}));
    }
  }

  [[nodiscard]] std::vector<bool> everything() const {
    std::vector<bool> all(graph.shape().vertex_count(), true);
    return all;
  }

  [[nodiscard]] std::vector<FairComponent> fair(Standard standard = Standard::Owed) const {
    const std::vector<bool> all = everything();
    return FairCycles{graph, fairness, all, standard}.components_among(all);
  }

  [[nodiscard]] bool is_fair(const std::vector<Edge>& edges) const {
    std::vector<CycleStep> steps;
    steps.reserve(edges.size());
    for (const Edge edge : edges) {
      steps.push_back({graph.demands(graph.shape().source(edge)), graph.taken(edge)});
    }
    return neglected(fairness, steps).empty();
  }

  /// The vertices that the edges lead through, which must form a path from `start`.
  [[nodiscard]] std::vector<Vertex> walk(Vertex start, const std::vector<Edge>& edges) const {
    std::vector<Vertex> vertices{start};
    for (const Edge edge : edges) {
      REQUIRE(graph.shape().source(edge) == vertices.back());
      vertices.push_back(graph.shape().targets[edge]);
    }
    return vertices;
  }
};

TEST_CASE_FIXTURE(Graph, "a weak way out that is always open makes a cycle unfair") {
  add({{0, 1}, {1, 2}});
  add({{0, 0}, {1, 2}});
  add({});
  CHECK(fair().empty());
}

TEST_CASE_FIXTURE(Graph, "a strong way out removes only the vertices that owe it") {
  add({{0, 1}, {2, 3}});
  add({{0, 0}, {0, 2}});
  add({{0, 1}});
  add({});
  const std::vector<FairComponent> components = fair();
  REQUIRE(components.size() == 1);
  CHECK(components[0].vertices == std::vector<Vertex>{1, 2});
  CHECK(components[0].edges == std::vector<Edge>{3, 4});
}

TEST_CASE_FIXTURE(Graph, "a cycle that is unfair only to a cut is fair by the firm standard") {
  add({{0, 1}}, {1});
  add({{0, 0}}, {1});
  CHECK(fair().empty());
  CHECK(fair(Standard::FirmlyOwed).size() == 1);
}

TEST_CASE_FIXTURE(Graph, "an edge back to its source is a cycle, and struck edges are not followed") {
  add({{0, 0}, {0, 1}});
  add({{0, 0}});
  const std::vector<bool> all = everything();
  const FairCycles cycles{graph, fairness, all};
  CHECK(cycles.components_within(std::vector<Edge>{0, 1}).at(0).edges == std::vector<Edge>{0});
  CHECK(cycles.components_within(std::vector<Edge>{1}).empty());
}

TEST_CASE_FIXTURE(Graph, "a lasso prefers a short cycle nearby to a long one through the entry") {
  constexpr Vertex length = 20;
  for (Vertex vertex = 0; vertex < length; ++vertex) {
    add(vertex == 4 ? std::vector<Step>{{0, 5}, {0, 3}} : std::vector<Step>{{0, (vertex + 1) % length}});
  }
  const Valuation never{ProgressForm::Eventually, std::vector<bool>(length)};
  const BadRegion region(graph.shape(), never);
  const Lasso lasso = lasso_into(fair().at(0), {graph, fairness, region.witnesses()}, region);
  CHECK(lasso.stem.edges.size() == 3);
  CHECK(walk(lasso.stem.end, lasso.cycle) == std::vector<Vertex>{3, 4, 3});
}

TEST_CASE_FIXTURE(Graph, "a deep graph does not overflow the stack, and its search can be abandoned") {
  constexpr Vertex length = 300'000;
  const DemandsId demands = graph.intern(Demands{{0}, {0}, false});
  const TakenId taken = graph.intern(Obligations{0});
  for (Vertex vertex = 0; vertex < length; ++vertex) {
    graph.add_vertex(demands);
    graph.add_edge((vertex + 1) % length, taken);
  }
  const std::vector<bool> all = everything();
  CHECK(FairCycles{graph, fairness, all}.cycle_near(0, fair().at(0)).size() == length);

  const FairCycles impatient{graph, fairness, all, Standard::Owed,
                             [] { throw std::runtime_error("enough"); }};
  CHECK_THROWS_AS(std::ignore = impatient.components_among(all), std::runtime_error);
}

/// A graph small enough to try every set of its edges as the ones that a run repeats.
struct RandomGraph : Graph {
  static constexpr Vertex size = 4;

  Valuation valuation;

  explicit RandomGraph(std::mt19937& random) {
    valuation.form = static_cast<ProgressForm>(random() % 4);
    const auto any_step_to = [&](auto target) {
      return Step{static_cast<Obligation>(random() % (exempt + 1)), static_cast<Vertex>(target)};
    };
    for (Vertex vertex = 0; vertex < size; ++vertex) {
      std::vector<Step> steps;
      if (vertex + 1 < size) {
        steps.push_back(any_step_to(vertex + 1));
      }
      for (auto extra = random() % 3; extra > 0; --extra) {
        steps.push_back(any_step_to(random() % size));
      }
      add(steps);
      valuation.goal.push_back(random() % 4 == 0);
      valuation.trigger.push_back(random() % 2 == 0);
    }
  }

  [[nodiscard]] std::set<Vertex> reached(Vertex from, const std::vector<Edge>& edges) const {
    std::set<Vertex> vertices{from};
    for (Vertex round = 0; round < size; ++round) {
      for (const Edge edge : edges) {
        if (vertices.contains(graph.shape().source(edge))) {
          vertices.insert(graph.shape().targets[edge]);
        }
      }
    }
    return vertices;
  }

  [[nodiscard]] bool is_bad_and_fair(const std::vector<Edge>& edges, const BadRegion& region) const {
    const auto inside_and_on_cycle = [&](Edge edge) {
      const Vertex source = graph.shape().source(edge);
      const Vertex target = graph.shape().targets[edge];
      const Vertex hub = graph.shape().source(edges[0]);
      return region.members()[source] && reached(hub, edges).contains(source) &&
             reached(target, edges).contains(hub);
    };
    const auto misses_goal = [&](Edge edge) { return !valuation.goal[graph.shape().targets[edge]]; };
    return std::ranges::all_of(edges, inside_and_on_cycle) && std::ranges::any_of(edges, misses_goal) &&
           is_fair(edges);
  }

  [[nodiscard]] std::set<Edge> edges_on_bad_fair_cycles(const BadRegion& region) const {
    std::set<Edge> result;
    const std::size_t count = graph.shape().targets.size();
    for (unsigned subset = 1; subset < 1U << count; ++subset) {
      std::vector<Edge> edges;
      for (Edge edge = 0; edge < count; ++edge) {
        if ((subset >> edge & 1U) != 0) {
          edges.push_back(edge);
        }
      }
      if (is_bad_and_fair(edges, region)) {
        result.insert(edges.begin(), edges.end());
      }
    }
    return result;
  }

  /// Judges the run by the words of the language alone.
  [[nodiscard]] bool refutes(const Lasso& lasso) const {
    const std::vector<Vertex> stem = walk(lasso.stem.start, lasso.stem.edges);
    const std::vector<Vertex> cycle = walk(stem.back(), lasso.cycle);
    REQUIRE(cycle.front() == cycle.back());
    const auto is_goal = [&](Vertex vertex) { return valuation.goal[vertex]; };
    const auto last_goal = std::find_if(stem.rbegin(), stem.rend(), is_goal);
    switch (valuation.form) {
      case ProgressForm::Eventually:
        return std::ranges::none_of(cycle, is_goal) && last_goal == stem.rend();
      case ProgressForm::AlwaysEventually:
      case ProgressForm::Stops:
        return std::ranges::none_of(cycle, is_goal);
      case ProgressForm::EventuallyAlways:
        return !std::ranges::all_of(cycle, is_goal);
      case ProgressForm::LeadsTo:
        return std::ranges::none_of(cycle, is_goal) &&
               std::any_of(stem.rbegin(), last_goal,
                           [&](Vertex vertex) { return valuation.trigger[vertex]; });
    }
    return false;
  }
};

TEST_CASE("random graphs: the components hold exactly the bad fair cycles, and every lasso refutes") {
  std::mt19937 random(7);
  std::size_t lassos = 0;
  for (int round = 0; round < 400; ++round) {
    CAPTURE(round);
    const RandomGraph sample(random);
    const BadRegion region(sample.graph.shape(), sample.valuation);
    const FairCycles cycles{sample.graph, sample.fairness, region.witnesses()};

    std::set<Edge> found;
    for (const FairComponent& component : cycles.components_among(region.members())) {
      found.insert(component.edges.begin(), component.edges.end());
      const Lasso lasso = lasso_into(component, cycles, region);
      CHECK(sample.is_fair(lasso.cycle));
      CHECK(sample.refutes(lasso));
      ++lassos;
    }
    CHECK(found == sample.edges_on_bad_fair_cycles(region));

    for (const Vertex witness : vertices_in(region.witnesses())) {
      if (sample.graph.demands(witness).quiescent) {
        const auto is_there = [&](Vertex vertex) { return vertex == witness; };
        CHECK(sample.refutes({region.shortest_stem(is_there).value(), {}}));
      }
    }
  }
  CHECK(lassos > 50);
}

TEST_CASE_FIXTURE(Graph,
                  "the region of leadsto follows a trigger backwards in the numbering, up to the goal") {
  add({{0, 3}});
  add({{0, 2}});
  add({{0, 0}});
  add({{0, 4}});
  add({{0, 1}});
  const Valuation valuation{
      ProgressForm::LeadsTo, {true, false, false, false, false}, {false, false, false, false, true}};
  CHECK(vertices_in(BadRegion(graph.shape(), valuation).members()) == std::vector<Vertex>{1, 2, 4});
}

}  // namespace
}  // namespace trawl::properties
