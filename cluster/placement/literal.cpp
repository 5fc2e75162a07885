#include "cluster/placement/literal.h"

#include <fmt/format.h>

#include <algorithm>

namespace trawl::cluster {

Literal& Literal::add(std::string_view field, std::string_view value) {
  fields_.push_back(fmt::format("{}: {}", field, value));
  return *this;
}

std::string Literal::text() const {
  return fmt::format("{}({})", type_, fmt::join(fields_, ", "));
}

std::string Literal::component(std::string_view name) const {
  return fmt::format("component {} = {}(\n  {}\n)\n", name, type_, fmt::join(fields_, ",\n  "));
}

std::string array_literal(const std::vector<std::string>& cells) {
  constexpr std::size_t widest_line = 100;
  std::string line = fmt::format("[{}]", fmt::join(cells, ", "));
  return line.size() <= widest_line ? line : fmt::format("[\n    {},\n  ]", fmt::join(cells, ",\n    "));
}

std::string set_literal(const std::vector<std::size_t>& members) {
  return fmt::format("{{{}}}", fmt::join(members, ", "));
}

std::string amount_literal(const IntOrPercent& amount) {
  constexpr int whole = 100;
  return amount.percent ? fmt::format("Percent({})", std::min(amount.value, whole))
                        : fmt::format("Exactly({})", amount.value);
}

}  // namespace trawl::cluster
