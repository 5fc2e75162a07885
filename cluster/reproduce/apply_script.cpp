#include "cluster/reproduce/apply_script.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "cluster/apply/objections.h"
#include "cluster/apply/waits.h"
#include "cluster/manifests/groups/group.h"
#include "cluster/reproduce/shell.h"
#include "support/text.h"

namespace trawl::cluster::reproduce {
namespace {

using nlohmann::json;
using Lack = apply::StuckWait::Lack;

constexpr const char* apply_usage = R"(#!/usr/bin/env bash
# Tries this finding of `trawl manifests` on a test cluster:
#   {title}
#   {message}
#
# {action}
# It works in a namespace of its own, and removes that, even after Ctrl-C.
#
# usage: bash SCRIPT --context NAME [OPTION...]
#   --context NAME        the kubectl context of the cluster; there is no default
#   --storage-class NAME  the class of a claim that waits for its first pod (the cluster's default)
#   --image IMAGE         what a stand-in runs (Kubernetes' pause image)
#   --quiet SECONDS       how long a standstill must last to count as for ever (30)
#   --timeout SECONDS     the longest wait for any one thing (600)
#
# exit status:
#   0  the failure did not appear      3  inconclusive
#   1  the failure appeared            4  the cleanup failed; it says what is left
#   2  bad usage; nothing was changed

# shellcheck disable=SC2034 # Other scripts use more of the options.
set -o pipefail

)";

/// What a script does: it applies the surroundings, and then the subject.
struct Experiment {
  std::string action;
  json surroundings = json::array();
  json subject;
  /// A regular expression for what the cluster says if the finding is right.
  std::string symptom;
  bool is_dry_run = false;
};

json object_of(const char* kind, const std::string& name) {
  return {{"apiVersion", "v1"}, {"kind", kind}, {"metadata", {{"name", name}, {"namespace", "@run@"}}}};
}

/// Makes copies of objects that can be created without harm, and are refused for the same reasons.
class Disarmer {
 public:
  json copy_of(const Document& document) {
    json object = json::parse(document.root().json());
    object.erase("status");
    json metadata = {{"labels", object["metadata"].value("labels", json::object())},
                     {"name", document.meta.name + (object["metadata"].contains("name") ? "" : "0")}};
    if (!document.meta.name_space.empty()) {
      metadata["namespace"] = "@run@";
    }
    object["metadata"] = metadata;
    hide_texts(object, false);
    return object;
  }

  /// No pod of it will ever be scheduled.
  static void hold_pods(const Document& document, json& object) {
    if (apply::pod_of(document)) {
      json& spec = (document.meta.kind == "Pod" ? object : object["spec"]["template"])["spec"];
      spec.erase("nodeName");
      spec["schedulingGates"] = json::array({{{"name", "trawl/never"}}});
    }
    if (object.contains("spec") && object["spec"].contains("replicas")) {
      object["spec"]["replicas"] = 0;
    }
  }

 private:
  /// Equal texts stay equal, and the rest differ. Each is also good base64.
  void hide_texts(json& value, bool is_private) {
    static const std::set<std::string> private_keys = {
        "value", "args", "command", "data", "stringData", "binaryData", "annotations", "volumeName"};
    if (is_private && value.is_string() && !value.get_ref<std::string&>().empty()) {
      value = fmt::format("text{:04}", numbers_.emplace(value, numbers_.size()).first->second);
    } else if (value.is_structured()) {
      for (const auto& [key, part] : value.items()) {
        hide_texts(part, is_private || private_keys.contains(key));
      }
    }
  }

  std::map<std::string, std::size_t> numbers_;
};

Experiment refusal_of(const Document& document, const apply::Release& release) {
  const Document* old = release.updated_by(document);
  apply::Objections objections(document);
  validate_object(old, objections);
  Disarmer disarmer;
  Experiment experiment{.action = "It sends the object as a dry run, with its commands and data replaced.",
                        .subject = disarmer.copy_of(document),
                        .symptom = "is invalid",
                        .is_dry_run = true};
  if (!objections.all().empty()) {
    for (const auto& [key, value] : document.meta.annotations) {
      experiment.subject["metadata"]["annotations"][key] = "text";
    }
    return experiment;
  }
  experiment.action +=
      "\n# Before that it creates the old object likewise, and no pod of that is ever scheduled.";
  experiment.surroundings.push_back(disarmer.copy_of(*old));
  Disarmer::hold_pods(*old, experiment.surroundings.back());
  Disarmer::hold_pods(document, experiment.subject);
  return experiment;
}

json idle_pod() {
  json pod = object_of("Pod", "waiter");
  pod["spec"] = json::parse(R"({
    "automountServiceAccountToken": false, "terminationGracePeriodSeconds": 1,
    "securityContext": {"runAsNonRoot": true, "runAsUser": 65535, "seccompProfile": {"type": "RuntimeDefault"}},
    "containers": [{"name": "main", "image": "@image@",
                    "securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}}]})");
  return pod;
}

Experiment wait_of(const apply::StuckWait& wait) {
  const std::string& kind = wait.need.object.kind;
  Experiment experiment{
      .action = "It applies a stand-in for what waits, without what a later stage would make.",
      .subject = idle_pod(),
      .symptom = "\"needed\" not found"};
  json& spec = experiment.subject["spec"];
  if (wait.lack == Lack::Consumer) {
    experiment.subject = object_of("PersistentVolumeClaim", "waiter");
    experiment.subject["spec"] = {{"accessModes", json::array({"ReadWriteOnce"})},
                                  {"storageClassName", "@class@"},
                                  {"resources", {{"requests", {{"storage", "1Gi"}}}}},
                                  {"volumeMode", "Filesystem"}};
    experiment.symptom = "waiting for first consumer";
    return experiment;
  }
  // Where the default account is still to be made, a pod with none would be refused for that.
  experiment.surroundings.push_back(object_of("ServiceAccount", "waiter"));
  spec["serviceAccountName"] = kind == "ServiceAccount" ? "needed" : "waiter";
  if (kind == "PersistentVolumeClaim") {
    spec["volumes"] = json::array({{{"name", "data"}, {"persistentVolumeClaim", {{"claimName", "needed"}}}}});
  } else if (kind != "ServiceAccount") {
    const json reference = {
        {kind == "Secret" ? "secretKeyRef" : "configMapKeyRef", {{"name", "needed"}, {"key", "new"}}}};
    spec["containers"][0]["env"] = json::array({{{"name", "NEEDED"}, {"valueFrom", reference}}});
  }
  if (wait.lack == Lack::Key) {
    experiment.surroundings.push_back(object_of(kind.c_str(), "needed"));
    experiment.symptom = "find key new";
  }
  return experiment;
}

Experiment experiment_for(const Finding& finding, const Objects& objects, const Objects* old) {
  const apply::Release release(objects, old);
  const auto is_subject = [&](const Document* document) {
    return name_of(document->meta) == finding.workload;
  };
  if (finding.rule == description_of(scenarios::Rule::ApplyRefused).name) {
    return refusal_of(**std::ranges::find_if(release.documents(), is_subject), release);
  }
  std::vector<apply::StuckWait> waits = stuck_waits(release);
  std::ranges::move(stuck_waits(apply::Release(objects, &objects)), std::back_inserter(waits));
  return wait_of(*std::ranges::find_if(waits, [&](const apply::StuckWait& wait) {
    return is_subject(wait.waiter) && wait.lack != Lack::PerhapsConsumer;
  }));
}

}  // namespace

std::string apply_script_for(const Finding& finding, const Objects& objects, const Objects* old) {
  Experiment experiment = experiment_for(finding, objects, old);
  const json own_namespace = {{"apiVersion", "v1"},
                              {"kind", "Namespace"},
                              {"metadata", {{"name", "@run@"}, {"labels", {{"trawl/run", "@run@"}}}}}};
  experiment.surroundings.insert(experiment.surroundings.begin(), own_namespace);
  const json list = {{"apiVersion", "v1"}, {"kind", "List"}, {"items", experiment.surroundings}};
  const std::string title = script_title(finding);
  return fmt::format(apply_usage, fmt::arg("title", title), fmt::arg("message", printable(finding.message)),
                     fmt::arg("action", experiment.action)) +
         fmt::format("title={}\nsymptom={}\ndry_run={}\n", shell_word(title), shell_word(experiment.symptom),
                     experiment.is_dry_run ? "server" : "none") +
         function_printing("surroundings", list.dump(1, ' ', true)) +
         function_printing("subject", experiment.subject.dump(1, ' ', true)) + std::string(apply_functions);
}

}  // namespace trawl::cluster::reproduce
