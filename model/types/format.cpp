#include "model/types/format.h"

#include <fmt/format.h>

#include <vector>

namespace trawl::model {

namespace {

std::string last_segment(const std::string& name) {
  return name.substr(name.rfind('.') + 1);
}

}  // namespace

std::string identity_stem(const Type& type) {
  const std::size_t dot = type.name.rfind('.');
  std::string stem = last_segment(type.name);
  if (dot != std::string::npos && (stem == "Name" || stem == "Id")) {
    stem = last_segment(type.name.substr(0, dot));
    if (stem.ends_with('s') && !stem.ends_with("ss")) {
      stem.pop_back();
    }
  }
  // A stem that ends in a digit needs a separator: the first Ec2 must not be called Ec21.
  const bool ends_in_digit = !stem.empty() && stem.back() >= '0' && stem.back() <= '9';
  return ends_in_digit ? stem + "_" : stem;
}

std::int64_t read_scalar(const Type& type, const Word* words, std::size_t offset) {
  return static_cast<std::int64_t>(read_bits(words, offset, type.bits) + static_cast<Word>(type.bias()));
}

std::string ValueFormatter::scalar(const Type& type, std::int64_t value) const {
  switch (type.kind) {
    case TypeKind::Bool:
      return value != 0 ? "true" : "false";
    case TypeKind::Enum:
      return type.members[static_cast<std::size_t>(value)];
    case TypeKind::Symmetric:
      if (value == 0) {
        return "unassigned";
      }
      return namer_ ? namer_(type, value) : fmt::format("{}{}", identity_stem(type), value);
    case TypeKind::Optional:
      return value == 0 ? "none" : scalar(*type.element, value - 1 + type.element->lo);
    case TypeKind::Timer:
      if (value < timer_running) {
        return value == timer_stopped ? "stopped" : "expired";
      }
      return fmt::format("{} left", value - 1);
    default:
      if (type.form == TypeForm::Ordered) {
        return namer_ ? namer_(type, value) : fmt::format("#{}", value);
      }
      return std::to_string(value);
  }
}

std::string ValueFormatter::value(const Type& type, const Word* words, std::size_t offset) const {
  if (type.is_scalar) {
    return scalar(type, read_scalar(type, words, offset));
  }
  if (type.kind == TypeKind::Optional) {
    return read_bits(words, offset, 1) == 0 ? "none" : value(*type.element, words, offset + 1);
  }
  return type.kind == TypeKind::Struct ? record(type, words, offset) : collection(type, words, offset);
}

std::string ValueFormatter::record(const Type& type, const Word* words, std::size_t offset) const {
  const auto field_value = [&](const Field& field) {
    return value(*field.type, words, offset + field.offset);
  };
  if (type.form == TypeForm::Fallible) {
    const bool failed = count_ones(words, offset, type.fields.front().type->bits) != 0;
    return field_value(failed ? type.fields.front() : type.fields.back());
  }
  std::vector<std::string> parts;
  if (type.form == TypeForm::Tagged) {
    const Field& member = type.fields[1 + read_bits(words, offset, type.tag()->bits)];
    for (const Field& field : member.type->fields) {
      parts.push_back(value(*field.type, words, offset + member.offset + field.offset));
    }
    return parts.empty() ? member.name : fmt::format("{}({})", member.name, fmt::join(parts, ", "));
  }
  for (const Field& field : type.fields) {
    if (count_ones(words, offset + field.offset, field.type->bits) != 0) {
      parts.push_back(fmt::format("{}: {}", field.name, field_value(field)));
    }
  }
  return fmt::format("{}({})", last_segment(type.name), fmt::join(parts, ", "));
}

std::string ValueFormatter::collection(const Type& type, const Word* words, std::size_t offset) const {
  std::vector<std::string> parts;
  if (type.kind == TypeKind::Queue) {
    const std::size_t length = read_bits(words, offset, type.length_bits());
    for (std::size_t cell = 0; cell < length; ++cell) {
      parts.push_back(value(*type.element, words, offset + type.length_bits() + cell * type.element->bits));
    }
    return fmt::format("[{}]", fmt::join(parts, ", "));
  }
  const bool is_array = type.kind == TypeKind::Array && type.form != TypeForm::Bag;
  const std::size_t cell_bits = type.kind == TypeKind::Set ? 1 : type.element->bits;
  for (std::size_t cell = 0; cell < type.key->count(); ++cell) {
    const std::size_t cell_offset = offset + cell * cell_bits;
    if (!is_array && read_bits(words, cell_offset, cell_bits) == 0) {
      continue;
    }
    parts.push_back(scalar(*type.key, type.key->lo + static_cast<std::int64_t>(cell)));
    if (type.kind == TypeKind::Array) {
      parts.back() += ": " + value(*type.element, words, cell_offset);
    }
  }
  const std::string joined = fmt::format("{}", fmt::join(parts, ", "));
  return is_array ? "[" + joined + "]" : "{" + joined + "}";
}

}  // namespace trawl::model
