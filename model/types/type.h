// Types, and how their values are packed.
//
// Every value has one encoding, so values are equal exactly when their bits are, and a type's default is
// all zeros. A scalar is stored as its value minus `bias()`:
//
//   bool, enum, range   the value minus `lo`
//   int                 64 bits, two's complement
//   symmetric           identities are 1..hi; 0 is "unassigned", and fills unused room
//   ?scalar             0 is none, else 1 + (value - element->lo); so ?T has T's own bits when T is symmetric
//   timer               0 is stopped, 1 expired, 1 + n running with n units left (just 2, under constraints)
//
// The rest are laid out from their lowest bit:
//
//   struct              its fields, at `Field::offset`
//   [K]T                one T for each key from `key->lo` up
//   set[K]              one bit for each key from `key->lo` up
//   queue[T, n]         its length in `length_bits()`, then n cells, oldest first; unused cells are zero
//   ?other              one bit that says "present", then the value, which is zero when absent
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace trawl::model {

enum class TypeKind : std::uint8_t {
  Bool,
  Range,
  Int,
  Enum,
  Symmetric,
  Timer,
  Optional,
  Struct,
  Array,
  Set,
  Queue
};

inline constexpr std::int64_t timer_stopped = 0;
inline constexpr std::int64_t timer_expired = 1;
/// This code and all above it mean "running".
inline constexpr std::int64_t timer_running = 2;

/// What the source language makes of a struct, an array or a range. Engines need not care.
enum class TypeForm : std::uint8_t {
  Plain,
  /// An enum with payloads: a struct of the tag and then each member's payload, zero unless it is chosen.
  Tagged,
  /// `T or E`: a struct of `error: ?E` and `value: T`, which is zero when there is an error.
  Fallible,
  /// An array of counts.
  Bag,
  /// A range of ranks, which are renumbered after each step.
  Ordered,
};

struct Type;

struct Field {
  std::string name;
  const Type* type = nullptr;
  std::size_t offset = 0;
};

/// Types are interned by a TypeTable, so equal types have equal addresses.
struct Type {
  TypeKind kind = TypeKind::Bool;
  TypeForm form = TypeForm::Plain;
  /// As a model would write it.
  std::string name;
  std::size_t bits = 0;
  /// Whether a value fits a register, where it lies in lo..hi.
  bool is_scalar = false;
  std::int64_t lo = 0;
  std::int64_t hi = 0;
  /// Of an array or a set.
  const Type* key = nullptr;
  /// Of an array, a queue or an optional.
  const Type* element = nullptr;
  std::size_t capacity = 0;
  std::vector<Field> fields;
  std::vector<std::string> members;

  /// A range that mixes with plain numbers, but not with another distinct range.
  bool is_distinct = false;
  bool has_timer = false;
  bool has_int = false;
  bool has_rank = false;
  /// Whether a symmetric type occurs in it, as a value or as a key.
  bool has_identity = false;
  /// False when all zeros would leave an identity unassigned.
  bool has_default = true;
  std::size_t depth = 0;

  [[nodiscard]] bool is_number() const;
  /// Whether it can be a key, a parameter of an action or the domain of a binder.
  [[nodiscard]] bool is_countable() const;
  /// The number of values of a countable type, saturating.
  [[nodiscard]] std::uint64_t count() const;
  [[nodiscard]] std::int64_t bias() const { return kind == TypeKind::Range ? lo : 0; }
  [[nodiscard]] std::size_t length_bits() const;
  /// The plain enum that tells the members of an enum apart, with payloads or without; else null.
  [[nodiscard]] const Type* tag() const;
  [[nodiscard]] const Field* find_field(const std::string& field_name) const;
};

/// Owns the types of one model. Sizes saturate; callers compare them with the limits.
class TypeTable {
 public:
  /// Timers get room for `longest_duration` units.
  explicit TypeTable(std::int64_t longest_duration);

  [[nodiscard]] const Type* boolean() const { return boolean_; }
  [[nodiscard]] const Type* integer() const { return integer_; }
  [[nodiscard]] const Type* timer() const { return timer_; }
  const Type* range(std::int64_t lo, std::int64_t hi);
  const Type* optional(const Type* element);
  const Type* array(const Type* key, const Type* element);
  const Type* set(const Type* key);
  const Type* queue(const Type* element, std::size_t capacity);
  const Type* bag(const Type* key, std::int64_t capacity);
  const Type* fallible(const Type* value, const Type* error);

  // Each call makes a distinct type.
  const Type* new_enum(std::string name, std::vector<std::string> members);
  const Type* new_symmetric(std::string name, std::int64_t count);
  /// Assigns the fields' offsets.
  const Type* new_struct(std::string name, std::vector<Field> fields);
  /// `payloads` has one struct for each member of the enum `tag`.
  const Type* new_tagged(const Type* tag, const std::vector<const Type*>& payloads);
  const Type* new_ordered(std::string name, std::int64_t count);
  const Type* new_distinct(std::string name, std::int64_t lo, std::int64_t hi);

 private:
  using Shape =
      std::tuple<TypeKind, TypeForm, std::int64_t, std::int64_t, const Type*, const Type*, std::size_t>;

  const Type* add(Type type);
  const Type* intern(Type type);

  std::deque<Type> types_;
  std::map<Shape, const Type*> by_shape_;
  const Type* boolean_;
  const Type* integer_;
  const Type* timer_;
};

}  // namespace trawl::model
