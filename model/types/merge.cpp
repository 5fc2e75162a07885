#include "model/types/merge.h"

#include "model/types/nodes.h"

namespace trawl::typed {
namespace {

/// The same part of each of the three values.
struct MergedParts {
  ExprPtr into;
  ExprPtr from;
  ExprPtr to;

  template <typename Select>
  [[nodiscard]] MergedParts select(Select part) const {
    return {part(into), part(from), part(to)};
  }
};

/// Whether a patch names the parts of such a value, rather than replaces it whole.
bool is_json_object(const Type& type) {
  return type.form == model::TypeForm::Plain &&
         (type.kind == model::TypeKind::Struct || type.kind == model::TypeKind::Array);
}

void merge_parts(Model& model, const MergedParts& parts, Span span, Block& out) {
  const Type& type = *parts.into->type;
  const Type* boolean = model.types->boolean();
  if (type.bits == 0) {
    return;
  }
  if (!is_json_object(type)) {
    Block change = {make_assign(parts.into, parts.to)};
    if (type.kind == model::TypeKind::Optional && is_json_object(*type.element)) {
      const auto [into, from, to] =
          parts.select([&](const ExprPtr& whole) { return make_is_present(*model.types, whole); });
      const ExprPtr all =
          make(ExprKind::And, boolean, span, {into, make(ExprKind::And, boolean, span, {from, to})});
      Block inside;
      merge_parts(model, parts.select(make_unwrap), span, inside);
      change = {make_if(all, std::move(inside), std::move(change))};
    }
    out.push_back(
        make_if(make_binary(Operator::NotEqual, boolean, span, parts.from, parts.to), std::move(change)));
  } else if (type.kind == model::TypeKind::Struct) {
    for (std::size_t field = 0; field < type.fields.size(); ++field) {
      merge_parts(model, parts.select([&](const ExprPtr& whole) { return make_field(whole, field, span); }),
                  span, out);
    }
  } else {
    const Local* key = &model.local_storage.emplace_back(Local{.name = "key", .type = type.key});
    const auto cell = [&](const ExprPtr& whole) {
      return make(ExprKind::Index, type.element, span, {whole, make_local(key, span)});
    };
    const Domain keys{.element = type.key,
                      .operands = {make_constant(type.key, span, type.key->lo),
                                   make_constant(type.key, span, type.key->hi)}};
    out.push_back({.kind = StmtKind::For, .span = span, .blocks = {Block()}, .binder = {key, keys}});
    merge_parts(model, parts.select(cell), span, out.back().blocks.front());
  }
}

}  // namespace

std::size_t merged_fields(const Type& type) {
  const Type& plain = type.kind == model::TypeKind::Optional ? *type.element : type;
  if (!is_json_object(plain) || plain.bits == 0) {
    return 0;
  }
  std::size_t count = plain.element == nullptr ? 0 : merged_fields(*plain.element);
  for (auto field = plain.fields.begin(); field != plain.fields.end() && count <= most_merged_fields;
       ++field) {
    count += 1 + merged_fields(*field->type);
  }
  return count;
}

ExprPtr make_merge(Model& model, const ExprPtr& into, const ExprPtr& from, const ExprPtr& to, Span span) {
  Block statements;
  const auto bind = [&](const ExprPtr& value, bool is_mutable) {
    const Local* local = &model.local_storage.emplace_back(
        Local{.name = value->span.excerpt(), .type = value->type, .is_mutable = is_mutable});
    statements.push_back(make_let(local, value));
    return make_local(local, span);
  };
  const MergedParts wholes{bind(into, true), bind(from, false), bind(to, false)};
  merge_parts(model, wholes, span, statements);
  return make_sequence(std::move(statements), wholes.into, span,
                       into->is_impure || from->is_impure || to->is_impure);
}

}  // namespace trawl::typed
