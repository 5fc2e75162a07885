#include "cluster/manifests/resolve/quotas.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <optional>

#include "cluster/library/rules.h"
#include "cluster/manifests/groups/demand.h"
#include "cluster/manifests/resolve/hooks.h"
#include "cluster/objects/quantity.h"

namespace trawl::cluster {
namespace {

bool is_best_effort(const PodSpec& pod) {
  return request_of(pod, "cpu") == 0 && request_of(pod, "memory") == 0 && !pod.limits.contains("cpu") &&
         !pod.limits.contains("memory");
}

bool reaches_across_namespaces(const PodSpec& pod) {
  const auto is_across = [](const PodAffinityTerm& term) {
    return !term.namespaces.empty() || term.namespace_selector;
  };
  return std::ranges::any_of(pod.affinity, is_across) || std::ranges::any_of(pod.anti_affinity, is_across);
}

bool is_in_scope(const PodSpec& pod, const Requirement& scope) {
  if (scope.key == "Terminating") {
    return pod.has_deadline;
  }
  if (scope.key == "NotTerminating") {
    return !pod.has_deadline;
  }
  if (scope.key == "BestEffort") {
    return is_best_effort(pod);
  }
  if (scope.key == "NotBestEffort") {
    return !is_best_effort(pod);
  }
  if (scope.key == "CrossNamespacePodAffinity") {
    return reaches_across_namespaces(pod);
  }
  if (scope.key != "PriorityClass") {
    return false;
  }
  return scope.matches(pod.priority_class.empty() ? Labels{} : Labels{{scope.key, pod.priority_class}});
}

/// "pods", "requests.X" or "limits.X"; nothing for a line that does not charge pods.
std::optional<std::string> pod_resource(const std::string& key) {
  if (key == "pods" || key == "count/pods") {
    return "pods";
  }
  if (key == "cpu" || key == "memory" || key == "ephemeral-storage" || key.starts_with("hugepages-")) {
    return "requests." + key;
  }
  if (key != "requests.storage" && (key.starts_with("requests.") || key.starts_with("limits."))) {
    return key;
  }
  return std::nullopt;
}

/// What the claims take of a line that `limits_claims`.
std::int64_t charge_of(const std::vector<Claim>& claims, const std::string& name_space,
                       const std::string& key, const Objects& objects) {
  const auto usual = std::ranges::find_if(objects.storage_classes, &StorageClass::is_default);
  const std::string default_class = usual == objects.storage_classes.end() ? "" : usual->meta.name;
  const std::size_t class_end = key.find(".storageclass.storage.k8s.io/");
  std::int64_t total = 0;
  for (const Claim& claim : claims) {
    const bool is_of_class = class_end == std::string::npos ||
                             key.substr(0, class_end) == claim.storage_class.value_or(default_class);
    if (claim.meta.name_space == name_space && is_of_class) {
      total = add_quantities(total, key.ends_with("requests.storage") ? claim.storage : one_unit);
    }
  }
  return total;
}

/// The most objects that a workload has at once of the kind that the key counts, if controllers make that
/// kind.
std::int64_t objects_made(const Workload& workload, const std::string& key) {
  // A rollout has the old revision and the new one besides those that are kept, and a run of a CronJob may
  // overlap the last.
  constexpr std::int64_t at_work = 2;
  const auto one_if = [&](WorkloadKind kind) { return workload.kind == kind ? 1 : 0; };
  if (key == "count/replicasets.apps") {
    return one_if(WorkloadKind::ReplicaSet) +
           ((one_if(WorkloadKind::Deployment) + one_if(WorkloadKind::Rollout)) *
            (workload.kept_revisions + at_work));
  }
  if (key == "count/jobs.batch") {
    return one_if(WorkloadKind::Job) + (one_if(WorkloadKind::CronJob) * (workload.job.kept_jobs + at_work));
  }
  if (key == "count/controllerrevisions.apps") {
    return (one_if(WorkloadKind::StatefulSet) + one_if(WorkloadKind::DaemonSet)) *
           (workload.kept_revisions + at_work);
  }
  const std::string plural = lower_case(workload.meta.kind) + "s";
  return workload.kind != WorkloadKind::Pod &&
                 (key == plural || key == "count/" + plural || key.starts_with("count/" + plural + ".")) &&
                 (key.find('.') == std::string::npos || key.ends_with(".apps") || key.ends_with(".batch"))
             ? 1
             : 0;
}

/// The most pods that a Job leaves behind or has at once, if none fails.
std::int64_t pods_made(const Member& member, const Cluster& cluster) {
  const JobSpec& job = member.workload.job;
  if (!member.is_job()) {
    return 2 * most_pods(member, cluster);
  }
  const std::int64_t runs =
      member.workload.kind == WorkloadKind::CronJob ? job.kept_jobs + std::int64_t{2} : 1;
  return runs * job.completions.value_or(job.parallelism);
}

/// Why a line that counts objects may run out in a way that no scenario shows; or empty.
std::string doubt_about_count(const std::string& key, std::int64_t hard,
                              const std::vector<const Member*>& members, const Cluster& cluster) {
  const bool counts_finished = key == "count/pods" && std::ranges::any_of(members, &Member::is_job);
  long double most = 0;
  for (const Member* member : members) {
    most += counts_finished ? pods_made(*member, cluster) : objects_made(member->workload, key);
  }
  if (most * one_unit <= hard) {
    return "";
  }
  return fmt::format("may be reached{}, which is not modelled; a limit of {:.0f} would be ample",
                     counts_finished ? " by the pods of Jobs that have finished" : "", most);
}

std::int64_t charge_of(const PodSpec& pod, const std::string& resource) {
  const std::string name = resource.substr(resource.find('.') + 1);
  if (!resource.starts_with("limits.")) {
    return request_of(pod, name);
  }
  const auto found = pod.limits.find(name);
  return found == pod.limits.end() ? 0 : found->second;
}

/// What one of a workload's pods is charged, or nothing if it is refused for not saying.
using Price = std::function<std::optional<std::int64_t>(const Workload&)>;

Price price_in(std::string resource) {
  return [resource = std::move(resource)](const Workload& workload) -> std::optional<std::int64_t> {
    const std::vector<std::string>& unset = workload.pod.unset_resources;
    if (std::ranges::find(unset, resource) != unset.end()) {
      return std::nullopt;
    }
    return charge_of(workload.pod, resource);
  };
}

/// A pod cannot run without the claims that are made for it, so it is charged for them.
Price price_of_claims(const std::string& key, const Objects& objects) {
  return [&key, &objects](const Workload& workload) {
    const std::string& name_space = workload.meta.name_space;
    return add_quantities(charge_of(workload.claim_templates, name_space, key, objects),
                          charge_of(workload.pod.ephemeral_claims, name_space, key, objects));
  };
}

/// Returns whether the line may refuse a pod.
bool charge(QuotaLine& line, const Price& price, const std::vector<const Member*>& members,
            const Cluster& cluster) {
  Demand demand;
  for (const Member* member : members) {
    const std::optional<std::int64_t> stated = price(member->workload);
    const std::int64_t each = stated.value_or(line.hard + 1);
    if (stated) {
      demand.add(most_pods(*member, cluster), each);
    } else {
      line.unset.push_back(member->position);
    }
    if (each > 0) {
      line.charges[member->position] = each;
    }
  }
  if (demand.peak() <= static_cast<long double>(line.hard)) {
    std::erase_if(line.charges, [&](const auto& entry) { return entry.second <= line.hard; });
  }
  return !line.charges.empty();
}

std::vector<const Member*> in_scope(const Quota& quota, std::vector<const Member*> members) {
  std::erase_if(members, [&](const Member* member) {
    return never_meets(member->workload, quota.meta) ||
           !std::ranges::all_of(quota.scopes, [&](const Requirement& scope) {
             return is_in_scope(member->workload.pod, scope);
           });
  });
  return members;
}

}  // namespace

std::map<const Claim*, Refusal> claims_over_quota(const Objects& objects) {
  std::map<const Claim*, Refusal> refused;
  for (const Quota& quota : objects.quotas) {
    for (const auto& [key, hard] : quota.hard) {
      if (!QuotaLine{.resource = key}.limits_claims() || !quota.scopes.empty()) {
        continue;
      }
      std::int64_t used = 0;
      for (const Claim& claim : objects.claims) {
        const std::int64_t charge = charge_of({claim}, quota.meta.name_space, key, objects);
        if (claim.is_bound || library::fits_quota(charge, used, hard)) {
          used += std::min(charge, hard - used);
          continue;
        }
        refused.try_emplace(&claim, Refusal{"api-server",
                                            fmt::format("ResourceQuota {} has no {} left for claim {}",
                                                        quota.meta.name, key, claim.meta.name),
                                            quota.hard_places.at(key)});
      }
    }
  }
  return refused;
}

std::vector<QuotaLine> tight_quotas(std::span<const Quota> quotas, const Objects& objects,
                                    const std::vector<Member>& members, const Cluster& cluster,
                                    std::vector<NotChecked>& omissions) {
  std::map<std::string, std::vector<const Member*>> by_namespace;
  for (const Member& member : members) {
    by_namespace[member.workload.meta.name_space].push_back(&member);
  }

  std::vector<QuotaLine> lines;
  for (const Quota& quota : quotas) {
    const std::vector<const Member*> charged = in_scope(quota, by_namespace[quota.meta.name_space]);
    if (charged.empty()) {
      omissions.push_back(remark(quota.meta, "it covers no workload that was checked"));
      continue;
    }
    for (const auto& [key, hard] : quota.hard) {
      const auto written = quota.hard_places.find(key);
      const Place& place = written == quota.hard_places.end() ? quota.meta.place : written->second;
      if (const std::string doubt = doubt_about_count(key, hard, charged, cluster); !doubt.empty()) {
        omissions.push_back(not_checked(quota.meta, fmt::format("its limit on {} {}", key, doubt), place));
      }
      QuotaLine line{quota.meta.name, key, hard, place, {}, {}};
      Price price;
      if (line.limits_claims()) {
        line.hard -= std::min(hard, charge_of(objects.claims, quota.meta.name_space, key, objects));
        price = price_of_claims(key, objects);
      } else if (const std::optional<std::string> resource = pod_resource(key)) {
        price = price_in(*resource);
      }
      if (price && charge(line, price, charged, cluster)) {
        lines.push_back(std::move(line));
      }
    }
  }
  return lines;
}

}  // namespace trawl::cluster
