// Small problems are always searched, so there the models can say whether counting is right.
#include "cluster/scenarios/counting.h"

#include <doctest/doctest.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include "cluster/scenarios/applicability.h"

namespace trawl::cluster::scenarios {
namespace {

constexpr std::size_t by_node = 0;
constexpr std::size_t by_zone = 1;

class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  Problem problem() {
    Problem problem{.nodes = 1 + static_cast<std::size_t>(below(4))};
    problem.topologies.resize(2);
    Workload workload = controller();
    for (std::size_t node = 0; node < problem.nodes; ++node) {
      problem.topologies[by_node].domains.emplace_back(static_cast<int>(node));
      problem.topologies[by_zone].domains.emplace_back(static_cast<int>(node % 2));
      workload.fits.push_back({.is_selected = below(10) > 0, .is_tolerated = below(10) > 0});
    }
    constrain(workload);
    problem.workloads = {workload};
    problem.budgets = {{{0}, amount(), below(2) == 0}};
    if (workload.kind == Kind::StatefulSet && below(2) == 0) {
      problem.claims = {{.workloads = {0}, .is_per_ordinal = true, .topology = topology()}};
    }
    if (workload.replicas < 4 && workload.kind != Kind::DaemonSet && workload.kind != Kind::Job &&
        below(2) == 0) {
      problem.workloads.push_back({.max_surge = {1}, .fits = workload.fits});
      problem.budgets.front().workloads.push_back(1);
    }
    if (below(2) == 0) {
      const std::vector<std::int64_t> charges(problem.workloads.size(), 1);
      problem.quotas = {{.hard = workload.replicas + below(3), .charges = charges}};
    }
    return problem;
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }

  std::size_t topology() { return below(2) == 0 ? by_node : by_zone; }

  Amount amount() { return below(2) == 0 ? Amount{below(4)} : Amount{1 + below(100), true}; }

  Workload controller() {
    constexpr std::array kinds{Kind::Deployment, Kind::Deployment, Kind::StatefulSet, Kind::DaemonSet,
                               Kind::Job};
    Workload workload{.kind = kinds.at(static_cast<std::size_t>(below(kinds.size()))),
                      .replicas = 1 + below(4)};
    workload.max_surge = below(2) == 0 ? amount() : Amount{};
    const bool surges = workload.max_surge.value > 0;
    workload.max_unavailable = surges && workload.kind == Kind::DaemonSet ? Amount{} : amount();
    if (workload.kind == Kind::Deployment && below(5) == 0) {
      workload.strategy = Strategy::Recreate;
    }
    workload.completions = below(3);
    workload.is_parallel = below(2) == 0;
    return workload;
  }

  void constrain(Workload& workload) {
    const Term term{topology(), {0}, below(2) == 0 ? Revisions::Same : Revisions::All};
    const int choice = below(6);
    if (choice == 0) {
      workload.port_clashes = {0};
    } else if (choice == 1) {
      workload.anti_affinity = {term};
    } else if (choice < 5) {
      workload.spread = {{term, 1 + below(2), 1 + below(2), below(4) > 0, below(2) == 0}};
    }
  }

  std::mt19937 random_;
};

bool is_counted(const Problem& problem, Rule rule) {
  bool has_scenario = false;
  for (const Scenario scenario : {Scenario::Apply, Scenario::Rollout, Scenario::Drain}) {
    if (applies(problem.workloads[0], rule, scenario)) {
      has_scenario = true;
      if (!passes_by_counting(scope_of(problem, 0, scenario, rule == Rule::SpreadSkew), rule)) {
        return false;
      }
    }
  }
  return has_scenario;
}

TEST_CASE("what passes by counting passes in its model") {
  const char* wanted = std::getenv("TRAWL_RANDOM_PROBLEMS");  // NOLINT(concurrency-mt-unsafe)
  const unsigned long problems = wanted == nullptr ? 40 : std::stoul(wanted);
  const Names names{{"web", "other"}, {"a", "b", "c", "d"}};
  Decider decider;
  unsigned long counted = 0;
  for (unsigned seed = 0; seed < problems; ++seed) {
    const Problem problem = Generator(seed).problem();
    for (const Rule rule : {Rule::NeverReady, Rule::RolloutStuck, Rule::DrainBlocked, Rule::VolumeConflict,
                            Rule::Outage, Rule::SpreadSkew}) {
      if (is_counted(problem, rule)) {
        ++counted;
        const Decision decision = decider.decide(problem, names, 0, rule);
        INFO("seed ", seed, ", rule ", static_cast<int>(rule), ": ", decision.reason,
             decision.trace.failure.summary);
        CHECK(decision.result == Result::Passes);
      }
    }
  }
  CHECK(counted > problems);
}

}  // namespace
}  // namespace trawl::cluster::scenarios
