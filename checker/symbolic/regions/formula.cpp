#include "checker/symbolic/regions/formula.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <string>

namespace trawl::checker::symbolic {
namespace {

enum class Relation : std::uint8_t { AtLeast, Equal, Unequal };

/// Compares a term with 0.
struct Comparison {
  Term term;
  Relation relation = Relation::AtLeast;
};

/// Two levels of connectives: an "or" of "and"s, or the reverse.
struct Formula {
  bool is_disjunction = true;
  std::vector<std::vector<Comparison>> groups;
};

std::size_t first_unknown(const Term& term) {
  const auto coefficients = term.coefficients();
  const auto first =
      std::ranges::find_if(coefficients, [](std::int64_t coefficient) { return coefficient != 0; });
  return static_cast<std::size_t>(first - coefficients.begin());
}

/// Joins opposite atoms into equations, and puts them in the order of the unknowns, lower bounds first.
std::vector<Comparison> literals_of(const Cube& cube) {
  std::vector<Comparison> literals;
  for (const Term& atom : cube) {
    if (std::ranges::count(cube, Term{} - atom) == 0) {
      literals.push_back({atom});
    } else if (atom.coefficients()[first_unknown(atom)] > 0) {
      literals.push_back({atom, Relation::Equal});
    }
  }
  std::ranges::sort(literals, [](const Comparison& left, const Comparison& right) {
    const std::size_t left_first = first_unknown(left.term);
    const std::size_t right_first = first_unknown(right.term);
    return left_first != right_first ? left_first < right_first : right.term < left.term;
  });
  return literals;
}

Formula formula_of(const Cover& cover, bool is_negated) {
  Formula formula{.is_disjunction = !is_negated};
  for (const Cube& cube : cover) {
    for (Comparison& literal : formula.groups.emplace_back(literals_of(cube))) {
      if (is_negated) {
        literal = literal.relation == Relation::Equal ? Comparison{literal.term, Relation::Unequal}
                                                      : Comparison{negation(literal.term)};
      }
    }
  }
  return formula;
}

std::size_t weight_of(const Formula& formula) {
  std::size_t sum = 0;
  for (const std::vector<Comparison>& group : formula.groups) {
    for (const Comparison& literal : group) {
      sum += weight(literal.term);
    }
  }
  return sum;
}

std::string smt2_name(const std::string& name) {
  const bool is_plain = std::ranges::all_of(
      name, [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter == '.'; });
  return is_plain ? name : "|" + name + "|";
}

Region number(Wide value) {
  return {fmt::format("{}", value), value < 0 ? fmt::format("(- {})", -value) : fmt::format("{}", value)};
}

/// `parts` joined by an operator, whose spelling in Trawl and in SMT-LIB is `connective`.
Region join(const std::vector<Region>& parts, const Region& connective, const Region& if_none) {
  if (parts.size() <= 1) {
    return parts.empty() ? if_none : parts.front();
  }
  Region joined{"", "(" + connective.smt2};
  for (const Region& part : parts) {
    joined.text += (joined.text.empty() ? "" : " " + connective.text + " ") + part.text;
    joined.smt2 += " " + part.smt2;
  }
  joined.smt2 += ")";
  return joined;
}

Region connect(const std::vector<Region>& parts, bool is_disjunction) {
  return is_disjunction ? join(parts, {"||", "or"}, {"false", "false"})
                        : join(parts, {"&&", "and"}, {"true", "true"});
}

Region compare(const std::vector<Region>& left, const std::string& symbol, const std::vector<Region>& right) {
  const std::string smt2 = symbol == "==" ? "=" : symbol == "!=" ? "distinct" : symbol;
  const Region plus{"+", "+"};
  return join({join(left, plus, number(0)), join(right, plus, number(0))}, {symbol, smt2}, {});
}

/// With positive coefficients on both sides, and the constant last.
Region write(std::span<const ir::Unknown> unknowns, const Comparison& literal) {
  std::vector<Region> left;
  std::vector<Region> right;
  const ir::Unknown* unknown = unknowns.data();
  for (const std::int64_t coefficient : literal.term.coefficients()) {
    const Region name{unknown->name, smt2_name(unknown->name)};
    const std::int64_t size = std::abs(coefficient);
    if (size != 0) {
      (coefficient > 0 ? left : right)
          .push_back(size == 1 ? name : join({number(size), name}, {"*", "*"}, {}));
    }
    ++unknown;
  }

  const Wide constant = literal.term.constant;
  const bool is_order = literal.relation == Relation::AtLeast;
  const std::string symbol = is_order ? ">=" : literal.relation == Relation::Equal ? "==" : "!=";
  if (right.empty()) {
    return compare(left, symbol, {number(-constant)});
  }
  if (left.empty()) {
    return compare(right, is_order ? "<=" : symbol, {number(constant)});
  }
  if (is_order && constant == -1) {
    return compare(left, ">", right);
  }
  if (constant > 0) {
    left.push_back(number(constant));
    return compare(right, is_order ? "<=" : symbol, left);
  }
  if (constant < 0) {
    right.push_back(number(-constant));
  }
  return compare(left, symbol, right);
}

Region write(std::span<const ir::Unknown> unknowns, const Formula& formula) {
  std::vector<Region> groups;
  for (const std::vector<Comparison>& group : formula.groups) {
    std::vector<Region> literals;
    for (const Comparison& literal : group) {
      literals.push_back(write(unknowns, literal));
    }
    Region& written = groups.emplace_back(connect(literals, !formula.is_disjunction));
    if (literals.size() > 1 && formula.groups.size() > 1) {
      written.text = "(" + written.text + ")";
    }
  }
  return connect(groups, formula.is_disjunction);
}

}  // namespace

Region shorter_region(std::span<const ir::Unknown> unknowns, const Cover& inside, const Cover& outside) {
  const Formula direct = formula_of(inside, false);
  const Formula negated = formula_of(outside, true);
  return write(unknowns, weight_of(direct) <= weight_of(negated) ? direct : negated);
}

Region region_excluding(std::span<const ir::Unknown> unknowns, const Cover& outside) {
  return write(unknowns, formula_of(outside, true));
}

std::size_t weight(const Term& atom) {
  std::size_t sum = 2;
  for (const std::int64_t coefficient : atom.coefficients()) {
    sum += static_cast<std::size_t>(std::min<std::int64_t>(std::abs(coefficient), 2));
  }
  return sum;
}

}  // namespace trawl::checker::symbolic
