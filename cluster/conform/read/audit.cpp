// One entry of an audit log. A write took effect between the arrival of its request and its response.
#include <fmt/format.h>

#include "cluster/conform/read/documents.h"
#include "cluster/conform/read/snapshot.h"
#include "cluster/objects/kinds.h"

namespace trawl::cluster::conform {
namespace {

/// Without a service account for each controller, the controller manager is one user, as is an administrator
/// whose credentials it was lent. Then the user agent still ends with the controller's name.
PodWriter actor_of(const YamlField& entry) {
  static const std::vector<std::pair<std::string_view, PodWriter>> controllers = {
      {"replicaset-controller", PodWriter::Controller},
      {"replication-controller", PodWriter::Controller},
      {"statefulset-controller", PodWriter::Controller},
      {"daemon-set-controller", PodWriter::Controller},
      {"job-controller", PodWriter::Controller},
      {"generic-garbage-collector", PodWriter::GarbageCollector},
      {"node-controller", PodWriter::TaintManager},
      {"taint-eviction-controller", PodWriter::TaintManager},
      {"pod-garbage-collector", PodWriter::Outsider},
      {"namespace-controller", PodWriter::Outsider}};
  const std::string user = entry["user"]["username"].text();
  const std::string agent = entry["userAgent"].text();
  for (const auto& [name, actor] : controllers) {
    if (user.ends_with(name) || agent.ends_with(name)) {
      return actor;
    }
  }
  const bool is_manager = user == "system:kube-controller-manager" || agent.starts_with("kube-controller-");
  return is_manager || user.empty() ? PodWriter::Unknown : PodWriter::Outsider;
}

std::string kind_of(const std::string& resource) {
  static const std::map<std::string, std::string> kinds = {
      {"pods", "Pod"},
      {"nodes", "Node"},
      {"deployments", "Deployment"},
      {"replicasets", "ReplicaSet"},
      {"replicationcontrollers", "ReplicationController"},
      {"statefulsets", "StatefulSet"},
      {"daemonsets", "DaemonSet"},
      {"jobs", "Job"},
      {"poddisruptionbudgets", "PodDisruptionBudget"},
      {"persistentvolumeclaims", "PersistentVolumeClaim"},
      {"persistentvolumes", "PersistentVolume"},
      {"resourcequotas", "ResourceQuota"}};
  const auto found = kinds.find(resource);
  return found == kinds.end() ? "" : found->second;
}

/// Empty for a write that took effect.
std::string why_useless(const YamlField& entry) {
  constexpr int first_error = 300;
  const std::string verb = entry["verb"].text();
  const std::string resource = entry["objectRef"]["resource"].text();
  if (entry["stage"].text("ResponseComplete") != "ResponseComplete") {
    return "other stages of requests";
  }
  if (verb != "create" && verb != "update" && verb != "patch" && !verb.starts_with("delete")) {
    return "reads";
  }
  if (kind_of(resource).empty()) {
    return fmt::format("writes to {}", resource);
  }
  if (entry["responseStatus"]["code"].integer(0) >= first_error) {
    return "refused requests";
  }
  const bool is_dry =
      entry["requestURI"].text().find("dryRun=") != std::string::npos ||
      (entry["requestObject"].is_map() &&
       (entry["requestObject"]["dryRun"] || entry["requestObject"]["deleteOptions"]["dryRun"]));
  return is_dry ? "dry runs" : "";
}

YamlField body(const YamlField& entry, std::string_view which) {
  const YamlField object = entry[which];
  if (!object) {
    object.reject(
        "is missing, so the log does not say what was written",
        "log pods, nodes and workloads at the level RequestResponse, and their statuses at Request or above");
  }
  return object;
}

std::optional<Snapshot> snapshot_of(const yaml::Value& value, History& history) {
  const YamlField entry(value);
  const YamlField target = entry["objectRef"];
  const std::string verb = entry["verb"].text();
  const std::string part = target["subresource"].text();
  Snapshot named{
      .object = {kind_of(target["resource"].text()), target["namespace"].text(), target["name"].text()}};
  if (part == "binding") {
    named.change = SnapshotKind::Bound;
    named.state.node = body(entry, "requestObject")["target"]["name"].required().text();
    return named;
  }
  if (part == "eviction") {
    named.change = SnapshotKind::Evicted;
    return named;
  }
  if (part == "scale") {
    named.change = SnapshotKind::Scaled;
    named.replicas = body(entry, "responseObject")["spec"]["replicas"].count(0);
    return named;
  }
  const bool is_pod = named.object.kind == "Pod";
  if (part == "status" && !entry["responseObject"] && entry["requestObject"].is_map() &&
      (is_pod || named.object.kind == "Node")) {
    read_status_change(entry["requestObject"], named);
    return named;
  }
  // The garbage collector orphans a pod with a client that asks for metadata only.
  if (is_pod && verb == "patch" && entry["responseObject"]["kind"].text() == "PartialObjectMetadata") {
    const Metadata meta = read_metadata(entry["responseObject"], "Pod");
    named.change = SnapshotKind::Relabelled;
    named.uid = entry["responseObject"]["metadata"]["uid"].text();
    named.allegiance = {meta.labels, meta.owner_kind, meta.owner_name};
    return named;
  }
  if (verb == "deletecollection" || (!part.empty() && part != "status") ||
      (!is_pod && !entry["responseObject"] && verb != "delete")) {
    ++history.ignored["writes that do not show their object"];
    return std::nullopt;
  }
  if (!is_pod && entry["responseObject"]["kind"].text("Status") == "Status") {
    named.change = SnapshotKind::Deleted;
    return named;
  }
  (void)body(entry, "responseObject");
  const SnapshotKind change = verb == "create" ? SnapshotKind::Added : SnapshotKind::Modified;
  std::optional<Snapshot> snapshot = read_snapshot(*member(&value, "responseObject"), change, history);
  if (snapshot && verb == "delete" && (!is_pod || !snapshot->is_deleting)) {
    snapshot->change = SnapshotKind::Deleted;
  }
  return snapshot;
}

}  // namespace

std::optional<Snapshot> read_request(const yaml::Value& value, History& history) {
  constexpr int forbidden = 403;
  const YamlField entry(value);
  if (const std::string reason = why_useless(entry); !reason.empty()) {
    history.has_quota = history.has_quota || entry["responseStatus"]["code"].integer(0) == forbidden;
    ++history.ignored[reason];
    return std::nullopt;
  }
  std::optional<Snapshot> snapshot = snapshot_of(value, history);
  if (!snapshot) {
    return std::nullopt;
  }
  snapshot->place = entry.place();
  snapshot->actor = snapshot->change == SnapshotKind::Evicted ? PodWriter::Eviction : actor_of(entry);
  snapshot->window.opens = read_time(entry["requestReceivedTimestamp"].required()).value_or(0);
  snapshot->window.closes = std::max(read_time(entry["stageTimestamp"]).value_or(0), snapshot->window.opens);
  return snapshot;
}

}  // namespace trawl::cluster::conform
