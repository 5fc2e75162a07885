// The types of generated models. They owe nothing to the product's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace harness {

enum class Kind : std::uint8_t {
  Bool,
  Range,
  Int,
  Enum,
  Symmetric,
  Ordered,
  Timer,
  Optional,
  Struct,
  Array,
  Set,
  Queue
};

struct Type;
using TypePtr = std::shared_ptr<const Type>;

struct Type {
  Kind kind = Kind::Bool;
  /// As a model writes it. Types are equal when their names are.
  std::string name;
  /// The values of a countable type. Identities start at 1. `hi` ordered values can be held at once.
  std::int64_t lo = 0;
  std::int64_t hi = 0;
  /// Of an array or a set.
  TypePtr key;
  /// Of an array, a queue or an optional.
  TypePtr element;
  std::size_t capacity = 0;
  std::vector<TypePtr> fields;

  [[nodiscard]] bool is_number() const { return kind == Kind::Range || kind == Kind::Int; }
  [[nodiscard]] bool has_literals() const {
    return kind != Kind::Symmetric && kind != Kind::Ordered && kind != Kind::Array && kind != Kind::Queue;
  }
  /// Whether it has few enough values to be a key or a domain.
  [[nodiscard]] bool is_small() const;
  /// Whether `other` is this type or a part of it.
  [[nodiscard]] bool mentions(const Type& other) const;
};

TypePtr bool_type();
TypePtr int_type();
TypePtr timer_type();
TypePtr range_type(std::int64_t lo, std::int64_t hi);
TypePtr enum_type(const std::string& name, std::int64_t count);
TypePtr symmetric_type(const std::string& name, std::int64_t count);
TypePtr ordered_type(const std::string& name, std::int64_t count);
TypePtr struct_type(const std::string& name, std::vector<TypePtr> fields);
TypePtr optional_type(const TypePtr& element);
TypePtr array_type(const TypePtr& key, const TypePtr& element);
TypePtr set_type(const TypePtr& key);
TypePtr queue_type(const TypePtr& element, std::size_t capacity);

}  // namespace harness
