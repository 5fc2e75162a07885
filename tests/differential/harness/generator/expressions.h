// Writes random well-typed expressions. `depth` limits how far they nest.
#pragma once

#include <functional>
#include <optional>
#include <utility>

#include "tests/differential/harness/generator/draft.h"

namespace harness {

using TypeFilter = std::function<bool(const Type&)>;

TypeFilter of_kind(Kind kind);
TypeFilter same_as(const TypePtr& type);

class Expressions {
 public:
  Expressions(Draft& draft, Scope scope) : draft_(draft), random_(draft.random), scope_(std::move(scope)) {}

  // places.cpp
  /// Whether there is a way to write a value of the type here.
  [[nodiscard]] bool can_make(const Type& type) const;
  std::optional<Node> readable(const TypeFilter& wanted, int depth);
  std::optional<Node> writable(const TypeFilter& wanted, int depth);
  /// A value of a small type, most often a local.
  Node key(const TypePtr& type, int depth);
  Node domain(int depth);

  // values.cpp
  /// For a place where `type` is expected, so it may convert and be checked.
  Node value(const TypePtr& type, int depth);
  /// For a place where nothing is expected, such as one side of `==`. A number may lie outside `type`.
  Node unconverted(const TypePtr& type, int depth);
  /// For storing to `place`. If it can, it is not just what is there.
  Node other_value(const Node& place);
  Node number(int depth);
  Node constant(const TypePtr& type);
  std::optional<Node> call(const std::function<bool(const Function&)>& wanted, int depth);

  // conditions.cpp
  Node condition(int depth);
  Node duration();
  /// A number that depends on the symbolic values, of which there must be some.
  Node linear();

 private:
  struct Route;

  void add_routes(const Route& start, const TypeFilter& wanted, std::vector<Route>& routes) const;
  std::optional<Node> place(const TypeFilter& wanted, bool for_writing, int depth);
  [[nodiscard]] std::vector<Node> locals_of(const Type& type) const;
  [[nodiscard]] Expressions pure() const { return {draft_, scope_.pure()}; }
  [[nodiscard]] Expressions without_symbols() const;

  Node in_range(const TypePtr& type, int depth);
  Node calculation(int depth);
  Node composite(const TypePtr& type, int depth);
  Node filling(const TypePtr& type, int depth);
  Node quantifier(Op op, int depth);
  std::optional<Node> test(int depth);
  std::optional<Node> comparison(int depth);
  std::optional<Node> look_inside(int depth);

  Draft& draft_;
  Random& random_;
  Scope scope_;
};

}  // namespace harness
