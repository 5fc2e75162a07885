// A rule that fails by waiting for ever fails in a state at rest. Each proof works out how many pods such a
// state can have, and shows that one more would find a place. tests/unit/cluster/shortcuts_test.cpp holds
// them against the search.
#include "cluster/scenarios/proof/counting.h"

#include <algorithm>

#include "cluster/scenarios/proof/places.h"
#include "cluster/scenarios/proof/readiness.h"
#include "cluster/scenarios/question/allowances.h"

namespace trawl::cluster::scenarios {
namespace {

/// Whether the quotas hold every workload at its largest, with so many pods of `workload`.
bool quotas_hold(const ModelScope& scope, std::size_t workload, Count pods) {
  return std::ranges::all_of(scope.quotas, [&](std::size_t number) {
    const std::vector<std::int64_t>& charges = scope.problem->quotas[number].charges;
    auto left = static_cast<long double>(scope.hard[number]);
    for (const std::size_t index : scope.workloads) {
      left -= static_cast<long double>(charges[index]) * (index == workload ? pods : scope.most[index]);
    }
    return charges[workload] == 0 || left >= 0;
  });
}

bool becomes_ready(const ModelScope& scope, std::size_t index);
bool may_be_preempted(const ModelScope& scope, std::size_t index);

/// For a workload that must be near the pods of others. Those may be in any of their domains.
bool follows_its_targets(const ModelScope& scope, std::size_t index) {
  const Workload& workload = scope.workload(index);
  const PlacementTerm& term = workload.affinity.front();
  Indices targets = term.workloads;
  std::erase_if(targets, [&](std::size_t target) { return scope.most[target] == 0; });
  const auto is_sure_to_run = [&](std::size_t target) {
    const Workload& other = scope.workload(target);
    return other.affinity.empty() && other.kind != Kind::Job && becomes_ready(scope, target);
  };
  if (workload.affinity.size() > 1 || !workload.spread.empty() || workload.node ||
      workload.kind == Kind::DaemonSet || term.revisions != Revisions::All || targets.empty() ||
      !is_sure_to_run(targets.front())) {
    return false;
  }
  // With a choice of targets, a volume could be tied near one that the next pod cannot join.
  if (!scope.claims.empty() && (targets.size() > 1 || scope.most[targets.front()] > 1)) {
    return false;
  }
  Problem freed = *scope.problem;
  freed.workloads[index].affinity.clear();
  const auto domains = by_domain(freed, term.topology, usable_nodes(scope, targets.front()));
  return !domains.contains(-1) && std::ranges::all_of(domains, [&](const auto& domain) {
    for (const std::size_t node : scope.nodes) {
      freed.workloads[index].fits[node].is_selected =
          workload.fits[node].is_selected && freed.topologies[term.topology].domains[node] == domain.first;
    }
    ModelScope confined = scope;
    confined.problem = &freed;
    return becomes_ready(confined, index);
  });
}

bool becomes_ready(const ModelScope& scope, std::size_t index) {
  const Workload& workload = scope.workload(index);
  if (std::ranges::any_of(workload.fits, &Fit::is_expelled_later) && workload.kind != Kind::Job) {
    return false;
  }
  // Nobody replaces a bare pod.
  if ((scope.scenario == Scenario::Apply && !can_gather_peers(scope, index)) ||
      (workload.kind == Kind::Pod && may_be_preempted(scope, index))) {
    return false;
  }
  if (!workload.affinity.empty() && !selects_only(scope, workload.affinity.front(), index)) {
    return follows_its_targets(scope, index);
  }
  // A Job that can run one pod at a time finishes, unless its kubelet rejects the others.
  const Count pods = workload.kind == Kind::Job && !workload.node ? 1 : scope.most[index];
  // A pod with a nodeName is rejected rather than kept waiting, and only some controllers try again.
  const bool gets_one_try = workload.node && (workload.kind == Kind::Pod || workload.kind == Kind::Job);
  const bool meets_jobs = scope.any_workload(
      [&](const Workload& other) { return other.kind == Kind::Job && &other != &workload; });
  return !(gets_one_try && meets_jobs) && quotas_hold(scope, index, pods) &&
         Places(scope, index).has_one({pods - 1});
}

bool is_tied_in(const ModelScope& scope, std::size_t topology) {
  return std::ranges::any_of(scope.claims, [&](std::size_t number) {
    const Claim& claim = scope.problem->claims[number];
    return claim.is_per_ordinal && claim.topology == topology && contains(claim.workloads, scope.subject);
  });
}

/// For a StatefulSet that replaces one pod at a time. With a skew of 1 the successor must fill the emptiest
/// domain, and with a volume that is tied it must go back. Either way the spread is as even as it was.
bool successor_keeps(const ModelScope& scope, const Spread& spread) {
  return scope.judged().kind == Kind::StatefulSet && pace_of(scope.judged(), scope.size()).unavailable == 1 &&
         spread.term.revisions == Revisions::All && selects_only(scope, spread.term, scope.subject) &&
         (spread.max_skew == 1 || is_tied_in(scope, spread.term.topology));
}

/// The other workloads stay where they were when all was healthy, and the subject had as many places as it
/// needs. So while fewer of its pods hold a node, one of those places is free, however full the cluster is.
bool a_healthy_place_is_free(const ModelScope& scope) {
  const Workload& subject = scope.judged();
  // A pod with a nodeName may have joined one of the subject's, in a place that the scheduler would now
  // refuse.
  const auto may_have_intruded = [&](std::size_t other) {
    return other != scope.subject && scope.workload(other).node &&
           !separations(scope, scope.subject, other, false).empty();
  };
  // One that is preempted comes back elsewhere, and can be preempted again only from the node that it is on.
  const auto may_move_into_the_way = [&](std::size_t other) {
    const Separations between = separations(scope, scope.subject, other, false);
    return outranks(subject, scope.workload(other)) &&
           (!subject.affinity.empty() ||
            std::ranges::any_of(between, &std::optional<std::size_t>::has_value));
  };
  if (scope.others_move || std::ranges::any_of(scope.workloads, may_have_intruded) ||
      std::ranges::any_of(scope.workloads, may_move_into_the_way)) {
    return false;
  }
  // Pods that keep each other out of two kinds of domain could take one place in each.
  Separations own = separations(scope, scope.subject, scope.subject, false);
  own.erase(std::nullopt);
  const auto suits = [&](std::size_t number) {
    const Claim& claim = scope.problem->claims[number];
    if (!contains(claim.workloads, scope.subject)) {
      return true;
    }
    if (claim.is_per_ordinal) {
      return !claim.topology || own.empty() || own.contains(claim.topology);
    }
    const auto is_alone = [&](std::size_t user) {
      return scope.most[user] == (user == scope.subject ? 1 : 0);
    };
    return claim.access == Access::ManyNodes || std::ranges::all_of(claim.workloads, is_alone);
  };
  const auto is_steady = [&](const PlacementTerm& term) {
    return term.revisions == Revisions::All && !contains(term.workloads, scope.subject);
  };
  const auto spares_own_revision = [](const PlacementTerm& term) {
    return term.revisions == Revisions::Other;
  };
  const bool is_sure =
      own.empty() || separations(scope, scope.subject, scope.subject, true).contains(*own.begin());
  return own.size() <= 1 && is_sure && std::ranges::all_of(scope.claims, suits) &&
         std::ranges::all_of(subject.affinity, is_steady) &&
         std::ranges::none_of(subject.anti_affinity, spares_own_revision) &&
         std::ranges::all_of(subject.spread, [&](const Spread& spread) {
           return subject.kind == Kind::DaemonSet || successor_keeps(scope, spread);
         });
}

/// At rest, the controller has taken down all the old pods that it may, and a new one is waiting.
bool rollout_finishes(const ModelScope& scope) {
  const int smallest = scope.least[scope.subject];
  const bool frees_a_place = old_pods_at_rest(scope.judged(), smallest, 0) < smallest;
  if (frees_a_place && a_healthy_place_is_free(scope)) {
    return true;
  }
  if (frees_a_place && scope.judged().kind == Kind::Deployment &&
      scope.judged().strategy != Strategy::Canary) {
    const Places places(scope, scope.subject);
    return places.has_one({.own = scope.size() - 1, .has_no_old_pods = true}) &&
           places.has_one({scope.size() - pace_of(scope.judged(), scope.size()).unavailable});
  }
  const Count beside = scope.judged().strategy == Strategy::BlueGreen ? scope.size() - 1 : 0;
  const Count holding = beside + scope.size() - (frees_a_place ? 1 : 0);
  return (frees_a_place || quotas_hold(scope, scope.subject, holding + 1)) &&
         Places(scope, scope.subject).has_one({holding});
}

/// Whether each new pod of the workload finds a node at once, beside all the pods that there can be,
/// terminating ones too.
bool never_has_to_preempt(const ModelScope& scope, std::size_t index) {
  const Workload& workload = scope.workload(index);
  const bool is_daemon = workload.kind == Kind::DaemonSet;
  const bool waits_for_old_pod =
      workload.strategy == Strategy::Recreate ||
      (workload.kind != Kind::Deployment && pace_of(workload, scope.most[index]).surge == 0);
  ModelScope crowded = scope;
  crowded.subject = index;
  crowded.top_priority.reset();
  if (scope.scenario == Scenario::OtherRollout) {
    crowded.scenario = Scenario::Rollout;
    if (waits_for_old_pod && a_healthy_place_is_free(crowded)) {
      return true;
    }
  }
  const Count own = crowded.peak(index) - 1;
  for (const std::size_t other : scope.workloads) {
    if (scope.workload(other).kind != Kind::DaemonSet) {
      crowded.most[other] = static_cast<int>(std::min<Count>(crowded.peak(other), INT32_MAX));
    }
  }
  const auto is_job = [](const Workload& other) { return other.kind == Kind::Job; };
  return workload.spread.empty() && workload.affinity.empty() && !scope.any_workload(is_job) &&
         Places(crowded, index, false)
             .has_one({.own = is_daemon && waits_for_old_pod ? 0 : own,
                       .lacks_a_node = scope.scenario == Scenario::Drain});
}

/// Unless some pod is the first to preempt, none does.
bool may_be_preempted(const ModelScope& scope, std::size_t index) {
  const Indices preemptors = scope.preemptors();
  const auto outranks_it = [&](std::size_t other) {
    return outranks(scope.workload(other), scope.workload(index)) ||
           outranks(scope.workload(other), scope.workload(scope.old_row(index)));
  };
  return std::ranges::any_of(preemptors, outranks_it) &&
         !std::ranges::all_of(preemptors,
                              [&](std::size_t other) { return never_has_to_preempt(scope, other); });
}

/// Whether a pod of the workload finds a node, whichever node of the subject's is being drained.
bool has_one_in_any_drain(const ModelScope& scope, std::size_t index, Standstill standstill) {
  const Places places(scope, index);
  Standstill anywhere = standstill;
  anywhere.lacks_a_node = true;
  anywhere.holds_own_pod = false;
  return places.has_one(anywhere) ||
         std::ranges::all_of(usable_nodes(scope, scope.subject), [&](std::size_t node) {
           standstill.cordoned = node;
           return places.has_one(standstill);
         });
}

/// Each drain starts with every pod on a node, and the budget lets all the pods of one node go at once.
bool a_whole_node_may_go(const ModelScope& scope, const Indices& covered, Count allowed) {
  for (const std::size_t index : covered) {
    const Workload& workload = scope.workload(index);
    const Places places(scope, index);
    // An ordered StatefulSet may still be waiting to create a pod that an earlier drain evicted.
    if ((workload.kind == Kind::StatefulSet && !workload.is_parallel && scope.most[index] > 1) ||
        !places.has_one({scope.most[index] - 1})) {
      return false;
    }
    allowed -= places.most_on_a_node();
  }
  return allowed >= 0;
}

/// A drain is blocked only while as many pods are missing as the budget allows.
bool drains_finish(const ModelScope& scope) {
  const Problem& problem = *scope.problem;
  const std::optional<Count> fewest = desired_healthy(problem, scope.subject, scope.least);
  const std::optional<Count> most = desired_healthy(problem, scope.subject, scope.most);
  // A Job's pod finishes, and can then be evicted under any budget.
  if (scope.judged().kind == Kind::Job || (fewest && most == 0)) {
    return true;
  }
  if (!fewest || !most) {
    return false;
  }
  // Pods that nobody replaces may all have gone.
  Indices covered = problem.budgets[budgets_over(problem, scope.subject).front()].workloads;
  std::erase_if(covered, [&](std::size_t index) { return scope.most[index] == 0; });
  const auto is_preempted = [&](std::size_t index) { return may_be_preempted(scope, index); };
  const bool loses_more = std::ranges::any_of(covered, is_preempted);
  if (!std::ranges::all_of(covered, [&](std::size_t index) { return keeps_its_peers(scope, index); }) ||
      (loses_more && scope.any_workload([](const Workload& each) { return each.ready_needs != Quorum(); }))) {
    return false;
  }
  const std::optional<Count> most_missing =
      covered.size() == 1 && !loses_more ? std::optional(scope.size() - *most) : std::nullopt;
  std::erase_if(covered, [&](std::size_t index) { return !has_scale(scope.workload(index)); });
  Count allowed = -*fewest;
  for (const std::size_t index : covered) {
    allowed += scope.least[index];
  }
  if (allowed <= 0) {
    return false;
  }
  const auto is_replaced = [&](std::size_t index) {
    const Count missing = (allowed - 1) / std::ssize(covered) + 1;
    const Count holding = covered.size() == 1 ? *most : scope.most[index] - missing;
    const bool is_subject = index == scope.subject;
    return holding < (is_subject ? 1 : 0) ||
           has_one_in_any_drain(scope, index,
                                {.own = holding, .holds_own_pod = is_subject, .most_missing = most_missing});
  };
  return std::ranges::all_of(covered, is_replaced) ||
         (!loses_more && a_whole_node_may_go(scope, covered, allowed));
}

bool volumes_follow_after_drains(const ModelScope& scope) {
  const std::optional<Count> kept = kept_by_budget(scope, scope.size());
  Standstill standstill{.own = scope.size() - 1};
  if (!may_be_preempted(scope, scope.subject)) {
    const bool is_one_size = scope.least[scope.subject] == scope.size();
    standstill.most_missing =
        scope.size() - (is_one_size ? std::max<Count>(kept.value_or(scope.size()), 0) : 0);
  }
  return Places(scope, scope.subject).has_one(standstill);
}

/// For a Deployment that replaces one pod at a time, and whose domains lack just one pod to be equal. A new
/// pod may be placed before the old one has been deleted, but then it makes them equal, and any pod may go.
bool is_one_short_of_even(const ModelScope& scope, const Spread& spread) {
  const Workload& subject = scope.judged();
  const Pace pace = pace_of(subject, scope.size());
  const Count domains = std::ssize(
      by_domain(*scope.problem, spread.term.topology, counted_nodes(scope, scope.subject, spread)));
  return subject.kind == Kind::Deployment && subject.strategy == Strategy::RollingUpdate &&
         scope.least[scope.subject] == scope.size() && pace.surge == 0 && pace.unavailable == 1 &&
         spread.max_skew == 1 && domains > 0 && (scope.size() + Count{1}) % domains == 0;
}

/// Placing a pod never breaks a constraint; only deleting one that counts does.
bool spread_is_kept(const ModelScope& scope, const Spread& spread) {
  const Workload& subject = scope.judged();
  if (subject.node) {
    return false;
  }
  if (spread.term.workloads.empty()) {
    return true;
  }
  const Separations own = separations(scope, scope.subject, scope.subject, true);
  const bool is_one_to_a_domain =
      own.contains(spread.term.topology) ||
      (own.contains(std::nullopt) && is_per_node(scope.problem->topologies[spread.term.topology]));
  const bool starts_even = scope.scenario == Scenario::Rollout;
  return selects_only(scope, spread.term, scope.subject) &&
         (spread.term.revisions == Revisions::Same || subject.strategy == Strategy::Recreate ||
          scope.size() <= spread.max_skew || is_one_to_a_domain ||
          (starts_even && (successor_keeps(scope, spread) || is_one_short_of_even(scope, spread))));
}

}  // namespace

bool follows_from_counting(const ModelScope& scope) {
  const Workload& subject = scope.judged();
  if (scope.scenario == Scenario::Rollout && !is_momentary(scope.rule) &&
      !keeps_its_peers(scope, scope.subject)) {
    return false;
  }
  switch (scope.rule) {
    case Rule::NeverReady:
    case Rule::ScaleBlocked:
      return becomes_ready(scope, scope.subject);
    case Rule::RolloutStuck:
      return rollout_finishes(scope);
    case Rule::DrainBlocked:
      return drains_finish(scope);
    case Rule::SingletonOverlap:
      // The name of its one pod is taken until the kubelet has seen it stop.
      return subject.kind == Kind::Pod ||
             (subject.kind == Kind::StatefulSet && scope.size() == 1 && !subject.has_no_grace);
    case Rule::VolumeConflict:
      if (scope.scenario == Scenario::Drain) {
        return volumes_follow_after_drains(scope);
      }
      return scope.scenario == Scenario::Apply ? becomes_ready(scope, scope.subject)
                                               : rollout_finishes(scope);
    case Rule::Outage:
    case Rule::BelowMinimum:
      return keeps_enough_ready(scope) && !may_be_preempted(scope, scope.subject);
    case Rule::SpreadSkew:
      return std::ranges::all_of(subject.spread,
                                 [&](const Spread& spread) { return spread_is_kept(scope, spread); });
    case Rule::ScaleReset:
    case Rule::ApplyRefused:
    case Rule::InstallStuck:
      return false;
    case Rule::NeverSettles:
      break;
  }
  return !healthy_sizes(subject).is_empty() && becomes_ready(scope, scope.subject);
}

bool subject_may_be_preempted(const ModelScope& scope) {
  return may_be_preempted(scope, scope.subject);
}

bool replacements_find_nodes(const ModelScope& scope) {
  return has_one_in_any_drain(scope, scope.subject, {.own = scope.size() - 1, .holds_own_pod = true});
}

}  // namespace trawl::cluster::scenarios
