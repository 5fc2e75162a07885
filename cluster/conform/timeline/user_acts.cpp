// What a workload's users did: as the history shows it, or else as far as it must be inferred.
#include <fmt/format.h>

#include <algorithm>

#include "cluster/conform/history/limits.h"
#include "cluster/conform/timeline/draft.h"

namespace trawl::cluster::conform {
namespace {

std::string title_of(const Timeline& timeline) {
  return fmt::format("{} {}", timeline.name.kind, timeline.name.name);
}

DesiredState latest_desired(const Timeline& timeline) {
  return timeline.acts.empty() ? timeline.start : timeline.acts.back().desired;
}

void add_act(Timeline& timeline, const DesiredState& desired, const Window& window, const Place& place,
             bool is_inferred) {
  const DesiredState before = latest_desired(timeline);
  std::string text;
  if (desired.exists != before.exists) {
    text = desired.exists ? "is created" : "is deleted";
  } else if (desired.replicas != before.replicas) {
    const char* more = desired.revision == before.revision ? "" : " and gets another template";
    text = fmt::format("is scaled from {} to {}{}", before.replicas, desired.replicas, more);
  } else if (desired.revision != before.revision) {
    text = "gets another template";
  } else {
    return;
  }
  timeline.acts.push_back(
      {desired, window, place, fmt::format("{} {}", title_of(timeline), text), is_inferred});
}

/// That of the newest pod at the start, or else the oldest of all.
std::size_t first_revision(const Timeline& timeline) {
  std::size_t revision = 0;
  for (const TimelinePod& pod : timeline.pods) {
    revision = std::max(revision, pod.initial || pod.app != 0 ? pod.revision.value_or(0) : 0);
  }
  return revision;
}

/// The library holds a workload's settings constant, so its events end where one changes that matters.
void choose_settings(Draft& draft, const std::vector<const RecordedFact*>& changes) {
  const auto version_of = [&](const RecordedFact* fact) -> const WorkloadVersion& {
    return draft.history.workloads[fact->index.value_or(0)];
  };
  const bool is_job = draft.is_kind(WorkloadKind::Job);
  auto from = std::ranges::find_if(changes, [&](const RecordedFact* fact) {
    return is_job ? !version_of(fact).workload.job.suspended
                  : version_of(fact).fingerprint != version_of(changes.front()).fingerprint;
  });
  const bool settings_matter = is_job || draft.timeline.revisions > 1;
  from = from == changes.end() ? changes.begin() : from;
  const WorkloadKind kind = draft.timeline.workload.kind;
  draft.timeline.workload = version_of(*from).workload;
  draft.timeline.workload.kind = kind;
  const auto other = std::find_if(from, changes.end(), [&](const RecordedFact* fact) {
    return settings_of(version_of(fact).workload) != settings_of(draft.timeline.workload);
  });
  if (other != changes.end() && settings_matter) {
    draft.timeline.unchecked = {(*other)->place,
                                "its strategy or parallelism changes here, which is not modelled"};
    draft.end = (*other)->window.opens;
  }
}

void add_shown_acts(Draft& draft, const std::vector<const RecordedFact*>& changes) {
  Timeline& timeline = draft.timeline;
  for (const RecordedFact* fact : changes) {
    const Workload& workload = draft.history.workloads[fact->index.value_or(0)].workload;
    const bool is_first = fact == changes.front();
    DesiredState desired{.replicas = workload.replicas,
                         .revision = draft.revision_of_version[fact->index.value_or(0)]};
    if (workload.paused && !is_first) {
      desired.revision = latest_desired(timeline).revision;
    }
    const bool is_late = fact->is_initial && (draft.history.form == Form::Audit || draft.has_begun_by(*fact));
    draft.began_earlier = draft.began_earlier || fact->is_initial;
    if (is_late) {
      add_act(timeline, desired, {.closes = fact->window.closes}, fact->place, false);
    } else if (fact->is_initial || draft.is_at_start(*fact) || (is_first && draft.began_earlier)) {
      timeline.start = desired;
    } else {
      timeline.start =
          is_first ? DesiredState{.exists = false, .revision = desired.revision} : timeline.start;
      add_act(timeline, desired, fact->window, fact->place, false);
    }
  }
}

/// A pod of a new revision means that the template has changed. A return to an older one counts only if it
/// lasts, since any pod at all could be explained by changes to and fro.
void infer_templates(Timeline& timeline) {
  std::vector<const Event*> creations;
  for (const Event& event : timeline.events) {
    if (event.what == What::Created && timeline.pods[event.object].app == 0 &&
        timeline.pods[event.object].revision) {
      creations.push_back(&event);
    }
  }
  std::ranges::stable_sort(creations, {}, [](const Event* event) { return event->window.closes; });
  const auto revision_of = [&](const Event* event) {
    return timeline.pods[event->object].revision.value_or(0);
  };
  std::set<std::size_t> used = {timeline.start.revision};
  Window since;
  for (auto next = creations.begin(); next != creations.end(); ++next) {
    const std::size_t current = latest_desired(timeline).revision;
    if (next == creations.begin() && revision_of(*next) == current) {
      since = (*next)->window;
    }
    const auto returns = std::find_if(next, creations.end(), [&](const Event* event) {
      return revision_of(event) == current || !used.contains(revision_of(event));
    });
    const bool lasts = returns == creations.end() || revision_of(*returns) != current || returns - next > 1;
    const bool is_undone = std::ranges::any_of(timeline.events, [&](const Event& event) {
      return event.what == What::Deleted && timeline.pods[event.object].revision == current &&
             event.window.closes >= since.opens;
    });
    if (revision_of(*next) != current && (used.insert(revision_of(*next)).second || (lasts && is_undone))) {
      add_act(timeline, {.replicas = timeline.start.replicas, .revision = revision_of(*next)},
              {since.opens + 1, (*next)->window.closes}, (*next)->place, true);
      since = (*next)->window;
    }
  }
}

/// A rollout that is undone before any older pod has gone shows only in that all its own pods go.
void infer_early_rollback(Timeline& timeline) {
  DesiredState desired = latest_desired(timeline);
  std::set<std::size_t> deleted;
  const Event* first = nullptr;
  for (const Event& event : timeline.events) {
    if (event.what == What::Deleted) {
      deleted.insert(event.object);
      first = first == nullptr && timeline.pods[event.object].revision == desired.revision ? &event : first;
    }
  }
  std::set<std::size_t> remaining;
  for (std::size_t pod = 0; pod < timeline.pods.size(); ++pod) {
    if (!deleted.contains(pod)) {
      remaining.insert(timeline.pods[pod].revision.value_or(0));
    }
  }
  if (first != nullptr && !timeline.acts.empty() && remaining.size() == 1 &&
      !remaining.contains(desired.revision)) {
    desired.revision = *remaining.begin();
    add_act(timeline, desired, {timeline.acts.back().window.closes, first->window.closes}, first->place,
            true);
  }
}

/// If every pod goes and none takes its place, the workload was deleted.
void infer_deletion(Draft& draft) {
  Timeline& timeline = draft.timeline;
  Window window;
  const Event* last = nullptr;
  std::set<std::size_t> gone;
  for (std::size_t pod = 0; pod < timeline.pods.size(); ++pod) {
    const std::optional<PodState>& initial = timeline.pods[pod].initial;
    if (draft.apps[pod] != 0 || (initial && initial->is_deleting)) {
      gone.insert(pod);
    }
  }
  for (const Event& event : timeline.events) {
    if (event.what == What::Created) {
      window.opens = std::max(window.opens, event.window.opens);
    } else if (event.what == What::Deleted && gone.insert(event.object).second) {
      last = &event;
    }
  }
  if (last != nullptr && gone.size() == timeline.pods.size()) {
    DesiredState desired = latest_desired(timeline);
    desired.exists = false;
    add_act(timeline, desired, window, last->place, true);
  }
}

void allow_counts(Timeline& timeline, int least, int most) {
  for (int count = least; count <= std::min(most, limits::replicas + 1); ++count) {
    timeline.unseen_counts.insert(count);
  }
}

/// A Deployment writes its own count on its ReplicaSets. Events leave that out.
void infer_counts(Draft& draft, const std::vector<const RecordedFact*>& sizes) {
  Timeline& timeline = draft.timeline;
  for (const RecordedFact* fact : sizes) {
    const Labels none;
    const Labels& notes =
        fact->index ? draft.history.workloads[*fact->index].workload.meta.annotations : none;
    const auto count = notes.find("deployment.kubernetes.io/desired-replicas");
    const int most =
        count == notes.end() ? fact->size : static_cast<int>(std::strtol(count->second.c_str(), nullptr, 10));
    allow_counts(timeline, count == notes.end() ? 0 : std::clamp(most, 0, limits::replicas + 1), most);
  }
  if (!timeline.shows_status && draft.is_kind(WorkloadKind::StatefulSet)) {
    allow_counts(timeline, 0, timeline.most_replicas());
  }
  for (const Autoscaler& autoscaler : draft.manifests.autoscalers) {
    if (autoscaler.target_kind == timeline.name.kind && autoscaler.target_name == timeline.name.name &&
        applies_in(autoscaler.meta, timeline.name.name_space)) {
      const int most = std::max(static_cast<int>(timeline.pods.size()), autoscaler.min_replicas);
      allow_counts(timeline, autoscaler.min_replicas, std::min(autoscaler.max_replicas, most));
    }
  }
  if (!timeline.unseen_counts.empty()) {
    timeline.unseen_counts.insert(timeline.start.replicas);
  }
}

/// Sizes are judged only if all of them are there.
bool shows_all_sizes(const Draft& draft, const std::vector<const RecordedFact*>& sizes) {
  std::set<std::string> hashes;
  for (const RecordedFact* fact : sizes) {
    if (fact->is_initial && (draft.history.form == Form::Audit || draft.has_begun_by(*fact))) {
      return false;
    }
    hashes.insert(hash_of_set(fact->object.name));
  }
  return !sizes.empty() && std::ranges::count(draft.history.with_gaps, draft.timeline.name.name) == 0 &&
         std::ranges::all_of(draft.subject.pods,
                             [&](const auto& pod) { return hashes.contains(pod.second.value_or("")); });
}

void add_sizes(Draft& draft, const std::vector<const RecordedFact*>& facts) {
  Timeline& timeline = draft.timeline;
  std::vector<int> sizes = timeline.sizes;
  for (const RecordedFact* fact : facts) {
    const std::size_t revision = draft.revision_of_hash.at(hash_of_set(fact->object.name));
    if (fact->is_initial || draft.is_at_start(*fact)) {
      const bool is_known = timeline.shows_sizes || !timeline.shows_status;
      sizes[revision] = timeline.sizes[revision] = is_known ? fact->size : 0;
    } else if (timeline.shows_sizes && fact->size != sizes[revision]) {
      const std::string text = fmt::format("ReplicaSet {} is scaled from {} to {}", fact->object.name,
                                           sizes[revision], fact->size);
      draft.add_event(What::Resized, revision, *fact, text).number = sizes[revision] = fact->size;
    }
  }
}

}  // namespace

void add_user_acts(Draft& draft) {
  Timeline& timeline = draft.timeline;
  const std::vector<const RecordedFact*> changes = draft.facts_of(FactKind::WorkloadChanged);
  const std::vector<const RecordedFact*> sizes = draft.facts_of(FactKind::SetSized);
  timeline.start = {.replicas = timeline.workload.replicas, .revision = first_revision(timeline)};
  timeline.sizes.resize(timeline.revisions);
  timeline.shows_spec = !changes.empty();
  timeline.shows_sizes = shows_all_sizes(draft, sizes);
  add_sizes(draft, sizes);
  if (timeline.shows_spec) {
    choose_settings(draft, changes);
    add_shown_acts(draft, changes);
  } else if (!draft.is_kind(WorkloadKind::Pod)) {
    infer_counts(draft, sizes);
    timeline.has_unseen_templates =
        timeline.has_unseen_templates || (!sizes.empty() && timeline.revisions > 1);
    if (!timeline.shows_sizes) {
      infer_templates(timeline);
      infer_early_rollback(timeline);
    }
    infer_deletion(draft);
  }
  for (const RecordedFact* fact : draft.facts_of(FactKind::WorkloadDeleted)) {
    DesiredState desired = latest_desired(timeline);
    desired.exists = false;
    add_act(timeline, desired, fact->window, fact->place, false);
  }
  timeline.has_unseen_deletions = std::ranges::any_of(draft.subject.pods, [&](const auto& pod) {
    return std::ranges::count(draft.history.with_gaps, draft.history.pods[pod.first].owner_name) != 0;
  });
}

}  // namespace trawl::cluster::conform
