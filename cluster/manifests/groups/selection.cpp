#include "cluster/manifests/groups/selection.h"

#include <set>

namespace trawl::cluster {

void add_controller_labels(Workload& workload) {
  Labels& labels = workload.pod.labels;
  const std::string unique = workload.meta.name_space + "/" + title_of(workload.meta);
  if (const std::string key = revision_label(workload.kind); !key.empty()) {
    labels[key] = unique;
  }
  if (workload.kind != WorkloadKind::Job && workload.kind != WorkloadKind::CronJob) {
    return;
  }
  for (const std::string prefix : {"", "batch.kubernetes.io/"}) {
    labels.emplace(prefix + "job-name", workload.kind == WorkloadKind::Job ? workload.meta.name : unique);
    labels.emplace(prefix + "controller-uid", unique);
  }
}

std::string per_pod_key(const std::optional<Selector>& selector, const std::vector<std::string>& more_keys) {
  static const std::set<std::string> per_pod = {"statefulset.kubernetes.io/pod-name",
                                                "apps.kubernetes.io/pod-index",
                                                "batch.kubernetes.io/job-completion-index"};
  if (!selector) {
    return "";
  }
  for (const Requirement& requirement : selector->requirements) {
    if (per_pod.contains(requirement.key)) {
      return requirement.key;
    }
  }
  for (const std::string& key : more_keys) {
    if (per_pod.contains(key)) {
      return key;
    }
  }
  return "";
}

std::vector<PodTemplate> templates_of(const std::vector<Member>& members) {
  std::vector<PodTemplate> templates;
  for (const Member& member : members) {
    const Workload& workload = member.workload;
    templates.push_back({&workload.pod, workload.kind, workload.meta.name_space, &member.namespace_labels,
                         revision_label(workload.kind)});
  }
  return templates;
}

}  // namespace trawl::cluster
