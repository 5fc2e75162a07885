// What the parts of a generated model are written with.
#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cluster/scenarios/scope.h"

namespace trawl::cluster::scenarios {

/// One healthy state, and the node that is drained or lost in it. Nodes are positions in `Scope::nodes`.
struct Start {
  int size = 0;
  /// For each pod, in the order in which they are placed.
  Indices nodes;
  std::optional<std::size_t> victim;
};

/// A name in a model for something that can stand in a pod's way.
struct NamedCause {
  std::string name;
  Cause cause;
};

/// The text of a model so far. Workloads are its apps, and nodes that nothing tells apart are of one kind.
class ModelText {
 public:
  using Fillings = std::initializer_list<std::pair<std::string_view, std::string>>;
  using Cell = std::function<std::string(std::size_t)>;

  /// With `numbers_nodes`, each node is a kind of its own, which is its position.
  ModelText(const Scope& scope, bool numbers_nodes);

  /// Appends `pattern`, with each `$name` replaced.
  void write(std::string_view pattern, Fillings fillings = {});
  /// Writes a constant with a cell for each workload, or for a node of each kind, given by its index in the
  /// problem.
  void app_table(std::string_view name, std::string_view type, const Cell& cell);
  void kind_table(std::string_view name, std::string_view type, const Cell& cell);

  [[nodiscard]] const Scope& scope() const { return *scope_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  /// For each of the scope's nodes.
  [[nodiscard]] const Indices& kinds() const { return kinds_; }
  [[nodiscard]] std::size_t kind_count() const { return examples_.size(); }

  [[nodiscard]] std::string app(std::size_t workload) const;
  /// A condition: `app` is one of these workloads. Those that are out of scope are left out.
  [[nodiscard]] std::string is_among(std::string_view app, const Indices& workloads) const;
  [[nodiscard]] std::string is_app_that(std::string_view app,
                                        const std::function<bool(const Workload&)>& test) const;
  /// A list with a cell for each workload, or each kind of node.
  [[nodiscard]] std::string by_app(const Cell& cell) const;
  [[nodiscard]] std::string by_kind(const Cell& cell) const;

 private:
  const Scope* scope_;
  Indices kinds_;
  /// For each kind, a node of the problem.
  Indices examples_;
  std::string text_;
};

std::string spell(bool value);
std::string join(const std::vector<std::string>& parts, std::string_view separator,
                 std::string_view if_empty);

}  // namespace trawl::cluster::scenarios
