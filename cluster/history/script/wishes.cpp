// What a workload's users did: as the history shows it, or else as far as it must be inferred.
#include <fmt/format.h>

#include <algorithm>

#include "cluster/history/limits.h"
#include "cluster/history/script/draft.h"

namespace trawl::cluster::history {
namespace {

std::string title_of(const Script& script) {
  return fmt::format("{} {}", script.name.kind, script.name.name);
}

Wish latest_wish(const Script& script) {
  return script.acts.empty() ? script.start : script.acts.back().wish;
}

void add_act(Script& script, const Wish& wish, const Window& window, const Place& place, bool is_inferred) {
  const Wish before = latest_wish(script);
  std::string text;
  if (wish.exists != before.exists) {
    text = wish.exists ? "is created" : "is deleted";
  } else if (wish.replicas != before.replicas) {
    const char* more = wish.revision == before.revision ? "" : " and gets another template";
    text = fmt::format("is scaled from {} to {}{}", before.replicas, wish.replicas, more);
  } else if (wish.revision != before.revision) {
    text = "gets another template";
  } else {
    return;
  }
  script.acts.push_back({wish, window, place, fmt::format("{} {}", title_of(script), text), is_inferred});
}

/// That of the newest pod at the start, or else the oldest of all.
std::size_t first_revision(const Script& script) {
  std::size_t revision = 0;
  for (const ScriptPod& pod : script.pods) {
    revision = std::max(revision, pod.initial ? pod.revision.value_or(0) : 0);
  }
  return revision;
}

/// The library holds a workload's settings constant, so its events end where one changes that matters.
void choose_settings(Draft& draft, const std::vector<const Fact*>& changes) {
  const auto version_of = [&](const Fact* fact) -> const WorkloadVersion& {
    return draft.history.workloads[fact->index.value_or(0)];
  };
  const bool is_job = draft.is_kind(WorkloadKind::Job);
  auto from = std::ranges::find_if(changes, [&](const Fact* fact) {
    return is_job ? !version_of(fact).workload.job.suspended
                  : version_of(fact).fingerprint != version_of(changes.front()).fingerprint;
  });
  const bool settings_matter = is_job || draft.script.revisions > 1;
  from = from == changes.end() ? changes.begin() : from;
  const WorkloadKind kind = draft.script.workload.kind;
  draft.script.workload = version_of(*from).workload;
  draft.script.workload.kind = kind;
  const auto other = std::find_if(from, changes.end(), [&](const Fact* fact) {
    return settings_of(version_of(fact).workload) != settings_of(draft.script.workload);
  });
  if (other != changes.end() && settings_matter) {
    draft.script.unchecked = {(*other)->place,
                              "its strategy or parallelism changes here, which is not modelled"};
    draft.end = (*other)->window.opens;
  }
}

void add_shown_acts(Draft& draft, const std::vector<const Fact*>& changes) {
  Script& script = draft.script;
  for (const Fact* fact : changes) {
    const Workload& workload = draft.history.workloads[fact->index.value_or(0)].workload;
    const bool is_first = fact == changes.front();
    Wish wish{.replicas = workload.replicas, .revision = draft.revision_of_version[fact->index.value_or(0)]};
    if (workload.paused && !is_first) {
      wish.revision = latest_wish(script).revision;
    }
    const bool is_late = fact->is_initial && (draft.history.form == Form::Audit || draft.has_begun_by(*fact));
    draft.began_earlier = draft.began_earlier || fact->is_initial;
    if (is_late) {
      add_act(script, wish, {.closes = fact->window.closes}, fact->place, false);
    } else if (fact->is_initial || draft.is_in_scene(*fact) || (is_first && draft.began_earlier)) {
      script.start = wish;
    } else {
      script.start = is_first ? Wish{.exists = false, .revision = wish.revision} : script.start;
      add_act(script, wish, fact->window, fact->place, false);
    }
  }
}

/// A pod of a new revision means that the template has changed. A return to an older one counts only if it
/// lasts, since any pod at all could be explained by changes to and fro.
void infer_templates(Script& script) {
  std::vector<const Event*> creations;
  for (const Event& event : script.events) {
    if (event.what == What::Created && script.pods[event.object].revision) {
      creations.push_back(&event);
    }
  }
  std::ranges::stable_sort(creations, {}, [](const Event* event) { return event->window.closes; });
  const auto revision_of = [&](const Event* event) {
    return script.pods[event->object].revision.value_or(0);
  };
  std::set<std::size_t> used = {script.start.revision};
  Window since;
  for (auto next = creations.begin(); next != creations.end(); ++next) {
    const std::size_t current = latest_wish(script).revision;
    if (next == creations.begin() && revision_of(*next) == current) {
      since = (*next)->window;
    }
    const auto returns = std::find_if(next, creations.end(), [&](const Event* event) {
      return revision_of(event) == current || !used.contains(revision_of(event));
    });
    const bool lasts = returns == creations.end() || revision_of(*returns) != current || returns - next > 1;
    const bool is_undone = std::ranges::any_of(script.events, [&](const Event& event) {
      return event.what == What::Deleted && script.pods[event.object].revision == current &&
             event.window.closes >= since.opens;
    });
    if (revision_of(*next) != current && (used.insert(revision_of(*next)).second || (lasts && is_undone))) {
      add_act(script, {.replicas = script.start.replicas, .revision = revision_of(*next)},
              {since.opens + 1, (*next)->window.closes}, (*next)->place, true);
      since = (*next)->window;
    }
  }
}

/// A rollout that is undone before any older pod has gone shows only in that all its own pods go.
void infer_early_rollback(Script& script) {
  Wish wish = latest_wish(script);
  std::set<std::size_t> deleted;
  const Event* first = nullptr;
  for (const Event& event : script.events) {
    if (event.what == What::Deleted) {
      deleted.insert(event.object);
      first = first == nullptr && script.pods[event.object].revision == wish.revision ? &event : first;
    }
  }
  std::set<std::size_t> remaining;
  for (std::size_t pod = 0; pod < script.pods.size(); ++pod) {
    if (!deleted.contains(pod)) {
      remaining.insert(script.pods[pod].revision.value_or(0));
    }
  }
  if (first != nullptr && !script.acts.empty() && remaining.size() == 1 &&
      !remaining.contains(wish.revision)) {
    wish.revision = *remaining.begin();
    add_act(script, wish, {script.acts.back().window.closes, first->window.closes}, first->place, true);
  }
}

/// If every pod goes and none takes its place, the workload was deleted.
void infer_deletion(Script& script) {
  Window window;
  const Event* last = nullptr;
  std::size_t gone = std::ranges::count_if(
      script.pods, [](const ScriptPod& pod) { return pod.initial && pod.initial->is_deleting; });
  for (const Event& event : script.events) {
    if (event.what == What::Created) {
      window.opens = std::max(window.opens, event.window.opens);
    } else if (event.what == What::Deleted) {
      last = &event;
      ++gone;
    }
  }
  if (last != nullptr && gone == script.pods.size()) {
    Wish wish = latest_wish(script);
    wish.exists = false;
    add_act(script, wish, window, last->place, true);
  }
}

void allow_counts(Script& script, int least, int most) {
  for (int count = least; count <= std::min(most, limits::replicas + 1); ++count) {
    script.unseen_counts.insert(count);
  }
}

/// A Deployment writes its own count on its ReplicaSets. Events leave that out.
void infer_counts(Draft& draft, const std::vector<const Fact*>& sizes) {
  Script& script = draft.script;
  for (const Fact* fact : sizes) {
    const Labels none;
    const Labels& notes =
        fact->index ? draft.history.workloads[*fact->index].workload.meta.annotations : none;
    const auto count = notes.find("deployment.kubernetes.io/desired-replicas");
    const int most =
        count == notes.end() ? fact->size : static_cast<int>(std::strtol(count->second.c_str(), nullptr, 10));
    allow_counts(script, count == notes.end() ? 0 : std::clamp(most, 0, limits::replicas + 1), most);
  }
  if (!script.shows_status && draft.is_kind(WorkloadKind::StatefulSet)) {
    allow_counts(script, 0, script.most_replicas());
  }
  for (const Autoscaler& autoscaler : draft.manifests.autoscalers) {
    if (autoscaler.target_kind == script.name.kind && autoscaler.target_name == script.name.name &&
        applies_in(autoscaler.meta, script.name.name_space)) {
      const int most = std::max(static_cast<int>(script.pods.size()), autoscaler.min_replicas);
      allow_counts(script, autoscaler.min_replicas, std::min(autoscaler.max_replicas, most));
    }
  }
  if (!script.unseen_counts.empty()) {
    script.unseen_counts.insert(script.start.replicas);
  }
}

/// Sizes are judged only if all of them are there.
bool shows_all_sizes(const Draft& draft, const std::vector<const Fact*>& sizes) {
  std::set<std::string> hashes;
  for (const Fact* fact : sizes) {
    if (fact->is_initial && (draft.history.form == Form::Audit || draft.has_begun_by(*fact))) {
      return false;
    }
    hashes.insert(hash_of_set(fact->object.name));
  }
  return !sizes.empty() && std::ranges::count(draft.history.with_gaps, draft.script.name.name) == 0 &&
         std::ranges::all_of(draft.subject.pods,
                             [&](const auto& pod) { return hashes.contains(pod.second.value_or("")); });
}

void add_sizes(Draft& draft, const std::vector<const Fact*>& facts) {
  Script& script = draft.script;
  std::vector<int> sizes = script.sizes;
  for (const Fact* fact : facts) {
    const std::size_t revision = draft.revision_of_hash.at(hash_of_set(fact->object.name));
    if (fact->is_initial || draft.is_in_scene(*fact)) {
      const bool is_known = script.shows_sizes || !script.shows_status;
      sizes[revision] = script.sizes[revision] = is_known ? fact->size : 0;
    } else if (script.shows_sizes && fact->size != sizes[revision]) {
      const std::string text = fmt::format("ReplicaSet {} is scaled from {} to {}", fact->object.name,
                                           sizes[revision], fact->size);
      draft.add_event(What::Resized, revision, *fact, text).number = sizes[revision] = fact->size;
    }
  }
}

}  // namespace

void add_wishes(Draft& draft) {
  Script& script = draft.script;
  const std::vector<const Fact*> changes = draft.facts_of(FactKind::WorkloadChanged);
  const std::vector<const Fact*> sizes = draft.facts_of(FactKind::SetSized);
  script.start = {.replicas = script.workload.replicas, .revision = first_revision(script)};
  script.sizes.resize(script.revisions);
  script.shows_spec = !changes.empty();
  script.shows_sizes = shows_all_sizes(draft, sizes);
  add_sizes(draft, sizes);
  if (script.shows_spec) {
    choose_settings(draft, changes);
    add_shown_acts(draft, changes);
  } else if (!draft.is_kind(WorkloadKind::Pod)) {
    infer_counts(draft, sizes);
    script.has_unseen_templates = script.has_unseen_templates || (!sizes.empty() && script.revisions > 1);
    if (!script.shows_sizes) {
      infer_templates(script);
      infer_early_rollback(script);
    }
    infer_deletion(script);
  }
  for (const Fact* fact : draft.facts_of(FactKind::WorkloadDeleted)) {
    Wish wish = latest_wish(script);
    wish.exists = false;
    add_act(script, wish, fact->window, fact->place, false);
  }
  script.has_unseen_deletions = std::ranges::any_of(draft.subject.pods, [&](const auto& pod) {
    return std::ranges::count(draft.history.with_gaps, draft.history.pods[pod.first].owner_name) != 0;
  });
}

}  // namespace trawl::cluster::history
