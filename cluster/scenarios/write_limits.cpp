#include "cluster/scenarios/write_limits.h"

#include <fmt/format.h>

#include <algorithm>

namespace trawl::cluster::scenarios {
namespace {

constexpr std::string_view amount_type = "0..4611686018427387903";
constexpr std::int64_t largest_integer = 4611686018427387903;

std::string amount(std::int64_t value) {
  return std::to_string(std::clamp<std::int64_t>(value, 0, largest_integer));
}

/// The scheduler takes a pod's affinity to be met only by pods that all its terms select.
Term narrowed(Term term, const std::vector<Term>& all) {
  for (const Term& other : all) {
    std::erase_if(term.workloads, [&](std::size_t index) { return !contains(other.workloads, index); });
    term.revisions = term.revisions == Revisions::All ? other.revisions : term.revisions;
  }
  return term;
}

class LimitWriter {
 public:
  explicit LimitWriter(ModelText& model)
      : model_(model), scope_(model.scope()), problem_(*model.scope().problem) {}

  std::vector<NamedCause> run() {
    write_node_choice();
    write_topologies();
    for (std::size_t position = 0; position < scope_.resources.size(); ++position) {
      write_resource(fmt::format("Resource{}", position), scope_.resources[position]);
    }
    write_ports();
    for (const std::size_t index : scope_.workloads) {
      write_terms(index);
    }
    for (std::size_t position = 0; position < scope_.claims.size(); ++position) {
      write_claim(fmt::format("Claim{}", position), scope_.claims[position]);
    }
    for (std::size_t position = 0; position < scope_.quotas.size(); ++position) {
      write_quota(fmt::format("Quota{}", position), scope_.quotas[position]);
    }
    write_summary();
    return std::move(causes_);
  }

 private:
  void add_filter(const std::string& name, Cause cause, const std::string& test) {
    causes_.push_back({name, cause});
    filters_.push_back(fmt::format("  if obstacle == {} {{ return {} }}\n", name, test));
  }

  void write_node_choice() {
    model_.write("\n// Selectors, node affinity and taints.\n");
    model_.app_table("usable", "[NodeKind]bool", [&](std::size_t index) {
      return model_.by_kind([&](std::size_t node) { return spell(may_go(scope_.workload(index), node)); });
    });
    add_filter("NoNode", {Obstacle::NoNode}, "usable[pod.app][kind[node]]");
    admissions_.emplace_back("allows(NoNode, pod, node, placed)");
  }

  [[nodiscard]] std::string topology_name(std::size_t index) const {
    const Indices used = scope_.topologies();
    return fmt::format("topology{}", std::ranges::find(used, index) - used.begin());
  }

  void write_topologies() {
    for (const std::size_t index : scope_.topologies()) {
      const Topology& topology = problem_.topologies[index];
      const std::string name = topology_name(index);
      if (is_per_node(topology)) {
        model_.write("\nfn $name(node: Node) -> Node { return node }\n", {{"name", name}});
        continue;
      }
      model_.write("\nfn $name(node: Node) -> int { return $name_domain[kind[node]] }\n", {{"name", name}});
      model_.kind_table(name + "_domain", fmt::format("0..{}", problem_.nodes), [&](std::size_t node) {
        return std::to_string(std::ranges::find(topology.domains, topology.domains[node]) -
                              topology.domains.begin());
      });
    }
  }

  void write_resource(const std::string& name, std::size_t index) {
    const Resource& resource = problem_.resources[index];
    model_.write(R"(
component $name_rule = Capacity(cluster: K, request: $name_request, allocatable: $name_room)
fn $name_request(pod: Spec) -> int { return $name_requests[pod.app] }
fn $name_room(node: Node) -> int { return $name_allocatable[kind[node]] }
)",
                 {{"name", name}});
    model_.app_table(name + "_requests", amount_type,
                     [&](std::size_t workload) { return amount(resource.requests[workload]); });
    model_.kind_table(name + "_allocatable", amount_type,
                      [&](std::size_t node) { return amount(resource.allocatable[node]); });
    add_filter(name, {Obstacle::Resource, index}, name + "_rule.fits(pod, node, placed)");
    admissions_.push_back(name + "_rule.fits(pod, node, placed)");
  }

  /// Each pair of workloads that clash is given a port of its own.
  void write_ports() {
    std::vector<std::vector<std::string>> ports(problem_.workloads.size());
    int count = 0;
    for (const std::size_t first : scope_.workloads) {
      for (const std::size_t second : scope_.workload(first).port_clashes) {
        if (first <= second && contains(scope_.workloads, second)) {
          ports[first].push_back(std::to_string(count));
          if (first != second) {
            ports[second].push_back(std::to_string(count));
          }
          ++count;
        }
      }
    }
    if (count == 0) {
      return;
    }
    model_.write(R"(
type Port = 0..$last
component Ports = HostPorts(cluster: K, ports: ports_of)
fn ports_of(pod: Spec) -> set[Port] { return host_ports[pod.app] }
)",
                 {{"last", std::to_string(count - 1)}});
    model_.app_table("host_ports", "set[Port]",
                     [&](std::size_t index) { return "{" + join(ports[index], ", ", "") + "}"; });
    add_filter("HostPort", {Obstacle::HostPort}, "Ports.fits(pod, node, placed)");
    admissions_.emplace_back("Ports.fits(pod, node, placed)");
  }

  /// Writes a `Topology` whose nodes are those for which `includes` is true, and `also` holds in the model.
  void write_term(const std::string& name, std::size_t owner, const Term& term,
                  const ModelText::Cell& includes, const std::string& also = "",
                  const std::string& settings = "") {
    std::string revisions;
    if (term.revisions != Revisions::All) {
      revisions = term.revisions == Revisions::Same
                      ? " && other.app == pod.app && other.revision == pod.revision"
                      : " && (other.app != pod.app || other.revision != pod.revision)";
    }
    model_.write(R"(
component $name_rule =
  Topology(cluster: K, selects: $name_selects, domain: $domain, includes: $name_includes$settings)
fn $name_selects(pod: Spec, other: Spec) -> bool { return pod.app == $owner && $selected$revisions }
fn $name_includes(node: Node) -> bool { return $name_nodes[kind[node]]$also }
)",
                 {{"name", name},
                  {"domain", topology_name(term.topology)},
                  {"settings", settings},
                  {"owner", model_.app(owner)},
                  {"selected", model_.is_among("other.app", term.workloads)},
                  {"revisions", revisions},
                  {"also", also}});
    model_.kind_table(name + "_nodes", "bool", includes);
  }

  [[nodiscard]] ModelText::Cell has_key(const Term& term) const {
    return [&domains = problem_.topologies[term.topology].domains](std::size_t node) {
      return spell(domains[node].has_value());
    };
  }

  void write_terms(std::size_t index) {
    const Workload& workload = scope_.workload(index);
    const std::string app = model_.app(index);
    for (std::size_t number = 0; number < workload.affinity.size(); ++number) {
      const std::string name = fmt::format("Affinity{}_{}", app, number);
      const Term& term = workload.affinity[number];
      write_term(name, index, narrowed(term, workload.affinity), has_key(term));
      add_filter(name, {Obstacle::Affinity, number},
                 fmt::format("pod.app != {} || {}_rule.affinity(pod, node, placed)", app, name));
    }
    for (std::size_t number = 0; number < workload.anti_affinity.size(); ++number) {
      const std::string name = fmt::format("AntiAffinity{}_{}", app, number);
      write_term(name, index, workload.anti_affinity[number], has_key(workload.anti_affinity[number]));
      const Cause cause = index == scope_.subject ? Cause{Obstacle::AntiAffinity, number}
                                                  : Cause{Obstacle::OthersAntiAffinity, index};
      add_filter(name, cause, name + "_rule.anti_affinity(pod, node, placed)");
    }
    for (std::size_t number = 0; scope_.has_spread && number < workload.spread.size(); ++number) {
      write_spread(index, number);
    }
  }

  void write_spread(std::size_t index, std::size_t number) {
    const Workload& workload = scope_.workload(index);
    const Spread& spread = workload.spread[number];
    const std::string name = fmt::format("Spread{}_{}", model_.app(index), number);
    const bool omits_cordoned = spread.honors_taints && !workload.tolerates_cordon;
    write_term(
        name, index, spread.term,
        [&](std::size_t node) { return spell(counts_for(problem_, workload, spread, node)); },
        omits_cordoned ? " && !K.Nodes.stored[node].spec.unschedulable" : "",
        fmt::format(",\n    max_skew: {}, min_domains: {}", spread.max_skew, spread.min_domains));
    add_filter(name, {Obstacle::Spread, number},
               fmt::format("pod.app != {} || {}_rule.spread(pod, node, placed)", model_.app(index), name));
  }

  void write_claim(const std::string& name, std::size_t index) {
    const Claim& claim = problem_.claims[index];
    model_.write("\nfn $name_mounted(pod: Spec) -> bool { return $mounts }\n",
                 {{"name", name}, {"mounts", model_.is_among("pod.app", claim.workloads)}});
    model_.kind_table(name + "_reaches", "bool", [&](std::size_t node) {
      return spell(claim.reachable.empty() || claim.reachable[node]);
    });
    std::string place = name + "_reaches[kind[node]]";
    if (claim.topology) {
      write_home(name, claim, *claim.topology);
      place += fmt::format(" && {}_is_near(pod, node)", name);
    }
    // A pod with a nodeName meets these only at its kubelet.
    std::string at_kubelet = place;
    if (claim.access == Access::OnePod && !claim.is_per_ordinal) {
      place += fmt::format(" && !any(other in placed: {}_mounted(other.spec))", name);
      at_kubelet += fmt::format(" && !any(other in K.process_specs: {}_mounted(other))", name);
    } else if (claim.access == Access::OneNode && !claim.is_per_ordinal) {
      at_kubelet +=
          fmt::format(" && !any(other in K.process_specs: {}_mounted(other) && other.node != node)", name);
    }
    add_filter(name, {Obstacle::Claim, index}, fmt::format("!{}_mounted(pod) || ({})", name, place));
    attachments_.push_back(
        fmt::format("  if obstacle == {0} && {0}_mounted(pod) {{ return {1} }}\n", name, at_kubelet));
    volumes_.push_back("obstacle == " + name);
  }

  void write_home(const std::string& name, const Claim& claim, std::size_t topology) {
    const std::string slot = claim.is_per_ordinal ? "pod.ordinal" : "0";
    model_.write(R"(// The node on which its volume was first used.
var $name_home: [K.Ordinal]?Node
fn $name_is_near(pod: Spec, node: Node) -> bool {
  let home = $name_home[$slot] else { return true }
  return $domain(home) == $domain(node)
}
)",
                 {{"name", name}, {"slot", slot}, {"domain", topology_name(topology)}});
    ties_.push_back(fmt::format(
        "  if {0}_mounted(pod) && {0}_home[{1}] == none {{ {0}_home[{1}] = pod.node }}\n", name, slot));
  }

  void write_quota(const std::string& name, std::size_t index) {
    const Quota& quota = problem_.quotas[index];
    // Only on a lost node does a pod outlast its grace period.
    const std::string overdue = scope_.scenario == Scenario::NodeLoss && !quota.counts_objects
                                    ? " || (other.deleting && K.machines[other.spec.node] != Up)"
                                    : "";
    model_.write(R"(
// Terminating pods are charged too.
fn $name_exceeded(pod: Spec) -> bool {
  let used = sum(other in K.Pods.stored: K.is_finished(other)$overdue ? 0 : $name_charges[other.spec.app])
  return $name_charges[pod.app] > 0 && used + $name_charges[pod.app] > $hard
}
)",
                 {{"name", name}, {"hard", amount(quota.hard)}, {"overdue", overdue}});
    model_.app_table(name + "_charges", amount_type,
                     [&](std::size_t workload) { return amount(quota.charges[workload]); });
    causes_.push_back({name, {Obstacle::Quota, index}});
    quotas_.push_back(fmt::format("  if obstacle == {0} {{ return {0}_exceeded(pod) }}\n", name));
  }

  void write_summary() {
    std::vector<std::string> names(causes_.size());
    std::ranges::transform(causes_, names.begin(), &NamedCause::name);
    model_.write(R"(
enum Obstacle { $names }

fn allows(obstacle: Obstacle, pod: Spec, node: Node, placed: Pods) -> bool {
$filters  return true
}

fn fits(pod: Spec, node: Node, placed: Pods) -> bool {
  return all(obstacle in Obstacle: allows(obstacle, pod, node, placed))
}

fn kubelet_admits(pod: Spec, node: Node, placed: Pods) -> bool {
  return $admissions
}

fn is_volume(obstacle: Obstacle) -> bool { return $volumes }

fn attaches(obstacle: Obstacle, pod: Spec, node: Node) -> bool {
$attachments  return true
}

fn can_attach(pod: Spec) -> bool { return all(obstacle in Obstacle: attaches(obstacle, pod, pod.node)) }

fn tie_volumes(pod: Spec) {
$ties}

fn exceeds(obstacle: Obstacle, pod: Spec) -> bool {
$quotas  return false
}

fn within_quota(pod: Spec) -> bool { return !any(obstacle in Obstacle: exceeds(obstacle, pod)) }
)",
                 {{"names", join(names, ", ", "")},
                  {"filters", join(filters_, "", "")},
                  {"admissions", join(admissions_, "\n    && ", "")},
                  {"volumes", join(volumes_, " || ", "false")},
                  {"attachments", join(attachments_, "", "")},
                  {"ties", join(ties_, "", "")},
                  {"quotas", join(quotas_, "", "")}});
  }

  ModelText& model_;
  const Scope& scope_;
  const Problem& problem_;
  std::vector<NamedCause> causes_;
  std::vector<std::string> filters_;
  std::vector<std::string> admissions_;
  std::vector<std::string> volumes_;
  std::vector<std::string> attachments_;
  std::vector<std::string> ties_;
  std::vector<std::string> quotas_;
};

}  // namespace

std::vector<NamedCause> write_limits(ModelText& model) {
  return LimitWriter(model).run();
}

}  // namespace trawl::cluster::scenarios
