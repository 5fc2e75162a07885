// Prints expressions and statements.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "tests/differential/harness/tree/tree.h"

namespace harness {

/// Loosest first.
enum class Precedence : std::uint8_t {
  Conditional,
  Implies,
  Or,
  And,
  Comparison,
  Sum,
  Product,
  Unary,
  Postfix
};

class CodePrinter {
 public:
  /// For code that stands inside `component`, if any.
  CodePrinter(const Model& model, std::optional<std::size_t> component)
      : model_(model), component_(component) {}

  /// In parentheses if it binds more loosely than `least`.
  [[nodiscard]] std::string expression(const Node& node, Precedence least = Precedence::Conditional) const;
  /// `indent` is that of the line on which the block opens.
  [[nodiscard]] std::string block(const Node& node, const std::string& indent) const;

 private:
  [[nodiscard]] std::string operand(const Node& node, std::size_t child) const;
  [[nodiscard]] std::string list(std::span<const Node> nodes) const;
  [[nodiscard]] std::string primary(const Node& node) const;
  [[nodiscard]] std::string place(const Node& node) const;
  [[nodiscard]] std::string record(const Node& node) const;
  [[nodiscard]] std::string binder(const Node& node) const;
  [[nodiscard]] std::string quantifier(const Node& node, const std::string& word) const;
  [[nodiscard]] std::string statement(const Node& node, const std::string& indent) const;
  [[nodiscard]] std::string branches(const Node& node, const std::string& indent) const;
  [[nodiscard]] std::string note(const Node& node) const;

  const Model& model_;
  std::optional<std::size_t> component_;
};

/// Everything is named by a letter and its number: "v2" is the third variable.
std::string numbered(const std::string& prefix, std::size_t number);
/// As the top level names it.
std::string component_path(const Model& model, std::size_t component);
std::string member_name(const Type& enumeration, std::int64_t member);

}  // namespace harness
