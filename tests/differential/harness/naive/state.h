// Values and states of the naive checker: plain trees, with nothing packed.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "tests/differential/harness/tree/tree.h"

namespace harness::naive {

/// A scalar is its `number`, and a timer the units left. The `items` are an optional's value if it has one, a
/// struct's fields, an array's cells, a set's members in order, a queue's elements, or a place's selectors.
struct Value {
  std::int64_t number = 0;
  std::vector<Value> items;

  bool operator==(const Value& other) const;
  std::strong_ordering operator<=>(const Value& other) const;
};

using Values = std::vector<Value>;

inline constexpr std::int64_t timer_stopped = -1;

/// A node that is being run. It has the values of its first children, and waits for the next.
struct Task {
  const Node* node = nullptr;
  Values operands;

  auto operator<=>(const Task&) const = default;
};

struct Frame {
  const Routine* routine = nullptr;
  Values locals;
  /// The innermost is last.
  std::vector<Task> tasks;

  auto operator<=>(const Frame&) const = default;
};

/// All that is left to do of one run of an action.
struct Thread {
  std::vector<Frame> frames;
  /// The timer of `sleep`.
  std::int64_t alarm = timer_stopped;

  auto operator<=>(const Thread&) const = default;
};

struct Instance {
  const Action* action = nullptr;
  Values arguments;

  auto operator<=>(const Instance&) const = default;
};

struct State {
  Values variables;
  std::vector<std::int64_t> fault_budgets;
  /// Only counted under a total.
  std::int64_t faults_spent = 0;
  std::map<Instance, Thread> unfinished;

  auto operator<=>(const State&) const = default;
};

/// An identity's is 0, which is none of them.
Value default_value(const Type& type);
Values numbers_between(std::int64_t lo, std::int64_t hi);
/// Every way to give each of the countable `types` a value.
std::vector<Values> combinations(const std::vector<TypePtr>& types);
std::vector<Values> bindings(const Routine& routine);

}  // namespace harness::naive
