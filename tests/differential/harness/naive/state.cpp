#include "tests/differential/harness/naive/state.h"

#include <utility>

namespace harness::naive {

bool Value::operator==(const Value& other) const {
  return number == other.number && items == other.items;
}

std::strong_ordering Value::operator<=>(const Value& other) const {
  return number != other.number ? number <=> other.number : items <=> other.items;
}

Value default_value(const Type& type) {
  Value value;
  if (type.kind == Kind::Range) {
    value.number = type.lo;
  } else if (type.kind == Kind::Timer) {
    value.number = timer_stopped;
  } else if (type.kind == Kind::Array) {
    value.items.assign(static_cast<std::size_t>(type.key->hi - type.key->lo + 1),
                       default_value(*type.element));
  }
  for (const TypePtr& field : type.fields) {
    value.items.push_back(default_value(*field));
  }
  return value;
}

Values numbers_between(std::int64_t lo, std::int64_t hi) {
  Values values;
  for (std::int64_t number = lo; number <= hi; ++number) {
    values.push_back({number});
  }
  return values;
}

std::vector<Values> combinations(const std::vector<TypePtr>& types) {
  std::vector<Values> all(1);
  for (const TypePtr& type : types) {
    std::vector<Values> longer;
    for (const Values& start : all) {
      for (const Value& value : numbers_between(type->lo, type->hi)) {
        longer.push_back(start);
        longer.back().push_back(value);
      }
    }
    all = std::move(longer);
  }
  return all;
}

std::vector<Values> bindings(const Routine& routine) {
  std::vector<TypePtr> types = routine.locals;
  types.resize(routine.parameter_count);
  return combinations(types);
}

}  // namespace harness::naive
