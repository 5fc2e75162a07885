#include "cluster/conform/read/snapshot.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cluster/conform/read/documents.h"
#include "cluster/objects/kinds.h"
#include "cluster/objects/parsing.h"

namespace trawl::cluster::conform {
namespace {

constexpr std::string_view job_finalizer = "batch.kubernetes.io/job-tracking";

void add_prints(const yaml::Value* value, const std::string& path, Fingerprint& prints) {
  if (value == nullptr || value->is_null()) {
    return;
  }
  if (value->kind == yaml::Value::Kind::Scalar) {
    prints.push_back(std::hash<std::string>()(path + '=' + value->text));
  }
  for (std::size_t position = 0; position < value->entries.size(); ++position) {
    const yaml::Entry& entry = value->entries[position];
    const std::string key = entry.key == nullptr ? std::to_string(position) : entry.key->text;
    if (key != "pod-template-hash") {
      add_prints(entry.value, fmt::format("{}/{}", path, key), prints);
    }
  }
}

Fingerprint fingerprint_of(const yaml::Value* pod) {
  Fingerprint prints;
  add_prints(member(member(pod, "metadata"), "labels"), "labels", prints);
  add_prints(member(member(pod, "metadata"), "annotations"), "annotations", prints);
  add_prints(member(pod, "spec"), "spec", prints);
  std::ranges::sort(prints);
  return prints;
}

std::optional<YamlField> condition(const YamlField& object, std::string_view type) {
  for (const YamlField& each : object["status"]["conditions"].items()) {
    if (each["type"].text() == type) {
      return each;
    }
  }
  return std::nullopt;
}

std::string condition_status(const YamlField& object, std::string_view type, std::string_view otherwise) {
  const std::optional<YamlField> found = condition(object, type);
  return found ? (*found)["status"].text() : std::string(otherwise);
}

Phase phase_of(const YamlField& object) {
  static const std::map<std::string, Phase> phases = {{"Running", Phase::Running},
                                                      {"Succeeded", Phase::Succeeded},
                                                      {"Failed", Phase::Failed},
                                                      {"Pending", Phase::Pending},
                                                      {"Unknown", Phase::Running}};
  return phases.at(object["status"]["phase"].word({"Pending", "Running", "Succeeded", "Failed", "Unknown"}));
}

PodState state_of(const YamlField& object) {
  const YamlField metadata = object["metadata"];
  PodState state;
  state.node = object["spec"]["nodeName"].text();
  state.phase = phase_of(object);
  state.is_ready = state.phase == Phase::Running && condition_status(object, "Ready", "") == "True";
  state.is_deleting = static_cast<bool>(metadata["deletionTimestamp"]);
  state.is_stopped = state.is_deleting && metadata["deletionGracePeriodSeconds"].integer(1) == 0;
  state.is_tracked = std::ranges::count(metadata["finalizers"].names(), job_finalizer) != 0;
  return state;
}

/// Whoever is about to remove a pod says so in a condition first.
PodWriter disruptor_of(const YamlField& object) {
  const std::optional<YamlField> target = condition(object, "DisruptionTarget");
  if (!target || (*target)["status"].text() != "True") {
    return PodWriter::Unknown;
  }
  const std::string reason = (*target)["reason"].text();
  if (reason == "EvictionByEvictionAPI") {
    return PodWriter::Eviction;
  }
  if (reason == "TerminationByKubelet") {
    return PodWriter::Unknown;
  }
  return reason == "DeletionByTaintManager" ? PodWriter::TaintManager : PodWriter::Outsider;
}

std::string pinned_node(const PodSpec& spec) {
  for (const NodeTerm& term : spec.node_affinity.value_or(std::vector<NodeTerm>())) {
    for (const Requirement& requirement : term.fields.requirements) {
      if (requirement.values.size() == 1) {
        return requirement.values.front();
      }
    }
  }
  return spec.node_name;
}

void read_pod_into(const yaml::Value& value, Metadata meta, Snapshot& snapshot) {
  const YamlField object(value);
  Pod& pod = snapshot.pod.emplace();
  pod.name_space = meta.name_space;
  pod.name = meta.name;
  pod.owner_kind = meta.owner_kind;
  pod.owner_name = meta.owner_name;
  const char* hash = meta.owner_kind == "ReplicaSet" ? "pod-template-hash" : "controller-revision-hash";
  pod.revision = object["metadata"]["labels"][hash].text();
  pod.created_at = object["metadata"]["creationTimestamp"].text();
  pod.fingerprint = fingerprint_of(&value);
  pod.spec = read_pod(object, meta);
  if (pod.owner_kind == "DaemonSet") {
    pod.pinned_to = pinned_node(*pod.spec);
  }
  snapshot.state = state_of(object);
  snapshot.actor = disruptor_of(object);
  snapshot.is_untouched = snapshot.state.phase == Phase::Pending && !snapshot.is_deleting &&
                          object["status"]["conditions"].items().empty();
}

void read_workload_into(const yaml::Value& value, Metadata meta, Snapshot& snapshot) {
  const YamlField object(value);
  const YamlField status = object["status"];
  const bool is_seen = status["observedGeneration"] || status["startTime"] || status["conditions"];
  const std::string version = meta.kind == "ReplicationController" ? "v1" : "apps/v1";
  snapshot.workload = {read_workload(object, std::move(meta), version),
                       fingerprint_of(member(member(&value, "spec"), "template")),
                       !is_seen && object["metadata"]["generation"].integer(1) == 1};
}

void note_job_ending(const YamlField& job, const ObjectName& name, History& history) {
  for (const char* type : {"FailureTarget", "Failed", "SuccessCriteriaMet", "Complete"}) {
    if (const std::optional<YamlField> found = condition(job, type);
        found && (*found)["status"].text() == "True") {
      history.job_endings[name].insert((*found)["reason"].text());
    }
  }
}

std::optional<std::int64_t> version_of(const YamlField& object) {
  const YamlField field = object["metadata"]["resourceVersion"];
  return field && !field.is_text() ? std::optional<std::int64_t>(field.integer(0))
                                   : parsed<std::int64_t>(field.text());
}

/// Keeps what bears on where and whether pods can be made.
void keep_surroundings(const YamlField& object, Metadata meta, History& history) {
  const ObjectName name{meta.kind, meta.name_space, meta.name};
  ++history.ignored[fmt::format("changes of kind {}", meta.kind)];
  if (meta.kind == "PersistentVolumeClaim") {
    history.claims[name] = read_claim(object, std::move(meta));
  } else if (meta.kind == "PersistentVolume") {
    history.volumes[name.name] = read_volume(object, std::move(meta));
  } else if (meta.kind == "ResourceQuota") {
    history.has_quota = true;
  }
}

bool is_custom(const YamlField& object) {
  const std::string version = object["apiVersion"].text();
  return version.substr(0, version.find('/')).find('.') != std::string::npos;
}

}  // namespace

void read_status_change(const YamlField& request, Snapshot& snapshot) {
  snapshot.change = SnapshotKind::Reported;
  snapshot.uid = request["metadata"]["uid"].text();
  if (snapshot.object.kind == "Pod" && request["status"]["phase"]) {
    snapshot.new_phase = phase_of(request);
  }
  // A patch has only the fields of a condition that change.
  if (const std::optional<YamlField> ready = condition(request, "Ready"); ready && (*ready)["status"]) {
    snapshot.new_readiness = (*ready)["status"].text();
  }
}

std::optional<Snapshot> read_snapshot(const yaml::Value& value, SnapshotKind change, History& history) {
  static const std::set<std::string> workloads = {"Deployment", "ReplicaSet", "StatefulSet",
                                                  "DaemonSet",  "Job",        "ReplicationController"};
  const YamlField object(value);
  const std::string kind = object["kind"].required().text();
  if (is_custom(object)) {
    ++history.ignored[fmt::format("changes of kind {}", kind)];
    return std::nullopt;
  }
  Metadata meta = read_metadata(object, kind);
  Snapshot snapshot{.change = change,
                    .place = object.place(),
                    .object = {kind, meta.name_space, object["metadata"]["name"].required().text()},
                    .uid = object["metadata"]["uid"].text(),
                    .version = version_of(object),
                    .is_deleting = static_cast<bool>(object["metadata"]["deletionTimestamp"])};
  try {
    if (kind == "Pod") {
      read_pod_into(value, std::move(meta), snapshot);
    } else if (workloads.contains(kind)) {
      read_workload_into(value, std::move(meta), snapshot);
      if (kind == "Job") {
        note_job_ending(object, snapshot.object, history);
      }
    } else if (kind == "Node") {
      snapshot.node = {read_node(object, std::move(meta)), condition_status(object, "Ready", "True")};
    } else if (kind == "PodDisruptionBudget") {
      snapshot.budget = read_budget(object, std::move(meta), "policy/v1");
    } else {
      keep_surroundings(object, std::move(meta), history);
      return std::nullopt;
    }
  } catch (const UnusableObject&) {
    ++history.ignored[fmt::format("incomplete objects of kind {}", kind)];
    return std::nullopt;
  }
  return snapshot;
}

}  // namespace trawl::cluster::conform
