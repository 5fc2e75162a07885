#include "cluster/manifests/group.h"

#include <algorithm>
#include <utility>

namespace trawl::cluster {

std::int64_t Member::most_replicas(std::size_t nodes) const {
  if (workload.kind == WorkloadKind::DaemonSet) {
    return static_cast<std::int64_t>(nodes);
  }
  int most = workload.replicas;
  for (const Autoscaler& autoscaler : autoscalers) {
    most = std::max(most, autoscaler.max_replicas);
  }
  return most;
}

bool Member::is_job() const {
  return workload.kind == WorkloadKind::Job || workload.kind == WorkloadKind::CronJob;
}

ObjectName name_of(const Metadata& meta) {
  return {meta.kind, meta.name_space, meta.name};
}

std::string title_of(const Metadata& meta) {
  return meta.kind + " " + meta.name;
}

NotChecked not_checked(const Metadata& meta, std::string reason) {
  return not_checked(meta, std::move(reason), meta.place);
}

NotChecked not_checked(const Metadata& meta, std::string reason, const Place& place) {
  NotChecked entry;
  entry.object = name_of(meta);
  entry.reason = std::move(reason);
  set_place(entry, place);
  return entry;
}

}  // namespace trawl::cluster
