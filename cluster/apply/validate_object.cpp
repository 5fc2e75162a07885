// The fields of each kind of object that contradict each other.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string.hpp>
#include <set>

#include "cluster/apply/objections.h"
#include "cluster/manifests/groups/group.h"
#include "cluster/objects/kinds.h"
#include "cluster/objects/parsing.h"

namespace trawl::cluster::apply {
namespace {

void validate_metadata(const YamlField& metadata, Objections& objections) {
  constexpr std::size_t most_bytes = std::size_t{256} << 10;
  objections.expect_labels(metadata.at("labels"));
  std::size_t bytes = 0;
  for (const YamlField& annotation : metadata.at("annotations").parts()) {
    objections.expect_syntax(annotation, lower_case(annotation.key()), NameSyntax::QualifiedName);
    bytes += annotation.key().size() + annotation.scalar().size();
  }
  if (bytes > most_bytes) {
    objections.add(metadata.at("annotations"), "are more than 256 KiB in all");
  }
}

void validate_name(const YamlField& name, const std::string& kind, Objections& objections) {
  static const std::set<std::string> of_subdomains = {
      "ConfigMap",        "Secret",        "ServiceAccount",
      "Ingress",          "NetworkPolicy", "PersistentVolumeClaim",
      "PersistentVolume", "StorageClass",  "HorizontalPodAutoscaler",
      "ResourceQuota",    "LimitRange"};
  if (kind == "Service") {
    objections.expect_syntax(name, NameSyntax::ServiceName);
  } else if (kind == "StatefulSet" || kind == "Namespace") {
    objections.expect_syntax(name, NameSyntax::Label);
  } else if (is_workload_kind(kind) || of_subdomains.contains(kind)) {
    objections.expect_syntax(name, NameSyntax::Subdomain);
  }
  const bool is_in_label = kind == "Job" && !objections.document().root().at("spec.manualSelector").is_true();
  if (const std::size_t longest = is_in_label ? 63 : 52;
      (is_in_label || kind == "CronJob") && name.scalar().size() > longest) {
    objections.add(
        name, fmt::format("has {} characters, and a {}'s may have {}", name.scalar().size(), kind, longest));
  }
}

bool is_zero(const YamlField& amount) {
  return amount.number() == 0 || amount.scalar() == "0%";
}

void validate_strategy(const YamlField& spec, const std::string& kind, Objections& objections) {
  const YamlField strategy = spec.at(kind == "Deployment" ? "strategy" : "updateStrategy");
  const YamlField surge = strategy.at("rollingUpdate.maxSurge");
  const YamlField unavailable = strategy.at("rollingUpdate.maxUnavailable");
  const bool surges = surge ? !is_zero(surge) : kind == "Deployment";
  if (const std::string type = strategy.at("type").scalar("RollingUpdate"); type != "RollingUpdate") {
    if (kind != "DaemonSet") {
      objections.forbid(strategy.at("rollingUpdate"), "with the type " + type);
    }
  } else if (kind != "StatefulSet" && !surges && is_zero(unavailable)) {
    objections.add(unavailable, "may not be 0 when maxSurge is 0");
  } else if (kind == "DaemonSet" && surges && !is_zero(unavailable)) {
    objections.add(surge, "may be set only if maxUnavailable is 0, and that is 1 by default");
  }
}

void validate_selector_matches(const YamlField& spec, Objections& objections) {
  const YamlField selector = spec.at("selector");
  const bool is_plain_map = objections.document().meta.kind == "ReplicationController";
  const std::optional<Selector> wanted = is_plain_map ? read_label_map(selector) : read_selector(selector);
  const Labels labels = spec.at("template.metadata.labels").labels();
  objections.expect_selector(selector);
  for (const Requirement& requirement : wanted.value_or(Selector()).requirements) {
    if (!requirement.matches(labels)) {
      objections
          .add(selector, fmt::format("does not match the template's labels, in {:.80}", requirement.key))
          .place = requirement.place;
    }
  }
}

/// For the kinds whose pods run for ever.
void validate_replicated(const YamlField& spec, const std::string& kind, Objections& objections) {
  constexpr double usual_deadline = 600;
  validate_selector_matches(spec, objections);
  validate_strategy(spec, kind, objections);
  if (const YamlField restart = spec.at("template.spec.restartPolicy");
      restart.scalar("Always") != "Always") {
    objections.forbid(restart, "to anything but Always in a " + kind);
  }
  objections.forbid(spec.at("template.spec.activeDeadlineSeconds"), "in a " + kind);
  const YamlField deadline = spec.at("progressDeadlineSeconds");
  const YamlField delay = spec.at("minReadySeconds");
  if (kind == "Deployment" && deadline.number().value_or(usual_deadline) <= delay.number().value_or(0)) {
    objections.add(deadline ? deadline : delay,
                   "conflicts: progressDeadlineSeconds, 600 by default, must be more than minReadySeconds");
  }
}

void validate_job(const YamlField& spec, Objections& objections) {
  const YamlField restart = spec.at("template.spec.restartPolicy");
  if (restart.scalar("Always") == "Always") {
    Objection& objection =
        objections.add(restart, "must be Never or OnFailure in a Job, and is Always by default");
    objection.fix = "with restartPolicy: Never";
    objection.edits = {{name_of(objections.document().meta),
                        objections.document().root().keys_to(spec.at("template.spec")), "Never"}};
    objection.edits.front().path.emplace_back("restartPolicy");
  }
  if (spec.at("podFailurePolicy")) {
    if (restart.scalar() == "OnFailure") {
      objections.add(restart, "must be Never with a podFailurePolicy");
    }
    if (spec.at("podReplacementPolicy").scalar("Failed") != "Failed") {
      objections.forbid(spec.at("podReplacementPolicy"), "to anything but Failed with a podFailurePolicy");
    }
  }
  if (spec.at("completionMode").scalar() != "Indexed") {
    objections.forbid(spec.at("backoffLimitPerIndex"), "unless the completionMode is Indexed");
    objections.forbid(spec.at("successPolicy"), "unless the completionMode is Indexed");
  } else if (spec.at("parallelism") && !spec.at("completions")) {
    objections.add(spec.at("completionMode"), "is Indexed, which needs completions");
  }
  if (!spec.at("backoffLimitPerIndex")) {
    objections.forbid(spec.at("maxFailedIndexes"), "without backoffLimitPerIndex");
  }
  const bool is_dump = static_cast<bool>(objections.document().root().at("metadata.uid"));
  if (spec.at("manualSelector").is_true()) {
    validate_selector_matches(spec, objections);
  } else if (!is_dump && (objections.document().meta.kind == "CronJob" ||
                          !spec.at("selector.matchLabels").parts().empty())) {
    // A selector passes only if the labels that the API server makes up meet it.
    const auto is_made_up = [](const YamlField& label) { return label.key().ends_with("job-name"); };
    if (!std::ranges::all_of(spec.at("selector.matchLabels").parts(), is_made_up)) {
      objections.forbid(spec.at("selector"), "without manualSelector: true");
    }
  }
}

bool is_schedule(const std::string& schedule) {
  constexpr std::array<std::pair<int, int>, 5> ranges = {{{0, 59}, {0, 23}, {1, 31}, {1, 12}, {0, 6}}};
  std::vector<std::string> fields;
  boost::split(fields, boost::trim_copy(schedule), boost::is_space(), boost::token_compress_on);
  if (fields.size() != ranges.size()) {
    return false;
  }
  for (std::size_t index = 0; index < ranges.size(); ++index) {
    std::vector<std::string> bounds;
    for (const std::string& bound : boost::split(bounds, fields[index], boost::is_any_of(",-"))) {
      const std::optional<int> number = parsed<int>(std::string_view(bound).substr(0, bound.find('/')));
      if (number && (*number < ranges[index].first || *number > ranges[index].second)) {
        return false;
      }
    }
  }
  return true;
}

void validate_cron_job(const YamlField& spec, const Document* old, Objections& objections) {
  const YamlField schedule = spec.at("schedule");
  const std::string text = schedule.scalar();
  if (text.find("TZ=") != std::string::npos) {
    // One that has it already may keep it.
    if (old == nullptr || old->root().at("spec.schedule").scalar().find("TZ=") == std::string::npos) {
      objections.add(schedule, "may not name a time zone; spec.timeZone does that");
    }
  } else if (text.find_first_of("@${") == std::string::npos && !is_schedule(text)) {
    objections.add(schedule,
                   "must have five fields: a minute, an hour, a day, a month, and a weekday from 0 to 6");
  }
  validate_job(spec.at("jobTemplate.spec"), objections);
}

void validate_autoscaler(const YamlField& spec, Objections& objections) {
  objections.expect_at_most(spec.at("minReplicas"), spec.at("maxReplicas"));
  for (const YamlField& metric : spec.at("metrics").parts()) {
    std::string source = metric.at("type").scalar("Resource");
    source.front() = static_cast<char>(std::tolower(static_cast<unsigned char>(source.front())));
    if (!metric.at(source)) {
      objections.add(metric.at("type"), fmt::format("needs the field {:.40} beside it", source));
    }
    objections.expect_one_of(metric, {"resource", "containerResource", "pods", "object", "external"}, false);
    objections.expect_one_of(metric.at("resource.target"), {"averageUtilization", "averageValue"}, true);
  }
}

/// The API server drops the fields of a Service's former type, if they have not changed.
void validate_service_type(const YamlField& spec, const Document* old, Objections& objections) {
  const std::string type = spec.at("type").scalar("ClusterIP");
  const bool has_changed = old != nullptr && old->root().at("spec.type").scalar("ClusterIP") != type;
  const bool is_exposed = type == "NodePort" || type == "LoadBalancer";
  if (is_exposed && spec.at("clusterIP").scalar() == "None") {
    objections.add(spec.at("clusterIP"), "may not be None with the type " + type);
  }
  if (type == "ExternalName" && !is_set(spec.at("externalName"))) {
    objections.add(spec.at("type"), "is ExternalName, which needs externalName");
  }
  if (type != "LoadBalancer") {
    objections.forbid(spec.at("loadBalancerSourceRanges"), "unless the type is LoadBalancer");
  }
  if (has_changed) {
    return;
  }
  if (type != "LoadBalancer") {
    objections.forbid(spec.at("loadBalancerClass"), "unless the type is LoadBalancer");
    objections.forbid(spec.at("allocateLoadBalancerNodePorts"), "unless the type is LoadBalancer");
  }
  if (!is_exposed && !is_set(spec.at("externalIPs"))) {
    objections.forbid(spec.at("externalTrafficPolicy"), "with the type " + type);
  }
  for (const YamlField& port : spec.at("ports").parts()) {
    if (type == "ClusterIP" && port.at("nodePort").number() > 0) {
      objections.forbid(port.at("nodePort"), "with the type ClusterIP");
    }
  }
}

void validate_service(const YamlField& spec, const Document* old, Objections& objections) {
  const std::vector<YamlField> ports = spec.at("ports").parts();
  if (ports.empty() && spec.at("selector") && spec.at("clusterIP").scalar() != "None" &&
      spec.at("type").scalar() != "ExternalName") {
    objections.add(spec.at("ports"), "may be empty only in a headless Service");
  }
  objections.expect_distinct(ports, "name");
  std::map<std::string, std::vector<YamlField>> by_protocol;
  for (const YamlField& port : ports) {
    by_protocol[port.at("protocol").scalar("TCP")].push_back(port);
    objections.expect_syntax(port.at("name"), NameSyntax::Label);
    const YamlField target = port.at("targetPort");
    objections.expect_syntax(target, target.is_text() ? target.scalar() : "", NameSyntax::PortName);
    if (ports.size() > 1 && !is_set(port.at("name"))) {
      objections.add(port.at("name"), "is needed when there are several ports");
    }
  }
  for (auto& [protocol, alike] : by_protocol) {
    objections.expect_distinct(alike, "port");
    std::erase_if(alike, [](const YamlField& port) { return port.at("nodePort").number() == 0; });
    objections.expect_distinct(alike, "nodePort");
  }
  objections.expect_labels(spec.at("selector"));
  validate_service_type(spec, old, objections);
}

void validate_ingress(const YamlField& spec, Objections& objections) {
  for (const YamlField& rule : spec.at("rules").parts()) {
    for (const YamlField& path : rule.at("http.paths").parts()) {
      const std::string type = path.at("pathType").scalar();
      if ((type == "Prefix" || type == "Exact") && path.at("path").scalar().find_first_of("/$") != 0) {
        objections.add(path.at("path"), "must start with a slash");
      }
      objections.expect_one_of(path.at("backend.service.port"), {"name", "number"}, true);
    }
  }
}

void validate_access_modes(const YamlField& modes, Objections& objections) {
  std::set<std::string> distinct;
  for (const YamlField& mode : modes.parts()) {
    distinct.insert(mode.scalar());
  }
  if (distinct.size() > 1 && distinct.contains("ReadWriteOncePod")) {
    objections.add(modes, "may not have another mode beside ReadWriteOncePod");
  }
}

void validate_data(const YamlField& root, Objections& objections) {
  static const std::multimap<std::string, std::string> needed_keys = {
      {"kubernetes.io/tls", "tls.crt"},
      {"kubernetes.io/tls", "tls.key"},
      {"kubernetes.io/dockerconfigjson", ".dockerconfigjson"},
      {"kubernetes.io/ssh-auth", "ssh-privatekey"}};
  constexpr std::size_t most_bytes = std::size_t{1} << 20;
  const bool is_secret = objections.document().meta.kind == "Secret";
  std::map<std::string, std::size_t> sizes;
  for (const std::string part : {"data", is_secret ? "stringData" : "binaryData"}) {
    const bool is_encoded = (part == "data") == is_secret;
    for (const YamlField& entry : root.at(part).is_map() ? root[part].fields() : std::vector<YamlField>()) {
      // The line of an entry would show its value.
      objections.expect_syntax(root.at(part), entry.key(), NameSyntax::DataKey);
      if (!is_secret && sizes.contains(entry.key())) {
        objections.add(entry, "is in data too");
      }
      sizes[entry.key()] = is_encoded ? entry.scalar().size() / 4 * 3 : entry.scalar().size();
    }
  }
  std::size_t bytes = 0;
  for (const auto& [key, size] : sizes) {
    bytes += size;
  }
  if (bytes > most_bytes) {
    objections.add(root.at("data"), "is more than 1 MiB in all");
  }
  const YamlField type = root.at("type");
  for (const auto& [needy_type, key] : needed_keys) {
    if (is_secret && type.scalar() == needy_type && !sizes.contains(key)) {
      objections.add(type, fmt::format("is {}, which needs the key {}", needy_type, key));
    }
  }
}

void validate_limit_range(const YamlField& spec, Objections& objections) {
  constexpr std::array ascending = {"min", "defaultRequest", "default", "max"};
  for (const YamlField& item : spec.at("limits").parts()) {
    for (auto lower = ascending.begin(); lower != ascending.end(); ++lower) {
      for (const YamlField& amount : item.at(*lower).parts()) {
        std::for_each(lower + 1, ascending.end(), [&](const char* upper) {
          objections.expect_at_most(amount, item[upper][amount.key()]);
        });
      }
    }
  }
}

void validate_cluster_binding(const YamlField& root, Objections& objections) {
  if (root.at("roleRef.kind").scalar() == "Role") {
    objections.add(root.at("roleRef.kind"), "must be ClusterRole in a ClusterRoleBinding");
  }
  for (const YamlField& subject : root.at("subjects").parts()) {
    if (subject.at("kind").scalar() == "ServiceAccount" && !is_set(subject.at("namespace"))) {
      objections.add(subject.at("namespace"), "is needed for a ServiceAccount in a ClusterRoleBinding");
    }
  }
}

void validate_workload(const YamlField& spec, const Document* old, Objections& objections) {
  const std::string& kind = objections.document().meta.kind;
  const YamlField pod = pod_of(objections.document());
  validate_pod(pod, objections);
  if (kind == "Pod") {
    return;
  }
  validate_metadata(pod.at("metadata"), objections);
  if (kind == "Job") {
    validate_job(spec, objections);
  } else if (kind == "CronJob") {
    validate_cron_job(spec, old, objections);
  } else {
    validate_replicated(spec, kind, objections);
  }
}

}  // namespace

void validate_object(const Document* old, Objections& objections) {
  const Document& document = objections.document();
  const std::string& kind = document.meta.kind;
  const YamlField root = document.root();
  const YamlField spec = root.at("spec");
  validate_metadata(root.at("metadata"), objections);
  if (!is_built_in(document)) {
    return;
  }
  validate_name(root.at("metadata.name"), kind, objections);
  if (is_workload_kind(kind)) {
    validate_workload(spec, old, objections);
  } else if (kind == "PodDisruptionBudget") {
    objections.expect_one_of(spec, {"minAvailable", "maxUnavailable"}, false);
    objections.expect_selector(spec.at("selector"));
  } else if (kind == "HorizontalPodAutoscaler") {
    validate_autoscaler(spec, objections);
  } else if (kind == "Service") {
    validate_service(spec, old, objections);
  } else if (kind == "Ingress") {
    validate_ingress(spec, objections);
  } else if (kind == "PersistentVolumeClaim" || kind == "PersistentVolume") {
    validate_access_modes(spec.at("accessModes"), objections);
    if (spec.at("local") && !spec.at("nodeAffinity")) {
      objections.add(spec.at("local"), "needs a nodeAffinity");
    }
  } else if (kind == "ConfigMap" || kind == "Secret") {
    validate_data(root, objections);
  } else if (kind == "LimitRange") {
    validate_limit_range(spec, objections);
  } else if (kind == "ClusterRoleBinding") {
    validate_cluster_binding(root, objections);
  }
}

}  // namespace trawl::cluster::apply
