// Small random problems, in which every feature that a shortcut reasons about is likely to turn up.
#pragma once

#include <algorithm>
#include <array>
#include <random>

#include "cluster/scenarios/question/question.h"

namespace trawl::cluster::scenarios {

class RandomProblems {
 public:
  explicit RandomProblems(unsigned seed) : random_(seed) {}

  /// Its first workload is the subject.
  Problem make() {
    problem_.nodes = static_cast<std::size_t>(pick({1, 2, 2, 2, 3, 3, 4}));
    problem_.topologies.resize(2);
    for (std::size_t node = 0; node < problem_.nodes; ++node) {
      problem_.topologies[by_node].domains.emplace_back(static_cast<int>(node));
      problem_.topologies[by_zone].domains.push_back(one_in(20) ? std::nullopt
                                                                : std::optional<int>(node % 2));
    }
    problem_.workloads.resize(static_cast<std::size_t>(pick({1, 1, 2})));
    for (std::size_t index = 0; index < problem_.workloads.size(); ++index) {
      add_controller(index);
    }
    for (std::size_t index = 0; index < problem_.workloads.size(); ++index) {
      for (int count = pick({0, 1, 1, 1, 2}); count > 0; --count) {
        constrain(index);
      }
    }
    add_limits();
    return problem_;
  }

 private:
  static constexpr std::size_t by_node = 0;
  static constexpr std::size_t by_zone = 1;

  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }
  bool one_in(int times) { return below(times) == 0; }

  template <typename Value>
  Value pick(std::initializer_list<Value> values) {
    return *(values.begin() + below(static_cast<int>(values.size())));
  }

  Amount amount() { return one_in(2) ? Amount{pick({0, 1, 1, 2})} : Amount{1 + below(100), true}; }

  Indices some_workloads(std::size_t own) {
    return problem_.workloads.size() == 1 ? Indices{own} : pick<Indices>({{own}, {1 - own}, {0, 1}});
  }

  void add_controller(std::size_t index) {
    Workload& workload = problem_.workloads[index];
    workload.kind =
        pick({Kind::Deployment, Kind::Deployment, Kind::Deployment, Kind::Deployment, Kind::StatefulSet,
              Kind::StatefulSet, Kind::StatefulSet, Kind::DaemonSet, Kind::Job, Kind::Pod});
    const bool must_be_small = problem_.workloads.size() > 1 || workload.kind == Kind::Job;
    workload.replicas = index > 0 ? 1 : must_be_small ? pick({1, 2}) : pick({1, 2, 2, 3, 3, 4});
    if (workload.kind == Kind::Deployment && workload.replicas < 3 && one_in(6)) {
      workload.autoscalers = {{workload.replicas, workload.replicas + 1}};
    }
    workload.max_surge = one_in(2) ? amount() : Amount{};
    const bool surges = workload.max_surge.value > 0;
    workload.max_unavailable =
        surges && (workload.kind == Kind::DaemonSet || one_in(2)) ? Amount{} : amount();
    workload.strategy =
        workload.kind == Kind::Deployment && one_in(6) ? Strategy::Recreate : Strategy::RollingUpdate;
    workload.completions = below(3);
    workload.is_parallel = one_in(2);
    workload.partition = workload.kind == Kind::StatefulSet && one_in(6) ? 1 : 0;
    workload.is_singleton = workload.replicas == 1 && one_in(4);
    workload.has_no_grace = one_in(4);
    workload.tolerates_cordon = one_in(12);
    for (std::size_t node = 0; node < problem_.nodes; ++node) {
      workload.fits.push_back({.is_selected = !one_in(15), .is_tolerated = !one_in(15)});
    }
    if (workload.kind != Kind::DaemonSet && one_in(25)) {
      workload.node = 0;
    }
  }

  void constrain(std::size_t index) {
    Workload& workload = problem_.workloads[index];
    PlacementTerm term{pick({by_node, by_zone}), some_workloads(index)};
    if (term.workloads == Indices{index} && one_in(3)) {
      term.revisions = one_in(5) ? Revisions::Other : Revisions::Same;
    }
    switch (below(8)) {
      case 0:
        for (const std::size_t user : term.workloads) {
          Indices& clashes = problem_.workloads[user].port_clashes;
          clashes = clashes.size() > term.workloads.size() ? clashes : term.workloads;
        }
        break;
      case 1:
      case 2:
        workload.anti_affinity.push_back(term);
        break;
      case 3:
        workload.affinity = {term};
        break;
      default:
        term.revisions = term.revisions == Revisions::Other ? Revisions::All : term.revisions;
        workload.spread.push_back({term, pick({1, 1, 1, 2}), pick({1, 1, 1, 1, 3}), !one_in(4), one_in(3)});
    }
  }

  void add_limits() {
    std::vector<std::int64_t> amounts;
    std::int64_t total = 0;
    for (const Workload& workload : problem_.workloads) {
      amounts.push_back(1 + below(2));
      total += amounts.back() * applied_size(workload);
    }
    if (one_in(4)) {
      problem_.quotas = {{.hard = std::max<std::int64_t>(total - 1 + below(4), 0), .charges = amounts}};
    }
    if (one_in(3)) {
      problem_.resources = {{.requests = amounts}};
      for (std::size_t node = 0; node < problem_.nodes; ++node) {
        problem_.resources.front().allocatable.push_back(1 + below(4));
      }
    }
    if (!one_in(4)) {
      problem_.budgets = {{pick<Indices>({{0}, some_workloads(0)}), amount(), one_in(2)}};
    }
    const bool is_stateful = problem_.workloads.front().kind == Kind::StatefulSet;
    if (one_in(is_stateful ? 2 : 5)) {
      problem_.claims = {
          {.workloads = is_stateful ? Indices{0} : some_workloads(0),
           .access = pick({Access::ManyNodes, Access::OneNode, Access::OnePod}),
           .is_per_ordinal = is_stateful,
           .topology = pick<std::optional<std::size_t>>({std::nullopt, by_node, by_zone, by_zone})}};
    }
  }

  std::mt19937 random_;
  Problem problem_;
};

}  // namespace trawl::cluster::scenarios
