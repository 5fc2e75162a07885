// A pod's spec: where it may run, and what it holds while it does.
#include <algorithm>

#include "cluster/objects/kinds.h"
#include "support/diagnostic.h"

namespace trawl::cluster {
namespace {

constexpr std::string_view required_terms = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr std::string_view affinity_fields =
    "requiredDuringSchedulingIgnoredDuringExecution preferredDuringSchedulingIgnoredDuringExecution";
constexpr std::string_view pod_fields =
    "activeDeadlineSeconds affinity automountServiceAccountToken containers dnsConfig dnsPolicy "
    "enableServiceLinks ephemeralContainers hostAliases hostIPC hostNetwork hostPID hostUsers hostname "
    "hostnameOverride imagePullSecrets initContainers nodeName nodeSelector os overhead preemptionPolicy "
    "priority priorityClassName readinessGates resourceClaims resources restartPolicy runtimeClassName "
    "schedulerName schedulingGates securityContext serviceAccount serviceAccountName setHostnameAsFQDN "
    "shareProcessNamespace subdomain terminationGracePeriodSeconds tolerations topologySpreadConstraints "
    "volumes workloadRef schedulingGroup";
constexpr std::string_view container_fields =
    "args command env envFrom image imagePullPolicy lifecycle livenessProbe name ports readinessProbe "
    "resizePolicy resources restartPolicy restartPolicyRules securityContext startupProbe stdin stdinOnce "
    "terminationMessagePath terminationMessagePolicy tty volumeDevices volumeMounts workingDir";

std::vector<PodAffinityTerm> read_affinity_terms(const YamlField& affinity, Metadata& owner) {
  note_unknown_fields(owner, affinity, affinity_fields);
  std::vector<PodAffinityTerm> terms;
  for (const YamlField& term : affinity[required_terms].items()) {
    note_unknown_fields(
        owner, term,
        "labelSelector topologyKey namespaces namespaceSelector matchLabelKeys mismatchLabelKeys");
    terms.push_back({.selector = read_selector(term["labelSelector"]),
                     .topology_key = term["topologyKey"].required().name(),
                     .namespaces = term["namespaces"].names(),
                     .namespace_selector = read_selector(term["namespaceSelector"]),
                     .match_label_keys = term["matchLabelKeys"].names(),
                     .mismatch_label_keys = term["mismatchLabelKeys"].names(),
                     .place = term.place()});
  }
  return terms;
}

void read_affinity(const YamlField& affinity, PodSpec& pod, Metadata& owner) {
  note_unknown_fields(owner, affinity, "nodeAffinity podAffinity podAntiAffinity");
  note_unknown_fields(owner, affinity["nodeAffinity"], affinity_fields);
  pod.node_affinity = read_node_terms(affinity["nodeAffinity"][required_terms]);
  pod.node_affinity_place = affinity["nodeAffinity"].place();
  pod.affinity = read_affinity_terms(affinity["podAffinity"], owner);
  pod.anti_affinity = read_affinity_terms(affinity["podAntiAffinity"], owner);
}

void read_spread(const YamlField& constraint, PodSpec& pod, Metadata& owner) {
  if (constraint["whenUnsatisfiable"].word({"DoNotSchedule", "ScheduleAnyway"}) == "ScheduleAnyway") {
    return;
  }
  note_unknown_fields(owner, constraint,
                      "maxSkew topologyKey whenUnsatisfiable labelSelector minDomains nodeAffinityPolicy "
                      "nodeTaintsPolicy matchLabelKeys");
  pod.spread.push_back(
      {.max_skew = constraint["maxSkew"].required().count(1, 1),
       .topology_key = constraint["topologyKey"].required().name(),
       .selector = read_selector(constraint["labelSelector"]),
       .min_domains = constraint["minDomains"].count(1, 1),
       .honor_node_affinity = constraint["nodeAffinityPolicy"].word({"Honor", "Ignore"}) == "Honor",
       .honor_taints = constraint["nodeTaintsPolicy"].word({"Ignore", "Honor"}) == "Honor",
       .match_label_keys = constraint["matchLabelKeys"].names(),
       .place = constraint.place()});
}

void read_ports(const YamlField& container, PodSpec& pod) {
  for (const YamlField& port : container["ports"].items()) {
    const bool is_implied = pod.host_network && port["hostPort"].count(0) == 0;
    const YamlField number = port[is_implied ? "containerPort" : "hostPort"];
    if (number.count(0) != 0) {
      const std::string address = port["hostIP"].name();
      pod.host_ports.push_back({number.count(0), port["protocol"].word({"TCP", "UDP", "SCTP"}),
                                address == "0.0.0.0" ? "" : address, number.place()});
    }
  }
}

void read_container(const YamlField& field, Container::Role role, PodSpec& pod, Metadata& owner) {
  const YamlField resources = field["resources"];
  note_unknown_fields(owner, field, container_fields);
  note_unknown_fields(owner, resources, "requests limits claims");
  Container container{.name = field["name"].name(),
                      .role = role,
                      .requests = resources["requests"].resources(),
                      .limits = resources["limits"].resources(),
                      .resources_place = resources["requests"].place()};
  container.requests.insert(container.limits.begin(), container.limits.end());
  pod.containers.push_back(std::move(container));
  if (role != Container::Role::Init) {
    read_ports(field, pod);
  }
  expect_whole(field["image"]);
}

void read_containers(const YamlField& spec, PodSpec& pod, Metadata& owner) {
  using enum Container::Role;
  for (const YamlField& container : expect_whole(spec["containers"]).items()) {
    read_container(container, Main, pod, owner);
  }
  if (pod.containers.empty()) {
    throw UnusableObject{"it has no containers, so it is a patch fragment"};
  }
  for (const YamlField& container : spec["initContainers"].items()) {
    read_container(container, container["restartPolicy"].name() == "Always" ? Sidecar : Init, pod, owner);
  }
  pod.own_requests = spec["resources"]["requests"].resources();
  pod.own_limits = spec["resources"]["limits"].resources();
  pod.overhead = spec["overhead"].resources();
  pod.sum_resources();
  const auto sized =
      std::ranges::find_if(pod.containers, [](const Container& each) { return !each.requests.empty(); });
  pod.resources_place = (sized == pod.containers.end() ? pod.containers.front() : *sized).resources_place;
}

void read_pod_volume(const YamlField& volume, PodSpec& pod, Metadata& owner) {
  if (const YamlField claim = volume["persistentVolumeClaim"]) {
    pod.claims.push_back({expect_whole(claim["claimName"]).name(), claim["claimName"].place()});
  }
  if (const YamlField claim = volume["ephemeral"]["volumeClaimTemplate"]) {
    Metadata meta = read_metadata(claim, "PersistentVolumeClaim");
    meta.name_space = owner.name_space;
    meta.name = volume["name"].name();
    pod.ephemeral_claims.push_back(read_claim(claim, std::move(meta)));
  }
  for (const char* disk : {"awsElasticBlockStore", "azureDisk", "cinder", "fc", "gcePersistentDisk", "iscsi",
                           "photonPersistentDisk", "portworxVolume", "rbd", "vsphereVolume"}) {
    if (volume[disk]) {
      note_unmodelled(
          owner, volume[disk],
          "a disk that is named without a claim may be tied to a node or zone; mount it through a claim");
    }
  }
}

void note_unmodelled_scheduling(const YamlField& spec, Metadata& owner) {
  using enum UnmodelledField::Weight;
  if (spec["schedulerName"].name("default-scheduler") != "default-scheduler") {
    note_unmodelled(owner, spec["schedulerName"], "only the default scheduler's rules are known", Decisive);
  }
  if (!spec["schedulingGates"].items().empty()) {
    note_unmodelled(owner, spec["schedulingGates"], "another controller decides when its pods are scheduled",
                    Decisive);
  }
  for (const char* group : {"workloadRef", "schedulingGroup"}) {
    if (spec[group]) {
      note_unmodelled(owner, spec[group], "its pods may be scheduled all together or not at all", Decisive);
    }
  }
  if (!spec["resourceClaims"].items().empty()) {
    note_unmodelled(owner, spec["resourceClaims"], "its devices may run out, or tie its pods to a node");
  }
  if (!spec["readinessGates"].items().empty()) {
    note_unmodelled(owner, spec["readinessGates"], "another controller sets them, and they are taken to pass",
                    Harmless);
  }
}

}  // namespace

Toleration read_toleration(const YamlField& field, Metadata& owner) {
  const std::string comparison = field["operator"].word({"Equal", "Exists", "Gt", "Lt"});
  if (comparison == "Gt" || comparison == "Lt") {
    note_unmodelled(owner, field["operator"], "it compares numbers", UnmodelledField::Weight::Decisive);
  }
  Toleration toleration{.key = field["key"].name(),
                        .exists = comparison == "Exists",
                        .value = field["value"].name(),
                        .place = field.place()};
  if (!field["effect"].name().empty()) {
    toleration.effect = read_taint_effect(field["effect"]);
  }
  if (const YamlField seconds = field["tolerationSeconds"]) {
    toleration.seconds = seconds.integer(0);
  }
  return toleration;
}

PodSpec read_pod(const YamlField& holder, Metadata& owner) {
  const YamlField spec = expect_whole(holder["spec"]);
  note_unknown_fields(owner, spec, pod_fields);
  note_unmodelled_scheduling(spec, owner);
  PodSpec pod;
  pod.labels = holder["metadata"]["labels"].labels();
  pod.place = holder.place();
  pod.node_name = spec["nodeName"].name();
  pod.node_name_place = spec["nodeName"].place();
  pod.node_selector = read_label_map(spec["nodeSelector"]);
  pod.host_network = spec["hostNetwork"].flag();
  pod.restart_policy = spec["restartPolicy"].word({"Always", "OnFailure", "Never"});
  pod.priority_class = spec["priorityClassName"].name();
  pod.priority_class_place = spec["priorityClassName"].place();
  pod.grace_place = spec["terminationGracePeriodSeconds"].place();
  pod.termination_grace_seconds =
      spec["terminationGracePeriodSeconds"].integer(pod.termination_grace_seconds);
  pod.has_deadline = spec["activeDeadlineSeconds"].integer(-1) >= 0;
  read_affinity(spec["affinity"], pod, owner);
  for (const YamlField& toleration : spec["tolerations"].items()) {
    pod.tolerations.push_back(read_toleration(toleration, owner));
  }
  for (const YamlField& constraint : spec["topologySpreadConstraints"].items()) {
    read_spread(constraint, pod, owner);
  }
  for (const YamlField& volume : spec["volumes"].items()) {
    read_pod_volume(volume, pod, owner);
  }
  read_containers(spec, pod, owner);
  pod.runtime_class = spec["runtimeClassName"].name();
  pod.runtime_class_place = spec["runtimeClassName"].place();
  try {
    pod.breaches = read_security_breaches(holder);
  } catch (const InputError&) {
    pod.security_error = std::current_exception();
  }
  return pod;
}

}  // namespace trawl::cluster
