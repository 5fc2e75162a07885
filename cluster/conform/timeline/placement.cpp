// The tables of the scheduler's filters for a timeline. A rule that rests on something which the history does
// not show is left out.
#include <algorithm>
#include <tuple>

#include "cluster/conform/history/limits.h"
#include "cluster/conform/timeline/draft.h"
#include "cluster/objects/quantity.h"

namespace trawl::cluster::conform {
namespace {

/// What a PodIndex of these shapes refers to.
class ShapeIndex {
 public:
  ShapeIndex(const Draft& draft, const std::vector<const RevisionShape*>& shapes)
      : pods_(templates(draft, shapes)) {}

  [[nodiscard]] const PodIndex& pods() const { return pods_; }

 private:
  std::vector<PodTemplate> templates(const Draft& draft, const std::vector<const RevisionShape*>& shapes) {
    std::vector<PodTemplate> found;
    for (const RevisionShape* shape : shapes) {
      Labels& labels = namespaces_[shape->name_space];
      const std::vector<Namespace>& all = draft.manifests.namespaces;
      const auto given =
          std::ranges::find(all, shape->name_space, [](const Namespace& each) { return each.meta.name; });
      labels = given == all.end() ? Labels() : given->meta.labels;
      labels["kubernetes.io/metadata.name"] = shape->name_space;
      found.push_back({&shape->spec, draft.timeline.workload.kind, shape->name_space, &labels});
    }
    return found;
  }

  std::map<std::string, Labels> namespaces_;
  PodIndex pods_;
};

bool is_known_everywhere(const Timeline& timeline, const std::string& key) {
  return std::ranges::all_of(timeline.nodes, [&](const TimelineNode& node) {
    return node.object != nullptr || (key == hostname_label && !node.name.starts_with('('));
  });
}

/// An eviction from a node that is not watched suggests a cordon or a taint which the history lacks.
bool may_hide_taints(const Timeline& timeline) {
  return std::ranges::any_of(timeline.events, [&](const Event& event) {
    const bool is_evicted = event.what == What::Deleted && event.actor != PodWriter::Controller &&
                            (event.actor != PodWriter::Unknown || !timeline.shows_status);
    const std::optional<std::size_t> node = is_evicted ? timeline.pods[event.object].node : std::nullopt;
    return node && !timeline.nodes[*node].is_watched;
  });
}

void drop_unknowable_rules(Timeline& timeline) {
  const bool has_hidden_taints = may_hide_taints(timeline);
  const auto is_unknown = [&](const auto& rule) { return !is_known_everywhere(timeline, rule.topology_key); };
  for (RevisionShape& shape : timeline.shapes) {
    std::erase_if(shape.spec.affinity, is_unknown);
    std::erase_if(shape.spec.anti_affinity, is_unknown);
    std::erase_if(shape.spec.spread, [&](const SpreadConstraint& spread) {
      return is_unknown(spread) || (spread.honor_taints && has_hidden_taints);
    });
  }
}

/// Numbers the views, and returns one of each kind.
std::vector<const NodeView*> number_kinds(Timeline& timeline) {
  std::vector<const NodeView*> kinds;
  std::vector<std::vector<const NodeView*>> by_node(timeline.nodes.size());
  const auto number = [&](std::size_t node, NodeView& view) {
    const auto same = std::ranges::find_if(by_node[node], [&](const NodeView* other) {
      return std::tie(view.fits, view.labels, view.allocatable) ==
             std::tie(other->fits, other->labels, other->allocatable);
    });
    view.kind = same == by_node[node].end() ? kinds.size() : (*same)->kind;
    if (view.kind == kinds.size()) {
      kinds.push_back(&view);
      by_node[node].push_back(&view);
    }
  };
  for (std::size_t node = 0; node < timeline.nodes.size(); ++node) {
    number(node, timeline.nodes[node].initial);
  }
  for (Event& event : timeline.events) {
    if (event.what == What::NodeChanged) {
      number(event.object, event.view);
    }
  }
  return kinds;
}

}  // namespace

bool bears_on(const Draft& draft, const RevisionShape& other) {
  const std::size_t revisions = draft.timeline.revisions;
  std::vector<const RevisionShape*> shapes;
  for (std::size_t revision = 0; revision < revisions; ++revision) {
    shapes.push_back(&draft.timeline.shapes[revision]);
  }
  shapes.push_back(&other);
  const ShapeIndex index(draft, shapes);
  const std::vector<Node> no_nodes;
  placement::Tabulator tabulator(index.pods(), no_nodes);
  // The other comes last, and selections are ascending.
  const auto has_other = [&](const std::vector<std::size_t>& found) {
    return !found.empty() && found.back() == revisions;
  };
  for (std::size_t revision = 0; revision < revisions; ++revision) {
    const placement::NodeDemands own = tabulator.constraints(revision);
    if (has_other(own.port_clashes) ||
        std::ranges::any_of(own.affinity, has_other, &placement::PlacementTerm::workloads) ||
        std::ranges::any_of(own.anti_affinity, has_other, &placement::PlacementTerm::workloads) ||
        std::ranges::any_of(own.spread,
                            [&](const auto& spread) { return has_other(spread.term.workloads); })) {
      return true;
    }
  }
  return std::ranges::any_of(tabulator.constraints(revisions).anti_affinity,
                             [&](const placement::PlacementTerm& term) {
                               return !term.workloads.empty() && term.workloads.front() < revisions;
                             });
}

void add_placement(Draft& draft) {
  Timeline& timeline = draft.timeline;
  drop_unknowable_rules(timeline);
  const std::vector<const NodeView*> kinds = number_kinds(timeline);
  const auto check_rows = [&](std::size_t rows) {
    draft.check_limit(rows * kinds.size(), limits::placement_cells, "pairs of a node and a template or rule");
  };
  check_rows(timeline.shapes.size());

  std::vector<Node> nodes;
  for (const NodeView* kind : kinds) {
    Node& node = nodes.emplace_back(Node{.meta = {.labels = kind->labels}, .allocatable = kind->allocatable});
    for (const std::string& resource : timeline.scarce) {
      node.allocatable.emplace(resource, largest_quantity);
    }
  }
  std::vector<const RevisionShape*> shapes;
  for (const RevisionShape& shape : timeline.shapes) {
    shapes.push_back(&shape);
  }
  const ShapeIndex index(draft, shapes);
  placement::Tabulator tabulator(index.pods(), nodes);
  std::size_t rules = 1 + timeline.scarce.size();
  for (std::size_t shape = 0; shape < shapes.size(); ++shape) {
    placement::NodeDemands row = tabulator.constraints(shape);
    const bool is_own = shape < timeline.revisions;
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
      row.fits[kind] = is_own && kinds[kind]->exists ? kinds[kind]->fits[shape] : Fit{false, false};
    }
    // The pods that attract it may be in no history, as those of another namespace are not.
    std::erase_if(row.affinity, [](const placement::PlacementTerm& term) { return term.workloads.empty(); });
    if (!is_own) {
      std::erase_if(row.anti_affinity, [&](const placement::PlacementTerm& term) {
        return term.workloads.empty() || term.workloads.front() >= timeline.revisions;
      });
      row = {.fits = row.fits, .anti_affinity = row.anti_affinity};
    }
    rules += row.affinity.size() + row.anti_affinity.size() + row.spread.size() + (is_own ? 1 : 0);
    timeline.placement.templates.push_back(std::move(row));
  }
  check_rows(rules);
  for (const std::string& resource : timeline.scarce) {
    timeline.placement.resources.push_back(tabulator.resource(resource));
  }
  timeline.placement.topologies = tabulator.topologies();
}

}  // namespace trawl::cluster::conform
