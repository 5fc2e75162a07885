// While the subject waits for ever, the apply stands at the end of the subject's stage: the earlier ones have
// finished, and no later one begins. Each other workload of that stage has finished too, or is at rest on its
// way, which bounds its old pods. What is then left to show is what counting.cpp shows of pods that are
// simply added.
#include "cluster/scenarios/proof/change.h"

#include <algorithm>
#include <array>
#include <map>

#include "cluster/scenarios/proof/counting.h"
#include "cluster/scenarios/proof/places.h"
#include "cluster/scenarios/proof/readiness.h"
#include "cluster/scenarios/question/allowances.h"
#include "cluster/scenarios/reduce/likeness.h"

namespace trawl::cluster::scenarios {
namespace {

using Role = Transition::Role;
/// Sums are only compared with limits, and may exceed 64 bits.
using Charge = long double;

/// Beyond so many workloads that change together, nothing is proved of one to help another.
constexpr std::size_t most_studied = 64;

/// A term that goes by the revision selects just one of a workload's two rows.
Problem with_revisions_apart(Problem problem) {
  for (std::size_t index = 0; index < problem.workloads.size(); ++index) {
    Workload& workload = problem.workloads[index];
    const auto narrow = [&](PlacementTerm& term) {
      if (workload.change.has_counterpart() && term.revisions != Revisions::All) {
        std::erase(term.workloads, term.revisions == Revisions::Same ? workload.change.counterpart : index);
      }
    };
    std::ranges::for_each(workload.affinity, narrow);
    std::ranges::for_each(workload.anti_affinity, narrow);
    std::ranges::for_each(workload.spread, narrow, &Spread::term);
  }
  return problem;
}

void set_size(ModelScope& scope, std::size_t index, Count pods) {
  if (pods == 0) {
    leave_out(scope, index);
  } else {
    scope.least[index] = scope.most[index] = static_cast<int>(std::min<Count>(pods, INT32_MAX));
  }
}

bool grows(const ModelScope& scope, std::size_t index) {
  const std::size_t old_row = scope.old_row(index);
  return std::ranges::any_of(std::array{scope.least[old_row], scope.most[old_row]}, [&](int before) {
    const Resize resize = resize_of(scope.workload(index), before);
    return std::min(resize.before, resize.applied) < resize.after;
  });
}

/// Whether the workload goes straight to its new size, and is at that size and healthy before a pod is
/// replaced. A StatefulSet waits for that if it may have only one pod missing.
bool is_resized_first(const ModelScope& scope, std::size_t index) {
  if (keeps_its_size(scope, index)) {
    return true;
  }
  const Workload& workload = scope.workload(index);
  const std::size_t old_row = scope.old_row(index);
  const auto dips = [&](int before) {
    const Resize resize = resize_of(workload, before);
    return resize.applied < std::min(resize.before, resize.after);
  };
  const auto goes_by_revision = [](const PlacementTerm& term) { return term.revisions != Revisions::All; };
  const bool waits = workload.kind == Kind::StatefulSet &&
                     pace_of(workload, scope.most[index]).unavailable == 1 &&
                     std::ranges::none_of(workload.affinity, goes_by_revision) &&
                     std::ranges::none_of(workload.anti_affinity, goes_by_revision) &&
                     std::ranges::none_of(workload.spread, goes_by_revision, &Spread::term);
  return !dips(scope.least[old_row]) && !dips(scope.most[old_row]) && (!workload.change.rolls || waits);
}

class Stage {
 public:
  explicit Stage(const ModelScope& scope)
      : scope_(scope),
        apart_(with_revisions_apart(*scope.problem)),
        stage_(scope.judged().change.moment.stage) {
    for (const std::size_t index : scope.apps()) {
      const Transition& change = scope.workload(index).change;
      if (change.is_applied() && change.moment.stage <= stage_) {
        known_[index] = change.moment.stage < stage_ ? Progress::Finishes : Progress::Unknown;
      }
    }
  }

  bool subject_finishes() {
    if (!std::ranges::all_of(known_, [&](const auto& each) { return keeps_its_peers(scope_, each.first); })) {
      return false;
    }
    while (progress_of(scope_.subject) != Progress::Finishes) {
      if (known_.size() > most_studied || !learn_of_others()) {
        return false;
      }
    }
    return true;
  }

 private:
  /// What is known of a workload that has been applied. One that finds nodes can be held up only by a quota.
  enum class Progress : std::uint8_t { Unknown, FindsNodes, Finishes };

  bool learn_of_others() {
    bool has_learnt = false;
    for (auto& [index, known] : known_) {
      if (known != Progress::Finishes && index != scope_.subject) {
        const Progress now = progress_of(index);
        has_learnt |= now > known;
        known = std::max(known, now);
      }
    }
    return has_learnt;
  }

  [[nodiscard]] Progress progress_of(std::size_t index) const {
    if (!finds_nodes(index)) {
      return Progress::Unknown;
    }
    const auto admits = [&](std::size_t quota) { return has_room(index, quota); };
    return std::ranges::all_of(scope_.quotas, admits) ? Progress::Finishes : Progress::FindsNodes;
  }

  /// Of a workload that has been applied, when it is at rest with so many new pods ready.
  [[nodiscard]] Count old_pods(std::size_t index, Count ready) const {
    const Workload& workload = scope_.workload(index);
    const int size = scope_.most[index];
    if (!workload.change.rolls) {
      return 0;
    }
    const Count kept = std::min(workload.partition, size);
    return ready == size ? kept : std::max(kept, old_pods_at_rest(workload, size, ready));
  }

  /// The others at their largest, once all is at rest.
  [[nodiscard]] ModelScope around(std::size_t index) const {
    ModelScope rest = scope_;
    rest.subject = index;
    rest.quotas.clear();
    for (const std::size_t other : scope_.apps()) {
      const Transition& change = scope_.workload(other).change;
      if (other == index || change.role == Role::Unchanged) {
        continue;
      }
      rest.others_move = true;
      if ((change.moment.stage <= stage_) == change.is_old()) {
        leave_out(rest, other);
      } else if (change.has_counterpart()) {
        bound_pods_of(other, rest);
      }
    }
    return rest;
  }

  void bound_pods_of(std::size_t index, ModelScope& rest) const {
    const Count size = scope_.most[index];
    // A pod that waits for its volume holds a node, though it is not ready.
    const bool holds_only_ready_pods = known_.at(index) != Progress::Unknown || scope_.claims.empty();
    Count old = old_pods(index, known_.at(index) == Progress::Finishes ? size : 0);
    if (old > 0 && holds_only_ready_pods && is_scheduled_as_before(scope_, index)) {
      set_size(rest, index, scope_.workload(index).strategy == Strategy::BlueGreen ? 2 * size : size);
      old = 0;
    }
    set_size(rest, scope_.old_row(index), old);
  }

  [[nodiscard]] bool finds_nodes(std::size_t index) const {
    const Workload& workload = scope_.workload(index);
    ModelScope rest = around(index);
    // These wait for new pods of the old revision.
    if (workload.change.rolls && (workload.partition > 0 || workload.strategy == Strategy::Canary) &&
        grows(scope_, index)) {
      return false;
    }
    if (workload.change.has_counterpart() && is_scheduled_as_before(scope_, index) &&
        finds_nodes_as_before(rest)) {
      return true;
    }
    rest.problem = &apart_;
    rest.rule = Rule::NeverReady;
    return !may_be_stranded(index) && finds_nodes_between(rest, 0, scope_.most[index] - 1);
  }

  /// Pods that are placed as before are resized as in an install, and then replaced as in any rollout.
  [[nodiscard]] bool finds_nodes_as_before(const ModelScope& rest) const {
    const std::size_t index = rest.subject;
    ModelScope alike = as_rollout(rest);
    alike.rule = Rule::RolloutStuck;
    if (!is_resized_first(scope_, index) || (rest.judged().change.rolls && !follows_from_counting(alike))) {
      return false;
    }
    alike.scenario = Scenario::Apply;
    alike.rule = Rule::NeverReady;
    return !grows(scope_, index) || (!may_be_stranded(index) && follows_from_counting(alike));
  }

  /// By a volume that was tied where other filters allowed, or by an affinity to pods that come and go.
  [[nodiscard]] bool may_be_stranded(std::size_t index) const {
    const auto is_tied_earlier = [&](std::size_t number) {
      const Claim& claim = scope_.problem->claims[number];
      const auto has_used_it = [&](std::size_t user) {
        return scope_.workload(user).change.is_old() &&
               (user != scope_.old_row(index) || !is_scheduled_as_before(scope_, index));
      };
      return claim.topology && contains(claim.workloads, index) &&
             std::ranges::any_of(claim.workloads, has_used_it);
    };
    const auto is_unsettled = [&](std::size_t row) {
      const Transition& change = scope_.workload(row).change;
      const auto known = known_.find(change.role == Role::Superseded ? change.counterpart : row);
      return change.role != Role::Unchanged && row != index &&
             (known == known_.end() || known->second != Progress::Finishes);
    };
    return std::ranges::any_of(scope_.claims, is_tied_earlier) ||
           std::ranges::any_of(scope_.workload(index).affinity, [&](const PlacementTerm& term) {
             return std::ranges::any_of(term.workloads, is_unsettled);
           });
  }

  /// With any number of new pods from `fewest` to `most`. As those come, old ones go.
  [[nodiscard]] bool finds_nodes_between(const ModelScope& rest, Count fewest, Count most) const {
    const std::size_t index = rest.subject;
    ModelScope part = rest;
    const bool is_daemon = scope_.workload(index).kind == Kind::DaemonSet;
    if (scope_.old_row(index) != index) {
      set_size(part, scope_.old_row(index), is_daemon ? old_daemons(index) : old_pods(index, fewest));
    }
    if (!is_daemon) {
      set_size(part, index, most + 1);
    }
    if (follows_from_counting(part)) {
      return true;
    }
    const Count middle = fewest + (most - fewest) / 2;
    return !is_daemon && old_pods(index, fewest) > old_pods(index, most) &&
           finds_nodes_between(rest, fewest, middle) && finds_nodes_between(rest, middle + 1, most);
  }

  /// Without surge none is on the node of a new pod, and so they matter only from afar.
  [[nodiscard]] Count old_daemons(std::size_t index) const {
    Separations apart = separations(scope_, index, scope_.old_row(index), false);
    apart.erase(std::nullopt);
    const bool are_out_of_the_way = apart.empty() && scope_.claims.empty() &&
                                    pace_of(scope_.workload(index), scope_.most[index]).surge == 0;
    return are_out_of_the_way ? 0 : scope_.first_size(index);
  }

  /// With so many new pods ready, and so many that are not.
  [[nodiscard]] Charge charged(std::size_t index, const Quota& quota, Count ready, Count waiting) const {
    return (static_cast<Charge>(quota.charges[index]) * (ready + waiting)) +
           (static_cast<Charge>(quota.charges[scope_.old_row(index)]) * old_pods(index, ready));
  }

  /// The charge is convex in the number of new pods, so it is largest at one end.
  [[nodiscard]] Charge most_charged(std::size_t index, const Quota& quota) const {
    const Transition& change = scope_.workload(index).change;
    const Count size = scope_.most[index];
    if (!known_.contains(index)) {
      const bool is_removed = change.is_old() && change.moment.stage <= stage_;
      return is_removed
                 ? 0
                 : static_cast<Charge>(quota.charges[scope_.old_row(index)]) * scope_.first_size(index);
    }
    switch (known_.at(index)) {
      case Progress::Finishes:
        return charged(index, quota, size, 0);
      case Progress::FindsNodes:
        return std::max({charged(index, quota, 0, 0), charged(index, quota, size - 1, 0),
                         charged(index, quota, size, 0)});
      case Progress::Unknown:
        break;
    }
    return charged(index, quota, 0, size);
  }

  [[nodiscard]] bool has_room(std::size_t index, std::size_t number) const {
    const Quota& quota = scope_.problem->quotas[number];
    if (quota.charges[index] == 0 || (quota.from && quota.from->stage > stage_) ||
        (quota.until && quota.until->stage <= stage_)) {
      return true;
    }
    Charge total = std::max(charged(index, quota, 0, 1), charged(index, quota, scope_.most[index] - 1, 1));
    for (const std::size_t other : scope_.apps()) {
      total += other == index ? 0 : most_charged(other, quota);
    }
    return total <= static_cast<Charge>(scope_.hard[number]);
  }

  const ModelScope& scope_;
  Problem apart_;
  int stage_;
  /// For each workload that is applied in this stage or an earlier one.
  std::map<std::size_t, Progress> known_;
};

bool spread_is_kept(const ModelScope& scope) {
  const Workload& subject = scope.judged();
  const std::size_t old_row = scope.old_row(scope.subject);
  if (is_resized_first(scope, scope.subject) && is_placed_as_before(scope, scope.subject)) {
    return follows_from_counting(as_rollout(scope));
  }
  ModelScope replaced = scope;
  leave_out(replaced, old_row);
  return subject.partition == 0 && follows_from_counting(replaced);
}

}  // namespace

bool change_follows_from_counting(const ModelScope& scope) {
  if (counts_ready_pods(scope.rule)) {
    return follows_from_counting(scope);
  }
  if (scope.rule == Rule::SingletonOverlap) {
    return scope.first_size(scope.subject) == 1 &&
           !scope.workload(scope.old_row(scope.subject)).has_no_grace && follows_from_counting(scope);
  }
  if (subject_may_be_preempted(scope)) {
    return false;
  }
  return scope.rule == Rule::SpreadSkew ? spread_is_kept(scope) : Stage(scope).subject_finishes();
}

}  // namespace trawl::cluster::scenarios
