#include "cluster/apply/needs.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cluster/apply/objections.h"
#include "cluster/manifests/groups/group.h"

namespace trawl::cluster::apply {
namespace {

class NeedCollector {
 public:
  explicit NeedCollector(const Document& document) : name_space_(document.meta.name_space) {}

  std::vector<Need> needs;

  void add(const std::string& kind, const YamlField& name, const std::string& key = "") {
    if (is_set(name)) {
      needs.push_back({{kind, name_space_, name.scalar()}, key, name.place()});
    }
  }

  void add_cluster_wide(const std::string& kind, const YamlField& name) {
    if (is_set(name)) {
      needs.push_back({{kind, "", name.scalar()}, "", name.place()});
    }
  }

  void add_pod(const YamlField& spec) {
    // Every namespace gets the default one.
    if (const YamlField account =
            spec.at(spec.at("serviceAccountName") ? "serviceAccountName" : "serviceAccount");
        account.scalar() != "default") {
      add("ServiceAccount", account);
    }
    add_cluster_wide("PriorityClass", spec.at("priorityClassName"));
    add_cluster_wide("RuntimeClass", spec.at("runtimeClassName"));
    std::set<std::string> mounted;
    for (const YamlField& container : containers_of(spec)) {
      add_environment(container);
      for (const YamlField& mount : container.at("volumeMounts").parts()) {
        mounted.insert(mount.at("name").scalar());
      }
    }
    for (const YamlField& volume : spec.at("volumes").parts()) {
      add("PersistentVolumeClaim", volume.at("persistentVolumeClaim.claimName"));
      if (mounted.contains(volume.at("name").scalar())) {
        add_files(volume, "secretName");
        for (const YamlField& source : volume.at("projected.sources").parts()) {
          add_files(source, "name");
        }
      }
    }
  }

 private:
  void add_data(const std::string& kind, const YamlField& reference, std::string_view name_field = "name") {
    if (reference.at("optional").is_true()) {
      return;
    }
    add(kind, reference.at(name_field), reference.at("key").scalar());
    for (const YamlField& item : reference.at("items").parts()) {
      add(kind, reference.at(name_field), item.at("key").scalar());
    }
  }

  void add_files(const YamlField& source, std::string_view secret_field) {
    add_data("Secret", source.at("secret"), secret_field);
    add_data("ConfigMap", source.at("configMap"));
  }

  void add_environment(const YamlField& container) {
    for (const YamlField& variable : container.at("env").parts()) {
      add_data("Secret", variable.at("valueFrom.secretKeyRef"));
      add_data("ConfigMap", variable.at("valueFrom.configMapKeyRef"));
    }
    for (const YamlField& source : container.at("envFrom").parts()) {
      add_data("Secret", source.at("secretRef"));
      add_data("ConfigMap", source.at("configMapRef"));
    }
  }

  std::string name_space_;
};

}  // namespace

std::vector<Need> needs_of(const Document& document) {
  NeedCollector collector(document);
  const YamlField spec = document.root().at("spec");
  collector.add_pod(pod_of(document).at("spec"));
  for (const YamlField& claim : spec.at("volumeClaimTemplates").parts()) {
    collector.add_cluster_wide("StorageClass", claim.at("spec.storageClassName"));
  }
  if (document.meta.kind == "PersistentVolumeClaim") {
    const bool names_volume = is_set(spec.at("volumeName"));
    collector.add_cluster_wide(names_volume ? "PersistentVolume" : "StorageClass",
                               spec.at(names_volume ? "volumeName" : "storageClassName"));
  } else if (document.meta.kind == "HorizontalPodAutoscaler") {
    collector.add(spec.at("scaleTargetRef.kind").scalar(), spec.at("scaleTargetRef.name"));
  }
  return std::move(collector.needs);
}

std::vector<ObjectName> products_of(const Document& document) {
  const Metadata& meta = document.meta;
  const YamlField spec = document.root().at("spec");
  std::vector<ObjectName> products = {name_of(meta)};
  if (meta.kind == "Certificate") {
    products.push_back({"Secret", meta.name_space, spec.at("secretName").scalar()});
  } else if (meta.kind == "ExternalSecret" || meta.kind == "SealedSecret") {
    products.push_back({"Secret", meta.name_space, spec.at("target.name").scalar(meta.name)});
  }
  // A pod of another workload is unlikely to mount the claim of a higher ordinal.
  constexpr double most_ordinals = 16;
  const double ordinals = std::min(spec.at("replicas").number().value_or(1), most_ordinals);
  for (const YamlField& claim : spec.at("volumeClaimTemplates").parts()) {
    for (int ordinal = 0; ordinal < ordinals; ++ordinal) {
      products.push_back({"PersistentVolumeClaim", meta.name_space,
                          fmt::format("{}-{}-{}", claim.at("metadata.name").scalar(), meta.name, ordinal)});
    }
  }
  return products;
}

std::vector<ObjectName> claims_used_by(const Document& document) {
  std::vector<ObjectName> claims;
  if (document.root().at("spec.replicas").number() == 0) {
    return claims;
  }
  // Custom resources that make pods mostly keep this name for the field.
  for (const YamlField& name :
       document.root().find_all([](std::string_view key) { return key == "claimName"; })) {
    claims.push_back({"PersistentVolumeClaim", document.meta.name_space, name.scalar()});
  }
  if (document.meta.kind == "StatefulSet") {
    std::ranges::move(products_of(document), std::back_inserter(claims));
  }
  return claims;
}

const Document* class_of(const Document& claim, const std::vector<const Document*>& classes) {
  const YamlField name = claim.root().at("spec.storageClassName");
  const auto found = std::find_if(classes.rbegin(), classes.rend(), [&](const Document* each) {
    const Labels& annotations = each->meta.annotations;
    const auto mark = annotations.find("storageclass.kubernetes.io/is-default-class");
    return name ? each->meta.name == name.scalar() : mark != annotations.end() && mark->second == "true";
  });
  return found == classes.rend() ? nullptr : *found;
}

}  // namespace trawl::cluster::apply
