// Says which of the library's rules of placement apply to which pods. A rule that rests on the labels of a
// node that is known only by name is left out.
#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "cluster/history/script/draft.h"
#include "cluster/history/search/write_model.h"
#include "cluster/manifests/nodes.h"
#include "cluster/manifests/selection.h"

namespace trawl::cluster::history {
namespace {

class FilterWriter {
 public:
  explicit FilterWriter(const Script& script) : script_(script) {}

  std::string write() && {
    text_ =
        fmt::format("fn shape(pod: Spec) -> int {{ return pod.app == 0 ? pod.revision : {} + pod.app }}\n",
                    script_.revisions - 1);
    for (std::size_t shape = 0; shape < script_.shapes.size(); ++shape) {
      write_shape(shape);
    }
    for (const std::string& resource : script_.scarce) {
      write_capacity(resource);
    }
    return text_ + fmt::format(R"(
fn fits(pod: Spec, node: Node, placed: K.Pods.Objects) -> bool {{
  if pod.app != 0 {{ return true }}
  return pod.revision in selected_by[node]{}
}}
)",
                               tests_);
  }

 private:
  std::string shapes_that(const std::function<bool(const Shape&)>& test) const {
    std::vector<std::string> matches;
    for (std::size_t shape = 0; shape < script_.shapes.size(); ++shape) {
      if (test(script_.shapes[shape])) {
        matches.push_back(fmt::format("shape(other) == {}", shape));
      }
    }
    return matches.empty() ? "false" : fmt::format("({})", fmt::join(matches, " || "));
  }

  /// For each node a number for its domain, or 0 if it is in none.
  std::optional<std::vector<std::size_t>> domains_of(const std::string& key) const {
    std::map<std::string, std::size_t> numbers;
    std::vector<std::size_t> domains;
    for (const ScriptNode& node : script_.nodes) {
      if (node.object == nullptr && (key != hostname_label || node.name.starts_with('('))) {
        return std::nullopt;
      }
      const Labels labels = node.object == nullptr ? Labels{{key, node.name}} : node.object->meta.labels;
      domains.push_back(
          labels.contains(key) ? numbers.emplace(labels.at(key), numbers.size() + 1).first->second : 0);
    }
    return domains;
  }

  /// Returns the name of the instance of Topology.
  std::string write_topology(std::size_t shape, const std::string& selected,
                             const std::vector<std::size_t>& domains, const std::string& included = "true",
                             int max_skew = 1) {
    const std::string name = fmt::format("Rule{}", ++rules_);
    text_ += fmt::format(R"(
const {0}_domains: [NodeNumber]0..node_count = [{1}]
fn {0}_domain(node: Node) -> int {{ return {0}_domains[node_number[node]] }}
fn {0}_includes(node: Node) -> bool {{ return {0}_domain(node) != 0 && {2} }}
fn {0}_selects(pod: Spec, other: Spec) -> bool {{ return shape(pod) == {3} && {4} }}
component {0} =
  Topology(cluster: K, selects: {0}_selects, domain: {0}_domain, includes: {0}_includes, max_skew: {5})
)",
                         name, fmt::join(domains, ", "), included, shape, selected, max_skew);
    return name;
  }

  std::string selected_by(const Shape& owner, const PodAffinityTerm& term) const {
    return shapes_that([&](const Shape& other) { return selects(owner, term, other); });
  }

  void add_test(const std::string& test) { tests_ += "\n    && " + test; }

  void write_shape(std::size_t number) {
    const Shape& shape = script_.shapes[number];
    for (const PodAffinityTerm& term : shape.spec.anti_affinity) {
      if (const auto domains = domains_of(term.topology_key)) {
        add_test(write_topology(number, selected_by(shape, term), *domains) +
                 ".anti_affinity(pod, node, placed)");
      }
    }
    if (number >= script_.revisions) {
      return;
    }
    if (!shape.spec.host_ports.empty()) {
      std::vector<std::size_t> nodes(script_.nodes.size());
      std::ranges::generate(nodes, [next = std::size_t{0}]() mutable { return ++next; });
      const std::string rivals = shapes_that([&](const Shape& other) { return share_a_port(shape, other); });
      add_test(write_topology(number, rivals, nodes) + ".anti_affinity(pod, node, placed)");
    }
    for (const PodAffinityTerm& term : shape.spec.affinity) {
      // The pods that attract it may be in no history, as those of another namespace are not.
      const auto domains = domains_of(term.topology_key);
      const std::string selected = selected_by(shape, term);
      if (domains && selected != "false") {
        add_test(fmt::format("(shape(pod) != {} || {}.affinity(pod, node, placed))", number,
                             write_topology(number, selected, *domains)));
      }
    }
    for (const SpreadConstraint& spread : shape.spec.spread) {
      const auto domains = domains_of(spread.topology_key);
      if (domains && !spread.honor_taints) {
        const std::string included =
            spread.honor_node_affinity ? fmt::format("{} in selected_by[node]", number) : "true";
        add_test(fmt::format("(shape(pod) != {} || {}.spread(pod, node, placed))", number,
                             write_topology(number, selected_by(shape, as_term(spread)), *domains, included,
                                            spread.max_skew)));
      }
    }
  }

  void write_capacity(const std::string& resource) {
    // The requests of all pods, added up, must fit 64 bits.
    constexpr std::int64_t plenty = std::int64_t{1} << 53;
    std::vector<std::int64_t> requests;
    for (const Shape& shape : script_.shapes) {
      requests.push_back(std::min(request_of(shape.spec, resource), plenty));
    }
    std::vector<std::int64_t> rooms;
    for (const ScriptNode& node : script_.nodes) {
      const auto room = node.object == nullptr ? std::nullopt : allocatable(*node.object, resource);
      rooms.push_back(std::min(room.value_or(plenty), plenty));
    }
    const std::string name = fmt::format("Rule{}", ++rules_);
    text_ +=
        fmt::format(R"(
const {0}_requests: [0..{1}]0..{2} = [{3}]
const {0}_rooms: [NodeNumber]0..{2} = [{4}]
fn {0}_request(pod: Spec) -> int {{ return {0}_requests[shape(pod)] }}
fn {0}_room(node: Node) -> int {{ return {0}_rooms[node_number[node]] }}
component {0} = Capacity(cluster: K, request: {0}_request, allocatable: {0}_room)
)",
                    name, requests.size() - 1, plenty, fmt::join(requests, ", "), fmt::join(rooms, ", "));
    add_test(name + ".fits(pod, node, placed)");
  }

  const Script& script_;
  std::string text_;
  std::string tests_;
  int rules_ = 0;
};

}  // namespace

std::string write_filter(const Script& script) {
  return FilterWriter(script).write();
}

}  // namespace trawl::cluster::history
