// Short ways to build common nodes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "tests/differential/harness/tree/tree.h"

namespace harness {

inline Node literal(const TypePtr& type, std::int64_t value) {
  return {Op::Literal, type, {}, value};
}

inline Node integer(std::int64_t value) {
  return literal(int_type(), value);
}

inline Node always() {
  return literal(bool_type(), 1);
}

inline Node logic(Op op, std::vector<Node> operands) {
  return {op, bool_type(), std::move(operands)};
}

inline Node arithmetic(Op op, std::vector<Node> operands) {
  return {op, int_type(), std::move(operands)};
}

inline Node statement(Op op, std::vector<Node> parts = {}) {
  return {op, nullptr, std::move(parts)};
}

inline Node numbered_node(Op op, const TypePtr& type, std::size_t number, std::vector<Node> children = {}) {
  return {op, type, std::move(children), static_cast<std::int64_t>(number)};
}

inline Node read(const Node& place) {
  return {Op::Read, place.type, {place}};
}

inline Node checked(const TypePtr& type, const Node& value) {
  return {Op::Check, type, {value}};
}

inline Node whole_type(const TypePtr& type) {
  return {Op::WholeType, set_type(type)};
}

inline bool looks_alike(const Node& a, const Node& b) {
  return a.op == b.op && a.number == b.number && std::ranges::equal(a.children, b.children, looks_alike);
}

/// Whether it is a comparison whose result does not depend on the state.
inline bool is_vacuous(const Node& test) {
  const std::vector<Node>& sides = test.children;
  return sides.size() == 2 &&
         (looks_alike(sides[0], sides[1]) || (sides[0].op == Op::Literal && sides[1].op == Op::Literal));
}

inline Node if_then(const Node& condition, std::vector<Node> body) {
  return statement(Op::If, {condition, statement(Op::Block, std::move(body)), statement(Op::Block)});
}

}  // namespace harness
