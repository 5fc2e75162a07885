#include "cluster/objects/order.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <tuple>

#include "cluster/objects/field.h"
#include "cluster/objects/parsing.h"

namespace trawl::cluster {
namespace {

using Phase = ApplyStage::Phase;

constexpr const char* helm_hook = "helm.sh/hook";
constexpr const char* argo_hook = "argocd.argoproj.io/hook";
constexpr const char* argo_wave = "argocd.argoproj.io/sync-wave";

/// Helm's `InstallOrder`. Argo CD took its own from it. Other kinds come last.
int rank_of_kind(const std::string& kind) {
  constexpr std::string_view kinds =
      " PriorityClass Namespace NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy PodDisruptionBudget"
      " ServiceAccount Secret ConfigMap StorageClass PersistentVolume PersistentVolumeClaim"
      " CustomResourceDefinition ClusterRole ClusterRoleBinding Role RoleBinding Service DaemonSet Pod"
      " ReplicationController ReplicaSet Deployment HorizontalPodAutoscaler StatefulSet Job CronJob"
      " IngressClass Ingress APIService ";
  return static_cast<int>(std::min(kinds.find(" " + kind + " "), kinds.size()));
}

std::optional<int> number_in(const Metadata& meta, const std::string& annotation) {
  const auto found = meta.annotations.find(annotation);
  if (found == meta.annotations.end()) {
    return std::nullopt;
  }
  return parsed<int>(std::string_view(found->second).substr(found->second.starts_with('+') ? 1 : 0));
}

std::vector<ApplyStage> helm_stages(const Metadata& meta, Operation operation) {
  const std::set<std::string> events = listed_in(meta, helm_hook);
  const std::string event = operation == Operation::Install ? "install" : "upgrade";
  std::vector<ApplyStage> stages;
  for (const auto& [prefix, phase] : {std::pair("pre-", Phase::Before), {"post-", Phase::After}}) {
    if (events.contains(prefix + event)) {
      stages.push_back({phase, hook_weight(meta), meta.name, rank_of_kind(meta.kind)});
    }
  }
  return stages;
}

/// Argo CD runs Helm's hooks too, and cannot tell an install from an upgrade.
std::vector<ApplyStage> argo_stages(const Metadata& meta) {
  const int wave = number_in(meta, argo_wave).value_or(hook_weight(meta));
  if (!is_hook(meta, Installer::ArgoCd)) {
    return {{Phase::Main, wave}};
  }
  const std::set<std::string> events =
      listed_in(meta, meta.annotations.contains(argo_hook) ? argo_hook : helm_hook);
  const auto has_any = [&](std::initializer_list<const char*> names) {
    return std::ranges::any_of(names, [&](const char* name) { return events.contains(name); });
  };
  std::vector<ApplyStage> stages;
  if (has_any({"presync", "pre-install", "pre-upgrade"})) {
    stages.push_back({Phase::Before, wave});
  }
  if (has_any({"sync"})) {
    stages.push_back({Phase::Main, wave});
  }
  if (has_any({"postsync", "post-install", "post-upgrade"})) {
    stages.push_back({Phase::After, wave});
  }
  return stages;
}

Installer installer_of(const Objects& objects) {
  const auto any = [&](const auto& test) { return std::ranges::any_of(objects.documents, test); };
  if (any([](const Document& each) {
        return each.meta.annotations.contains(argo_hook) || each.meta.annotations.contains(argo_wave);
      })) {
    return Installer::ArgoCd;
  }
  const auto is_of_helm = [](const Document& each) {
    const YamlField labels = each.root().at("metadata.labels");
    return each.meta.annotations.contains(helm_hook) ||
           (labels.is_map() && labels["app.kubernetes.io/managed-by"].scalar() == "Helm");
  };
  return !objects.templates.empty() || any(is_of_helm) ? Installer::Helm : Installer::Kubectl;
}

}  // namespace

std::set<std::string> listed_in(const Metadata& meta, const std::string& annotation) {
  std::set<std::string> words;
  if (const auto found = meta.annotations.find(annotation); found != meta.annotations.end()) {
    boost::split(words, boost::to_lower_copy(found->second), boost::is_any_of(", \t\n"));
  }
  words.erase("");
  return words;
}

int hook_weight(const Metadata& meta) {
  return number_in(meta, "helm.sh/hook-weight").value_or(0);
}

bool is_hook(const Metadata& meta, Installer installer) {
  const std::set<std::string> events = listed_in(meta, helm_hook);
  if (installer == Installer::ArgoCd) {
    return meta.annotations.contains(argo_hook) || (!events.empty() && !events.contains("crd-install"));
  }
  return installer == Installer::Helm && !events.empty();
}

std::vector<ApplyStage> stages_of(const Metadata& meta, Installer installer, Operation operation) {
  if (installer == Installer::ArgoCd) {
    return argo_stages(meta);
  }
  return is_hook(meta, installer) ? helm_stages(meta, operation) : std::vector<ApplyStage>(1);
}

void settle_order(Objects& objects, std::optional<Installer> wanted) {
  const Installer installer = objects.installer = wanted ? *wanted : installer_of(objects);
  std::vector<std::tuple<ApplyStage, int, std::string, std::size_t>> turns;
  for (const Document& document : objects.documents) {
    const Metadata& meta = document.meta;
    const std::vector<ApplyStage> stages = stages_of(meta, installer, Operation::Upgrade);
    turns.emplace_back(stages.empty() ? ApplyStage() : stages.front(),
                       installer == Installer::Kubectl ? 0 : rank_of_kind(meta.kind),
                       installer == Installer::ArgoCd ? meta.name : "", turns.size());
  }
  std::ranges::sort(turns);
  std::set<ApplyStage> distinct = {ApplyStage()};
  for (const auto& turn : turns) {
    distinct.insert(std::get<ApplyStage>(turn));
  }
  const std::vector stages(distinct.begin(), distinct.end());
  for (std::size_t turn = 0; turn < turns.size(); ++turn) {
    Metadata& meta = objects.documents[std::get<std::size_t>(turns[turn])].meta;
    meta.apply_order = static_cast<int>(turn);
    meta.apply_stage = static_cast<int>(std::ranges::lower_bound(stages, std::get<ApplyStage>(turns[turn])) -
                                        std::ranges::lower_bound(stages, ApplyStage()));
  }
  const auto follow_documents = [&](auto& list) {
    for (auto& object : list) {
      const Metadata& written = objects.documents.at(object.meta.apply_order).meta;
      object.meta.apply_order = written.apply_order;
      object.meta.apply_stage = written.apply_stage;
    }
  };
  for_each_list(objects, follow_documents);
  follow_documents(objects.unusable);
}

}  // namespace trawl::cluster
