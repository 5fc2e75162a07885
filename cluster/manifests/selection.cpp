#include "cluster/manifests/selection.h"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <set>

namespace trawl::cluster {
namespace {

using Indices = std::vector<std::size_t>;

/// Empty for the kinds that have no revisions.
std::string revision_label(const Workload& workload) {
  if (workload.kind == WorkloadKind::Deployment) {
    return "pod-template-hash";
  }
  const bool has_revisions =
      workload.kind == WorkloadKind::StatefulSet || workload.kind == WorkloadKind::DaemonSet;
  return has_revisions ? "controller-revision-hash" : "";
}

bool contains(const std::vector<std::string>& texts, const std::string& text) {
  return std::ranges::find(texts, text) != texts.end();
}

void sort_unique(Indices& indices) {
  std::ranges::sort(indices);
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
}

bool is_in_scope(const Member& owner, const PodAffinityTerm& term, const Member& other) {
  const std::string& name_space = other.workload.meta.name_space;
  if (term.namespaces.empty() && !term.namespace_selector) {
    return name_space == owner.workload.meta.name_space;
  }
  return contains(term.namespaces, name_space) ||
         (term.namespace_selector && term.namespace_selector->matches(other.namespace_labels));
}

/// The term's selector, with the requirements that the API server derives from the pod's own labels.
Selector merged_selector(const Workload& owner, Selector selector, const PodAffinityTerm& term) {
  const auto require = [&](const std::string& key, Requirement::Operator op) {
    const auto own = owner.pod.labels.find(key);
    if (own != owner.pod.labels.end()) {
      selector.requirements.push_back({key, op, {own->second}});
    }
  };
  for (const std::string& key : term.match_label_keys) {
    require(key, Requirement::Operator::In);
  }
  for (const std::string& key : term.mismatch_label_keys) {
    if (key != revision_label(owner)) {
      require(key, Requirement::Operator::NotIn);
    }
  }
  return selector;
}

}  // namespace

void add_controller_labels(Workload& workload) {
  Labels& labels = workload.pod.labels;
  const std::string unique = workload.meta.name_space + "/" + title_of(workload.meta);
  if (const std::string key = revision_label(workload); !key.empty()) {
    labels[key] = unique;
  }
  if (workload.kind != WorkloadKind::Job && workload.kind != WorkloadKind::CronJob) {
    return;
  }
  for (const std::string prefix : {"", "batch.kubernetes.io/"}) {
    labels.emplace(prefix + "job-name", workload.kind == WorkloadKind::Job ? workload.meta.name : unique);
    labels.emplace(prefix + "controller-uid", unique);
  }
}

std::string per_pod_key(const std::optional<Selector>& selector, const std::vector<std::string>& more_keys) {
  static const std::set<std::string> per_pod = {"statefulset.kubernetes.io/pod-name",
                                                "apps.kubernetes.io/pod-index",
                                                "batch.kubernetes.io/job-completion-index"};
  if (!selector) {
    return "";
  }
  for (const Requirement& requirement : selector->requirements) {
    if (per_pod.contains(requirement.key)) {
      return requirement.key;
    }
  }
  for (const std::string& key : more_keys) {
    if (per_pod.contains(key)) {
      return key;
    }
  }
  return "";
}

PodAffinityTerm as_term(const SpreadConstraint& spread) {
  PodAffinityTerm term;
  // Unlike affinity, a spread constraint counts no pods if its selector is empty.
  if (spread.selector && (!spread.selector->requirements.empty() || !spread.match_label_keys.empty())) {
    term.selector = spread.selector;
  }
  term.topology_key = spread.topology_key;
  term.match_label_keys = spread.match_label_keys;
  term.place = spread.place;
  return term;
}

scenarios::Revisions revisions_of(const Workload& owner, const PodAffinityTerm& term) {
  const std::string key = revision_label(owner);
  if (contains(term.match_label_keys, key)) {
    return scenarios::Revisions::Same;
  }
  return contains(term.mismatch_label_keys, key) ? scenarios::Revisions::Other : scenarios::Revisions::All;
}

PodIndex::PodIndex(const std::vector<Member>& members) : members_(members) {
  for (std::size_t index = 0; index < members.size(); ++index) {
    const PodSpec& pod = members[index].workload.pod;
    for (const auto& [key, value] : pod.labels) {
      by_label_[{key, value}].push_back(index);
    }
    for (const HostPort& port : pod.host_ports) {
      by_port_[port.port].push_back(index);
    }
  }
}

Indices PodIndex::matching(const Selector& selector) const {
  std::optional<std::vector<const Indices*>> narrowest;
  std::size_t fewest = members_.size();
  for (const Requirement& requirement : selector.requirements) {
    if (requirement.op != Requirement::Operator::In) {
      continue;
    }
    std::vector<const Indices*> lists;
    std::size_t count = 0;
    for (const std::string& value : requirement.values) {
      const auto found = by_label_.find({requirement.key, value});
      if (found == by_label_.end()) {
        continue;
      }
      lists.push_back(&found->second);
      count += found->second.size();
    }
    if (count >= fewest) {
      continue;
    }
    fewest = count;
    narrowest = std::move(lists);
  }
  Indices candidates;
  if (narrowest) {
    for (const Indices* list : *narrowest) {
      candidates.insert(candidates.end(), list->begin(), list->end());
    }
    sort_unique(candidates);
  } else {
    candidates.resize(members_.size());
    std::iota(candidates.begin(), candidates.end(), 0);
  }
  std::erase_if(candidates,
                [&](std::size_t index) { return !selector.matches(members_[index].workload.pod.labels); });
  return candidates;
}

Indices PodIndex::selected(const DisruptionBudget& budget) const {
  if (!budget.selector) {
    return {};
  }
  Indices found = matching(*budget.selector);
  std::erase_if(found, [&](std::size_t index) {
    return members_[index].workload.meta.name_space != budget.meta.name_space;
  });
  return found;
}

Indices PodIndex::selected(std::size_t owner, const PodAffinityTerm& term) const {
  if (!term.selector) {
    return {};
  }
  Indices found = matching(merged_selector(members_[owner].workload, *term.selector, term));
  std::erase_if(found,
                [&](std::size_t index) { return !is_in_scope(members_[owner], term, members_[index]); });
  return found;
}

Indices PodIndex::attracting(std::size_t owner) const {
  const std::vector<PodAffinityTerm>& terms = members_[owner].workload.pod.affinity;
  if (terms.empty()) {
    return {};
  }
  Indices common = selected(owner, terms.front());
  for (const PodAffinityTerm& term : terms) {
    Indices both;
    std::ranges::set_intersection(common, selected(owner, term), std::back_inserter(both));
    common = std::move(both);
  }
  return common;
}

Indices PodIndex::port_clashes(std::size_t owner) const {
  Indices found;
  for (const HostPort& port : members_[owner].workload.pod.host_ports) {
    const auto clashes = [&](const HostPort& other) { return port.conflicts_with(other); };
    for (const std::size_t index : by_port_.at(port.port)) {
      if (std::ranges::any_of(members_[index].workload.pod.host_ports, clashes)) {
        found.push_back(index);
      }
    }
  }
  sort_unique(found);
  return found;
}

}  // namespace trawl::cluster
