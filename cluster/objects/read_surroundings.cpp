// The kinds that workloads live among: budgets, autoscalers, quotas, storage and nodes.
#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "cluster/objects/kinds.h"
#include "cluster/objects/parsing.h"

namespace trawl::cluster {
namespace {

std::vector<AccessMode> read_access_modes(const YamlField& list) {
  static const std::map<std::string, AccessMode> by_name = {
      {"ReadWriteOnce", AccessMode::ReadWriteOnce},
      {"ReadWriteOncePod", AccessMode::ReadWriteOncePod},
      {"ReadOnlyMany", AccessMode::ReadOnlyMany},
      {"ReadWriteMany", AccessMode::ReadWriteMany}};
  std::vector<AccessMode> modes;
  for (const YamlField& mode : expect_whole(list).items()) {
    modes.push_back(
        by_name.at(mode.word({"ReadWriteOnce", "ReadWriteOncePod", "ReadOnlyMany", "ReadWriteMany"})));
  }
  if (modes.empty()) {
    list.reject("must have at least one mode");
  }
  return modes;
}

/// The old annotation still wins over the field.
std::optional<std::string> read_class_name(const YamlField& spec, const Metadata& meta) {
  const auto annotation = meta.annotations.find("volume.beta.kubernetes.io/storage-class");
  if (annotation != meta.annotations.end()) {
    return annotation->second;
  }
  return spec["storageClassName"] ? std::optional(spec["storageClassName"].name()) : std::nullopt;
}

std::optional<IntOrPercent> read_allowance(const YamlField& field) {
  if (!field) {
    return std::nullopt;
  }
  IntOrPercent amount = field.int_or_percent({});
  if (amount.percent && amount.value > 100) {
    field.reject("may not be over 100%");
  }
  return amount;
}

}  // namespace

DisruptionBudget read_budget(const YamlField& object, Metadata meta, const std::string& api_version) {
  const YamlField spec = expect_whole(object["spec"]);
  note_unknown_fields(meta, spec, "minAvailable maxUnavailable selector unhealthyPodEvictionPolicy");
  DisruptionBudget budget{.meta = std::move(meta),
                          .selector = read_selector(spec["selector"]),
                          .min_available = read_allowance(spec["minAvailable"]),
                          .max_unavailable = read_allowance(spec["maxUnavailable"]),
                          .always_allow_unhealthy = spec["unhealthyPodEvictionPolicy"].word(
                                                        {"IfHealthyBudget", "AlwaysAllow"}) == "AlwaysAllow"};
  if (budget.min_available && budget.max_unavailable) {
    throw UnusableObject{"the API server refuses minAvailable beside maxUnavailable", true};
  }
  if (!budget.selector) {
    throw UnusableObject{"it has no selector, so it covers no pod or is a patch fragment"};
  }
  if (budget.selector->requirements.empty() && api_version != "policy/v1") {
    throw UnusableObject{"its empty selector covers no pod in policy/v1beta1, but every pod in policy/v1"};
  }
  return budget;
}

Autoscaler read_autoscaler(const YamlField& object, Metadata meta) {
  const YamlField spec = expect_whole(object["spec"]);
  note_unknown_fields(
      meta, spec, "scaleTargetRef minReplicas maxReplicas metrics behavior targetCPUUtilizationPercentage");
  const int least = spec["minReplicas"].count(1);
  if (expect_whole(spec["maxReplicas"]).count(1, 1) < least) {
    throw UnusableObject{"the API server refuses a minReplicas over maxReplicas", true};
  }
  return {.meta = std::move(meta),
          .target_kind = expect_whole(spec["scaleTargetRef"]["kind"]).name(),
          .target_name = expect_whole(spec["scaleTargetRef"]["name"]).name(),
          .min_replicas = least,
          .min_place = spec["minReplicas"].place(),
          .max_replicas = spec["maxReplicas"].count(1, 1),
          .max_place = spec["maxReplicas"].place()};
}

Autoscaler read_scaled_object(const YamlField& object, Metadata meta) {
  constexpr int usual_maximum = 100;
  const YamlField spec = expect_whole(object["spec"]);
  note_unknown_fields(meta, spec,
                      "scaleTargetRef pollingInterval initialCooldownPeriod cooldownPeriod idleReplicaCount "
                      "minReplicaCount maxReplicaCount advanced triggers fallback");
  // KEDA may also go down to no pods, where no rule can fail.
  const int least = std::max(spec["minReplicaCount"].count(0), 1);
  Autoscaler scaler{.meta = std::move(meta),
                    .target_kind = spec["scaleTargetRef"]["kind"].name("Deployment"),
                    .target_name = expect_whole(spec["scaleTargetRef"]["name"]).name(),
                    .min_replicas = least,
                    .min_place = spec["minReplicaCount"].place(),
                    .max_replicas = spec["maxReplicaCount"].count(std::max(least, usual_maximum), least),
                    .max_place = spec["maxReplicaCount"].place()};
  if (const YamlField paused = object["metadata"]["annotations"]["autoscaling.keda.sh/paused-replicas"]) {
    scaler.min_replicas = parsed<int>(paused.text()).value_or(-1);
    if (scaler.min_replicas < 0) {
      paused.reject("must be a number of replicas");
    }
    scaler.max_replicas = scaler.min_replicas;
    scaler.min_place = scaler.max_place = paused.place();
  }
  return scaler;
}

Quota read_quota(const YamlField& object, Metadata meta) {
  const YamlField spec = expect_whole(object["spec"]);
  note_unknown_fields(meta, spec, "hard scopes scopeSelector");
  Quota quota{.meta = std::move(meta), .hard = spec["hard"].resources()};
  for (const YamlField& limit : spec["hard"].fields()) {
    quota.hard_places[limit.key()] = limit.place();
  }
  for (const YamlField& scope : spec["scopes"].items()) {
    quota.scopes.push_back({scope.name(), Requirement::Operator::Exists, {}, scope.place()});
  }
  for (const YamlField& expression : spec["scopeSelector"]["matchExpressions"].items()) {
    quota.scopes.push_back(read_requirement(expression, "scopeName"));
  }
  return quota;
}

Claim read_claim(const YamlField& object, Metadata meta) {
  const YamlField spec = expect_whole(object["spec"]);
  note_unknown_fields(meta, spec,
                      "accessModes selector resources volumeName storageClassName volumeMode dataSource "
                      "dataSourceRef volumeAttributesClassName");
  std::optional<std::string> storage_class = read_class_name(spec, meta);
  return {.meta = std::move(meta),
          .access_modes = read_access_modes(spec["accessModes"]),
          .access_modes_place = spec["accessModes"].place(),
          .storage_class = std::move(storage_class),
          .volume_name = spec["volumeName"].name(),
          .selector = read_selector(spec["selector"]),
          .storage = spec["resources"]["requests"]["storage"].quantity(),
          .storage_place = spec["resources"]["requests"]["storage"].place(),
          .volume_mode = spec["volumeMode"].word({"Filesystem", "Block"}),
          .volume_name_place = spec["volumeName"].place(),
          .is_bound = spec["volumeName"] && object["status"]["phase"].text() == "Bound"};
}

Volume read_volume(const YamlField& object, Metadata meta) {
  const YamlField spec = expect_whole(object["spec"]);
  std::string storage_class = read_class_name(spec, meta).value_or("");
  Volume volume{.meta = std::move(meta),
                .access_modes = read_access_modes(spec["accessModes"]),
                .storage_class = std::move(storage_class),
                .capacity = spec["capacity"]["storage"].quantity(),
                .volume_mode = spec["volumeMode"].word({"Filesystem", "Block"}),
                .node_affinity = read_node_terms(spec["nodeAffinity"]["required"]),
                .node_affinity_place = spec["nodeAffinity"].place(),
                .claim_namespace = spec["claimRef"]["namespace"].name(),
                .claim_name = spec["claimRef"]["name"].name(),
                .names_claim_uid = !spec["claimRef"]["uid"].name().empty(),
                .driver = spec["csi"]["driver"].name()};
  for (const YamlField& field : spec.fields()) {
    if (field.is_map() && field.key() != "capacity" && field.key() != "claimRef" &&
        field.key() != "nodeAffinity") {
      volume.source = field.key();
    }
  }
  return volume;
}

StorageClass read_storage_class(const YamlField& object, Metadata meta) {
  const YamlField annotations = object["metadata"]["annotations"];
  const YamlField mode = object["volumeBindingMode"];
  StorageClass storage_class{
      .meta = std::move(meta),
      .provisioner = expect_whole(object["provisioner"]).name(),
      .waits_for_consumer = mode.word({"Immediate", "WaitForFirstConsumer"}) != "Immediate",
      .binding_mode_place = mode.place(),
      .is_default = annotations["storageclass.kubernetes.io/is-default-class"].text() == "true" ||
                    annotations["storageclass.beta.kubernetes.io/is-default-class"].text() == "true",
      .disk_type = object["parameters"]["type"].is_text() ? object["parameters"]["type"].text() : ""};
  for (const YamlField& parameter : object["parameters"].fields()) {
    storage_class.is_zone_redundant |= parameter.is_text() && parameter.text().ends_with("_ZRS");
    // Azure has no `type`, and calls a disk with several shares a shared one.
    if (boost::iequals(parameter.key(), "maxShares") && parameter.is_text() && parameter.text() != "1") {
      storage_class.disk_type = "shared";
    }
  }
  for (const YamlField& term : object["allowedTopologies"].items()) {
    Selector& topology = storage_class.allowed_topologies.emplace_back(Selector{.place = term.place()});
    for (const YamlField& label : term["matchLabelExpressions"].items()) {
      topology.requirements.push_back({label["key"].required().name(), Requirement::Operator::In,
                                       label["values"].names(), label.place()});
    }
  }
  return storage_class;
}

Node read_node(const YamlField& object, Metadata meta) {
  constexpr std::int64_t kubelet_pod_limit = 110'000;
  // The kubelet gives every node this label, even where a trimmed file leaves it out.
  meta.labels.emplace("kubernetes.io/hostname", meta.name);
  const YamlField status = object["status"];
  Node node{.meta = std::move(meta),
            .unschedulable = object["spec"]["unschedulable"].flag(),
            .allocatable = status[status["allocatable"] ? "allocatable" : "capacity"].resources()};
  node.allocatable.emplace("pods", kubelet_pod_limit);
  for (const YamlField& taint : object["spec"]["taints"].items()) {
    node.taints.push_back({taint["key"].required().name(), taint["value"].name(),
                           read_taint_effect(taint["effect"]), taint.place()});
  }
  return node;
}

}  // namespace trawl::cluster
