// The tables of filters.trawl, for some of the templates on some of the nodes.
#pragma once

#include "cluster/placement/literal.h"
#include "cluster/placement/tables.h"

namespace trawl::cluster::placement {

/// One revision of one template.
struct Shape {
  std::size_t owner = 0;
  std::size_t revision = 0;
  /// It is a DaemonSet's.
  bool is_pinned = false;
};

enum class RuleKind : std::uint8_t { NodeSelection, Room, HostPort, Affinity, AntiAffinity, Spread };

/// Where a rule of the model comes from.
struct RuleSource {
  RuleKind kind = RuleKind::NodeSelection;
  /// The template, unless the rule is NodeSelection or Room.
  std::size_t owner = 0;
  /// Which resource, or which of the template's terms or constraints.
  std::size_t index = 0;
};

/// What a model that instantiates `Filters` must import.
inline constexpr std::string_view filters_import =
    "import \"placement/filters.trawl\" { Filters, Fit, PodFilters, Rule }\n";

/// Adds the tables to `filters`, an instantiation of `Filters`, and returns the sources of its rules in the
/// order of their numbers. `kinds` has one node of each kind.
std::vector<RuleSource> add_filter_tables(Literal& filters, const Tables& tables,
                                          const std::vector<Shape>& shapes,
                                          const std::vector<std::size_t>& kinds);

}  // namespace trawl::cluster::placement
