#include "tests/differential/harness/tree/type.h"

#include <algorithm>
#include <utility>

namespace harness {
namespace {

TypePtr share(Type type) {
  return std::make_shared<const Type>(std::move(type));
}

}  // namespace

bool Type::is_small() const {
  const bool countable =
      kind == Kind::Bool || kind == Kind::Range || kind == Kind::Enum || kind == Kind::Symmetric;
  return countable && hi - lo < 8;
}

bool Type::mentions(const Type& other) const {
  const auto inside = [&](const TypePtr& part) { return part && part->mentions(other); };
  return name == other.name || inside(key) || inside(element) || std::ranges::any_of(fields, inside);
}

TypePtr bool_type() {
  static const TypePtr type = share({.kind = Kind::Bool, .name = "bool", .hi = 1});
  return type;
}

TypePtr int_type() {
  static const TypePtr type = share({.kind = Kind::Int, .name = "int"});
  return type;
}

TypePtr timer_type() {
  static const TypePtr type = share({.kind = Kind::Timer, .name = "timer"});
  return type;
}

TypePtr range_type(std::int64_t lo, std::int64_t hi) {
  return share(
      {.kind = Kind::Range, .name = std::to_string(lo) + ".." + std::to_string(hi), .lo = lo, .hi = hi});
}

TypePtr enum_type(const std::string& name, std::int64_t count) {
  return share({.kind = Kind::Enum, .name = name, .hi = count - 1});
}

TypePtr symmetric_type(const std::string& name, std::int64_t count) {
  return share({.kind = Kind::Symmetric, .name = name, .lo = 1, .hi = count});
}

TypePtr ordered_type(const std::string& name, std::int64_t count) {
  return share({.kind = Kind::Ordered, .name = name, .hi = count});
}

TypePtr struct_type(const std::string& name, std::vector<TypePtr> fields) {
  return share({.kind = Kind::Struct, .name = name, .fields = std::move(fields)});
}

TypePtr optional_type(const TypePtr& element) {
  return share({.kind = Kind::Optional, .name = "?" + element->name, .element = element});
}

TypePtr array_type(const TypePtr& key, const TypePtr& element) {
  return share(
      {.kind = Kind::Array, .name = "[" + key->name + "]" + element->name, .key = key, .element = element});
}

TypePtr set_type(const TypePtr& key) {
  return share({.kind = Kind::Set, .name = "set[" + key->name + "]", .key = key});
}

TypePtr queue_type(const TypePtr& element, std::size_t capacity) {
  const std::string name = "queue[" + element->name + ", " + std::to_string(capacity) + "]";
  return share({.kind = Kind::Queue, .name = name, .element = element, .capacity = capacity});
}

}  // namespace harness
