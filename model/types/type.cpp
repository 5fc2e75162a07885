#include "model/types/type.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>

namespace trawl::model {
namespace {

constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();
/// Far above every limit, and low enough that sums of sizes cannot wrap.
constexpr std::uint64_t saturated = std::uint64_t{1} << 40;

std::size_t times(std::uint64_t count, std::size_t bits) {
  return bits != 0 && count > saturated / bits ? saturated : count * bits;
}

std::uint64_t width_of(std::int64_t lo, std::int64_t hi) {
  return static_cast<std::uint64_t>(hi) - static_cast<std::uint64_t>(lo);
}

Type scalar(TypeKind kind, std::string name, std::int64_t lo, std::int64_t hi) {
  Type type{.kind = kind, .name = std::move(name), .is_scalar = true, .lo = lo, .hi = hi};
  type.bits = std::bit_width(width_of(type.bias(), hi));
  return type;
}

void contain(Type& whole, const Type& part) {
  whole.has_timer = whole.has_timer || part.has_timer;
  whole.has_int = whole.has_int || part.has_int;
  whole.has_rank = whole.has_rank || part.has_rank;
  whole.has_identity = whole.has_identity || part.has_identity;
  whole.depth = std::max(whole.depth, part.depth + 1);
}

Type record(std::string name, std::vector<Field> fields) {
  Type type{.kind = TypeKind::Struct, .name = std::move(name), .fields = std::move(fields)};
  for (Field& field : type.fields) {
    field.offset = type.bits;
    type.bits = std::min(type.bits + field.type->bits, saturated);
    type.has_default = type.has_default && field.type->has_default;
    contain(type, *field.type);
  }
  return type;
}

Type table(const Type* key, const Type* element) {
  Type type{.kind = TypeKind::Array,
            .name = fmt::format("[{}]{}", key->name, element->name),
            .bits = times(key->count(), element->bits),
            .key = key,
            .element = element,
            .has_default = element->has_default};
  contain(type, *key);
  contain(type, *element);
  return type;
}

}  // namespace

bool Type::is_number() const {
  return (kind == TypeKind::Range && form == TypeForm::Plain) || kind == TypeKind::Int;
}

bool Type::is_countable() const {
  return kind == TypeKind::Bool || kind == TypeKind::Enum || kind == TypeKind::Symmetric ||
         (kind == TypeKind::Range && form == TypeForm::Plain);
}

std::uint64_t Type::count() const {
  const std::uint64_t width = width_of(lo, hi);
  return width == std::numeric_limits<std::uint64_t>::max() ? width : width + 1;
}

std::size_t Type::length_bits() const {
  return std::bit_width(capacity);
}

const Type* Type::tag() const {
  if (form == TypeForm::Tagged) {
    return fields.front().type;
  }
  return kind == TypeKind::Enum ? this : nullptr;
}

const Field* Type::find_field(const std::string& field_name) const {
  const auto found = std::ranges::find(fields, field_name, &Field::name);
  return found == fields.end() ? nullptr : &*found;
}

TypeTable::TypeTable(std::int64_t longest_duration) {
  boolean_ = add(scalar(TypeKind::Bool, "bool", 0, 1));

  Type integer = scalar(TypeKind::Int, "int", std::numeric_limits<std::int64_t>::min(), largest);
  integer.bits = 64;
  integer.has_int = true;
  integer_ = add(std::move(integer));

  const std::int64_t highest_code = std::clamp<std::int64_t>(longest_duration, 1, largest - 1) + 1;
  Type timer = scalar(TypeKind::Timer, "timer", 0, highest_code);
  timer.has_timer = true;
  timer_ = add(std::move(timer));
}

const Type* TypeTable::range(std::int64_t lo, std::int64_t hi) {
  return intern(scalar(TypeKind::Range, fmt::format("{}..{}", lo, hi), lo, hi));
}

const Type* TypeTable::optional(const Type* element) {
  Type type{.kind = TypeKind::Optional, .name = "?" + element->name, .bits = element->bits + 1};
  if (element->is_scalar && element->count() < static_cast<std::uint64_t>(largest)) {
    type = scalar(TypeKind::Optional, type.name, 0, static_cast<std::int64_t>(element->count()));
  }
  type.element = element;
  contain(type, *element);
  return intern(std::move(type));
}

const Type* TypeTable::array(const Type* key, const Type* element) {
  return intern(table(key, element));
}

const Type* TypeTable::set(const Type* key) {
  Type type{.kind = TypeKind::Set,
            .name = fmt::format("set[{}]", key->name),
            .bits = times(key->count(), 1),
            .key = key};
  contain(type, *key);
  return intern(std::move(type));
}

const Type* TypeTable::queue(const Type* element, std::size_t capacity) {
  Type type{.kind = TypeKind::Queue,
            .name = fmt::format("queue[{}, {}]", element->name, capacity),
            .element = element,
            .capacity = capacity};
  type.bits = type.length_bits() + times(capacity, element->bits);
  contain(type, *element);
  return intern(std::move(type));
}

const Type* TypeTable::bag(const Type* key, std::int64_t capacity) {
  Type type = table(key, range(0, capacity));
  type.form = TypeForm::Bag;
  type.name = fmt::format("bag[{}, {}]", key->name, capacity);
  return intern(std::move(type));
}

const Type* TypeTable::fallible(const Type* value, const Type* error) {
  Type type = record(value->name + " or " + error->name, {{"error", optional(error)}, {"value", value}});
  type.form = TypeForm::Fallible;
  return intern(std::move(type));
}

const Type* TypeTable::new_enum(std::string name, std::vector<std::string> members) {
  Type type = scalar(TypeKind::Enum, std::move(name), 0, static_cast<std::int64_t>(members.size()) - 1);
  type.members = std::move(members);
  return add(std::move(type));
}

const Type* TypeTable::new_symmetric(std::string name, std::int64_t count) {
  Type type = scalar(TypeKind::Symmetric, std::move(name), 1, count);
  type.has_identity = true;
  type.has_default = false;
  return add(std::move(type));
}

const Type* TypeTable::new_struct(std::string name, std::vector<Field> fields) {
  return add(record(std::move(name), std::move(fields)));
}

const Type* TypeTable::new_tagged(const Type* tag, const std::vector<const Type*>& payloads) {
  std::vector<Field> fields = {{"", tag}};
  for (std::size_t member = 0; member < payloads.size(); ++member) {
    fields.push_back({tag->members[member], payloads[member]});
  }
  Type type = record(tag->name, std::move(fields));
  type.form = TypeForm::Tagged;
  type.has_default = payloads.front()->has_default;
  return add(std::move(type));
}

const Type* TypeTable::new_ordered(std::string name, std::int64_t count) {
  Type type = scalar(TypeKind::Range, std::move(name), 0, count);
  type.form = TypeForm::Ordered;
  type.has_rank = true;
  return add(std::move(type));
}

const Type* TypeTable::new_distinct(std::string name, std::int64_t lo, std::int64_t hi) {
  Type type = scalar(TypeKind::Range, std::move(name), lo, hi);
  type.is_distinct = true;
  return add(std::move(type));
}

const Type* TypeTable::add(Type type) {
  return &types_.emplace_back(std::move(type));
}

const Type* TypeTable::intern(Type type) {
  const bool is_fallible = type.form == TypeForm::Fallible;
  const Type* first = is_fallible ? type.fields[0].type : type.key;
  const Type* second = is_fallible ? type.fields[1].type : type.element;
  const Type*& known = by_shape_[{type.kind, type.form, type.lo, type.hi, first, second, type.capacity}];
  if (known == nullptr) {
    known = add(std::move(type));
  }
  return known;
}

}  // namespace trawl::model
