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

  /// With quorums, priorities or the strategies of Argo Rollouts.
  Problem make_with_extras() {
    make();
    problem_.zones = by_zone;
    for (Workload& workload : problem_.workloads) {
      add_extras(workload);
    }
    return problem_;
  }

  /// The first workload is updated, and the other may be too, or be added or removed.
  Problem make_change() {
    while (make_with_extras().workloads.front().kind > Kind::DaemonSet ||
           applied_size(problem_.workloads.front()) > 3) {
      problem_ = {};
    }
    problem_.is_change = true;
    const bool has_other = problem_.workloads.size() > 1;
    update(0);
    if (has_other) {
      change_other();
    }
    if (!problem_.quotas.empty() && one_in(2)) {
      Quota later = problem_.quotas.front();
      later.hard = std::max<std::int64_t>(later.hard + pick({-2, -1, 1, 2}), 2);
      later.from = problem_.quotas.front().until = moment();
      problem_.quotas.push_back(later);
    }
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

  void add_extras(Workload& workload) {
    if (workload.kind != Kind::Job) {
      workload.min_available = pick<Quorum>({{1}, {2}, {0, true}});
      workload.ready_needs = pick<Quorum>({{}, {}, {}, {}, {2}, {0, true}});
    }
    workload.priority = below(2);
    workload.preempts = !one_in(6);
    if (workload.kind != Kind::Deployment || workload.strategy == Strategy::Recreate || !one_in(3)) {
      return;
    }
    workload.strategy = pick({Strategy::Canary, Strategy::BlueGreen});
    if (workload.strategy == Strategy::BlueGreen) {
      workload.max_surge = {100, true};
      workload.max_unavailable = {};
    }
    if (workload.strategy == Strategy::Canary || one_in(2)) {
      workload.weights = {1 + below(99)};
    }
  }

  Moment moment() { return {pick({0, 0, 0, 1}), (3 * ++moments_) % 7}; }

  void change_other() {
    Workload& other = problem_.workloads[1];
    const int choice = below(5);
    if (choice == 0) {
      other.change = {Transition::Role::Added, moment()};
    } else if (choice == 1) {
      other.change = {Transition::Role::Removed, {0, 9}};
    } else if (choice < 4 && has_rollouts(other)) {
      update(1);
    }
  }

  /// Adds a row for its old pods, which all that selects the new ones selects too, and then makes them
  /// differ.
  void update(std::size_t index) {
    const std::size_t old_row = problem_.workloads.size();
    problem_.workloads.push_back(problem_.workloads[index]);
    const auto extend = [&](Indices& rows) {
      if (contains(rows, index)) {
        rows.push_back(old_row);
      }
    };
    for (Workload& each : problem_.workloads) {
      extend(each.port_clashes);
      std::ranges::for_each(each.affinity, extend, &PlacementTerm::workloads);
      std::ranges::for_each(each.anti_affinity, extend, &PlacementTerm::workloads);
      std::ranges::for_each(each.spread, [&](Spread& spread) { extend(spread.term.workloads); });
    }
    std::ranges::for_each(problem_.claims, extend, &Claim::workloads);

    Workload& workload = problem_.workloads[index];
    Workload& old = problem_.workloads[old_row];
    const bool rolls = workload.kind == Kind::DaemonSet || !one_in(6);
    for (Quota& quota : problem_.quotas) {
      quota.charges.push_back(rolls && one_in(2) ? 1 + below(2) : quota.charges[index]);
    }
    for (Resource& resource : problem_.resources) {
      resource.requests.push_back(rolls && one_in(2) ? 1 + below(2) : resource.requests[index]);
    }
    if (!rolls || one_in(3)) {
      old.replicas = 1 + below(3);
      old.autoscalers.clear();
    }
    if (rolls) {
      vary(one_in(2) ? workload : old);
    }
    const int written = workload.autoscalers.empty() ? workload.replicas : below(2);
    workload.change = {Transition::Role::Updated, moment(), old_row, rolls,
                       written > 0 ? std::optional(written) : std::nullopt};
    old.change = workload.change;
    old.change.role = Transition::Role::Superseded;
    old.change.counterpart = index;
  }

  void vary(Workload& workload) {
    switch (below(6)) {
      case 0:
        workload.anti_affinity.clear();
        break;
      case 1:
        workload.spread.clear();
        workload.affinity.clear();
        break;
      case 2:
        workload.fits.front().is_selected = problem_.nodes == 1;
        break;
      default:
        break;
    }
  }

  int moments_ = 0;
  std::mt19937 random_;
  Problem problem_;
};

}  // namespace trawl::cluster::scenarios
