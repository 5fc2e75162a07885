// Numbers a workload's templates from the oldest, and finds from which of them each hash was made. The hash
// cannot be worked out again, so a template is matched with the pods that have its fields.
#include <algorithm>

#include "cluster/conform/history/limits.h"
#include "cluster/conform/timeline/draft.h"
#include "cluster/manifests/groups/selection.h"

namespace trawl::cluster::conform {
namespace {

struct Hash {
  std::string text;
  const Fingerprint* fingerprint = nullptr;
  const PodSpec* spec = nullptr;
  /// It was there at the start, since this time if that is known.
  std::optional<std::string> since;
  std::int64_t first_seen = Window::dusk;
  std::optional<std::size_t> made_from;
};

std::vector<Hash> hashes_of(const Draft& draft) {
  std::vector<Hash> hashes;
  const auto note = [&](const std::string& text, std::int64_t time) -> Hash& {
    auto found = std::ranges::find(hashes, text, &Hash::text);
    Hash& hash = found == hashes.end() ? hashes.emplace_back(Hash{.text = text}) : *found;
    hash.first_seen = std::min(hash.first_seen, time);
    return hash;
  };
  for (const RecordedFact* fact : draft.facts_of(FactKind::SetSized)) {
    Hash& hash = note(hash_of_set(fact->object.name), fact->window.closes);
    hash.since = fact->is_initial ? "" : hash.since;
    hash.fingerprint = fact->index ? &draft.history.workloads[*fact->index].fingerprint : nullptr;
  }
  for (const auto& [index, text] : draft.subject.pods) {
    const Pod& pod = draft.history.pods[index];
    Hash& hash = note(text.value_or(""), Window::dusk);
    hash.fingerprint = hash.fingerprint == nullptr ? &pod.fingerprint : hash.fingerprint;
    if (draft.subject.adopted.contains(index)) {
      hash.since = hash.since.value_or("");
      continue;
    }
    hash.spec = hash.spec == nullptr && pod.spec ? &*pod.spec : hash.spec;
    hash.since = pod.initial ? std::max(hash.since.value_or(""), pod.created_at) : hash.since;
  }
  for (const RecordedFact* fact : draft.facts_of(FactKind::PodCreated)) {
    note(draft.subject.pods.at(fact->index.value_or(0)).value_or(""), fact->window.closes);
  }
  std::ranges::stable_sort(
      hashes, {}, [](const Hash& hash) { return std::tuple(!hash.since, hash.since, hash.first_seen); });
  return hashes;
}

void match(std::vector<Hash>& hashes, const std::vector<const WorkloadVersion*>& templates) {
  // The fewest missing fields come first, and then the most that are there.
  std::vector<std::tuple<std::size_t, std::ptrdiff_t, std::size_t, std::size_t>> pairs;
  for (std::size_t hash = 0; hash < hashes.size(); ++hash) {
    for (std::size_t made_from = 0; made_from < templates.size() && hashes[hash].fingerprint; ++made_from) {
      const Fingerprint& wanted = templates[made_from]->fingerprint;
      Fingerprint missing;
      std::ranges::set_difference(wanted, *hashes[hash].fingerprint, std::back_inserter(missing));
      pairs.emplace_back(missing.size(), -std::ssize(wanted), hash, made_from);
    }
  }
  std::ranges::sort(pairs);
  std::set<std::size_t> taken;
  for (const auto& [missing, size, hash, made_from] : pairs) {
    if (!hashes[hash].made_from && taken.insert(made_from).second) {
      hashes[hash].made_from = made_from;
    }
  }
}

/// A DaemonSet's pod has a pin in place of its template's node affinity.
void add_shape(Draft& draft, const Hash* hash, const WorkloadVersion* version) {
  Workload workload = version == nullptr ? draft.subject.workload : version->workload;
  add_controller_labels(workload);
  PodSpec spec = hash != nullptr && hash->spec != nullptr ? *hash->spec : workload.pod;
  if (draft.is_kind(WorkloadKind::DaemonSet)) {
    spec.node_affinity = workload.pod.node_affinity;
  }
  if (hash != nullptr) {
    draft.revision_of_hash[hash->text] = draft.timeline.shapes.size();
    if (draft.is_kind(WorkloadKind::Deployment)) {
      spec.labels["pod-template-hash"] = hash->text;
    }
  }
  draft.timeline.shapes.push_back({draft.subject.name.name_space, std::move(spec)});
}

/// Events tell only that pods were replaced. Two templates are enough for any number of rollouts.
void add_unseen_revisions(Draft& draft) {
  draft.timeline.has_unseen_templates = !draft.facts_of(FactKind::PodDeleted).empty();
  draft.timeline.revisions = draft.timeline.has_unseen_templates ? 2 : 1;
  while (draft.timeline.shapes.size() < draft.timeline.revisions) {
    add_shape(draft, nullptr, nullptr);
  }
}

}  // namespace

void number_revisions(Draft& draft) {
  using enum WorkloadKind;
  std::vector<Hash> hashes = hashes_of(draft);
  if (!draft.is_kind(Deployment) && !draft.is_kind(StatefulSet) && !draft.is_kind(DaemonSet)) {
    add_shape(draft, &hashes.front(), nullptr);
    return;
  }
  if (draft.history.form == Form::Events && !draft.is_kind(Deployment)) {
    add_unseen_revisions(draft);
    return;
  }
  std::vector<const WorkloadVersion*> templates;
  std::map<std::size_t, std::size_t> template_of_version;
  for (const RecordedFact* fact : draft.facts_of(FactKind::WorkloadChanged)) {
    const WorkloadVersion& version = draft.history.workloads[fact->index.value_or(0)];
    const auto known = std::ranges::find(templates, version.fingerprint, &WorkloadVersion::fingerprint);
    template_of_version[fact->index.value_or(0)] = static_cast<std::size_t>(known - templates.begin());
    if (known == templates.end() && templates.size() <= limits::revisions) {
      templates.push_back(&version);
    }
  }
  match(hashes, templates);

  // What no template made is older than them all, or else should not be there.
  for (const Hash& hash : hashes) {
    if (!hash.made_from) {
      add_shape(draft, &hash, nullptr);
    }
  }
  for (const auto& [version, made_from] : template_of_version) {
    draft.revision_of_version[version] = draft.timeline.shapes.size() + made_from;
  }
  for (std::size_t made_from = 0; made_from < templates.size(); ++made_from) {
    const auto hash = std::ranges::find(hashes, made_from, &Hash::made_from);
    add_shape(draft, hash == hashes.end() ? nullptr : &*hash, templates[made_from]);
  }
  draft.timeline.revisions = draft.timeline.shapes.size();
}

}  // namespace trawl::cluster::conform
