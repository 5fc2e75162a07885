// An error inside the library is its user's to mend, so it is reported once, in the user's own text.
#include <fmt/format.h>

#include <algorithm>

#include "model/check/resolver.h"
#include "model/syntax/lexer.h"

namespace trawl::check {
namespace {

/// The user's argument that this name stands for, followed through the library's aliases and through the
/// modules that pass it on.
syntax::Name argument_for(const Scope* scope, const std::string& name) {
  while (scope != nullptr && !scope->symbols.contains(name)) {
    scope = scope->parent;
  }
  const Symbol* symbol = scope == nullptr ? nullptr : scope->symbols.at(name);
  if (symbol == nullptr || !symbol->name.span.in_library()) {
    return {};
  }
  const syntax::Expr* source = symbol->argument;
  if (source != nullptr && !source->span.in_library()) {
    return {name, source->span};
  }
  if (source != nullptr) {
    scope = scope->user;
  } else if (symbol->declaration != nullptr && symbol->declaration->kind == syntax::DeclKind::TypeAlias) {
    source = &*symbol->declaration->type;
  }
  const bool is_passed_on = source != nullptr && source->kind == syntax::ExprKind::Name;
  return is_passed_on ? argument_for(scope, source->name.text) : syntax::Name();
}

/// The argument of the user's that the library's text mentions, if it mentions just one.
syntax::Name argument_in(const Scope& scope, Span text) {
  std::vector<Diagnostic> unused;
  std::map<std::string, Span> arguments;
  for (const syntax::Token& token : syntax::tokenise(text, unused)) {
    if (const syntax::Name argument = argument_for(&scope, std::string(token.text)); !argument.text.empty()) {
      arguments.emplace(argument.text, argument.span);
    }
  }
  return arguments.size() == 1 ? syntax::Name{arguments.begin()->first, arguments.begin()->second}
                               : syntax::Name();
}

bool exports(const std::vector<syntax::Decl>& declarations, const std::string& name) {
  return std::ranges::any_of(declarations, [&](const syntax::Decl& decl) {
    if (decl.kind == syntax::DeclKind::StaticIf) {
      return exports(decl.members, name) || exports(decl.else_members, name);
    }
    return decl.is_exported && decl.name.text == name;
  });
}

}  // namespace

void Resolver::record_error(const Scope& scope, const CheckError& error) {
  Diagnostic diagnostic = *error.diagnostic;
  const bool is_in_call = generic_call_.source != nullptr;
  const Span origin = is_in_call ? generic_call_ : scope.origin;
  if (diagnostic.span.in_library() && origin.source != nullptr) {
    if (!blamed_.emplace(origin.source, origin.begin).second) {
      return;
    }
    const bool is_known = error.argument.span.source != nullptr || is_in_call;
    const syntax::Name argument = is_known ? error.argument : argument_in(scope, diagnostic.span);
    const bool has_argument = argument.span.source != nullptr;
    if (!error.is_for_user) {
      const std::string lead = has_argument ? fmt::format("this does not suit '{}': ", argument.text) : "";
      diagnostic.message = fmt::format("{}{} (in {})", lead, diagnostic.message, diagnostic.span.place());
    }
    diagnostic.span = has_argument ? argument.span : origin;
  } else if ((is_in_call || error.is_for_user) && origin.source != nullptr &&
             (diagnostic.span.source != origin.source || diagnostic.span.line() != origin.line())) {
    diagnostic.hint += fmt::format("{}it is used at {}", diagnostic.hint.empty() ? "" : "; ", origin.place());
  }
  errors_.push_back(std::move(diagnostic));
}

void reject_lacking(const Scope& user, const Meaning& component, const syntax::Name& member) {
  const Scope* library = &user;
  while (library->parent != nullptr) {
    library = library->parent;
  }
  std::vector<std::string> modules;
  for (const syntax::Decl& decl : *library->declarations) {
    if (decl.kind == syntax::DeclKind::Module && decl.is_exported && exports(decl.members, member.text)) {
      modules.push_back(decl.name.text);
    }
  }
  reject_use(member.span, component.argument,
             fmt::format("expected a component that has '{}' for '{}', but {} has none", member.text,
                         component.argument.text, component.scope->name),
             modules.empty() ? "" : fmt::format("an instance of {} has it", fmt::join(modules, " or ")));
}

}  // namespace trawl::check
