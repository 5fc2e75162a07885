#include "cluster/manifests/resolve/pools.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <charconv>
#include <set>
#include <stdexcept>

#include "cluster/manifests/groups/selection.h"

namespace trawl::cluster {
namespace {

using Operator = Requirement::Operator;
using Requirements = std::vector<Requirement>;
/// A node must meet all the requirements of one of them.
using Needs = std::vector<Requirements>;
using Ties = boost::disjoint_sets_with_storage<>;

/// Drivers and older releases have labels of their own for the zone.
bool is_zone_key(const std::string& key) {
  return key.ends_with("/zone");
}

/// Values that are worth trying for a label.
std::vector<std::string> values_to_try(const Requirements& requirements) {
  const auto listed = std::ranges::find(requirements, Operator::In, &Requirement::op);
  if (listed != requirements.end()) {
    return listed->values;
  }
  std::vector<std::string> values;
  for (const Requirement& requirement : requirements) {
    std::int64_t bound = 0;
    if (requirement.op == Operator::Greater || requirement.op == Operator::Less) {
      const std::string text = requirement.values.empty() ? "" : requirement.values.front();
      std::from_chars(text.data(), text.data() + text.size(), bound);
      bound = std::clamp(bound, INT64_MIN + 1, INT64_MAX - 1);
      values.push_back(std::to_string(bound + (requirement.op == Operator::Greater ? 1 : -1)));
    }
  }
  return values.empty() ? std::vector<std::string>{"other"} : values;
}

/// How a node must differ from a default one to meet them all. Nothing if they contradict each other.
std::optional<NodeShape> shape_for(const Requirements& requirements) {
  std::map<std::string, Requirements> by_key;
  for (const Requirement& requirement : requirements) {
    by_key[requirement.key].push_back(requirement);
  }
  // The default names and zones are made up, so no requirement can mean them.
  Labels usual = platform_labels();
  usual[hostname_label] = usual[zone_label] = "(made up)";
  NodeShape shape;
  for (const auto& [key, on_key] : by_key) {
    const Selector selector{on_key};
    if (selector.matches(usual)) {
      continue;
    }
    std::vector<std::string> values = values_to_try(on_key);
    std::erase_if(values, [&](const std::string& value) { return !selector.matches({{key, value}}); });
    if (values.empty() && (key == hostname_label || !selector.matches({}))) {
      return std::nullopt;
    }
    shape[key] = std::move(values);
  }
  for (const auto& [key, values] : NodeShape(shape)) {
    if (is_zone_key(key) && !values.empty()) {
      shape.emplace(zone_label, values);
    }
  }
  return shape;
}

/// What meets both, or else what meets the first: then the search shows that the two conflict.
Needs jointly(const Needs& first, const Needs& second) {
  constexpr std::size_t most_alternatives = 1000;
  Needs both;
  for (const Requirements& one : first) {
    for (std::size_t index = 0; index < second.size() && both.size() < most_alternatives; ++index) {
      Requirements all = one;
      all.insert(all.end(), second[index].begin(), second[index].end());
      if (shape_for(all)) {
        both.push_back(std::move(all));
      }
    }
  }
  return both.empty() ? first : both;
}

Needs needs_of(const std::vector<NodeTerm>& terms) {
  Needs needs;
  for (const NodeTerm& term : terms) {
    Requirements all = term.labels.requirements;
    for (Requirement field : term.fields.requirements) {
      field.key = hostname_label;
      all.push_back(std::move(field));
    }
    if (!all.empty()) {
      needs.push_back(std::move(all));
    }
  }
  return needs;
}

Needs needs_of(const Member& member) {
  const PodSpec& pod = member.workload.pod;
  Needs needs = {{}};
  if (!pod.node_name.empty()) {
    needs = {{{hostname_label, Operator::In, {pod.node_name}}}};
  }
  needs = jointly(needs, {pod.node_selector.requirements});
  if (pod.node_affinity) {
    needs = jointly(needs, needs_of(*pod.node_affinity));
  }
  for (const Mount& mount : member.mounts) {
    if (mount.reach) {
      needs = jointly(needs, needs_of(*mount.reach));
    }
  }
  return needs;
}

bool suits_default_nodes(const Needs& needs) {
  return std::ranges::any_of(needs, [](const Requirements& all) { return shape_for(all) == NodeShape(); });
}

/// Those that someone put on nodes to keep other pods off, as opposed to the signs of a node's health.
std::vector<Taint> taints_tolerated_by(const PodSpec& pod) {
  std::vector<Taint> taints;
  for (const Toleration& toleration : pod.tolerations) {
    if (!toleration.key.empty() && !toleration.key.starts_with("node.") && !toleration.seconds &&
        toleration.effect != TaintEffect::PreferNoSchedule) {
      taints.push_back(
          {toleration.key, toleration.value, toleration.effect.value_or(TaintEffect::NoSchedule)});
    }
  }
  return taints;
}

class PoolPlanner {
 public:
  explicit PoolPlanner(std::vector<Member>& members)
      : members_(members), ties_(members.size()), homes_(members.size()) {
    for (const Member& member : members) {
      needs_.push_back(needs_of(member));
    }
    tie_members();
  }

  Layout plan() && {
    std::map<std::size_t, int> sizes;
    for (std::size_t index = 0; index < members_.size(); ++index) {
      ++sizes[ties_.find_set(index)];
    }
    // The default nodes come first. Apart from others, a tainted pool is no different from them.
    std::vector<std::size_t> others;
    for (std::size_t index = 0; index < members_.size(); ++index) {
      const bool is_apart = sizes[ties_.find_set(index)] == 1 || taints_tolerated_by(pod(index)).empty();
      if (suits_default_nodes(needs_[index]) && is_apart) {
        homes_[index] = {add_pool(Pool(), index)};
      } else {
        others.push_back(index);
      }
    }
    if (members_.empty() || std::ranges::any_of(members_, minds_other_nodes)) {
      layout_.pools.resize(1);
    }
    for (const std::size_t index : others) {
      add_homes(index);
    }
    confine_members();
    return std::move(layout_);
  }

 private:
  [[nodiscard]] const PodSpec& pod(std::size_t index) const { return members_[index].workload.pod; }

  /// Whether nodes on which it cannot run still bear on it.
  static bool minds_other_nodes(const Member& member) {
    return std::ranges::any_of(member.mounts,
                               [](const Mount& mount) { return mount.is_placed_early && !mount.reach; }) ||
           !std::ranges::all_of(member.workload.pod.spread, &SpreadConstraint::honor_node_affinity);
  }

  void tie(std::size_t one, const std::vector<std::size_t>& others) {
    for (const std::size_t other : others) {
      ties_.union_set(one, other);
    }
  }

  /// Pods that must be together are taken to have nodes that suit them both.
  void bring_together(std::size_t one, std::size_t other) {
    ties_.union_set(one, other);
    if (one != other && !suits_default_nodes(needs_[one]) && !suits_default_nodes(needs_[other])) {
      const Needs own = std::exchange(needs_[one], jointly(needs_[one], needs_[other]));
      needs_[other] = jointly(needs_[other], own);
    }
  }

  void tie_members() {
    const PodIndex pods(templates_of(members_));
    std::map<std::pair<std::string, std::string>, std::size_t> first_users;
    for (std::size_t index = 0; index < members_.size(); ++index) {
      tie(index, pods.port_clashes(index));
      for (const PodAffinityTerm& term : pod(index).anti_affinity) {
        tie(index, pods.selected(index, term));
      }
      for (const SpreadConstraint& spread : pod(index).spread) {
        tie(index, pods.selected(index, as_term(spread)));
      }
      const std::vector<std::size_t> attracting = pods.attracting(index);
      tie(index, attracting);
      if (!attracting.empty()) {
        bring_together(index, attracting.front());
      }
      for (const Mount& mount : members_[index].mounts) {
        if (!mount.is_per_ordinal &&
            (mount.access != scenarios::Access::ManyNodes || !mount.topology_key.empty())) {
          const std::string& name_space = members_[index].workload.meta.name_space;
          bring_together(index, first_users.try_emplace({name_space, mount.claim}, index).first->second);
        }
      }
    }
  }

  /// Returns the value of its `pool_label`. A pool keeps only the taints that all its workloads tolerate.
  std::string add_pool(Pool wanted, std::size_t user) {
    const auto is_untolerated = [&](const Taint& taint) { return !tolerates(pod(user), taint); };
    const bool has_labels = wanted.shapes != Pool().shapes;
    const auto is_same = [&](const Pool& pool) {
      return pool.shapes == wanted.shapes &&
             (has_labels || (pool.taints.empty() == wanted.taints.empty() &&
                             std::ranges::none_of(pool.taints, is_untolerated)));
    };
    auto pool = std::ranges::find_if(layout_.pools, is_same);
    if (pool == layout_.pools.end()) {
      pool = layout_.pools.insert(pool, std::move(wanted));
    }
    std::erase_if(pool->taints, is_untolerated);
    return std::to_string(pool - layout_.pools.begin());
  }

  void add_homes(std::size_t index) {
    std::set<NodeShape> shapes;
    for (const Requirements& requirements : suits_default_nodes(needs_[index]) ? Needs{{}} : needs_[index]) {
      NodeShape shape = shape_for(requirements).value_or(NodeShape());
      const auto names = shape.extract(hostname_label);
      if (!names) {
        shapes.insert(std::move(shape));
        continue;
      }
      for (const std::string& name : names.mapped()) {
        layout_.named[name].insert(shape.begin(), shape.end());
      }
      homes_[index].insert(named_pool);
    }
    if (!shapes.empty()) {
      homes_[index].insert(
          add_pool({{shapes.begin(), shapes.end()}, taints_tolerated_by(pod(index))}, index));
    }
  }

  /// A DaemonSet is meant for every node that it selects.
  void confine_members() {
    if (layout_.pools.size() + (layout_.named.empty() ? 0 : 1) < 2) {
      return;
    }
    std::map<std::size_t, std::set<std::string>> shared;
    for (std::size_t index = 0; index < members_.size(); ++index) {
      shared[ties_.find_set(index)].insert(homes_[index].begin(), homes_[index].end());
    }
    for (std::size_t index = 0; index < members_.size(); ++index) {
      Workload& workload = members_[index].workload;
      const std::set<std::string>& pools = shared[ties_.find_set(index)];
      if (workload.kind != WorkloadKind::DaemonSet) {
        workload.pod.node_selector.requirements.push_back(
            {pool_label,
             Operator::In,
             {pools.begin(), pools.end()},
             workload.pod.node_affinity ? workload.pod.node_affinity_place : workload.pod.place});
      }
    }
  }

  std::vector<Member>& members_;
  std::vector<Needs> needs_;
  Ties ties_;
  /// For each member, the pools that it asks for.
  std::vector<std::set<std::string>> homes_;
  Layout layout_;
};

Grain grain_of(const std::string& key, const Place& place, const Member& user, Guesses& guesses) {
  if (is_zone_key(key)) {
    return Grain::Zone;
  }
  if (key.ends_with("/region") || platform_labels().contains(key)) {
    return Grain::Cluster;
  }
  // In the order of `Grain`.
  return static_cast<Grain>(
      guesses.ask({.lack = fmt::format("the input does not say which nodes share a value of {}", key),
                   .possibilities = {fmt::format("each zone has its own {}", key),
                                     fmt::format("each node has its own {}", key),
                                     fmt::format("all nodes have the same {}", key)},
                   .remedy = "add the cluster's Nodes to the input",
                   .place = place},
                  user.position));
}

void add_topology_keys(const Member& member, Layout& layout, Guesses& guesses) {
  const PodSpec& pod = member.workload.pod;
  std::vector<PodAffinityTerm> terms = pod.affinity;
  terms.insert(terms.end(), pod.anti_affinity.begin(), pod.anti_affinity.end());
  std::ranges::transform(pod.spread, std::back_inserter(terms), as_term);
  for (const PodAffinityTerm& term : terms) {
    if (term.topology_key != hostname_label && term.topology_key != zone_label) {
      layout.topologies[term.topology_key] = grain_of(term.topology_key, term.place, member, guesses);
    }
  }
}

}  // namespace

Cluster implied_cluster(std::vector<Member>& members, int pool_size, Guesses& guesses) {
  constexpr std::size_t most_nodes = 10'000;
  Layout layout = PoolPlanner(members).plan();
  if ((layout.pools.size() * static_cast<std::size_t>(pool_size)) + layout.named.size() > most_nodes) {
    throw std::invalid_argument(
        fmt::format("the workloads imply {} pools of {} nodes and name {} more, which is over the limit of "
                    "{} nodes; lower --nodes, or add the cluster's Nodes to the input",
                    layout.pools.size(), pool_size, layout.named.size(), most_nodes));
  }
  for (const Member& member : members) {
    add_topology_keys(member, layout, guesses);
  }
  return cluster_of(std::move(layout), pool_size);
}

}  // namespace trawl::cluster
