#include "cluster/reproduce/stand_ins.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

namespace trawl::cluster::reproduce {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* required_terms = "requiredDuringSchedulingIgnoredDuringExecution";
/// Above the ports of services, node ports and outgoing connections, so that no traffic is diverted.
constexpr int first_host_port = 61000;
constexpr std::int64_t gibibyte = (std::int64_t{1} << 30) * one_unit;

template <typename Enum, std::size_t Size>
const char* word_of(Enum value, const std::array<const char*, Size>& words) {
  return words.at(static_cast<std::size_t>(value));
}

template <typename Items, typename Write>
Json list_of(const Items& items, Write write) {
  Json list = Json::array();
  for (const auto& item : items) {
    list.push_back(write(item));
  }
  return list;
}

void set_if_any(Json& object, const char* key, Json value) {
  const bool is_empty = value.is_string() ? value.get<std::string>().empty() : value.empty();
  if (!is_empty) {
    object[key] = std::move(value);
  }
}

/// Its position in `seen`, to which it is added if it is new.
template <typename Value>
std::size_t number_of(const Value& value, std::vector<Value>& seen) {
  const auto position = static_cast<std::size_t>(std::ranges::find(seen, value) - seen.begin());
  if (position == seen.size()) {
    seen.push_back(value);
  }
  return position;
}

std::string quantity(std::int64_t thousandths) {
  return thousandths % one_unit == 0 ? std::to_string(thousandths / one_unit)
                                     : fmt::format("{}m", thousandths);
}

Json amount(const IntOrPercent& given) {
  return given.percent ? Json(given.text()) : Json(given.value);
}

Json requirement_json(const Requirement& requirement) {
  constexpr std::array operators{"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"};
  Json json = {{"key", requirement.key}, {"operator", word_of(requirement.op, operators)}};
  set_if_any(json, "values", requirement.values);
  return json;
}

Json selector_json(const std::optional<Selector>& selector) {
  return selector ? Json{{"matchExpressions", list_of(selector->requirements, requirement_json)}} : Json();
}

Json node_term_json(const NodeTerm& term) {
  Json json = Json::object();
  set_if_any(json, "matchExpressions", list_of(term.labels.requirements, requirement_json));
  set_if_any(json, "matchFields", list_of(term.fields.requirements, requirement_json));
  return json;
}

/// The pod's own terms, narrowed to the nodes that the script chose.
Json pinned_node_terms(const PodSpec& pod) {
  std::vector<NodeTerm> terms = pod.node_affinity.value_or(std::vector<NodeTerm>(1));
  for (NodeTerm& term : terms) {
    std::vector<Requirement>& all = term.labels.requirements;
    const bool matches_nothing = pod.node_affinity && all.empty() && term.fields.requirements.empty();
    if (!matches_nothing) {
      std::ranges::copy(pod.node_selector.requirements, std::back_inserter(all));
      all.push_back({hostname_label, Requirement::Operator::In, {"@hosts@"}});
    }
  }
  return {{"nodeSelectorTerms", list_of(terms, node_term_json)}};
}

Json toleration_json(const Toleration& toleration) {
  constexpr std::array effects{"NoSchedule", "PreferNoSchedule", "NoExecute"};
  Json json = {{"operator", toleration.exists ? "Exists" : "Equal"}};
  set_if_any(json, "key", toleration.key);
  set_if_any(json, "value", toleration.value);
  set_if_any(json, "effect", toleration.effect ? word_of(*toleration.effect, effects) : "");
  set_if_any(json, "tolerationSeconds", toleration.seconds ? Json(*toleration.seconds) : Json());
  return json;
}

Json spread_json(const SpreadConstraint& spread) {
  Json json = {{"maxSkew", spread.max_skew},
               {"topologyKey", spread.topology_key},
               {"whenUnsatisfiable", "DoNotSchedule"},
               {"minDomains", spread.min_domains},
               {"nodeAffinityPolicy", spread.honor_node_affinity ? "Honor" : "Ignore"},
               {"nodeTaintsPolicy", spread.honor_taints ? "Honor" : "Ignore"}};
  set_if_any(json, "labelSelector", selector_json(spread.selector));
  set_if_any(json, "matchLabelKeys", spread.match_label_keys);
  return json;
}

Json access_modes_json(const std::vector<AccessMode>& modes) {
  constexpr std::array names{"ReadWriteOnce", "ReadWriteOncePod", "ReadOnlyMany", "ReadWriteMany"};
  return list_of(modes, [&](AccessMode mode) { return word_of(mode, names); });
}

Json strategy_json(const Workload& workload) {
  if (workload.strategy != Strategy::RollingUpdate) {
    return {{"type", workload.strategy == Strategy::Recreate ? "Recreate" : "OnDelete"}};
  }
  const Json pace =
      workload.kind == WorkloadKind::StatefulSet
          ? Json{{"partition", workload.partition}, {"maxUnavailable", amount(workload.max_unavailable)}}
          : Json{{"maxSurge", amount(workload.max_surge)},
                 {"maxUnavailable", amount(workload.max_unavailable)}};
  return {{"type", "RollingUpdate"}, {"rollingUpdate", pace}};
}

/// A CronJob is tried as one of its Jobs, and a ReplicationController as a ReplicaSet.
std::string kind_of(const Workload& workload) {
  constexpr std::array kinds{"Deployment", "ReplicaSet", "ReplicaSet", "StatefulSet",
                             "DaemonSet",  "Job",        "Job",        "Pod"};
  return word_of(workload.kind, kinds);
}

/// A `generateName` may end with a dash.
std::string own_name(const Workload& workload) {
  return workload.meta.name + (workload.meta.name.ends_with('-') ? "0" : "");
}

/// It passes the "restricted" standard for pods, unless it has host ports.
Json idle_container(const char* name) {
  constexpr int nobody = 65535;
  return {{"name", name},
          {"image", "@image@"},
          {"securityContext",
           {{"runAsNonRoot", true},
            {"runAsUser", nobody},
            {"allowPrivilegeEscalation", false},
            {"capabilities", {{"drop", Json::array({"ALL"})}}},
            {"seccompProfile", {{"type", "RuntimeDefault"}}}}}};
}

Json resources_json(const PodSpec& pod) {
  Json json = Json::object();
  for (const auto& [name, request] : pod.requests) {
    json["requests"][name] = quantity(request);
  }
  for (const auto& [name, limit] : pod.limits) {
    json["limits"][name] = quantity(std::max(limit, pod.requests.contains(name) ? pod.requests.at(name) : 0));
  }
  return json;
}

/// A quota refuses a pod if any one container lacks a resource that it counts.
Json container_without(const std::vector<std::string>& unset) {
  Json container = idle_container("unsized");
  for (const char* side : {"requests", "limits"}) {
    for (const char* resource : {"cpu", "memory"}) {
      if (std::ranges::count(unset, fmt::format("{}.{}", side, resource)) == 0) {
        container["resources"][side][resource] = "0";
      }
    }
  }
  return container;
}

class Writer {
 public:
  explicit Writer(const Stage& stage) : stage_(stage) {}

  StandIns write() {
    Json workloads = list_of(stage_.claims, [&](const Claim* claim) {
      return object("v1", claim->meta, {{"spec", claim_spec(*claim)}});
    });
    for (const DisruptionBudget* budget : stage_.budgets) {
      workloads.push_back(object("policy/v1", budget->meta, {{"spec", budget_spec(*budget)}}));
    }
    for (std::size_t index = 0; index < stage_.workloads.size(); ++index) {
      if (stage_.first[index]) {
        workloads.push_back(workload_json(*stage_.first[index], index, 1));
      }
    }
    for (const Autoscaler* autoscaler : stage_.autoscalers) {
      workloads.push_back(
          object("autoscaling/v1", autoscaler->meta, {{"spec", autoscaler_spec(*autoscaler)}}));
    }
    std::vector<std::string> steps;
    for (const ChangeStep& step : stage_.steps) {
      steps.push_back(list_text(Json::array({step_json(step)})));
    }
    // Only now is it known which classes are needed.
    return {list_text(surroundings()), list_text(workloads), std::move(steps)};
  }

 private:
  static std::string list_text(const Json& items) {
    const Json list = {{"apiVersion", "v1"}, {"kind", "List"}, {"items", items}};
    return list.dump(2, ' ', true, Json::error_handler_t::replace);
  }

  [[nodiscard]] std::string namespace_for(const std::string& original) const {
    const auto position = std::ranges::find(stage_.namespaces, original) - stage_.namespaces.begin();
    return position == 0 ? "@run@" : fmt::format("@run@-{}", position + 1);
  }

  std::string priority_class_for(const std::string& original) {
    return fmt::format("@run@-{}", number_of(original, priority_classes_) + 1);
  }

  std::string storage_class_for(const std::string& original) {
    return fmt::format("@run@-{}", number_of(original, storage_classes_) + 1);
  }

  [[nodiscard]] std::string volume_for(const std::string& original) const {
    const auto has_name = [&](const Volume* volume) { return volume->meta.name == original; };
    return fmt::format("@run@-{}",
                       std::ranges::find_if(stage_.volumes, has_name) - stage_.volumes.begin() + 1);
  }

  [[nodiscard]] Json object(const char* api_version, const Metadata& meta, const Json& fields) const {
    Json json = {{"apiVersion", api_version}, {"kind", meta.kind}, {"metadata", {{"name", meta.name}}}};
    set_if_any(json["metadata"], "namespace", meta.name_space.empty() ? "" : namespace_for(meta.name_space));
    json["metadata"]["labels"]["trawl/run"] = "@run@";
    json.update(fields, true);
    return json;
  }

  Json step_json(const ChangeStep& step) {
    if (step.quota != nullptr) {
      return object("v1", step.quota->meta, {{"spec", quota_spec(*step.quota)}});
    }
    const Workload& workload = stage_.workloads[step.workload];
    const bool is_new = stage_.rolls(step.workload) || !stage_.first[step.workload];
    Json json = workload_json(workload, step.workload, is_new ? 2 : 1);
    if (stage_.finding.rule == "scale-reset" && !workload.applied_replicas) {
      json["spec"].erase("replicas");
    }
    return json;
  }

  Json surroundings() {
    Json items = Json::array();
    for (const std::string& original : stage_.namespaces) {
      items.push_back(object("v1", {"Namespace", "", namespace_for(original)}, Json::object()));
      items.push_back(
          object("v1", {"ServiceAccount", original, "trawl"}, {{"automountServiceAccountToken", false}}));
    }
    for (const Quota* quota : stage_.quotas) {
      items.push_back(object("v1", quota->meta, {{"spec", quota_spec(*quota)}}));
    }
    for (const Volume* volume : stage_.volumes) {
      const Metadata meta = {"PersistentVolume", "", volume_for(volume->meta.name)};
      Labels labels = volume->meta.labels;
      labels.erase("trawl/run");
      items.push_back(
          object("v1", meta, {{"metadata", {{"labels", labels}}}, {"spec", volume_spec(*volume)}}));
    }
    for (const std::string& original : std::vector(storage_classes_)) {
      const bool waits = stage_.storage_of({.storage_class = original}).waits_for_consumer;
      items.push_back(object("storage.k8s.io/v1", {"StorageClass", "", storage_class_for(original)},
                             {{"provisioner", "kubernetes.io/no-provisioner"},
                              {"volumeBindingMode", waits ? "WaitForFirstConsumer" : "Immediate"}}));
    }
    // Without such a class, a pod that finds no room could preempt someone else's.
    for (const std::string& original : std::vector(priority_classes_)) {
      items.push_back(object("scheduling.k8s.io/v1", {"PriorityClass", "", priority_class_for(original)},
                             {{"value", 0}, {"preemptionPolicy", "Never"}}));
    }
    return items;
  }

  Json scope_json(Requirement scope) {
    using enum Requirement::Operator;
    if (scope.key == "PriorityClass") {
      // Every stand-in has a class, even where its original has none.
      if (scope.op == Exists || scope.op == DoesNotExist) {
        scope = {scope.key, scope.op == Exists ? NotIn : In, {""}};
      }
      for (std::string& name : scope.values) {
        name = priority_class_for(name);
      }
    }
    Json json = requirement_json(scope);
    json.erase("key");
    json["scopeName"] = scope.key;
    return json;
  }

  Json quota_spec(const Quota& quota) {
    Json spec = {{"hard", Json::object()}};
    for (const auto& [name, most] : quota.hard) {
      spec["hard"][name] = quantity(most);
    }
    for (const Requirement& scope : quota.scopes) {
      spec["scopeSelector"]["matchExpressions"].push_back(scope_json(scope));
    }
    return spec;
  }

  static Json budget_spec(const DisruptionBudget& budget) {
    Json spec = {{"selector", selector_json(budget.selector)}};
    set_if_any(spec, "minAvailable", budget.min_available ? amount(*budget.min_available) : Json());
    set_if_any(spec, "maxUnavailable", budget.max_unavailable ? amount(*budget.max_unavailable) : Json());
    set_if_any(spec, "unhealthyPodEvictionPolicy", budget.always_allow_unhealthy ? "AlwaysAllow" : "");
    return spec;
  }

  [[nodiscard]] Json autoscaler_spec(const Autoscaler& autoscaler) const {
    const Workload& target = stage_.workloads.front();
    return {{"scaleTargetRef",
             {{"apiVersion", "apps/v1"}, {"kind", kind_of(target)}, {"name", own_name(target)}}},
            {"minReplicas", autoscaler.min_replicas},
            {"maxReplicas", autoscaler.max_replicas}};
  }

  /// A folder that every node has, which pods mount read-only.
  Json volume_spec(const Volume& volume) {
    Json spec = {{"accessModes", access_modes_json(volume.access_modes)},
                 {"capacity", {{"storage", quantity(volume.capacity)}}},
                 {"storageClassName", storage_class_for(volume.storage_class)},
                 {"persistentVolumeReclaimPolicy", "Retain"},
                 {"hostPath", {{"path", "/var/tmp"}, {"type", "Directory"}}}};
    if (volume.node_affinity) {
      spec["nodeAffinity"]["required"]["nodeSelectorTerms"] = list_of(*volume.node_affinity, node_term_json);
    }
    if (!volume.claim_name.empty()) {
      spec["claimRef"] = {{"namespace", namespace_for(volume.claim_namespace)}, {"name", volume.claim_name}};
    }
    return spec;
  }

  Json claim_spec(const Claim& claim) {
    const Storage storage = stage_.storage_of(claim);
    const bool size_matters = storage.is_static || stage_.has_quotas();
    const std::int64_t size = size_matters && claim.storage > 0 ? claim.storage : gibibyte;
    Json spec = {{"accessModes", access_modes_json(claim.access_modes)},
                 {"storageClassName", storage.is_static ? storage_class_for(storage.class_name) : "@class@"},
                 {"resources", {{"requests", {{"storage", quantity(size)}}}}}};
    if (storage.is_static) {
      set_if_any(spec, "volumeName", claim.volume_name.empty() ? "" : volume_for(claim.volume_name));
      set_if_any(spec, "selector", selector_json(claim.selector));
    }
    return spec;
  }

  [[nodiscard]] Labels labels_of_namespace(const std::string& name) const {
    const auto found = std::ranges::find(stage_.input.namespaces, name,
                                         [](const Namespace& each) { return each.meta.name; });
    Labels labels = found == stage_.input.namespaces.end() ? Labels() : found->meta.labels;
    labels["kubernetes.io/metadata.name"] = name;
    return labels;
  }

  /// It names only the script's namespaces, so that it keeps nobody else's pods off a node.
  [[nodiscard]] Json affinity_term_json(const PodAffinityTerm& term) const {
    Json json = {{"topologyKey", term.topology_key}};
    set_if_any(json, "labelSelector", selector_json(term.selector));
    set_if_any(json, "matchLabelKeys", term.match_label_keys);
    set_if_any(json, "mismatchLabelKeys", term.mismatch_label_keys);
    if (term.namespaces.empty() && !term.namespace_selector) {
      return json;
    }
    for (const std::string& original : stage_.namespaces) {
      if (std::ranges::count(term.namespaces, original) != 0 ||
          (term.namespace_selector && term.namespace_selector->matches(labels_of_namespace(original)))) {
        json["namespaces"].push_back(namespace_for(original));
      }
    }
    json.emplace("namespaces", Json::array({"@run@-none"}));
    return json;
  }

  [[nodiscard]] Json affinity_json(const PodSpec& pod) const {
    Json json = {{"nodeAffinity", {{required_terms, pinned_node_terms(pod)}}}};
    if (stage_.counts_survivors()) {
      // The scheduler would rather spread them, but it need not.
      constexpr int strongest = 100;
      const NodeTerm favourites{{{{hostname_label, Requirement::Operator::In, {"@favourites@"}}}}};
      json["nodeAffinity"]["preferredDuringSchedulingIgnoredDuringExecution"].push_back(
          {{"weight", strongest}, {"preference", node_term_json(favourites)}});
    }
    for (const PodAffinityTerm& term : pod.affinity) {
      json["podAffinity"][required_terms].push_back(affinity_term_json(term));
    }
    for (const PodAffinityTerm& term : pod.anti_affinity) {
      json["podAntiAffinity"][required_terms].push_back(affinity_term_json(term));
    }
    return json;
  }

  Json main_container(const Workload& workload) {
    const PodSpec& pod = workload.pod;
    Json container = idle_container("idle");
    // The default cluster has ample room, which a test cluster may not.
    if (!stage_.cluster.is_default || stage_.has_quotas()) {
      set_if_any(container, "resources", resources_json(pod));
    }
    for (const HostPort& port : pod.host_ports) {
      const std::size_t number = first_host_port + number_of(port.port, host_ports_);
      Json json = {{"containerPort", number}, {"hostPort", number}, {"protocol", port.protocol}};
      set_if_any(json, "hostIP", port.ip);
      container["ports"].push_back(std::move(json));
    }
    if (stage_.finding.rule == "singleton-overlap" && pod.termination_grace_seconds > 0) {
      // A real process takes a while to stop. A Job waits 10 s before it replaces a pod.
      const std::int64_t seconds = kind_of(workload) == "Job" ? 25 : 10;
      container["lifecycle"]["preStop"]["sleep"]["seconds"] =
          std::min(seconds, pod.termination_grace_seconds);
    }
    if ((stage_.finding.rule == "outage" || stage_.finding.rule == "below-minimum") &&
        stage_.finding.scenario == scenarios::Scenario::Drain) {
      // A real process takes a while to become ready, and the next drain does not wait for it.
      constexpr int seconds_to_start = 20;
      container["lifecycle"]["postStart"]["sleep"]["seconds"] = seconds_to_start;
    }
    return container;
  }

  void add_volumes(const Workload& workload, Json& spec) {
    Json& mounts = spec["containers"][0]["volumeMounts"] = Json::array();
    const auto mount = [&mounts](const std::string& name) {
      mounts.push_back(
          {{"name", name}, {"mountPath", fmt::format("/volumes/{}", mounts.size())}, {"readOnly", true}});
      return name;
    };
    Json volumes = Json::array();
    for (const Claim& claim : workload.claim_templates) {
      mount(claim.meta.name);
    }
    for (const Claim& claim : workload.pod.ephemeral_claims) {
      volumes.push_back({{"name", mount(claim.meta.name)},
                         {"ephemeral", {{"volumeClaimTemplate", {{"spec", claim_spec(claim)}}}}}});
    }
    for (const ClaimUse& use : workload.pod.claims) {
      const auto is_used = [&](const Claim* claim) {
        return claim->meta.name == use.claim_name && claim->meta.name_space == workload.meta.name_space;
      };
      if (std::ranges::any_of(stage_.claims, is_used)) {
        volumes.push_back({{"name", mount(fmt::format("trawl-{}", mounts.size()))},
                           {"persistentVolumeClaim", {{"claimName", use.claim_name}}}});
      }
    }
    if (mounts.empty()) {
      spec["containers"][0].erase("volumeMounts");
    }
    set_if_any(spec, "volumes", volumes);
  }

  Json pod_template(const Workload& workload, std::size_t index, int revision) {
    const PodSpec& pod = workload.pod;
    Json spec = {{"serviceAccountName", "trawl"},
                 {"priorityClassName", priority_class_for(pod.priority_class)},
                 {"restartPolicy", pod.restart_policy},
                 {"terminationGracePeriodSeconds", pod.termination_grace_seconds},
                 {"affinity", affinity_json(pod)},
                 {"containers", Json::array({main_container(workload)})}};
    if (stage_.has_quotas() && !pod.unset_resources.empty()) {
      spec["containers"].push_back(container_without(pod.unset_resources));
    }
    constexpr int day = 86400;
    set_if_any(spec, "activeDeadlineSeconds", pod.has_deadline ? Json(day) : Json());
    set_if_any(spec, "nodeName", pod.node_name);
    set_if_any(spec, "tolerations", list_of(pod.tolerations, toleration_json));
    set_if_any(spec, "topologySpreadConstraints", list_of(pod.spread, spread_json));
    add_volumes(workload, spec);

    Labels labels = pod.labels;
    if (kind_of(workload) == "Job") {
      std::erase_if(labels, [](const auto& label) { return label.first.ends_with("controller-uid"); });
    }
    labels["trawl/run"] = "@run@";
    labels["trawl/workload"] = std::to_string(index);
    return {
        {"metadata", {{"labels", labels}, {"annotations", {{"trawl/revision", std::to_string(revision)}}}}},
        {"spec", spec}};
  }

  static Json job_spec(const JobSpec& job) {
    Json spec = {{"parallelism", job.parallelism},
                 {"backoffLimit", job.backoff_limit},
                 {"podReplacementPolicy", job.replaces_terminating ? "TerminatingOrFailed" : "Failed"}};
    set_if_any(spec, "completions", job.completions ? Json(*job.completions) : Json());
    return spec;
  }

  Json controller_spec(const Workload& workload) {
    Json spec = {{"selector", selector_json(workload.selector)}};
    if (workload.kind != WorkloadKind::DaemonSet) {
      spec["replicas"] = workload.replicas;
    }
    if (workload.strategy != Strategy::None) {
      spec[workload.kind == WorkloadKind::Deployment ? "strategy" : "updateStrategy"] =
          strategy_json(workload);
    }
    if (workload.kind == WorkloadKind::StatefulSet) {
      spec["serviceName"] = "trawl";
      spec["podManagementPolicy"] = workload.parallel ? "Parallel" : "OrderedReady";
      spec["ordinals"]["start"] = workload.first_ordinal;
    }
    for (const Claim& claim : workload.claim_templates) {
      spec["volumeClaimTemplates"].push_back(
          {{"metadata", {{"name", claim.meta.name}}}, {"spec", claim_spec(claim)}});
    }
    return spec;
  }

  Json workload_json(const Workload& workload, std::size_t index, int revision) {
    const Metadata meta = {kind_of(workload), workload.meta.name_space, own_name(workload)};
    if (meta.kind == "Pod") {
      return object("v1", meta, pod_template(workload, index, revision));
    }
    Json spec = meta.kind == "Job" ? job_spec(workload.job) : controller_spec(workload);
    spec["template"] = pod_template(workload, index, revision);
    return object(meta.kind == "Job" ? "batch/v1" : "apps/v1", meta, {{"spec", spec}});
  }

  const Stage& stage_;
  std::vector<std::string> priority_classes_;
  std::vector<std::string> storage_classes_;
  std::vector<int> host_ports_;
};

}  // namespace

StandIns stand_ins_for(const Stage& stage) {
  return Writer(stage).write();
}

std::string stand_in_name(const Workload& workload) {
  std::string kind = kind_of(workload);
  std::ranges::transform(kind, kind.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return kind + "/" + own_name(workload);
}

}  // namespace trawl::cluster::reproduce
