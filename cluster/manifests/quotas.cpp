#include "cluster/manifests/quotas.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <optional>

#include "cluster/manifests/demand.h"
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

bool limits_what_controllers_make(const std::string& key) {
  return key.ends_with(".apps") || key.ends_with(".batch") || key.ends_with("replicationcontrollers");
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
      demand.add(*member, most_pods(*member, cluster), each);
    } else {
      line.unset.push_back(member->position);
    }
    if (each > 0) {
      line.charges[member->position] = each;
    }
  }
  if (demand.peak() <= static_cast<long double>(line.hard)) {
    std::erase_if(line.charges, [&](const auto& entry) { return entry.second <= line.hard; });
  } else if (demand.has_many_users() && demand.steady() <= static_cast<long double>(line.hard)) {
    for (const Member* member : members) {
      const auto each = line.charges.find(member->position);
      if (each == line.charges.end()) {
        continue;
      }
      const bool holds_none = member->is_job() || each->second > line.hard;
      line.held[member->position] = holds_none ? 0 : each->second * most_pods(*member, cluster);
    }
  }
  return !line.charges.empty();
}

bool has_limit_range(const Objects& objects, const std::string& name_space) {
  return std::ranges::any_of(objects.limit_ranges,
                             [&](const Metadata& range) { return range.name_space == name_space; });
}

std::vector<const Member*> in_scope(const Quota& quota, std::vector<const Member*> members) {
  std::erase_if(members, [&](const Member* member) {
    return !std::ranges::all_of(
        quota.scopes, [&](const Requirement& scope) { return is_in_scope(member->workload.pod, scope); });
  });
  return members;
}

}  // namespace

std::vector<QuotaLine> tight_quotas(const Objects& objects, const std::vector<Member>& members,
                                    const Cluster& cluster, std::vector<NotChecked>& omissions) {
  std::map<std::string, std::vector<const Member*>> by_namespace;
  for (const Member& member : members) {
    by_namespace[member.workload.meta.name_space].push_back(&member);
  }

  std::vector<QuotaLine> lines;
  for (const Quota& quota : objects.quotas) {
    const std::vector<const Member*> charged = in_scope(quota, by_namespace[quota.meta.name_space]);
    if (charged.empty()) {
      omissions.push_back(not_checked(quota.meta, "it covers no workload that was checked"));
      continue;
    }
    for (const auto& [key, hard] : quota.hard) {
      const auto written = quota.hard_places.find(key);
      const Place& place = written == quota.hard_places.end() ? quota.meta.place : written->second;
      const auto omit = [&](const char* why) {
        omissions.push_back(not_checked(quota.meta, fmt::format("its limit on {} {}", key, why), place));
      };
      QuotaLine line{quota.meta.name, key, hard, place, {}, {}, {}};
      Price price;
      if (line.limits_claims()) {
        line.hard -= charge_of(objects.claims, quota.meta.name_space, key, objects);
        price = price_of_claims(key, objects);
      } else if (const std::optional<std::string> resource = pod_resource(key)) {
        price = price_in(*resource);
      } else if (limits_what_controllers_make(key)) {
        omit("is not modelled");
      }
      if (key == "count/pods" && std::ranges::any_of(charged, &Member::is_job)) {
        omit("also counts the pods of Jobs that have finished, which is not modelled");
      }
      if (line.hard < 0) {
        omit("is less than the claims in the input take, so some of them will be refused");
        continue;
      }
      if (!price || !charge(line, price, charged, cluster)) {
        continue;
      }
      if (!line.unset.empty() && has_limit_range(objects, quota.meta.name_space)) {
        omit("depends on a LimitRange's defaults, which are not modelled");
        continue;
      }
      lines.push_back(std::move(line));
    }
  }
  return lines;
}

}  // namespace trawl::cluster
