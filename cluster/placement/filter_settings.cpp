#include "cluster/placement/filter_settings.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <functional>
#include <set>

namespace trawl::cluster::placement {
namespace {

using Indices = std::vector<std::size_t>;

struct RuleRow {
  RuleSource source;
  Indices owners;
  Indices selected{};
  /// For each kind of node.
  std::vector<int> domains{};
  bool is_per_node = false;
  const Spread* spread = nullptr;
};

std::string quantity_literal(std::int64_t amount) {
  constexpr std::int64_t largest = std::int64_t{1} << 53;
  return std::to_string(std::clamp<std::int64_t>(amount, 0, largest));
}

std::string rule_literal(const RuleRow& row) {
  constexpr std::array kinds{"NodeSelection", "Room", "HostPort", "Affinity", "AntiAffinity", "Spread"};
  Literal literal("Rule");
  literal.add("kind", kinds.at(static_cast<std::size_t>(row.source.kind))).flag("per_node", row.is_per_node);
  if (row.source.kind == RuleKind::Room) {
    literal.number("resource", static_cast<std::int64_t>(row.source.index));
  } else if (row.spread != nullptr) {
    literal.number("max_skew", std::max(row.spread->max_skew, 1));
    literal.number("min_domains", std::max(row.spread->min_domains, 1));
    literal.flag("honors_taints", row.spread->honors_taints);
  }
  return literal.text();
}

class RuleLister {
 public:
  RuleLister(const Tables& tables, const std::vector<Shape>& shapes, const Indices& kinds)
      : tables_(tables), shapes_(shapes), kinds_(kinds) {}

  std::vector<RuleRow> list() && {
    const Indices all = shapes_that([](const Shape&) { return true; });
    add({{RuleKind::NodeSelection}, all});
    for (std::size_t resource = 0; resource < tables_.resources.size(); ++resource) {
      add({{RuleKind::Room, 0, resource}, all});
    }
    std::set<std::size_t> listed;
    for (const Shape& shape : shapes_) {
      if (listed.insert(shape.owner).second) {
        add_rules_of(shape.owner);
      }
    }
    return std::move(rows_);
  }

 private:
  [[nodiscard]] Indices shapes_that(const std::function<bool(const Shape&)>& test) const {
    Indices found;
    for (std::size_t number = 0; number < shapes_.size(); ++number) {
      if (test(shapes_[number])) {
        found.push_back(number);
      }
    }
    return found;
  }

  void add(RuleRow row) {
    row.domains.resize(kinds_.size());
    rows_.push_back(std::move(row));
  }

  void add_rules_of(std::size_t owner) {
    const NodeDemands& own = tables_.templates[owner];
    if (!own.port_clashes.empty()) {
      add({{RuleKind::HostPort, owner},
           shapes_that([&](const Shape& shape) { return shape.owner == owner; }),
           shapes_that(
               [&](const Shape& shape) { return std::ranges::binary_search(own.port_clashes, shape.owner); }),
           std::vector<int>(kinds_.size(), 1),
           true});
    }
    for (std::size_t index = 0; index < own.affinity.size(); ++index) {
      add_term({RuleKind::Affinity, owner, index}, own.affinity[index]);
    }
    for (std::size_t index = 0; index < own.anti_affinity.size(); ++index) {
      add_term({RuleKind::AntiAffinity, owner, index}, own.anti_affinity[index]);
    }
    for (std::size_t index = 0; index < own.spread.size(); ++index) {
      add_term({RuleKind::Spread, owner, index}, own.spread[index].term, &own.spread[index]);
    }
  }

  /// Numbered from 1 in the order of the kinds, so that they fit the model's table.
  [[nodiscard]] std::vector<int> domains_of(const NodeDemands& own, const PlacementTerm& term,
                                            const Spread* spread) const {
    std::map<int, int> numbers;
    std::vector<int> domains;
    for (const std::size_t node : kinds_) {
      const std::optional<int> domain = tables_.topologies[term.topology].domains[node];
      const bool is_counted = domain && (spread == nullptr || counts_for(*spread, own.spread, own.fits[node],
                                                                         tables_.topologies, node));
      domains.push_back(is_counted ? numbers.emplace(*domain, std::ssize(numbers) + 1).first->second : 0);
    }
    return domains;
  }

  /// A term that tells its own revisions apart becomes a rule for each of them.
  void add_term(const RuleSource& source, const PlacementTerm& term, const Spread* spread = nullptr) {
    const Indices owners = shapes_that([&](const Shape& shape) { return shape.owner == source.owner; });
    for (const std::size_t owner : owners) {
      const Indices selected = shapes_that([&](const Shape& shape) {
        const bool is_same = shape.owner == source.owner && shape.revision == shapes_[owner].revision;
        return std::ranges::binary_search(term.workloads, shape.owner) &&
               (term.revisions == Revisions::All || is_same == (term.revisions == Revisions::Same));
      });
      const bool is_shared = term.revisions == Revisions::All;
      add({source, is_shared ? owners : Indices{owner}, selected,
           domains_of(tables_.templates[source.owner], term, spread),
           is_per_node(tables_.topologies[term.topology]), spread});
      if (is_shared) {
        return;
      }
    }
  }

  const Tables& tables_;
  const std::vector<Shape>& shapes_;
  const Indices& kinds_;
  std::vector<RuleRow> rows_;
};

void add_resources(Literal& filters, const Tables& tables, const std::vector<Shape>& shapes,
                   const Indices& kinds) {
  // An array cannot be empty, so there is always one, though no rule may use it.
  const Resource unused{std::vector<std::int64_t>(std::ranges::max(kinds) + 1),
                        std::vector<std::int64_t>(tables.templates.size())};
  const std::vector<Resource> resources = tables.resources.empty() ? std::vector{unused} : tables.resources;
  filters.number("resource_count", std::ssize(resources));
  filters.add("requests", array_literal(resources, [&](const Resource& resource) {
                return array_literal(shapes, [&](const Shape& shape) {
                  return quantity_literal(resource.requests[shape.owner]);
                });
              }));
  filters.add("allocatable", array_literal(resources, [&](const Resource& resource) {
                return array_literal(
                    kinds, [&](std::size_t node) { return quantity_literal(resource.allocatable[node]); });
              }));
}

void add_fits(Literal& filters, const Tables& tables, const std::vector<Shape>& shapes,
              const Indices& kinds) {
  filters.add("fits", array_literal(shapes, [&](const Shape& shape) {
                return array_literal(kinds, [&](std::size_t node) {
                  const Fit& fit = tables.templates[shape.owner].fits[node];
                  Literal literal("Fit");
                  literal.flag("selected", fit.is_selected).flag("tolerated", fit.is_tolerated);
                  return literal.flag("expelled", fit.is_expelled).text();
                });
              }));
  Indices pinned;
  for (std::size_t number = 0; number < shapes.size(); ++number) {
    if (shapes[number].is_pinned) {
      pinned.push_back(number);
    }
  }
  filters.add("pinned", set_literal(pinned));
}

}  // namespace

std::vector<RuleSource> add_filter_tables(Literal& filters, const Tables& tables,
                                          const std::vector<Shape>& shapes, const Indices& kinds) {
  assert(!shapes.empty() && !kinds.empty());
  filters.number("shapes", std::ssize(shapes)).number("kinds", std::ssize(kinds));
  add_fits(filters, tables, shapes, kinds);
  add_resources(filters, tables, shapes, kinds);

  const std::vector<RuleRow> rows = RuleLister(tables, shapes, kinds).list();
  filters.number("rule_count", std::ssize(rows)).add("rules", array_literal(rows, rule_literal));
  filters.add("owners", array_literal(rows, [](const RuleRow& row) { return set_literal(row.owners); }));
  filters.add("selected", array_literal(rows, [](const RuleRow& row) { return set_literal(row.selected); }));
  filters.add("domains", array_literal(rows, [](const RuleRow& row) {
                return array_literal(row.domains, [](int domain) { return std::to_string(domain); });
              }));
  std::vector<RuleSource> sources(rows.size());
  std::ranges::transform(rows, sources.begin(), &RuleRow::source);
  return sources;
}

}  // namespace trawl::cluster::placement
