// Notes, as statements and as declarations.
#include <fmt/format.h>

#include "model/check/body_checker.h"

namespace trawl::check {
namespace {

std::string last_segment(const std::string& name) {
  return name.substr(name.rfind('.') + 1);
}

/// Calls `visit` with the label and the value of each argument of the note's tag.
template <typename Visit>
void for_each_field(const syntax::Stmt& note, Visit visit) {
  UniqueNames labels;
  for (std::size_t position = 0; note.record && position < note.record->labels.size(); ++position) {
    const syntax::Name& label = note.record->labels[position];
    const syntax::Expr& value = note.record->operands[position + 1];
    if (label.text.empty()) {
      reject(value.span, "the arguments of a note have names");
    }
    labels.add(label);
    visit(label.text, value);
  }
}

}  // namespace

const Scope* BodyChecker::component_in(const syntax::Expr& hole) {
  const bool is_path = hole.kind == syntax::ExprKind::Name || hole.kind == syntax::ExprKind::Member;
  return is_path ? meaning(hole).scope : nullptr;
}

std::optional<std::string> BodyChecker::component_name(const syntax::Expr& hole) {
  const Scope* component = component_in(hole);
  return component == nullptr ? std::nullopt : std::optional(last_segment(component->name));
}

typed::Stmt BodyChecker::note(const syntax::Stmt& text) {
  const Region region(*this, "a note");
  typed::Stmt result{.kind = typed::StmtKind::Note, .span = text.span};
  ir::NoteMarkup markup{.tag = text.name.text};
  if (!text.texts.empty()) {
    result.texts = {text.texts.front()};
  }
  for (std::size_t hole = 0; hole < text.operands.size(); ++hole) {
    const Scope* component = component_in(text.operands[hole]);
    if (component == nullptr) {
      result.operands.push_back(operand(text.operands[hole]));
      result.texts.push_back(text.texts[hole + 1]);
    } else if (text.texts[hole + 1] == "[" && hole + 1 < text.operands.size() &&
               text.texts[hole + 2].starts_with(']') && component_in(text.operands[hole + 1]) == nullptr) {
      markup.kinds[result.operands.size()] = component->name;
      result.operands.push_back(operand(text.operands[++hole]));
      result.texts.push_back(text.texts[hole + 1].substr(1));
    } else {
      result.texts.back() += last_segment(component->name) + text.texts[hole + 1];
    }
  }
  for_each_field(text, [&](const std::string& label, const syntax::Expr& value) {
    if (const Scope* component = component_in(value)) {
      markup.fields[label].name = component->name;
    } else {
      markup.fields[label].hole = result.operands.size();
      result.operands.push_back(operand(value));
    }
  });
  result.markup = std::make_shared<const ir::NoteMarkup>(std::move(markup));
  return result;
}

ir::DeclaredNote BodyChecker::declared_note(const syntax::Stmt& text) {
  if (text.name.text.empty()) {
    reject(text.span, "a note outside an action or a function needs a tag",
           R"(to name a component in traces, write: note actor "its name")");
  }
  ir::DeclaredNote result{.component = scope_.name,
                          .tag = text.name.text,
                          .words = text.texts.empty() ? "" : constant_text(text),
                          .is_from_library = text.span.in_library()};
  for_each_field(text, [&](const std::string& label, const syntax::Expr& value) {
    const Meaning named = meaning(value);
    if (named.kind == MeaningKind::Scope) {
      result.fields[label].name = named.scope->name;
    } else if (named.kind == MeaningKind::Variable) {
      result.fields[label].name = named.variable->layout.component + "." + named.variable->layout.name;
    } else if (named.kind == MeaningKind::Type) {
      result.fields[label].type = named.type;
    } else {
      reject(value.span,
             fmt::format("expected a component, a variable or a type, found {}", describe(named)));
    }
  });
  return result;
}

}  // namespace trawl::check
