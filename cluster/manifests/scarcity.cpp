// A limit is ample if it holds every workload at its largest, and one rollout's extra pods besides. Pods that
// are terminating in a drain can exceed that, but only delay their replacements.
#include "cluster/manifests/scarcity.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <set>

namespace trawl::cluster {
namespace {

/// Sums amounts that may overflow any integer.
class Demand {
 public:
  void add(const Member& member, std::int64_t replicas, std::int64_t each) {
    const IntOrPercent& surge = member.workload.max_surge;
    const auto pods = static_cast<long double>(replicas);
    const long double surging = surge.percent ? pods * surge.value / 100 + 1 : surge.value;
    steady_ += pods * each;
    // Every old pod may still be terminating when the last new one is made.
    overlap_ = std::max(overlap_, pods * each);
    surge_ = std::max(surge_, std::clamp(surging, 1.0L, std::max(pods, 1.0L)) * each);
    if (each > 0) {
      ++users_;
    }
  }

  /// Few workloads are cheap to search together, so for them even a delay is kept.
  [[nodiscard]] long double peak() const { return steady_ + (has_many_users() ? surge_ : overlap_); }
  [[nodiscard]] long double steady() const { return steady_; }
  [[nodiscard]] bool has_many_users() const { return users_ > few; }

 private:
  static constexpr int few = 2;
  long double steady_ = 0;
  long double overlap_ = 0;
  long double surge_ = 0;
  int users_ = 0;
};

bool may_run_on(const Member& member, const Node& node) {
  const scenarios::Fit fit = fit_of(member.workload, node);
  const std::string& pinned = member.workload.pod.node_name;
  return fit.is_selected && (pinned.empty() ? fit.is_tolerated : pinned == node.meta.name);
}

std::size_t usable_nodes(const Member& member, const Cluster& cluster) {
  return static_cast<std::size_t>(
      std::ranges::count_if(cluster.nodes, [&](const Node& node) { return may_run_on(member, node); }));
}

std::int64_t most_pods(const Member& member, const Cluster& cluster) {
  return member.most_replicas(usable_nodes(member, cluster));
}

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

bool limits_what_controllers_make(const std::string& key) {
  return key.ends_with("requests.storage") || key.ends_with("persistentvolumeclaims") ||
         key.ends_with(".apps") || key.ends_with(".batch") || key.ends_with("replicationcontrollers");
}

std::int64_t charge_of(const PodSpec& pod, const std::string& resource) {
  const std::string name = resource.substr(resource.find('.') + 1);
  if (!resource.starts_with("limits.")) {
    return request_of(pod, name);
  }
  const auto found = pod.limits.find(name);
  return found == pod.limits.end() ? 0 : found->second;
}

/// Returns whether the line may refuse a pod.
bool charge(QuotaLine& line, const std::string& resource, const std::vector<const Member*>& members,
            const Cluster& cluster) {
  Demand demand;
  for (const Member* member : members) {
    const PodSpec& pod = member->workload.pod;
    std::int64_t each = charge_of(pod, resource);
    if (std::ranges::find(pod.unset_resources, resource) != pod.unset_resources.end()) {
      line.unset.push_back(member->position);
      each = line.hard + 1;
    } else {
      demand.add(*member, most_pods(*member, cluster), each);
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

/// Whether some node has room for its pod however the others are placed, even while one node is drained:
/// all that is asked for is too little to fill the rest.
bool always_finds_room(const Member& member, const Cluster& cluster,
                       const std::map<std::string, long double>& totals) {
  const PodSpec& pod = member.workload.pod;
  const auto is_tied = [](const Mount& mount) { return mount.reach || !mount.topology_key.empty(); };
  if (member.workload.kind == WorkloadKind::DaemonSet || !pod.affinity.empty() ||
      !pod.anti_affinity.empty() || !pod.spread.empty() || !pod.host_ports.empty() ||
      std::ranges::any_of(member.mounts, is_tied)) {
    return false;
  }
  long double full_nodes = 0;
  for (const auto& [resource, total] : totals) {
    const std::int64_t request = request_of(pod, resource);
    std::int64_t smallest = std::numeric_limits<std::int64_t>::max();
    for (const Node& node : cluster.nodes) {
      if (may_run_on(member, node)) {
        smallest = std::min(smallest, allocatable(node, resource).value_or(smallest));
      }
    }
    if (smallest < request) {
      return false;
    }
    if (request > 0) {
      full_nodes += std::floor(total / static_cast<long double>(smallest - request + 1));
    }
  }
  return full_nodes + 1 < static_cast<long double>(usable_nodes(member, cluster));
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
      const std::optional<std::string> resource = pod_resource(key);
      if (!resource) {
        if (!limits_what_controllers_make(key)) {
          continue;
        }
        omissions.push_back(
            not_checked(quota.meta, fmt::format("its limit on {} is not modelled", key), place));
        continue;
      }
      QuotaLine line{quota.meta.name, key, hard, place, {}, {}, {}};
      if (!charge(line, *resource, charged, cluster)) {
        continue;
      }
      if (!line.unset.empty() && has_limit_range(objects, quota.meta.name_space)) {
        const std::string reason =
            fmt::format("its limit on {} depends on a LimitRange's defaults, which are not modelled", key);
        omissions.push_back(not_checked(quota.meta, reason, place));
        continue;
      }
      lines.push_back(std::move(line));
    }
  }
  return lines;
}

std::vector<std::string> scarce_resources(const std::vector<Member>& members, const Cluster& cluster) {
  if (cluster.is_default) {
    return {};
  }
  std::set<std::string> requested = {"pods"};
  for (const Member& member : members) {
    for (const auto& [resource, amount] : member.workload.pod.requests) {
      requested.insert(resource);
    }
  }
  std::vector<std::string> scarce;
  for (const std::string& resource : requested) {
    const auto may_run_short = [&](const Node& node) {
      const std::optional<std::int64_t> room = allocatable(node, resource);
      if (!room) {
        return false;
      }
      Demand demand;
      for (const Member& member : members) {
        if (may_run_on(member, node)) {
          demand.add(member, member.most_replicas(1), request_of(member.workload.pod, resource));
        }
      }
      return demand.peak() > static_cast<long double>(*room);
    };
    if (std::ranges::any_of(cluster.nodes, may_run_short)) {
      scarce.push_back(resource);
    }
  }
  return scarce;
}

void part_crowd(Group& all, const Cluster& cluster, std::vector<NotChecked>& omissions) {
  constexpr std::size_t most_rivals = 6;
  std::vector<const Member*> rivals;
  for (const Member& member : all.members) {
    const auto is_wanted = [&](const std::string& resource) {
      return request_of(member.workload.pod, resource) > 0;
    };
    if (std::ranges::any_of(all.scarce, is_wanted)) {
      rivals.push_back(&member);
    }
  }
  if (rivals.size() <= most_rivals) {
    return;
  }
  all.shares_nodes = false;
  std::map<std::string, long double> totals;
  for (const std::string& resource : all.scarce) {
    Demand demand;
    for (const Member* rival : rivals) {
      demand.add(*rival, most_pods(*rival, cluster), request_of(rival->workload.pod, resource));
    }
    totals[resource] = demand.peak();
  }
  const std::string reason = fmt::format(
      "{} workloads compete for the nodes' {}, too many to search together; it was checked without the "
      "others",
      rivals.size(), fmt::join(all.scarce, " and "));
  for (const Member* rival : rivals) {
    if (always_finds_room(*rival, cluster, totals)) {
      continue;
    }
    omissions.push_back(not_checked(rival->workload.meta, reason, rival->workload.pod.resources_place));
    omissions.back().is_over_budget = true;
  }
}

}  // namespace trawl::cluster
