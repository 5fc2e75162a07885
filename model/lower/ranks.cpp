#include "model/lower/ranks.h"

namespace trawl::lower {

using ir::Op;

RankLayout::RankLayout(const typed::Model& model, const Type& type)
    : stride(model::rank_stride(model.reducing.allowed)) {
  if (const auto found = model.reducing.rank_groups.find(&type); found != model.reducing.rank_groups.end()) {
    groups = found->second;
  }
  group_size = type.hi / groups;
}

Operand RankLayout::base_of(Builder& builder, Operand rank) const {
  if (groups == 1) {
    return Operand::of(0);
  }
  const Operand position = builder.binary(Op::Max, builder.add(rank, -1), Operand::of(0));
  const Operand group = builder.binary(Op::Divide, position, Operand::of(group_size));
  return builder.binary(Op::Multiply, group, Operand::of(group_size));
}

Operand RankLayout::are_comparable(Builder& builder, Operand left, Operand right) const {
  if (groups == 1) {
    return Operand::of(1);
  }
  const Operand has_default = builder.negate(builder.binary(Op::Min, left, right));
  const Operand left_base = base_of(builder, left);
  return builder.binary(Op::Or, has_default, builder.binary(Op::Equal, left_base, base_of(builder, right)));
}

Operand member_for(Builder& builder, Operand code, const Type& type) {
  const bool is_shifted = type.kind == TypeKind::Optional && type.has_rank;
  return is_shifted ? builder.binary(Op::Max, builder.add(code, -1), Operand::of(0)) : code;
}

}  // namespace trawl::lower
