#include "cluster/manifests/screening.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

#include "cluster/manifests/quotas.h"
#include "cluster/manifests/scarcity.h"
#include "cluster/manifests/selection.h"
#include "cluster/manifests/storage.h"

namespace trawl::cluster {
namespace {

using Omissions = std::vector<NotChecked>;
/// For each member, why it cannot be checked, if it cannot.
using Exclusions = std::vector<std::optional<NotChecked>>;

NotChecked field_not_checked(const Metadata& meta, const UnmodelledField& field) {
  return not_checked(meta, fmt::format("{} is not modelled: {}", field.path, field.reason), field.place);
}

template <typename Object>
void list_fields(const std::vector<Object>& objects, Omissions& omissions) {
  for (const Object& object : objects) {
    for (const UnmodelledField& field : object.meta.unmodelled) {
      omissions.push_back(field_not_checked(object.meta, field));
    }
  }
}

void mark_singleton(const Objects& objects, const std::string& wanted, std::vector<Member>& members) {
  const auto is_wanted = [&](const Metadata& meta) {
    return lower_case(meta.kind + "/" + meta.name) == lower_case(wanted);
  };
  bool is_known = std::ranges::any_of(objects.unusable, is_wanted, &Unusable::meta);
  for (Member& member : members) {
    if (is_wanted(member.workload.meta)) {
      is_known = member.is_singleton = true;
    }
  }
  if (is_known) {
    return;
  }
  throw std::invalid_argument(fmt::format(
      "--singleton {} names no workload in the input; write KIND/NAME, as in Deployment/web", wanted));
}

std::vector<Member> members_of(const Objects& objects) {
  std::map<std::string, Labels> namespace_labels;
  for (const Metadata& name_space : objects.namespaces) {
    namespace_labels[name_space.name] = name_space.labels;
  }
  std::vector<Member> members;
  for (const Workload& workload : objects.workloads) {
    Member& member = members.emplace_back();
    member.position = members.size() - 1;
    member.workload = workload;
    add_controller_labels(member.workload);
    member.namespace_labels = namespace_labels[workload.meta.name_space];
    member.namespace_labels["kubernetes.io/metadata.name"] = workload.meta.name_space;
    const auto annotation = workload.meta.annotations.find("trawl/singleton");
    member.is_singleton = annotation != workload.meta.annotations.end() && annotation->second == "true";
  }
  return members;
}

bool is_scalable(WorkloadKind kind) {
  return kind == WorkloadKind::Deployment || kind == WorkloadKind::StatefulSet ||
         kind == WorkloadKind::ReplicaSet || kind == WorkloadKind::ReplicationController;
}

class Screen {
 public:
  Screen(const Objects& objects, const Cluster& cluster, std::vector<Member>& members, Omissions& omissions)
      : objects_(objects), cluster_(cluster), members_(members), omissions_(omissions), index_(templates_of(members)) {
    for (const Member& member : members) {
      positions_[name_of(member.workload.meta)] = member.position;
    }
    for (const Member& member : members) {
      exclusions_.push_back(exclusion_of(member));
    }
    while (exclude_the_unattracted()) {
    }
  }

  void attach_autoscalers() {
    for (const Autoscaler& autoscaler : objects_.autoscalers) {
      const auto omit = [&](const char* why) {
        const std::string reason =
            fmt::format("its target, {} {}, {}", autoscaler.target_kind, autoscaler.target_name, why);
        omissions_.push_back(not_checked(autoscaler.meta, reason));
      };
      const auto target =
          positions_.find({autoscaler.target_kind, autoscaler.meta.name_space, autoscaler.target_name});
      if (target == positions_.end()) {
        omit("is not in the input");
      } else if (exclusions_[target->second]) {
        omit("was not checked");
      } else if (!is_scalable(members_[target->second].workload.kind)) {
        omit("cannot be scaled");
      } else if (members_[target->second].workload.replicas == 0) {
        omit("has 0 replicas, which turns autoscaling off");
      } else {
        members_[target->second].autoscalers.push_back(autoscaler);
      }
    }
  }

  std::vector<DisruptionBudget> usable_budgets() {
    std::vector<DisruptionBudget> usable;
    for (const DisruptionBudget& budget : objects_.budgets) {
      std::vector<std::size_t> covered = index_.selected(budget);
      std::erase_if(covered, [&](std::size_t index) {
        const Workload& workload = members_[index].workload;
        return is_stand_in(workload) || is_idle_hook(workload.meta) || workload.job.suspended;
      });
      const std::string reason = why_unusable(budget, covered);
      if (reason.empty()) {
        usable.push_back(budget);
        continue;
      }
      omissions_.push_back(not_checked(budget.meta, reason));
      for (const std::size_t index : covered) {
        const std::string why = fmt::format("its budget {} was not checked", budget.meta.name);
        members_[index].undecidable.emplace(scenarios::Rule::DrainBlocked, why);
        members_[index].undecidable.emplace(scenarios::Rule::Outage, why);
      }
    }
    return usable;
  }

  std::vector<Member> admitted() {
    std::vector<Member> kept;
    for (const Member& member : members_) {
      if (const auto& exclusion = exclusions_[member.position]) {
        omissions_.push_back(*exclusion);
        continue;
      }
      list_open_fields(member);
      kept.push_back(member);
    }
    return kept;
  }

 private:
  /// Whether its pods are over, or are those of another workload of the input, as in a dump.
  [[nodiscard]] bool is_stand_in(const Workload& workload) const {
    const Metadata& meta = workload.meta;
    return workload.finished || positions_.contains({meta.owner_kind, meta.name_space, meta.owner_name});
  }

  [[nodiscard]] std::optional<NotChecked> exclusion_of(const Member& member) const {
    const Workload& workload = member.workload;
    const Metadata& meta = workload.meta;
    if (workload.finished) {
      return not_checked(meta, "its status says that it has finished");
    }
    if (is_stand_in(workload) || (workload.kind == WorkloadKind::Pod && !meta.owner_kind.empty())) {
      return not_checked(meta, fmt::format("it is managed by {} {}", meta.owner_kind, meta.owner_name));
    }
    if (is_idle_hook(meta)) {
      return not_checked(meta, "it is a Helm hook that an install or an upgrade does not run");
    }
    if (workload.job.suspended) {
      return not_checked(meta, "it is suspended, and runs no pods");
    }
    const auto decisive = std::ranges::find_if(meta.unmodelled, &UnmodelledField::decisive);
    if (decisive != meta.unmodelled.end()) {
      return field_not_checked(meta, *decisive);
    }
    if (auto unknown = unknown_placement(member, cluster_)) {
      return unknown;
    }
    return unknown_pods(workload);
  }

  [[nodiscard]] static std::optional<NotChecked> unknown_pods(const Workload& workload) {
    std::vector<PodAffinityTerm> terms = workload.pod.affinity;
    terms.insert(terms.end(), workload.pod.anti_affinity.begin(), workload.pod.anti_affinity.end());
    for (const SpreadConstraint& spread : workload.pod.spread) {
      terms.push_back(as_term(spread));
    }
    for (const PodAffinityTerm& term : terms) {
      std::string key = per_pod_key(term.selector, term.match_label_keys);
      if (key.empty()) {
        key = per_pod_key(term.selector, term.mismatch_label_keys);
      }
      if (key.empty()) {
        continue;
      }
      const std::string reason = fmt::format("it selects single pods by {}, which is not modelled", key);
      return not_checked(workload.meta, reason, term.place);
    }
    return std::nullopt;
  }

  /// Returns whether it excluded any, since others may have needed those in turn.
  bool exclude_the_unattracted() {
    bool has_excluded = false;
    for (const Member& member : members_) {
      const std::vector<PodAffinityTerm>& terms = member.workload.pod.affinity;
      if (terms.empty() || exclusions_[member.position]) {
        continue;
      }
      const auto is_checked = [&](std::size_t index) { return !exclusions_[index]; };
      if (std::ranges::any_of(index_.attracting(member.position), is_checked)) {
        continue;
      }
      exclusions_[member.position] =
          not_checked(member.workload.meta, "its pod affinity needs pods that no checked workload makes",
                      terms.front().place);
      has_excluded = true;
    }
    return has_excluded;
  }

  [[nodiscard]] std::string why_unusable(const DisruptionBudget& budget,
                                         const std::vector<std::size_t>& covered) const {
    if (const std::string key = per_pod_key(budget.selector); !key.empty()) {
      return fmt::format("it selects single pods by {}, which is not modelled", key);
    }
    if (covered.empty()) {
      return "it selects the pods of no workload in the input";
    }
    for (const std::size_t index : covered) {
      if (!exclusions_[index]) {
        continue;
      }
      return fmt::format("it covers {}, which was not checked", title_of(members_[index].workload.meta));
    }
    return "";
  }

  void list_open_fields(const Member& member) {
    const Workload& workload = member.workload;
    for (const UnmodelledField& field : workload.meta.unmodelled) {
      omissions_.push_back(field_not_checked(workload.meta, field));
    }
    if (workload.paused) {
      omissions_.push_back(
          not_checked(workload.meta,
                      "it was taken to be paused once it runs; if it is created paused, it makes no pods"));
    }
  }

  const Objects& objects_;
  const Cluster& cluster_;
  std::vector<Member>& members_;
  Omissions& omissions_;
  PodIndex index_;
  std::map<ObjectName, std::size_t> positions_;
  Exclusions exclusions_;
};

void list_other_objects(const Objects& objects, Omissions& omissions) {
  for (const Unusable& object : objects.unusable) {
    omissions.push_back(not_checked(object.meta, object.reason));
  }
  for (const Metadata& range : objects.limit_ranges) {
    omissions.push_back(not_checked(range, "its default requests and its bounds are not modelled"));
  }
  list_fields(objects.budgets, omissions);
  list_fields(objects.autoscalers, omissions);
  list_fields(objects.quotas, omissions);
  list_fields(objects.claims, omissions);
  list_fields(objects.volumes, omissions);
  list_fields(objects.storage_classes, omissions);
  list_fields(objects.nodes, omissions);
}

}  // namespace

Group screen(const Objects& objects, const Cluster& cluster, const std::vector<std::string>& singletons,
             std::vector<NotChecked>& omissions) {
  std::vector<Member> members = members_of(objects);
  for (const std::string& singleton : singletons) {
    mark_singleton(objects, singleton, members);
  }
  list_other_objects(objects, omissions);
  resolve_storage(objects, members, omissions);

  Screen screening(objects, cluster, members, omissions);
  screening.attach_autoscalers();
  Group all;
  all.budgets = screening.usable_budgets();
  all.members = screening.admitted();
  all.quotas = tight_quotas(objects, all.members, cluster, omissions);
  all.scarce = scarce_resources(all.members, cluster);
  part_crowd(all, cluster, omissions);
  return all;
}

}  // namespace trawl::cluster
