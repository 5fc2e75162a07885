// Most random models are tiny, and most random properties fail at once or say nothing. So models are drawn
// until one has a useful size, and each property is the most telling of several candidates.
#include "tests/differential/harness/cases.h"

#include <algorithm>
#include <string>

#include "tests/differential/harness/generator/behaviour.h"
#include "tests/differential/harness/generator/declarations.h"
#include "tests/differential/harness/generator/modules.h"
#include "tests/differential/harness/generator/properties.h"
#include "tests/differential/harness/snapshots.h"

namespace harness {
namespace {

constexpr std::size_t most_states = 5000;
constexpr int candidates_for_each_property = 4;

std::size_t interest(const std::vector<naive::Graph>& graphs, const Property& property, bool should_hold) {
  std::size_t score = 0;
  std::size_t refuted = 0;
  for (const naive::Graph& graph : graphs) {
    const naive::Judgement judgement = naive::judge(graph, property);
    refuted += judgement.refuted ? 1 : 0;
    score = std::max({score, std::min<std::size_t>(judgement.counterexample.value_or(0), 8),
                      judgement.needs_fairness ? std::size_t{6} : 0,
                      judgement.needs_strong_fairness || judgement.doubtful ? std::size_t{20} : 0,
                      judgement.needs_fair_choice ? std::size_t{24} : 0});
  }
  const bool depends_on_symbols = refuted > 0 && refuted < graphs.size();
  return 1 + score + (depends_on_symbols ? 12 : 0) + ((refuted == 0) == should_hold ? 5 : 0);
}

Property best_property(Draft& draft, const std::vector<naive::Graph>& graphs, bool should_hold) {
  const Claim claim = random_claim(draft);
  Property best;
  std::size_t best_score = 0;
  for (int i = 0; i < candidates_for_each_property; ++i) {
    const Property candidate = random_property(draft, claim);
    const std::size_t score = interest(graphs, candidate, should_hold);
    if (score > best_score) {
      best = candidate;
      best_score = score;
    }
  }
  return best;
}

/// A loose model has few, since each makes more steps visible.
void add_properties(Draft& draft, const std::vector<naive::Graph>& graphs) {
  Random& random = draft.random;
  const bool is_loose = draft.style.is_loose;
  const std::size_t holding_chance = random.pick({30U, 50U, 100U});
  for (auto count = is_loose ? random.between(1, 2) : random.between(2, 4); count > 0; --count) {
    Property property = is_loose && random.percent(70)
                            ? rare_snapshot(draft, graphs.front())
                            : best_property(draft, graphs, random.percent(holding_chance));
    property.name = "p" + std::to_string(draft.model.properties.size());
    draft.model.properties.push_back(property);
  }
}

bool is_worth_checking(const std::vector<naive::Graph>& graphs, Profile profile, std::size_t fewest_states) {
  const auto is_large = [&](const naive::Graph& graph) { return graph.vertices.size() >= fewest_states; };
  const auto has_time = [](const naive::Graph& graph) {
    return std::ranges::any_of(graph.vertices, &naive::Vertex::timer_runs);
  };
  return std::ranges::any_of(graphs, is_large) &&
         (profile != Profile::Timed || std::ranges::any_of(graphs, has_time));
}

}  // namespace

Model generate(Profile profile, std::uint64_t seed) {
  Random random(seed * 16 + static_cast<std::uint64_t>(profile));
  // Finding that a model is too large costs as much as the limit, so most seeds aim low.
  // A few aim for levels that are wide enough to be shared between threads.
  const bool is_large = profile != Profile::Timed && random.percent(2);
  const std::size_t fewest_states = is_large ? 1200 : random.pick({10U, 10U, 10U, 20U, 20U, 40U, 40U, 150U});
  const std::size_t state_limit =
      std::min(most_states, fewest_states * (profile == Profile::Timed ? 40 : 20));
  while (true) {
    Draft draft = declare(random, profile);
    write_behaviour(draft);
    const std::vector<naive::Graph> graphs = naive::explore(draft.model, state_limit);
    if (!is_worth_checking(graphs, draft.style.profile, fewest_states)) {
      continue;
    }
    add_properties(draft, graphs);
    wrap_components(draft);
    return draft.model;
  }
}

std::vector<naive::Answer> solve_naively(const Model& model) {
  return naive::answer(naive::explore(model, 2 * most_states));
}

}  // namespace harness
