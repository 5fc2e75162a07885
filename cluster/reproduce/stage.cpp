#include "cluster/reproduce/stage.h"

#include <algorithm>

#include "cluster/reproduce/change.h"

namespace trawl::cluster::reproduce {
namespace {

bool scales(const Autoscaler& autoscaler, const Metadata& target) {
  return autoscaler.meta.name_space == target.name_space && autoscaler.target_kind == target.kind &&
         autoscaler.target_name == target.name;
}

bool may_bind(const Volume& volume, const Claim& claim, const std::string& class_name) {
  if (!claim.volume_name.empty()) {
    return claim.volume_name == volume.meta.name;
  }
  const bool is_reserved =
      volume.claim_name == claim.meta.name && volume.claim_namespace == claim.meta.name_space;
  return is_reserved || volume.storage_class == class_name;
}

void add_workloads(Stage& stage, const Objects& old) {
  const Finding& finding = stage.finding;
  for (const Workload& workload : stage.input.workloads) {
    const ObjectName name = name_of(workload.meta);
    if (name == finding.workload) {
      stage.workloads.insert(stage.workloads.begin(), workload);
    } else if (std::ranges::count(finding.companions, name) != 0) {
      stage.workloads.push_back(workload);
    }
  }
  for (const Workload& workload : old.workloads) {
    const auto is_its_successor = [&](const Workload& each) {
      return name_of(each.meta) == name_of(workload.meta);
    };
    if (std::ranges::count(finding.companions, name_of(workload.meta)) != 0 &&
        std::ranges::none_of(stage.workloads, is_its_successor)) {
      stage.workloads.push_back(workload);
    }
  }
  for (const Workload& workload : stage.workloads) {
    if (std::ranges::count(stage.namespaces, workload.meta.name_space) == 0) {
      stage.namespaces.push_back(workload.meta.name_space);
    }
  }
}

/// Stand-ins make no load, so an autoscaler is replaced by the size that it chose, unless it is the story.
void set_sizes(Stage& stage) {
  for (Workload& workload : stage.workloads) {
    const bool is_subject = &workload == &stage.workloads.front();
    for (const Autoscaler& autoscaler : stage.input.autoscalers) {
      if (!scales(autoscaler, workload.meta)) {
        continue;
      }
      if (is_subject && stage.finding.rule == "never-settles") {
        stage.autoscalers.push_back(&autoscaler);
      } else {
        int size = is_subject ? stage.finding.replicas : workload.replicas;
        for (const auto& [name, replicas] : stage.finding.resized) {
          size = name == name_of(workload.meta) ? replicas : size;
        }
        workload.replicas = std::clamp(size, autoscaler.min_replicas, autoscaler.max_replicas);
      }
    }
  }
}

template <typename Object, typename Test>
std::vector<const Object*> needed(const std::vector<Object>& objects, const Stage& stage, Test is_needed_by) {
  std::vector<const Object*> result;
  for (const Object& object : objects) {
    const auto needs = [&](const Workload& workload) {
      return workload.meta.name_space == object.meta.name_space && is_needed_by(object, workload);
    };
    if (std::ranges::any_of(stage.workloads, needs)) {
      result.push_back(&object);
    }
  }
  return result;
}

void add_volumes(Stage& stage) {
  const std::vector<const Claim*> claims = stage.all_claims();
  for (const Volume& volume : stage.input.volumes) {
    const auto wants = [&](const Claim* claim) {
      const Storage storage = stage.storage_of(*claim);
      return storage.is_static && may_bind(volume, *claim, storage.class_name);
    };
    if (std::ranges::any_of(claims, wants)) {
      stage.volumes.push_back(&volume);
    }
  }
}

void add_keys(const Selector& selector, std::set<std::string>& keys) {
  for (const Requirement& requirement : selector.requirements) {
    keys.insert(requirement.key);
  }
}

void add_keys(const std::optional<std::vector<NodeTerm>>& terms, std::set<std::string>& keys) {
  for (const NodeTerm& term : terms.value_or(std::vector<NodeTerm>())) {
    add_keys(term.labels, keys);
  }
}

}  // namespace

bool Stage::has_quotas() const {
  return !quotas.empty() ||
         std::ranges::any_of(steps, [](const ChangeStep& step) { return step.quota != nullptr; });
}

bool Stage::counts_survivors() const {
  return finding.rule == "below-minimum" && (finding.scenario == scenarios::Scenario::NodeLoss ||
                                             finding.scenario == scenarios::Scenario::ZoneLoss);
}

bool Stage::rolls(std::size_t workload) const {
  return first[workload] && first[workload]->template_digest != workloads[workload].template_digest;
}

std::vector<const Claim*> Stage::all_claims() const {
  std::vector<const Claim*> all = claims;
  for (const Workload& workload : workloads) {
    for (const auto* templates : {&workload.claim_templates, &workload.pod.ephemeral_claims}) {
      std::ranges::transform(*templates, std::back_inserter(all), [](const Claim& claim) { return &claim; });
    }
  }
  return all;
}

Storage Stage::storage_of(const Claim& claim) const {
  Storage storage{.class_name = claim.storage_class.value_or(""),
                  .waits_for_consumer = claim.storage_class != ""};
  for (const StorageClass& candidate : input.storage_classes) {
    if (claim.storage_class ? candidate.meta.name == *claim.storage_class : candidate.is_default) {
      storage = {candidate.meta.name, candidate.waits_for_consumer};
    }
  }
  storage.is_static = std::ranges::any_of(input.volumes, [&](const Volume& volume) {
    return volume.node_affinity && may_bind(volume, claim, storage.class_name);
  });
  // A class that is not in the input binds at first use.
  storage.waits_for_consumer |= !storage.is_static && storage.class_name.empty();
  return storage;
}

std::set<std::string> Stage::node_label_keys() const {
  std::set<std::string> keys;
  if (finding.scenario == scenarios::Scenario::ZoneLoss) {
    keys.insert(zone_label);
  }
  std::vector<const PodSpec*> pods;
  for (std::size_t index = 0; index < workloads.size(); ++index) {
    pods.insert(pods.end(),
                {&workloads[index].pod, first[index] ? &first[index]->pod : &workloads[index].pod});
  }
  for (const PodSpec* each : pods) {
    const PodSpec& pod = *each;
    add_keys(pod.node_selector, keys);
    add_keys(pod.node_affinity, keys);
    const auto into_keys = std::inserter(keys, keys.end());
    std::ranges::transform(pod.affinity, into_keys, &PodAffinityTerm::topology_key);
    std::ranges::transform(pod.anti_affinity, into_keys, &PodAffinityTerm::topology_key);
    std::ranges::transform(pod.spread, into_keys, &SpreadConstraint::topology_key);
  }
  for (const Volume* volume : volumes) {
    add_keys(volume->node_affinity, keys);
  }
  for (const Claim* claim : all_claims()) {
    const Storage storage = storage_of(*claim);
    const auto is_its_class = [&](const StorageClass& each) { return each.meta.name == storage.class_name; };
    if (!storage.is_static && std::ranges::any_of(input.storage_classes, is_its_class)) {
      keys.insert(zone_label);
    }
  }
  return keys;
}

Stage stage_for(const Finding& finding, const Objects& objects, const Objects& old,
                const ManifestOptions& options) {
  Stage stage{finding, objects,
              objects.nodes.empty() ? default_cluster(options.nodes) : Cluster{objects.nodes}};
  for (Node& node : stage.cluster.nodes) {
    for (const auto& [key, value] : finding.pool_labels) {
      node.meta.labels[key] = value;
    }
  }
  add_workloads(stage, old);
  set_sizes(stage);
  stage.quotas = needed(objects.quotas, stage, [](const Quota&, const Workload&) { return true; });
  stage.budgets =
      needed(objects.budgets, stage, [](const DisruptionBudget& budget, const Workload& workload) {
        return budget.selector && budget.selector->matches(workload.pod.labels);
      });
  stage.claims = needed(objects.claims, stage, [](const Claim& claim, const Workload& workload) {
    return std::ranges::count(workload.pod.claims, claim.meta.name, &ClaimUse::claim_name) != 0;
  });
  add_volumes(stage);
  stage.first.assign(stage.workloads.begin(), stage.workloads.end());
  if (finding.rule == "scale-reset") {
    stage_reset(stage);
  } else if (finding.scenario == scenarios::Scenario::Change) {
    stage_change(stage, old, needed(old.quotas, stage, [](const Quota&, const Workload&) { return true; }));
  }
  return stage;
}

}  // namespace trawl::cluster::reproduce
