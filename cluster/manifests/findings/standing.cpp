// A finding is known by its rule and its workload, as in a baseline.
#include "cluster/manifests/findings/standing.h"

#include <algorithm>
#include <map>

#include "cluster/manifests/findings/interim_budgets.h"
#include "cluster/manifests/resolve/change.h"

namespace trawl::cluster {
namespace {

using scenarios::Rule;

const Finding* finding_in(const Judgement& judgement, const std::string& rule) {
  const auto found = std::ranges::find(judgement.findings, rule, &Finding::rule);
  return found == judgement.findings.end() ? nullptr : &*found;
}

bool is_never_healthy(const Judgement& judgement) {
  return finding_in(judgement, description_of(Rule::NeverReady).name) != nullptr ||
         finding_in(judgement, description_of(Rule::NeverSettles).name) != nullptr;
}

std::size_t rank_of(const Finding& finding) {
  return static_cast<std::size_t>(
      std::ranges::find(rule_descriptions(), finding.rule, &RuleDescription::name) -
      rule_descriptions().begin());
}

/// It waits for a pod that never became ready, and does not replace it.
bool may_wait_for_old_pod(const Workload& workload, const Judgement* before) {
  return workload.kind == WorkloadKind::StatefulSet && !workload.parallel && before != nullptr &&
         is_never_healthy(*before);
}

class Comparison {
 public:
  Comparison(const Objects& old, TrialsResult before) : before_(std::move(before)) {
    for (const auto& [position, judgement] : before_.judgements) {
      by_name_[name_of(old.workloads[position].meta)] = &judgement;
      has_unhealthy_workload_ |= is_never_healthy(judgement);
    }
  }

  void set_standings(const ObjectName& name, Judgement& judgement) const {
    for (Finding& finding : judgement.findings) {
      const Finding* earlier = old(name) == nullptr ? nullptr : finding_in(*old(name), finding.rule);
      const bool is_worse =
          earlier != nullptr && finding.always && !earlier->always && finding.scenario != earlier->scenario;
      finding.standing = earlier == nullptr || is_worse ? Standing::New : Standing::Existing;
    }
  }

  /// A failure of the apply itself was already there only if both releases have it by themselves.
  void add(Judgement during, const Workload& workload, Judgement& judgement) const {
    for (Finding& finding : during.findings) {
      if (const auto same = std::ranges::find(judgement.findings, finding.rule, &Finding::rule);
          same == judgement.findings.end()) {
        judgement.findings.push_back(std::move(finding));
      } else if (finding.always || !same->always) {
        finding.standing = same->standing;
        *same = std::move(finding);
      }
    }
    std::ranges::stable_sort(judgement.findings, {}, rank_of);
    for (NotChecked& entry : during.not_checked) {
      const auto is_known = [&](const NotChecked& other) {
        return other.rule == entry.rule && other.is_incomplete;
      };
      if (finding_in(judgement, entry.rule) != nullptr ||
          std::ranges::any_of(judgement.not_checked, is_known)) {
        continue;
      }
      // To mend a release that cannot run is no gap, and nor is what a finding has explained.
      if (entry.lacks_a_start && (has_unhealthy_workload_ || is_never_healthy(judgement))) {
        entry.is_incomplete = may_wait_for_old_pod(workload, old(name_of(workload.meta)));
        entry.reason +=
            entry.is_incomplete ? ", and an ordered StatefulSet replaces no pod while one is not ready" : "";
      }
      judgement.not_checked.push_back(std::move(entry));
    }
    std::ranges::move(during.models, std::back_inserter(judgement.models));
  }

  /// A lapse between two releases is a finding only if neither has it.
  void add_interim(Judgement interim, const Workload& workload, Judgement& judgement) const {
    const Judgement* before = old(name_of(workload.meta));
    const auto is_known = [&](const auto& entry) {
      return finding_in(judgement, entry.rule) != nullptr ||
             (before != nullptr && finding_in(*before, entry.rule) != nullptr);
    };
    std::erase_if(interim.findings, is_known);
    std::erase_if(interim.not_checked, is_known);
    add(std::move(interim), workload, judgement);
  }

  /// What was not decided again is not mended.
  [[nodiscard]] std::vector<Finding> mended(const Objects& objects, const TrialsResult& outcome) const {
    std::map<ObjectName, const Judgement*> now;
    for (const auto& [position, judgement] : outcome.judgements) {
      now[name_of(objects.workloads[position].meta)] = &judgement;
    }
    const auto is_gone = [&](const Finding& finding) {
      const auto leaves_it_open = [&](const NotChecked& entry) {
        return entry.object == finding.workload &&
               (entry.rule.empty() ? entry.is_incomplete : entry.rule == finding.rule);
      };
      const auto judged = now.find(finding.workload);
      return std::ranges::none_of(outcome.omissions, leaves_it_open) &&
             (judged == now.end() ||
              (finding_in(*judged->second, finding.rule) == nullptr && !is_never_healthy(*judged->second) &&
               std::ranges::none_of(judged->second->not_checked, leaves_it_open)));
    };
    std::vector<Finding> gone;
    for (const auto& [position, judgement] : before_.judgements) {
      std::ranges::copy_if(judgement.findings, std::back_inserter(gone), is_gone);
    }
    for (Finding& finding : gone) {
      finding.standing = Standing::Mended;
    }
    return gone;
  }

 private:
  [[nodiscard]] const Judgement* old(const ObjectName& name) const {
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? nullptr : found->second;
  }

  TrialsResult before_;
  std::map<ObjectName, const Judgement*> by_name_;
  bool has_unhealthy_workload_ = false;
};

}  // namespace

std::vector<Finding> judge_change(const Objects& objects, const std::vector<Rule>& rules,
                                  const ManifestOptions& options, const Deciders& deciders,
                                  TrialsResult& outcome) {
  const Comparison comparison(*options.old, try_all(*options.old, rules, options, deciders));
  for (auto& [position, judgement] : outcome.judgements) {
    comparison.set_standings(name_of(objects.workloads[position].meta), judgement);
  }
  for (auto& [position, during] : try_all(objects, rules, options, deciders, options.old).judgements) {
    if (const auto judged = outcome.judgements.find(position); judged != outcome.judgements.end()) {
      comparison.add(std::move(during), objects.workloads[position], judged->second);
    }
  }
  std::map<ObjectName, Judgement> interim = judge_interim_budgets(objects, rules, options, deciders);
  for (auto& [position, judgement] : outcome.judgements) {
    const Workload& workload = objects.workloads[position];
    if (const auto unread = std::ranges::find(options.old->unusable, name_of(workload.meta),
                                              [](const Unusable& each) { return name_of(each.meta); });
        unread != options.old->unusable.end() &&
        namesake_in(options.old->workloads, workload.meta) == nullptr) {
      judgement.not_checked.push_back(not_checked(
          workload.meta, "the rollout of this change was not judged, since its old self cannot be checked: " +
                             unread->reason));
    }
    comparison.add_interim(std::move(interim[name_of(workload.meta)]), workload, judgement);
  }
  return comparison.mended(objects, outcome);
}

}  // namespace trawl::cluster
