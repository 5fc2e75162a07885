// Writes values as Trawl reads them, for the settings and tables of a model.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/objects/objects.h"

namespace trawl::cluster {

/// A struct literal, or the instantiation of a module.
class Literal {
 public:
  explicit Literal(std::string_view type) : type_(type) {}

  Literal& add(std::string_view field, std::string_view value);
  Literal& number(std::string_view field, std::int64_t value) { return add(field, std::to_string(value)); }
  Literal& truth(std::string_view field, bool value) { return add(field, value ? "true" : "false"); }

  // These leave out a field that is false, 0 or none, which is the default in a struct.
  Literal& flag(std::string_view field, bool value) { return value ? add(field, "true") : *this; }
  Literal& count(std::string_view field, std::size_t value) {
    return value == 0 ? *this : add(field, std::to_string(value));
  }
  template <typename Number>
  Literal& maybe(std::string_view field, const std::optional<Number>& value) {
    return value ? add(field, std::to_string(*value)) : *this;
  }

  [[nodiscard]] std::string text() const;
  /// The declaration of an instance of that name, with an argument to a line.
  [[nodiscard]] std::string component(std::string_view name) const;

 private:
  std::string type_;
  std::vector<std::string> fields_;
};

std::string array_literal(const std::vector<std::string>& cells);
std::string set_literal(const std::vector<std::size_t>& members);
/// As an `Amount` of the library. A surge of more than 100% adds no more pods than that does.
std::string amount_literal(const IntOrPercent& amount);

/// An array with a cell for each of the items.
template <typename Items, typename Cell>
std::string array_literal(const Items& items, const Cell& cell) {
  std::vector<std::string> cells;
  cells.reserve(std::size(items));
  for (const auto& item : items) {
    cells.push_back(cell(item));
  }
  return array_literal(cells);
}

}  // namespace trawl::cluster
