#include "cluster/placement/fit.h"

#include <algorithm>
#include <set>

namespace trawl::cluster {
namespace {

bool is_about_failure(const Taint& taint) {
  return taint.effect == TaintEffect::NoExecute &&
         (taint.key == "node.kubernetes.io/not-ready" || taint.key == "node.kubernetes.io/unreachable");
}

bool daemon_tolerates(const PodSpec& pod, const Taint& taint) {
  if (taint.effect == TaintEffect::NoExecute) {
    return is_about_failure(taint);
  }
  static const std::set<std::string> always = {
      "node.kubernetes.io/disk-pressure", "node.kubernetes.io/memory-pressure",
      "node.kubernetes.io/pid-pressure", "node.kubernetes.io/unschedulable"};
  return always.contains(taint.key) ||
         (pod.host_network && taint.key == "node.kubernetes.io/network-unavailable");
}

}  // namespace

Fit fit_of(const PodSpec& pod, WorkloadKind kind, const Taint& taint) {
  if (taint.effect == TaintEffect::PreferNoSchedule || tolerates(pod, taint) ||
      (kind == WorkloadKind::DaemonSet && daemon_tolerates(pod, taint))) {
    return {};
  }
  // Admission lets every pod stay on a failed node for five minutes.
  const auto covers = [&](const Toleration& toleration) { return toleration.tolerates(taint); };
  if (is_about_failure(taint) || std::ranges::any_of(pod.tolerations, covers)) {
    return {.is_expelled_later = true};
  }
  return {.is_tolerated = false, .is_expelled = taint.effect == TaintEffect::NoExecute};
}

Fit fit_of(const PodSpec& pod, WorkloadKind kind, const Node& node) {
  Fit fit{.is_selected = pod.node_selector.matches(node.meta.labels) &&
                         (!pod.node_affinity || any_matches(*pod.node_affinity, node)),
          .is_tolerated = !node.unschedulable || fit_of(pod, kind, cordon_taint()).is_tolerated};
  for (const Taint& taint : node.taints) {
    const Fit alone = fit_of(pod, kind, taint);
    fit.is_tolerated = fit.is_tolerated && alone.is_tolerated;
    fit.is_expelled = fit.is_expelled || alone.is_expelled;
    fit.is_expelled_later = fit.is_expelled_later || alone.is_expelled_later;
  }
  return fit;
}

Fit fit_of(const Workload& workload, const Node& node) {
  return fit_of(workload.pod, workload.kind, node);
}

bool any_matches(const std::vector<NodeTerm>& terms, const Node& node) {
  return std::ranges::any_of(
      terms, [&](const NodeTerm& term) { return term.matches(node.meta.name, node.meta.labels); });
}

bool tolerates(const PodSpec& pod, const Taint& taint) {
  return std::ranges::any_of(pod.tolerations, [&](const Toleration& toleration) {
    return toleration.tolerates(taint) && (taint.effect != TaintEffect::NoExecute || !toleration.seconds);
  });
}

Taint cordon_taint() {
  return {"node.kubernetes.io/unschedulable", "", TaintEffect::NoSchedule};
}

Taint unreachable_taint() {
  return {"node.kubernetes.io/unreachable", "", TaintEffect::NoExecute};
}

std::optional<std::int64_t> allocatable(const Node& node, const std::string& resource) {
  const auto found = node.allocatable.find(resource);
  if (found != node.allocatable.end()) {
    return found->second;
  }
  const bool has_status = node.allocatable.size() > 1;
  const bool is_universal = resource == "cpu" || resource == "memory" || resource == "ephemeral-storage";
  if (!has_status || is_universal) {
    return std::nullopt;
  }
  return 0;
}

std::int64_t request_of(const PodSpec& pod, const std::string& resource) {
  if (resource == "pods") {
    constexpr std::int64_t one_pod = 1000;
    return one_pod;
  }
  const auto found = pod.requests.find(resource);
  return found == pod.requests.end() ? 0 : found->second;
}

}  // namespace trawl::cluster
