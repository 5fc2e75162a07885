// The code for ordered types, whose values are ranks: 0 is the default, and greater ones are newer.
#pragma once

#include <cstdint>

#include "model/lower/context.h"

namespace trawl::lower {

/// How the ranks of one type are numbered. Only a reduced model has several groups, or gaps.
struct RankLayout {
  RankLayout(const typed::Model& model, const Type& type);

  /// Each has `group_size` ranks in a row, from 1 on. Ranks of different groups must not be ordered.
  std::int64_t groups = 1;
  std::int64_t group_size = 0;
  /// With 2, a step starts with even ranks only, and an odd one stands for a value that nothing holds any
  /// more.
  std::int64_t stride = 1;

  [[nodiscard]] bool is_plain() const { return groups == 1 && stride == 1; }
  /// The rank before the first of the group of `rank`.
  Operand base_of(Builder& builder, Operand rank) const;
  /// Whether the two ranks have an order.
  Operand are_comparable(Builder& builder, Operand left, Operand right) const;
};

/// The identity or rank that a code of `type`, which may be optional, stands for, and 0 for none.
Operand member_for(Builder& builder, Operand code, const Type& type);

}  // namespace trawl::lower
