// A pod's spec: where it may run, and what it holds while it does.
#include <algorithm>

#include "cluster/objects/kinds.h"
#include "cluster/objects/quantity.h"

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
    "volumes";

std::vector<PodAffinityTerm> read_affinity_terms(const Field& affinity, Metadata& owner) {
  note_unknown_fields(owner, affinity, affinity_fields);
  std::vector<PodAffinityTerm> terms;
  for (const Field& term : affinity[required_terms].items()) {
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

void read_affinity(const Field& affinity, PodSpec& pod, Metadata& owner) {
  note_unknown_fields(owner, affinity, "nodeAffinity podAffinity podAntiAffinity");
  note_unknown_fields(owner, affinity["nodeAffinity"], affinity_fields);
  pod.node_affinity = read_node_terms(affinity["nodeAffinity"][required_terms]);
  pod.node_affinity_place = affinity["nodeAffinity"].place();
  pod.affinity = read_affinity_terms(affinity["podAffinity"], owner);
  pod.anti_affinity = read_affinity_terms(affinity["podAntiAffinity"], owner);
}

Toleration read_toleration(const Field& field, Metadata& owner) {
  const std::string comparison = field["operator"].word({"Equal", "Exists", "Gt", "Lt"});
  if (comparison == "Gt" || comparison == "Lt") {
    note_unmodelled(owner, field["operator"], "tolerations that compare numbers are not modelled", true);
  }
  Toleration toleration{.key = field["key"].name(),
                        .exists = comparison == "Exists",
                        .value = field["value"].name(),
                        .place = field.place()};
  if (!field["effect"].name().empty()) {
    toleration.effect = read_taint_effect(field["effect"]);
  }
  if (const Field seconds = field["tolerationSeconds"]) {
    toleration.seconds = seconds.integer(0);
  }
  return toleration;
}

void read_spread(const Field& constraint, PodSpec& pod, Metadata& owner) {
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

void read_ports(const Field& container, PodSpec& pod) {
  for (const Field& port : container["ports"].items()) {
    const bool is_implied = pod.host_network && port["hostPort"].count(0) == 0;
    const Field number = port[is_implied ? "containerPort" : "hostPort"];
    if (number.count(0) != 0) {
      const std::string address = port["hostIP"].name();
      pod.host_ports.push_back({number.count(0), port["protocol"].word({"TCP", "UDP", "SCTP"}),
                                address == "0.0.0.0" ? "" : address, number.place()});
    }
  }
}

void add_to(Resources& total, const Resources& more) {
  for (const auto& [name, amount] : more) {
    total[name] = add_quantities(total[name], amount);
  }
}

void raise_to(Resources& total, const Resources& least) {
  for (const auto& [name, amount] : least) {
    total[name] = std::max(total[name], amount);
  }
}

bool is_sidecar(const Field& init_container) {
  return init_container["restartPolicy"].name() == "Always";
}

/// `side` is "requests" or "limits". A request that is missing copies its limit.
Resources amounts_of(const Field& container, const std::string& side) {
  Resources amounts = container["resources"][side].resources();
  amounts.merge(container["resources"]["limits"].resources());
  return amounts;
}

/// The most that the pod holds at once: init containers run one by one, beside the sidecars before them.
Resources peak_of(const Field& spec, const std::string& side) {
  Resources running;
  Resources peak;
  for (const Field& container : spec["initContainers"].items()) {
    Resources with_this = running;
    add_to(with_this, amounts_of(container, side));
    raise_to(peak, with_this);
    if (is_sidecar(container)) {
      running = with_this;
    }
  }
  for (const Field& container : spec["containers"].items()) {
    add_to(running, amounts_of(container, side));
  }
  raise_to(peak, running);

  Resources total = spec["resources"][side].resources();
  total.merge(peak);
  total.merge(spec["resources"]["limits"].resources());
  for (const auto& [name, amount] : spec["overhead"].resources()) {
    if (side == "requests" || total.contains(name)) {
      total[name] = add_quantities(total[name], amount);
    }
  }
  return total;
}

void read_containers(const Field& spec, PodSpec& pod) {
  std::vector<Field> containers = expect_whole(spec["containers"]).items();
  if (containers.empty()) {
    throw UnusableObject{"it has no containers, so it is a patch fragment"};
  }
  for (const Field& container : containers) {
    read_ports(container, pod);
  }
  for (const Field& container : spec["initContainers"].items()) {
    if (is_sidecar(container)) {
      read_ports(container, pod);
    }
    containers.push_back(container);
  }
  pod.requests = peak_of(spec, "requests");
  pod.limits = peak_of(spec, "limits");
  const auto sized = std::ranges::find_if(
      containers, [](const Field& each) { return !amounts_of(each, "requests").empty(); });
  pod.resources_place =
      (sized == containers.end() ? containers.front() : *sized)["resources"]["requests"].place();
  for (const std::string side : {"requests", "limits"}) {
    for (const char* resource : {"cpu", "memory"}) {
      const auto lacks = [&](const Field& container) {
        return !amounts_of(container, side).contains(resource);
      };
      if (amounts_of(spec, "requests").empty() && std::ranges::any_of(containers, lacks)) {
        pod.unset_resources.push_back(side + "." + resource);
      }
    }
  }
  for (const Field& container : containers) {
    expect_whole(container["image"]);
  }
}

void read_pod_volume(const Field& volume, PodSpec& pod, Metadata& owner) {
  if (const Field claim = volume["persistentVolumeClaim"]) {
    pod.claims.push_back({expect_whole(claim["claimName"]).name(), claim["claimName"].place()});
  }
  if (const Field claim = volume["ephemeral"]["volumeClaimTemplate"]) {
    Metadata meta = read_metadata(claim, "PersistentVolumeClaim");
    meta.name_space = owner.name_space;
    meta.name = volume["name"].name();
    pod.ephemeral_claims.push_back(read_claim(claim, std::move(meta)));
  }
  for (const char* disk : {"awsElasticBlockStore", "azureDisk", "cinder", "fc", "gcePersistentDisk", "iscsi",
                           "photonPersistentDisk", "portworxVolume", "rbd", "vsphereVolume"}) {
    if (volume[disk]) {
      note_unmodelled(owner, volume[disk],
                      "a disk that is named without a claim may be tied to a node or zone");
    }
  }
}

void note_unmodelled_scheduling(const Field& spec, Metadata& owner) {
  if (spec["schedulerName"].name("default-scheduler") != "default-scheduler") {
    note_unmodelled(owner, spec["schedulerName"], "only the default scheduler is modelled", true);
  }
  if (!spec["schedulingGates"].items().empty()) {
    note_unmodelled(owner, spec["schedulingGates"], "another controller decides when its pods are scheduled",
                    true);
  }
  if (!spec["resourceClaims"].items().empty()) {
    note_unmodelled(owner, spec["resourceClaims"],
                    "devices are not modelled, so they are taken to be at hand");
  }
  if (!spec["readinessGates"].items().empty()) {
    note_unmodelled(owner, spec["readinessGates"],
                    "another controller sets them, and they are taken to pass");
  }
  if (!spec["runtimeClassName"].name().empty()) {
    note_unmodelled(owner, spec["runtimeClassName"],
                    "a runtime class may add overhead, tolerations and a node selector");
  }
}

}  // namespace

PodSpec read_pod(const Field& holder, Metadata& owner) {
  const Field spec = expect_whole(holder["spec"]);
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
  pod.termination_grace_seconds =
      spec["terminationGracePeriodSeconds"].integer(pod.termination_grace_seconds);
  pod.has_deadline = spec["activeDeadlineSeconds"].integer(-1) >= 0;
  read_affinity(spec["affinity"], pod, owner);
  for (const Field& toleration : spec["tolerations"].items()) {
    pod.tolerations.push_back(read_toleration(toleration, owner));
  }
  for (const Field& constraint : spec["topologySpreadConstraints"].items()) {
    read_spread(constraint, pod, owner);
  }
  for (const Field& volume : spec["volumes"].items()) {
    read_pod_volume(volume, pod, owner);
  }
  read_containers(spec, pod);
  return pod;
}

}  // namespace trawl::cluster
