// The fields of a pod that contradict each other.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cluster/apply/objections.h"

namespace trawl::cluster::apply {
namespace {

void validate_resources(const YamlField& resources, Objections& objections) {
  const YamlField limits = resources.at("limits");
  for (const YamlField& request : resources.at("requests").parts()) {
    const std::string& name = request.key();
    const YamlField limit = limits.is_map() ? limits[name] : limits.at("");
    const bool is_extended = name.find('/') != name.npos && name.find("kubernetes.io/") == name.npos;
    if ((is_extended || name.starts_with("hugepages-")) && amount_of(request) != amount_of(limit)) {
      objections.add(request, "needs a limit of the same amount, since it cannot be overcommitted");
    } else if (amount_of(limit) && amount_of(request) > amount_of(limit)) {
      // `never-ready` blames this line too, so the two are told as one cause.
      objections
          .add(request,
               fmt::format("is {:.40}, which is over its limit of {:.40}", request.scalar(), limit.scalar()))
          .place = resources.at("requests").place();
    }
  }
}

void validate_probes(const YamlField& container, Objections& objections) {
  for (const std::string name : {"livenessProbe", "readinessProbe", "startupProbe"}) {
    const YamlField probe = container.at(name);
    objections.expect_one_of(probe, {"exec", "httpGet", "tcpSocket", "grpc"}, true);
    for (const YamlField& port : {probe.at("httpGet.port"), probe.at("tcpSocket.port")}) {
      objections.expect_syntax(port, port.is_text() ? port.scalar() : "", NameSyntax::PortName);
    }
    if (name == "readinessProbe") {
      objections.forbid(probe.at("terminationGracePeriodSeconds"), "in a readiness probe");
    } else if (probe.at("successThreshold").number() > 1) {
      objections.forbid(probe.at("successThreshold"), "to more than 1 in a " + name);
    }
  }
  for (const char* hook : {"lifecycle.postStart", "lifecycle.preStop"}) {
    objections.expect_one_of(container.at(hook), {"exec", "httpGet", "tcpSocket", "sleep"}, true);
  }
}

void validate_profiles(const YamlField& context, Objections& objections) {
  for (const YamlField& profile : {context.at("seccompProfile"), context.at("appArmorProfile")}) {
    const YamlField file = profile.at("localhostProfile");
    if (profile.at("type").scalar() != "Localhost") {
      objections.forbid(file, "unless the type is Localhost");
    } else if (!file) {
      objections.add(file, "is needed with the type Localhost");
    }
  }
}

void validate_privileges(const YamlField& context, Objections& objections) {
  const YamlField escalation = context.at("allowPrivilegeEscalation");
  const bool is_admin =
      std::ranges::any_of(context.at("capabilities.add").parts(),
                          [](const YamlField& added) { return added.scalar() == "CAP_SYS_ADMIN"; });
  if (escalation && !escalation.is_true() && (is_admin || context.at("privileged").is_true())) {
    objections.add(escalation, "may not be false in a container that is privileged or has CAP_SYS_ADMIN");
  }
  validate_profiles(context, objections);
}

void validate_mounts(const YamlField& container, const std::set<std::string>& volumes,
                     Objections& objections) {
  const std::vector<YamlField> mounts = container.at("volumeMounts").parts();
  objections.expect_distinct(mounts, "mountPath");
  for (const YamlField& mount : mounts) {
    if (const YamlField name = mount.at("name"); !volumes.contains(name.scalar())) {
      objections.add(name, fmt::format("is {:.80}, and the pod has no such volume", name.scalar()));
    }
    objections.expect_one_of(mount, {"subPath", "subPathExpr"}, false);
    const std::string path = mount.at("subPath").scalar();
    if (path.starts_with('/') || ("/" + path + "/").find("/../") != std::string::npos) {
      objections.add(mount.at("subPath"), "must be a relative path with no '..'");
    }
    if (mount.at("mountPropagation").scalar() == "Bidirectional" &&
        !container.at("securityContext.privileged").is_true()) {
      objections.add(mount.at("mountPropagation"), "may be Bidirectional only in a privileged container");
    }
  }
}

void validate_environment(const YamlField& container, Objections& objections) {
  for (const YamlField& variable : container.at("env").parts()) {
    objections.expect_one_of(variable, {"value", "valueFrom"}, false);
    objections.expect_one_of(
        variable.at("valueFrom"),
        {"fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef"}, true);
  }
  for (const YamlField& source : container.at("envFrom").parts()) {
    objections.expect_one_of(source, {"configMapRef", "secretRef"}, true);
  }
}

void validate_host_ports(const YamlField& spec, Objections& objections) {
  const bool is_on_host = spec.at("hostNetwork").is_true();
  std::set<std::string> taken;
  for (const YamlField& container : spec.at("containers").parts()) {
    for (const YamlField& port : container.at("ports").parts()) {
      const YamlField host = port.at("hostPort");
      if (host.number().value_or(0) == 0) {
        continue;
      }
      if (is_on_host && host.number() != port.at("containerPort").number()) {
        objections.forbid(host, "to another port than containerPort with hostNetwork");
      }
      if (!taken
               .insert(fmt::format("{} {} {}", port.at("hostIP").scalar(), host.scalar(),
                                   port.at("protocol").scalar("TCP")))
               .second) {
        objections.add(host, fmt::format("is {}, which the pod takes already", host.scalar()));
      }
    }
  }
}

/// Returns the names that can be mounted.
std::set<std::string> validate_volumes(const YamlField& spec, Objections& objections) {
  std::set<std::string> names;
  for (const YamlField& claim : objections.document().root().at("spec.volumeClaimTemplates").parts()) {
    names.insert(claim.at("metadata.name").scalar());
  }
  // A claim template takes the place of the volumes of its name.
  std::vector<YamlField> volumes = spec.at("volumes").parts();
  std::erase_if(volumes, [&](const YamlField& volume) { return names.contains(volume.at("name").scalar()); });
  objections.expect_distinct(volumes, "name");
  for (const YamlField& volume : volumes) {
    names.insert(volume.at("name").scalar());
    objections.expect_syntax(volume.at("name"), NameSyntax::Label);
    objections.expect_one_of(volume,
                             {"emptyDir", "hostPath", "secret", "configMap", "persistentVolumeClaim", "nfs",
                              "projected", "downwardAPI", "csi", "ephemeral"},
                             false);
  }
  return names;
}

void validate_containers(const YamlField& spec, Objections& objections) {
  const std::set<std::string> volumes = validate_volumes(spec, objections);
  const std::vector<YamlField> containers = containers_of(spec);
  objections.expect_distinct(containers, "name");
  for (const YamlField& container : containers) {
    objections.expect_syntax(container.at("name"), NameSyntax::Label);
    objections.expect_distinct(container.at("ports").parts(), "name");
    for (const YamlField& port : container.at("ports").parts()) {
      objections.expect_syntax(port.at("name"), NameSyntax::PortName);
    }
    validate_resources(container.at("resources"), objections);
    validate_probes(container, objections);
    validate_privileges(container.at("securityContext"), objections);
    validate_mounts(container, volumes, objections);
    validate_environment(container, objections);
  }
  for (const YamlField& container : spec.at("initContainers").parts()) {
    for (const char* key : {"livenessProbe", "readinessProbe", "startupProbe", "lifecycle"}) {
      if (container.at("restartPolicy").scalar() != "Always") {
        objections.forbid(container.at(key), "in an init container that is not a sidecar");
      }
    }
  }
}

void validate_tolerations(const YamlField& spec, Objections& objections) {
  for (const YamlField& toleration : spec.at("tolerations").parts()) {
    if (toleration.at("operator").scalar() == "Exists") {
      objections.forbid(toleration.at("value"), "with the operator Exists");
    } else if (!is_set(toleration.at("key"))) {
      objections.add(toleration.at("operator"), "must be Exists if there is no key");
    }
    if (toleration.at("effect").scalar() != "NoExecute") {
      objections.forbid(toleration.at("tolerationSeconds"), "unless the effect is NoExecute");
    }
  }
}

void validate_pod_term(const YamlField& term, Objections& objections) {
  objections.expect_selector(term.at("labelSelector"));
  if (term && !is_set(term.at("topologyKey"))) {
    objections.add(term.at("topologyKey"), "may not be empty");
  }
  if (!term.at("labelSelector")) {
    objections.forbid(term.at("matchLabelKeys"), "without a labelSelector");
  }
}

void validate_affinity(const YamlField& affinity, Objections& objections) {
  for (const YamlField& kind : affinity.parts()) {
    const YamlField required = kind.at("requiredDuringSchedulingIgnoredDuringExecution");
    for (const YamlField& term : required.at("nodeSelectorTerms").parts()) {
      objections.expect_selector(term);
    }
    for (const YamlField& term : required.is_list() ? required.parts() : std::vector<YamlField>()) {
      validate_pod_term(term, objections);
    }
    for (const YamlField& wish : kind.at("preferredDuringSchedulingIgnoredDuringExecution").parts()) {
      if (const YamlField weight = wish.at("weight");
          weight.number() && (weight.number() < 1 || weight.number() > 100)) {
        objections.add(weight, "must be from 1 to 100");
      }
      objections.expect_selector(wish.at("preference"));
      validate_pod_term(wish.at("podAffinityTerm"), objections);
    }
  }
}

void validate_spread(const YamlField& spec, Objections& objections) {
  std::map<std::string, std::vector<YamlField>> by_action;
  for (const YamlField& constraint : spec.at("topologySpreadConstraints").parts()) {
    const std::string action = constraint.at("whenUnsatisfiable").scalar();
    by_action[action].push_back(constraint);
    validate_pod_term(constraint, objections);
    if (action == "ScheduleAnyway") {
      objections.forbid(constraint.at("minDomains"), "with ScheduleAnyway");
    }
  }
  for (const auto& [action, constraints] : by_action) {
    objections.expect_distinct(constraints, "topologyKey");
  }
}

}  // namespace

void validate_pod(const YamlField& pod, Objections& objections) {
  const YamlField spec = pod.at("spec");
  validate_containers(spec, objections);
  validate_host_ports(spec, objections);
  validate_profiles(spec.at("securityContext"), objections);
  validate_tolerations(spec, objections);
  validate_affinity(spec.at("affinity"), objections);
  validate_spread(spec, objections);
  objections.expect_labels(spec.at("nodeSelector"));
  objections.expect_syntax(spec.at("serviceAccountName"), NameSyntax::Subdomain);
  objections.expect_syntax(spec.at("hostname"), NameSyntax::Label);
  objections.expect_syntax(spec.at("subdomain"), NameSyntax::Label);
  if (spec.at("hostPID").is_true() && spec.at("shareProcessNamespace").is_true()) {
    objections.forbid(spec.at("shareProcessNamespace"), "together with hostPID");
  }
  if (spec.at("dnsPolicy").scalar() == "None" && !is_set(spec.at("dnsConfig.nameservers"))) {
    objections.add(spec.at("dnsPolicy"), "is None, which needs dnsConfig.nameservers");
  }
}

}  // namespace trawl::cluster::apply
