#include "cluster/conform/timeline/subjects.h"

#include <algorithm>
#include <set>

namespace trawl::cluster::conform {
namespace {

std::string without_ending(const std::string& name) {
  return name.substr(0, name.rfind('-'));
}

class SubjectSorter {
 public:
  SubjectSorter(const History& history, const Objects& manifests) : history_(history), manifests_(manifests) {
    for (const WorkloadVersion& version : history.workloads) {
      const Metadata& meta = version.workload.meta;
      if (meta.owner_kind != "Deployment") {
        watched_.emplace(ObjectName{meta.kind, meta.name_space, meta.name}, &version.workload);
      }
    }
  }

  std::vector<Subject> deal(std::map<std::string, std::size_t>& ignored) && {
    // For each pod, every subject that has had it, and all the facts so far.
    std::vector<std::set<std::size_t>> holders(history_.pods.size());
    std::vector<std::vector<const RecordedFact*>> lives(history_.pods.size());
    for (const RecordedFact& fact : history_.facts) {
      if (!fact.is_about_pod()) {
        deal_other(fact);
        continue;
      }
      const std::size_t pod = fact.index.value_or(0);
      if (const auto first = holders[pod].empty() ? deal_pod(pod) : std::nullopt) {
        holders[pod].insert(*first);
      }
      if (fact.kind == FactKind::PodRelabelled) {
        deal_adoption(fact, lives[pod], holders[pod]);
      }
      lives[pod].push_back(&fact);
      for (const std::size_t subject : holders[pod]) {
        subjects_[subject].facts.push_back(&fact);
      }
    }
    for (std::size_t pod = 0; pod < history_.pods.size(); ++pod) {
      if (holders[pod].empty() && !lives[pod].empty()) {
        ignored["changes of pods whose workload is in neither the manifests nor the history"] +=
            lives[pod].size();
      } else if (holders[pod].empty() && history_.pods[pod].initial) {
        deal_pod(pod);
      }
    }
    std::erase_if(subjects_,
                  [](const Subject& subject) { return subject.pods.empty() || subject.facts.empty(); });
    return std::move(subjects_);
  }

 private:
  [[nodiscard]] const Workload* find(const ObjectName& name) const {
    const Workload* found = nullptr;
    for (const Workload& workload : manifests_.workloads) {
      const Metadata& meta = workload.meta;
      const bool is_named =
          (meta.kind == name.kind && meta.name == name.name) ||
          (meta.kind == "CronJob" && name.kind == "Job" && meta.name == without_ending(name.name));
      const bool is_better = found == nullptr || meta.name_space == name.name_space;
      if (is_named && is_better && meta.owner_kind != "Deployment" && applies_in(meta, name.name_space)) {
        found = &workload;
      }
    }
    const auto watched = watched_.find(name);
    return found != nullptr || watched == watched_.end() ? found : watched->second;
  }

  std::optional<std::size_t> subject_named(const ObjectName& name) {
    if (const auto known = current_.find(name); known != current_.end()) {
      return known->second;
    }
    const Workload* workload = find(name);
    if (workload == nullptr) {
      return std::nullopt;
    }
    subjects_.push_back({.name = name, .workload = *workload});
    return current_[name] = subjects_.size() - 1;
  }

  std::optional<std::size_t> deal_pod(std::size_t index) {
    const Pod& pod = history_.pods[index];
    if (pod.owner_name.empty() && pod.spec) {
      const Workload bare{.kind = WorkloadKind::Pod, .pod = *pod.spec};
      subjects_.push_back({{"Pod", pod.name_space, pod.name}, bare, {{index, ""}}, {}});
      return subjects_.size() - 1;
    }
    const std::optional<std::size_t> subject = subject_owning(pod.name_space, pod.owner_kind, pod.owner_name);
    if (subject) {
      const bool is_in_set = subjects_[*subject].name.kind == "Deployment";
      subjects_[*subject].pods[index] = is_in_set ? hash_of_set(pod.owner_name) : pod.revision;
    }
    return subject;
  }

  /// The owner's kind is empty if its name is a guess.
  std::optional<std::size_t> subject_owning(const std::string& name_space, const std::string& owner_kind,
                                            const std::string& owner_name) {
    for (const char* kind : {"ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet", "Job"}) {
      if (owner_kind != kind && !owner_kind.empty()) {
        continue;
      }
      if (const std::optional<std::size_t> subject = subject_named({kind, name_space, owner_name})) {
        return subject;
      }
    }
    if (owner_kind != "ReplicaSet" && !owner_kind.empty()) {
      return std::nullopt;
    }
    return subject_named({"Deployment", name_space, without_ending(owner_name)});
  }

  /// The adopter's model has the pod all along, at first as another app's.
  void deal_adoption(const RecordedFact& fact, const std::vector<const RecordedFact*>& earlier,
                     std::set<std::size_t>& holders) {
    const Allegiance& now = fact.allegiance;
    const std::optional<std::size_t> adopter =
        now.owner_name.empty() ? std::nullopt
                               : subject_owning(fact.object.name_space, now.owner_kind, now.owner_name);
    if (!adopter || !holders.insert(*adopter).second) {
      return;
    }
    Subject& subject = subjects_[*adopter];
    const auto hash = now.labels.find("controller-revision-hash");
    const std::string revision = hash == now.labels.end() ? "" : hash->second;
    subject.pods[fact.index.value_or(0)] =
        subject.name.kind == "Deployment" ? hash_of_set(now.owner_name) : revision;
    subject.adopted.insert(fact.index.value_or(0));
    subject.facts.insert(subject.facts.end(), earlier.begin(), earlier.end());
    // They all point into one vector.
    std::ranges::sort(subject.facts);
  }

  void deal_other(const RecordedFact& fact) {
    ObjectName name = fact.object;
    if (fact.kind == FactKind::SetSized || fact.kind == FactKind::SetDeleted) {
      name = {"Deployment", name.name_space, without_ending(name.name)};
    } else if (fact.kind == FactKind::WorkloadDeleted) {
      deleted_.insert(name);
    } else if (fact.kind != FactKind::WorkloadChanged) {
      return;
    } else if (deleted_.erase(name) != 0) {
      current_.erase(name);
    }
    if (const std::optional<std::size_t> subject = subject_named(name)) {
      subjects_[*subject].facts.push_back(&fact);
    }
  }

  const History& history_;
  const Objects& manifests_;
  std::map<ObjectName, const Workload*> watched_;
  std::vector<Subject> subjects_;
  std::map<ObjectName, std::size_t> current_;
  std::set<ObjectName> deleted_;
};

}  // namespace

std::vector<Subject> find_subjects(const History& history, const Objects& manifests,
                                   std::map<std::string, std::size_t>& ignored) {
  return SubjectSorter(history, manifests).deal(ignored);
}

bool applies_in(const Metadata& manifest, const std::string& name_space) {
  return manifest.name_space == name_space || manifest.name_space == "default";
}

std::string hash_of_set(const std::string& name) {
  return name.substr(name.rfind('-') + 1);
}

}  // namespace trawl::cluster::conform
