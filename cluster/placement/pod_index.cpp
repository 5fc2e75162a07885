#include "cluster/placement/pod_index.h"

#include <algorithm>
#include <iterator>
#include <numeric>

namespace trawl::cluster {
namespace {

using Indices = std::vector<std::size_t>;

bool contains(const std::vector<std::string>& texts, const std::string& text) {
  return std::ranges::find(texts, text) != texts.end();
}

void sort_unique(Indices& indices) {
  std::ranges::sort(indices);
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
}

bool is_in_scope(const PodTemplate& owner, const PodAffinityTerm& term, const PodTemplate& other) {
  const std::string& name_space = other.name_space;
  if (term.namespaces.empty() && !term.namespace_selector) {
    return name_space == owner.name_space;
  }
  return contains(term.namespaces, name_space) ||
         (term.namespace_selector && term.namespace_selector->matches(*other.namespace_labels));
}

/// The term's selector, with the requirements that the API server derives from the pod's own labels.
Selector merged_selector(const PodTemplate& owner, Selector selector, const PodAffinityTerm& term) {
  const auto require = [&](const std::string& key, Requirement::Operator op) {
    const auto own = owner.pod->labels.find(key);
    if (own != owner.pod->labels.end()) {
      selector.requirements.push_back({key, op, {own->second}});
    }
  };
  for (const std::string& key : term.match_label_keys) {
    require(key, Requirement::Operator::In);
  }
  for (const std::string& key : term.mismatch_label_keys) {
    if (key != owner.revision_label) {
      require(key, Requirement::Operator::NotIn);
    }
  }
  return selector;
}

}  // namespace

std::string revision_label(WorkloadKind kind) {
  if (kind == WorkloadKind::Deployment) {
    return "pod-template-hash";
  }
  if (kind == WorkloadKind::Rollout) {
    return rollout_hash_label;
  }
  const bool has_revisions = kind == WorkloadKind::StatefulSet || kind == WorkloadKind::DaemonSet;
  return has_revisions ? "controller-revision-hash" : "";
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

Revisions revisions_of(const PodTemplate& owner, const PodAffinityTerm& term) {
  const std::string& key = owner.revision_label;
  if (contains(term.match_label_keys, key)) {
    return Revisions::Same;
  }
  return contains(term.mismatch_label_keys, key) ? Revisions::Other : Revisions::All;
}

PodIndex::PodIndex(std::vector<PodTemplate> templates) : templates_(std::move(templates)) {
  for (std::size_t index = 0; index < templates_.size(); ++index) {
    const PodSpec& pod = *templates_[index].pod;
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
  std::size_t fewest = templates_.size();
  for (const Requirement& requirement : selector.requirements) {
    if (requirement.op != Requirement::Operator::In) {
      continue;
    }
    std::vector<const Indices*> lists;
    std::size_t count = 0;
    for (const std::string& value : requirement.values) {
      if (const auto found = by_label_.find({requirement.key, value}); found != by_label_.end()) {
        lists.push_back(&found->second);
        count += found->second.size();
      }
    }
    if (count < fewest) {
      fewest = count;
      narrowest = std::move(lists);
    }
  }
  Indices candidates;
  if (narrowest) {
    for (const Indices* list : *narrowest) {
      candidates.insert(candidates.end(), list->begin(), list->end());
    }
    sort_unique(candidates);
  } else {
    candidates.resize(templates_.size());
    std::iota(candidates.begin(), candidates.end(), 0);
  }
  std::erase_if(candidates,
                [&](std::size_t index) { return !selector.matches(templates_[index].pod->labels); });
  return candidates;
}

Indices PodIndex::selected(const DisruptionBudget& budget) const {
  if (!budget.selector) {
    return {};
  }
  Indices found = matching(*budget.selector);
  std::erase_if(found,
                [&](std::size_t index) { return templates_[index].name_space != budget.meta.name_space; });
  return found;
}

Indices PodIndex::selected(std::size_t owner, const PodAffinityTerm& term) const {
  if (!term.selector) {
    return {};
  }
  Indices found = matching(merged_selector(templates_[owner], *term.selector, term));
  std::erase_if(found,
                [&](std::size_t index) { return !is_in_scope(templates_[owner], term, templates_[index]); });
  return found;
}

Indices PodIndex::attracting(std::size_t owner) const {
  const std::vector<PodAffinityTerm>& terms = templates_[owner].pod->affinity;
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
  for (const HostPort& port : templates_[owner].pod->host_ports) {
    const auto clashes = [&](const HostPort& other) { return port.conflicts_with(other); };
    for (const std::size_t index : by_port_.at(port.port)) {
      if (std::ranges::any_of(templates_[index].pod->host_ports, clashes)) {
        found.push_back(index);
      }
    }
  }
  sort_unique(found);
  return found;
}

}  // namespace trawl::cluster
