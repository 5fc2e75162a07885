// The fields that cannot change once an object exists.
#include <fmt/format.h>

#include <algorithm>
#include <boost/beast/core/detail/base64.hpp>
#include <functional>

#include "cluster/apply/differences.h"
#include "cluster/apply/needs.h"
#include "cluster/apply/objections.h"
#include "cluster/manifests/groups/group.h"

namespace trawl::cluster::apply {
namespace {

using Certainty = Objection::Certainty;

/// Those that are fixed whatever else the object says.
const std::multimap<std::string, std::string>& fixed_fields() {
  static const std::multimap<std::string, std::string> fields = {
      {"Deployment", "spec.selector"},
      {"ReplicaSet", "spec.selector"},
      {"DaemonSet", "spec.selector"},
      {"StatefulSet", "spec.selector"},
      {"StatefulSet", "spec.serviceName"},
      {"StatefulSet", "spec.podManagementPolicy"},
      {"StatefulSet", "spec.volumeClaimTemplates"},
      {"Job", "spec.selector"},
      {"Job", "spec.completionMode"},
      {"Job", "spec.podFailurePolicy"},
      {"Job", "spec.successPolicy"},
      {"Job", "spec.backoffLimitPerIndex"},
      {"Job", "spec.managedBy"},
      {"PersistentVolumeClaim", "spec.accessModes"},
      {"PersistentVolumeClaim", "spec.volumeMode"},
      {"PersistentVolumeClaim", "spec.selector"},
      {"PersistentVolumeClaim", "spec.dataSource"},
      {"PersistentVolumeClaim", "spec.resources.limits"},
      {"PersistentVolume", "spec.volumeMode"},
      {"PersistentVolume", "spec.csi"},
      {"PersistentVolume", "spec.nfs"},
      {"PersistentVolume", "spec.local"},
      {"PersistentVolume", "spec.hostPath"},
      {"Secret", "type"},
      {"RoleBinding", "roleRef"},
      {"ClusterRoleBinding", "roleRef"},
      {"StorageClass", "provisioner"},
      {"StorageClass", "parameters"},
      {"StorageClass", "reclaimPolicy"},
      {"StorageClass", "volumeBindingMode"},
      {"PriorityClass", "value"},
      {"PriorityClass", "preemptionPolicy"},
      {"RuntimeClass", "handler"},
      {"IngressClass", "spec.controller"},
      {"CSIDriver", "spec.attachRequired"},
      {"ResourceQuota", "spec.scopes"},
      {"CustomResourceDefinition", "spec.scope"},
      {"CustomResourceDefinition", "spec.names.kind"}};
  return fields;
}

/// Commands, variables and annotations may hold secrets, so their values are not told.
std::string change_text(const Difference& difference) {
  const auto& [before, after, keys] = difference;
  const std::string& path = after ? after.path() : before.path();
  const bool is_private = std::ranges::any_of(keys, [](const std::string& key) {
    return key == "env" || key == "args" || key == "command" || key == "annotations" || key == "parameters";
  });
  if (!before || !after) {
    const bool is_told = !is_private && !after.scalar().empty();
    return fmt::format("{} is {}{}", path, before ? "removed" : "added",
                       is_told ? fmt::format(", as {:.80}", after.scalar()) : "");
  }
  return is_private || before.scalar().empty() || after.scalar().empty()
             ? path + " changes"
             : fmt::format("{} changes from {:.80} to {:.80}", path, before.scalar(), after.scalar());
}

bool mentions(const Difference& difference, std::initializer_list<std::string_view> keys) {
  return std::ranges::find_first_of(difference.keys, keys) != difference.keys.end();
}

class UpdateValidator {
 public:
  UpdateValidator(const Document& old, const std::vector<const Document*>& classes, Objections& objections)
      : old_(old), fresh_(objections.document()), classes_(classes), objections_(objections) {}

  void run() {
    const std::string& kind = fresh_.meta.kind;
    const auto [first, last] = fixed_fields().equal_range(kind);
    for (auto field = first; field != last; ++field) {
      // The removed API versions took a missing selector from the template.
      if (field->second != "spec.selector" || before("spec.selector") ||
          !old_.api_version.ends_with("beta1")) {
        fix(field->second);
      }
    }
    if (kind == "Job") {
      job();
    } else if (kind == "Pod") {
      pod();
    } else if (kind == "PersistentVolumeClaim") {
      claim();
    } else if (kind == "PersistentVolume" && before("spec.nodeAffinity")) {
      fix("spec.nodeAffinity");
    } else if (kind == "Service") {
      service();
    } else if ((kind == "ConfigMap" || kind == "Secret") && before("immutable").is_true()) {
      frozen_data();
    }
  }

 private:
  [[nodiscard]] YamlField before(std::string_view path) const { return old_.root().at(path); }
  [[nodiscard]] YamlField after(std::string_view path) const { return fresh_.root().at(path); }

  Objection& object_to(const YamlField& field, const std::string& problem,
                       Certainty certainty = Certainty::Always) {
    Objection& objection = objections_.add(field, problem);
    objection.is_of_update = true;
    objection.certainty = certainty;
    return objection;
  }

  /// Objects to each difference at `path`, but for those that `may_change`.
  void fix(const std::string& path, const std::function<bool(const Difference&)>& may_change = {}) {
    std::vector<Difference> differences = differences_at(path, old_, fresh_);
    std::erase_if(differences, [&](const Difference& each) { return may_change && may_change(each); });
    if (differences.empty()) {
      return;
    }
    // A field that is there has a line of its own to blame.
    std::ranges::stable_sort(differences, {}, [](const Difference& each) { return !each.after; });
    const Difference& first = differences.front();
    Objection& objection = object_to(first.after, "");
    objection.reason =
        fmt::format("{}{}, but the {} of a {} cannot change", change_text(first),
                    differences.size() == 1 ? "" : fmt::format(" (and {} more)", differences.size() - 1),
                    path, fresh_.meta.kind);
    objection.cause = path == "spec.selector" ? change_text(first) : "";
    // To undo more, or a Job's new template, is to give the change up.
    constexpr std::size_t most_undone = 3;
    if (differences.size() > most_undone || path == "spec.template" || path == "spec") {
      return;
    }
    objection.fix = fmt::format("with {} as it was", path);
    for (const Difference& each : differences) {
      objection.edits.push_back({name_of(fresh_.meta), each.keys,
                                 each.before ? std::optional(each.before.flow_text()) : std::nullopt});
    }
  }

  void job() {
    // A Job that has never run may still be told where to.
    const bool is_held = before("spec.suspend").is_true() && !before("status.startTime");
    fix("spec.template", [&](const Difference& each) {
      return is_held && (mentions(each, {"metadata", "nodeSelector", "nodeAffinity", "tolerations",
                                         "schedulingGates"}) ||
                         each.keys.back() == "affinity");
    });
    const auto completions_of = [](const Document& job) {
      const YamlField spec = job.root().at("spec");
      return spec.at("completions") || spec.at("parallelism") ? spec.at("completions").number() : 1;
    };
    const bool is_elastic =
        after("spec.completionMode").scalar() == "Indexed" &&
        after("spec.completions").number() == after("spec.parallelism").number().value_or(1);
    // What the API server has filled in stays, unless the manifest sets or removes it.
    if (!is_elastic && (before("spec.completions") || after("spec.completions")) &&
        completions_of(old_) != completions_of(fresh_)) {
      fix("spec.completions");
    }
  }

  void pod() {
    fix("spec", [&](const Difference& each) {
      const bool is_more_tolerant =
          each.keys.back() == "tolerations" && each.after.parts().size() > each.before.parts().size();
      return is_more_tolerant || mentions(each, {"image", "imagePullPolicy", "activeDeadlineSeconds",
                                                 "schedulingGates", "tolerationSeconds"});
    });
  }

  void claim() {
    const Document* storage_class = class_of(old_, classes_);
    const YamlField named = after("spec.storageClassName");
    if (before("spec.storageClassName") ||
        (storage_class != nullptr && named.scalar() != storage_class->meta.name)) {
      fix("spec.storageClassName");
    } else if (named && storage_class == nullptr) {
      object_to(named,
                "is added, which is refused unless the claim got just that class by default; add the "
                "default StorageClass to the input",
                Certainty::Undecided);
    }
    if (is_set(before("spec.volumeName"))) {
      fix("spec.volumeName");
    }
    const YamlField size = after("spec.resources.requests.storage");
    const YamlField old_size = before("spec.resources.requests.storage");
    const std::string change = fmt::format("from {:.40} to {:.40}", old_size.scalar(), size.scalar());
    if (amount_of(size) < amount_of(old_size)) {
      object_to(size, fmt::format("changes {}, but a claim cannot shrink", change));
    } else if (amount_of(size) == amount_of(old_size)) {
      return;
    } else if (before("spec.storageClassName") && !is_set(before("spec.storageClassName"))) {
      object_to(size, fmt::format("changes {}, but a claim with no class cannot grow", change));
    } else if (storage_class == nullptr) {
      object_to(size,
                fmt::format("changes {}, which is refused unless its class has allowVolumeExpansion; add "
                            "the StorageClass to the input",
                            change),
                Certainty::Undecided);
    } else if (!storage_class->root().at("allowVolumeExpansion").is_true()) {
      Objection& objection =
          object_to(size, fmt::format("changes {}, but StorageClass {} does not let a claim grow", change,
                                      storage_class->meta.name));
      objection.fix = "with allowVolumeExpansion: true in StorageClass " + storage_class->meta.name;
      objection.edits = {{name_of(storage_class->meta), {"allowVolumeExpansion"}, "true"}};
    }
  }

  void service() {
    const std::string old_type = before("spec.type").scalar("ClusterIP");
    const std::string type = after("spec.type").scalar("ClusterIP");
    if (old_type == "ExternalName" || type == "ExternalName") {
      return;
    }
    // An address that the manifest leaves out stays as it is.
    const std::string old_address = before("spec.clusterIP").scalar();
    const YamlField address = after("spec.clusterIP");
    if (!is_set(address) && old_address == "None" && type != "ClusterIP") {
      object_to(after("spec.type"),
                fmt::format("changes to {:.40}, but a headless Service stays headless", type));
    } else if (is_set(address) && old_address.empty() && address.scalar() != "None") {
      object_to(address,
                "is added, which is refused unless the Service has just that address; give a dump of it "
                "to --from",
                Certainty::Undecided);
    } else if (is_set(address)) {
      fix("spec.clusterIP");
    }
    if (old_type == "LoadBalancer" && type == "LoadBalancer") {
      fix("spec.loadBalancerClass");
      if (before("spec.healthCheckNodePort") && after("spec.healthCheckNodePort")) {
        fix("spec.healthCheckNodePort");
      }
    }
  }

  /// A Secret's values in base64, as the API server stores them.
  static Labels data_of(const Document& document) {
    namespace base64 = boost::beast::detail::base64;
    Labels data;
    for (const char* part : {"data", "binaryData"}) {
      for (const YamlField& entry : document.root().at(part).parts()) {
        data[entry.key()] = entry.scalar();
      }
    }
    for (const YamlField& entry : document.root().at("stringData").parts()) {
      const std::string text = entry.scalar();
      std::string& encoded = data[entry.key()] = std::string(base64::encoded_size(text.size()), '\0');
      base64::encode(encoded.data(), text.data(), text.size());
    }
    return data;
  }

  void frozen_data() {
    if (!after("immutable").is_true()) {
      object_to(after("immutable"), "was true, and cannot be turned off");
    } else if (data_of(old_) != data_of(fresh_)) {
      object_to(after("immutable"), "is true, but the data changes; give the new data a new name");
    }
  }

  const Document& old_;
  const Document& fresh_;
  const std::vector<const Document*>& classes_;
  Objections& objections_;
};

}  // namespace

void validate_update(const Document& old, const std::vector<const Document*>& classes,
                     Objections& objections) {
  if (is_built_in(old) && is_built_in(objections.document())) {
    UpdateValidator(old, classes, objections).run();
  }
}

}  // namespace trawl::cluster::apply
