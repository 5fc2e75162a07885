#include "model/check/indexer.h"

#include <fmt/format.h>

#include "model/syntax/lexer.h"
#include "model/types/format.h"

namespace trawl::check {
namespace {

using syntax::DeclKind;

/// As it was written, less the indentation of its first line, and cut short if it is long.
std::string text_of(Span span) {
  constexpr std::size_t most_lines = 60;
  constexpr std::size_t most_bytes = 8000;
  std::string_view text = std::string_view(span.source->text()).substr(span.begin, span.end - span.begin);
  text = text.substr(0, most_bytes);
  const std::string_view first_line = span.source->line_text(span.line());
  const std::string margin(first_line.substr(0, first_line.find_first_not_of(" \t")));
  std::string result;
  for (std::size_t lines = 0; lines < most_lines; ++lines) {
    const std::size_t line_end = text.find('\n');
    if (line_end == std::string_view::npos) {
      return result.append(text);
    }
    result.append(text.substr(0, line_end + 1));
    text.remove_prefix(line_end + 1);
    text.remove_prefix(text.starts_with(margin) ? margin.size() : 0);
  }
  return result + "…";
}

/// A declaration without its body.
std::string heading_of(const syntax::Decl& decl) {
  Span heading = decl.span;
  if (!decl.members.empty() || !decl.body.empty()) {
    heading.end = decl.members.empty() ? decl.body.front().span.begin : decl.members.front().span.begin;
  }
  std::vector<Diagnostic> none;
  const std::vector<syntax::Token> tokens = syntax::tokenise(heading, none);
  for (std::size_t position = 1; position < tokens.size(); ++position) {
    if (tokens[position].text == "{") {
      heading.end = tokens[position - 1].span.end;
    }
  }
  return text_of(heading);
}

std::string type_of(const typed::Local& local) {
  return local.handle != nullptr ? local.handle->name : local.type->name;
}

std::string function_signature(const Routine& routine) {
  const typed::Function& function = *routine.function;
  const std::vector<syntax::Parameter>& written = routine.declaration->parameters;
  // The index of a component comes first, and is not written.
  const std::size_t first = function.parameters.size() - written.size();
  std::vector<std::string> parameters;
  for (std::size_t position = 0; position < written.size(); ++position) {
    const syntax::Parameter& parameter = written[position];
    const std::string fallback =
        parameter.default_value ? " = " + parameter.default_value->span.excerpt() : "";
    parameters.push_back(fmt::format("{}{}: {}{}", parameter.is_changeable ? "var " : "", parameter.name.text,
                                     type_of(*function.parameters[first + position]), fallback));
  }
  return fmt::format("{} {}({}){}", routine.declaration->kind == DeclKind::Event ? "event" : "fn",
                     function.name, fmt::join(parameters, ", "),
                     function.result != nullptr ? " -> " + function.result->name : "");
}

std::string value_signature(const std::string& name, const typed::Expr& value) {
  if (value.kind == typed::ExprKind::Symbolic) {
    return fmt::format("symbolic {}: {}..{}", name, value.symbolic->lo, value.symbolic->hi);
  }
  if (value.kind != typed::ExprKind::Constant) {
    return fmt::format("{}: {}", name, value.type->name);
  }
  const std::string shown =
      value.type->is_scalar ? " = " + model::ValueFormatter().scalar(*value.type, value.value) : "";
  return fmt::format("const {}: {}{}", name, value.type->name, shown);
}

/// What the symbol's declaration says, with nothing worked out.
std::string written_signature(const Symbol& symbol) {
  if (const syntax::Parameter* parameter = symbol.parameter) {
    return text_of(parameter->span);
  }
  if (symbol.declaration == nullptr) {
    return symbol.owner != nullptr ? symbol.owner->name.text + "." + symbol.name.text : symbol.name.text;
  }
  const DeclKind kind = symbol.declaration->kind;
  const bool has_body = kind == DeclKind::Module || kind == DeclKind::Component || kind == DeclKind::Function;
  return has_body ? heading_of(*symbol.declaration) : text_of(symbol.declaration->span);
}

std::string signature_of(const Symbol& symbol) {
  if (symbol.resolution != ResolutionState::Done) {
    return written_signature(symbol);
  }
  const Meaning& meaning = symbol.meaning;
  const std::string name = symbol.scope->qualify(symbol.name.text);
  const bool is_alias = symbol.declaration == nullptr || symbol.declaration->kind == DeclKind::TypeAlias;
  switch (meaning.kind) {
    case MeaningKind::Value:
      return value_signature(name, *meaning.value);
    case MeaningKind::Function:
      return meaning.routine->is_generic ? heading_of(*meaning.routine->declaration)
                                         : function_signature(*meaning.routine);
    case MeaningKind::Variable: {
      const typed::Component* owner = meaning.variable->owner;
      const Type* type = meaning.variable->layout.type;
      const bool is_per_instance = owner != nullptr && owner->index != nullptr;
      return fmt::format("var {}: {}", name, (is_per_instance ? type->element : type)->name);
    }
    case MeaningKind::Type:
      return is_alias ? fmt::format("type {} = {}", name, meaning.type->name) : written_signature(symbol);
    default:
      return written_signature(symbol);
  }
}

Entity entity_of(const Symbol& symbol) {
  if (symbol.imported != nullptr) {
    return entity_of(*symbol.imported);
  }
  const syntax::Decl* decl = symbol.declaration;
  return {.name = symbol.name.span,
          .start = decl != nullptr ? decl->span : symbol.name.span,
          .signature = signature_of(symbol),
          .is_module = decl != nullptr && decl->kind == DeclKind::Module};
}

}  // namespace

bool Indexer::wants(Span use) const {
  return index_ != nullptr && use.source != nullptr && !index_->has(use);
}

void Indexer::declare_member(const Type& owner, const syntax::Name& name, std::string signature) {
  members_[{&owner, name.text}] = {name.span, name.span, std::move(signature)};
  use_member(&owner, name);
}

void Indexer::declare_fields(const Type& record, const std::vector<syntax::Parameter>& fields) {
  for (std::size_t position = 0; index_ != nullptr && position < fields.size(); ++position) {
    const model::Field& field = record.fields[position];
    declare_member(record, fields[position].name, fmt::format("{}: {}", field.name, field.type->name));
  }
}

void Indexer::declare_members(const Type& tag, const std::vector<syntax::EnumMember>& members) {
  if (index_ == nullptr) {
    return;
  }
  for (const auto& [name, payload] : members) {
    const std::string written =
        payload.empty() ? name.text : name.span.to(payload.back().type.span).excerpt() + ")";
    declare_member(tag, name, tag.name + "." + written);
  }
}

void Indexer::declare_setting(const std::string& name, const Symbol& symbol) {
  if (index_ != nullptr) {
    settings_[name] = &symbol;
  }
}

void Indexer::declare_property(const std::string& name, const syntax::Decl& decl) {
  if (index_ != nullptr) {
    properties_[name] = {decl.name.span, decl.span, text_of(decl.span)};
  }
}

void Indexer::use_symbol(Span use, const Symbol& symbol) {
  const bool is_nameless = symbol.declaration != nullptr && symbol.declaration->is_embedded;
  if (!wants(use) || is_nameless) {
    return;
  }
  // A path in parentheses has them in its span.
  const std::string_view text = std::string_view(use.source->text()).substr(use.begin, use.end - use.begin);
  const std::size_t position = text.rfind(symbol.name.text);
  if (position != std::string_view::npos) {
    use.begin += static_cast<std::uint32_t>(position);
    use.end = use.begin + static_cast<std::uint32_t>(symbol.name.text.size());
    index_->add(use, entity_of(symbol));
  }
}

void Indexer::use_local(Span use, const syntax::Name& declared, const typed::Local& local) {
  if (wants(use) && declared.span.source != nullptr && local.type != nullptr) {
    index_->add(use, {declared.span, declared.span, fmt::format("{}: {}", declared.text, type_of(local))});
  }
}

void Indexer::use_parameter(Span use, const syntax::Parameter& parameter) {
  if (wants(use)) {
    index_->add(use, {parameter.name.span, parameter.name.span, text_of(parameter.span)});
  }
}

void Indexer::use_member(const Type* owner, const syntax::Name& name) {
  if (!wants(name.span)) {
    return;
  }
  if (const auto member = members_.find({owner, name.text}); member != members_.end()) {
    index_->add(name.span, member->second);
  }
}

void Indexer::use_setting(const syntax::Name& name) {
  if (const auto setting = settings_.find(name.text); setting != settings_.end() && wants(name.span)) {
    index_->add(name.span, entity_of(*setting->second));
  }
}

void Indexer::use_property(const syntax::Name& name) {
  if (const auto property = properties_.find(name.text); property != properties_.end() && wants(name.span)) {
    index_->add(name.span, property->second);
  }
}

}  // namespace trawl::check
