// Writes random statements. Those that declare a local add it to the scope of the ones that follow.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "tests/differential/harness/generator/expressions.h"

namespace harness {

/// A change, with the condition under which it makes sense.
struct Move {
  Node guard;
  std::vector<Node> statements;
  /// A statement that takes the change back, if there is a simple one.
  std::optional<Node> undo;
};

class Statements {
 public:
  Statements(Draft& draft, Scope scope) : draft_(draft), random_(draft.random), scope_(std::move(scope)) {}

  // statements.cpp
  /// Appends `count` statements, or nearly.
  void append(std::vector<Node>& block, std::size_t count, int depth);
  /// A `return` with a value, if the scope has a result.
  Node leave();

  // moves.cpp
  /// Its guard is pure.
  std::optional<Move> move();

 private:
  [[nodiscard]] Expressions expressions() const { return {draft_, scope_}; }
  [[nodiscard]] Expressions pure() const { return {draft_, scope_.pure()}; }
  [[nodiscard]] Expressions conditions() const;

  Node block(int depth);
  std::optional<Node> any(int depth);
  std::optional<Node> assignment();
  std::optional<Node> declaration();
  std::optional<Node> compound(int depth);
  std::optional<Node> choice(int depth);
  std::optional<Node> pause();
  std::optional<Node> rarity();
  Node loop(int depth);

  Move switch_value(const Node& place);
  Move pick_value(const Node& place);
  Move count(const Node& place);
  std::optional<Move> change_set(const Node& place);
  std::optional<Move> change_queue(const Node& place);
  Move change_optional(const Node& place);
  Move change_timer(const Node& place);
  std::vector<Node> use(const Node& value);
  [[nodiscard]] bool can_draw(const Type& type) const;

  Draft& draft_;
  Random& random_;
  Scope scope_;
};

}  // namespace harness
