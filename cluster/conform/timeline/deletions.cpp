// Who may have deleted each pod. A watch does not say, and a user can delete any pod at any time, but a
// history in which that excused everything would show nothing. So a deletion passes for a user's only where
// the controller goes on to make it good, or has no chance to.
#include <algorithm>

#include "cluster/conform/timeline/draft.h"
#include "cluster/library/rules.h"

namespace trawl::cluster::conform {
namespace {

/// The last event of this kind about the pod, up to a time.
const Event* latest(const Timeline& timeline, What what, std::size_t pod, std::int64_t until) {
  const Event* found = nullptr;
  for (const Event& event : timeline.events) {
    found = event.what == what && event.object == pod && event.window.opens <= until ? &event : found;
  }
  return found;
}

bool is_replaced(const Timeline& timeline, const Event& deletion) {
  const TimelinePod& pod = timeline.pods[deletion.object];
  const Event* report = latest(timeline, What::Reported, deletion.object, deletion.window.opens);
  const bool was_ready = report != nullptr ? report->is_ready : pod.initial && pod.initial->is_ready;
  // A pod that a rollout waits for in vain is often deleted to get it going.
  const bool may_be_updated = timeline.workload.kind != WorkloadKind::Deployment &&
                              (timeline.workload.strategy == Strategy::OnDelete || !was_ready);
  return std::ranges::any_of(timeline.events, [&](const Event& event) {
    const bool is_later =
        event.window.closes >= deletion.window.opens && event.object != deletion.object &&
        (!event.stream || event.window.closes != Window::dusk || event.place.line > deletion.place.line);
    if (event.what != What::Created || !is_later) {
      return false;
    }
    const TimelinePod& successor = timeline.pods[event.object];
    return successor.app == 0 && successor.ordinal == pod.ordinal && successor.pinned_to == pod.pinned_to &&
           (successor.revision == pod.revision || may_be_updated);
  });
}

bool is_too_late_to_replace(const Timeline& timeline, const Event& deletion) {
  const bool goes_too =
      !timeline.acts.empty() && !timeline.acts.back().desired.exists && !timeline.acts.back().is_inferred;
  return std::ranges::none_of(timeline.events, [&](const Event& event) {
    return event.window.closes > deletion.window.closes && (!goes_too || event.what == What::Created);
  });
}

/// Narrows the window of a deletion in Events to when a user can have made it.
bool may_be_manual(const Timeline& timeline, Event& deletion) {
  if (timeline.workload.kind == WorkloadKind::Job) {
    return true;
  }
  if (timeline.shows_status) {
    return is_replaced(timeline, deletion) || is_too_late_to_replace(timeline, deletion);
  }
  // Nobody deletes a pod in the second in which it appears.
  const Event* creation = latest(timeline, What::Created, deletion.object, Window::dusk);
  const bool is_at_once = creation != nullptr && deletion.window.opens != Window::dawn &&
                          deletion.window.closes <= creation->window.closes;
  if (is_at_once || !is_replaced(timeline, deletion)) {
    return false;
  }
  if (creation != nullptr && deletion.window.opens != Window::dawn) {
    deletion.window.opens = std::max(deletion.window.opens, creation->window.closes + 1);
  }
  return true;
}

/// The budgets as they were by then, or as the manifests give them if the history does not show them.
std::vector<const DisruptionBudget*> budgets_at(const Draft& draft, const Window& window) {
  const std::string& name_space = draft.timeline.name.name_space;
  std::map<std::string, const DisruptionBudget*> budgets;
  for (const DisruptionBudget& budget : draft.manifests.budgets) {
    if (applies_in(budget.meta, name_space)) {
      budgets[budget.meta.name] = &budget;
    }
  }
  for (const RecordedFact& fact : draft.history.facts) {
    const bool is_budget = fact.kind == FactKind::BudgetChanged || fact.kind == FactKind::BudgetDeleted;
    if (!is_budget || fact.object.name_space != name_space) {
      continue;
    }
    const bool is_past = fact.window.closes < window.opens;
    if (is_past && fact.kind == FactKind::BudgetChanged && fact.index) {
      budgets[fact.object.name] = &draft.history.budgets[*fact.index];
    } else if (fact.window.opens <= window.closes || fact.is_initial) {
      budgets.erase(fact.object.name);
    }
  }
  std::vector<const DisruptionBudget*> found;
  std::ranges::transform(budgets, std::back_inserter(found), [](const auto& entry) { return entry.second; });
  return found;
}

bool covers_others(const Draft& draft, const Selector& selector) {
  return std::ranges::any_of(draft.history.pods, [&](const Pod& pod) {
    const auto index = static_cast<std::size_t>(&pod - draft.history.pods.data());
    return !draft.subject.pods.contains(index) && pod.name_space == draft.timeline.name.name_space &&
           pod.spec && selector.matches(pod.spec->labels);
  });
}

/// The least that it can have been then.
int replicas_at(const Timeline& timeline, const Window& window) {
  int replicas = timeline.unseen_counts.empty() ? timeline.start.replicas : *timeline.unseen_counts.begin();
  for (const Act& act : timeline.acts) {
    if (act.window.opens <= window.closes) {
      replicas =
          act.window.closes < window.opens ? act.desired.replicas : std::min(replicas, act.desired.replicas);
    }
  }
  return timeline.workload.kind == WorkloadKind::DaemonSet ? 0 : replicas;
}

void apply_budget(Draft& draft, Event& eviction) {
  Timeline& timeline = draft.timeline;
  const Labels& labels = timeline.shapes[timeline.pods[eviction.object].revision.value_or(0)].spec.labels;
  const int replicas = replicas_at(timeline, eviction.window);
  for (const DisruptionBudget* budget : budgets_at(draft, eviction.window)) {
    if (!budget->selector || !budget->selector->matches(labels) || covers_others(draft, *budget->selector)) {
      continue;
    }
    const IntOrPercent amount =
        budget->max_unavailable.value_or(budget->min_available.value_or(IntOrPercent()));
    const std::int64_t kept = library::desired_healthy({amount.value, amount.percent},
                                                       budget->max_unavailable.has_value(), replicas);
    eviction.number = std::max(eviction.number, static_cast<int>(kept));
    timeline.evicts_unready = timeline.evicts_unready || budget->always_allow_unhealthy;
  }
}

bool has_lost_its_set(const Draft& draft, const Event& deletion) {
  return std::ranges::any_of(draft.facts_of(FactKind::SetDeleted), [&](const RecordedFact* fact) {
    const auto revision = draft.revision_of_hash.find(hash_of_set(fact->object.name));
    return fact->window.opens <= deletion.window.closes && revision != draft.revision_of_hash.end() &&
           revision->second == draft.timeline.pods[deletion.object].revision;
  });
}

/// Whether the deadline has passed, as far as the history's clock can tell. The Job starts just before its
/// first pod is created, unless something holds that up.
bool may_be_overdue(const Draft& draft, const Event& deletion) {
  constexpr std::int64_t second = 1'000'000;
  constexpr std::int64_t longest_start = 5;
  const Timeline& timeline = draft.timeline;
  const std::optional<std::int64_t> deadline = timeline.workload.job.deadline_seconds;
  if (!deadline || draft.history.form == Form::Watch || draft.began_earlier || timeline.has_refusals) {
    return deadline.has_value();
  }
  return std::ranges::any_of(timeline.events, [&](const Event& event) {
    return event.what == What::Created &&
           deletion.window.closes / second - event.window.opens / second + longest_start >= *deadline;
  });
}

}  // namespace

void judge_job_ending(Draft& draft) {
  Timeline& timeline = draft.timeline;
  if (!draft.is_kind(WorkloadKind::Job)) {
    return;
  }
  // Under OnFailure the restarts of containers count towards backoffLimit, and the library has none.
  const bool counts_restarts = timeline.workload.pod.restart_policy == "OnFailure";
  const auto is_early = [&](const std::string& reason) {
    return reason == "BackoffLimitExceeded" ? counts_restarts
                                            : !reason.empty() && reason != "CompletionsReached";
  };
  const auto endings = draft.history.job_endings.find(timeline.name);
  const bool has_ending = endings != draft.history.job_endings.end();
  timeline.shows_early_end = has_ending && std::ranges::any_of(endings->second, is_early);
  // An ending may be that of another Job of the same name.
  const bool is_open = !has_ending || std::ranges::count(draft.subjects, timeline.name, &Subject::name) > 1;
  const bool has_policy = counts_restarts || timeline.workload.job.has_ending_policy;
  for (Event& event : timeline.events) {
    const bool may_be_over =
        timeline.shows_early_end || (is_open && (has_policy || may_be_overdue(draft, event)));
    event.may_end_job = may_be_over && event.what != What::Created && timeline.is_for_controller(event);
  }
}

void judge_deletions(Draft& draft) {
  Timeline& timeline = draft.timeline;
  const bool shows_its_end = !draft.facts_of(FactKind::WorkloadDeleted).empty();
  for (Event& event : timeline.events) {
    if (event.what != What::Deleted) {
      continue;
    }
    const std::optional<std::size_t> node = timeline.pods[event.object].node;
    const bool may_be_garbage =
        event.actor == PodWriter::Unknown || event.actor == PodWriter::GarbageCollector;
    if (event.actor == PodWriter::Eviction) {
      apply_budget(draft, event);
    } else if ((event.actor == PodWriter::TaintManager && !(node && timeline.nodes[*node].is_watched)) ||
               (may_be_garbage && !shows_its_end && has_lost_its_set(draft, event))) {
      event.actor = PodWriter::Outsider;
    } else if (event.actor == PodWriter::Unknown) {
      event.may_be_manual = may_be_manual(timeline, event);
    }
  }
}

}  // namespace trawl::cluster::conform
