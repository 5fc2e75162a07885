// The members that a module has through `embed`.
//
// Any name could come from an embedded module, so every lookup that gets this far has to work out what is
// embedded. It passes over an `embed` that itself waits for the definition in hand, which cannot need it.
#include <fmt/format.h>

#include <algorithm>

#include "model/check/resolver.h"

namespace trawl::check {
namespace {

/// Tells whether an expression needs a symbol that is being defined. It works nothing out itself.
class WaitFinder {
 public:
  bool waits(const Scope& scope, const syntax::Expr& text) {
    std::vector<std::pair<const Scope*, const syntax::Expr*>> pending = {{&scope, &text}};
    std::set<const Symbol*> followed;
    while (!pending.empty()) {
      const auto [place, part] = pending.back();
      pending.pop_back();
      for (const syntax::Expr& operand : part->operands) {
        pending.emplace_back(place, &operand);
      }
      const Symbol* symbol = known_symbol(*place, *part);
      if (symbol != nullptr && symbol->resolution == ResolutionState::InProgress) {
        return true;
      }
      if (symbol == nullptr || symbol->resolution != ResolutionState::Pending ||
          !followed.insert(symbol).second) {
        continue;
      }
      const syntax::Decl* decl = symbol->declaration;
      if (symbol->argument != nullptr) {
        pending.emplace_back(symbol->scope->user, symbol->argument);
      } else if (symbol->parameter != nullptr) {
        pending.emplace_back(symbol->scope, &*symbol->parameter->default_value);
      } else if (decl != nullptr && decl->value && decl->kind != syntax::DeclKind::Instance) {
        pending.emplace_back(symbol->scope, &*decl->value);
      }
      if (symbol->parameter != nullptr) {
        pending.emplace_back(symbol->scope, &symbol->parameter->type);
      } else if (decl != nullptr && decl->type) {
        pending.emplace_back(symbol->scope, &*decl->type);
      }
    }
    return false;
  }

 private:
  const Symbol* known_symbol(const Scope& scope, const syntax::Expr& text) {
    const Symbol* symbol = nullptr;
    if (text.kind == syntax::ExprKind::Member) {
      const Symbol* owner = known_symbol(scope, text.operands.front());
      searched_.clear();
      symbol = owner == nullptr ? nullptr : known_member(owner->meaning.scope, text.name.text);
    } else if (text.kind == syntax::ExprKind::Name) {
      searched_.clear();
      for (const Scope* outer = &scope; outer != nullptr && symbol == nullptr; outer = outer->parent) {
        symbol = known_member(outer, text.name.text);
      }
    }
    return symbol;
  }

  const Symbol* known_member(const Scope* scope, const std::string& name) {
    if (scope == nullptr || !searched_.insert(scope).second) {
      return nullptr;
    }
    if (const auto own = scope->symbols.find(name); own != scope->symbols.end()) {
      return own->second;
    }
    for (const Symbol* embedding : scope->embedded) {
      if (const Symbol* member = known_member(embedding->meaning.scope, name)) {
        return member;
      }
    }
    return nullptr;
  }

  std::set<const Scope*> searched_;
};

}  // namespace

bool has_embedding(const std::vector<syntax::Decl>& declarations, syntax::DeclKind kind) {
  return std::ranges::any_of(declarations, [&](const syntax::Decl& decl) {
    if (decl.kind == syntax::DeclKind::StaticIf) {
      return has_embedding(decl.members, kind) || has_embedding(decl.else_members, kind);
    }
    return decl.is_embedded && decl.kind == kind;
  });
}

Symbol* Resolver::find_embedded(Scope& scope, const std::string& name, bool library_asks,
                                std::set<const Scope*>& searched) {
  if (scope.has_broken_embedding) {
    throw CheckError{};
  }
  // In the order of the text, since a condition may use what an earlier branch embeds.
  while (!scope.embedding_branches.empty()) {
    const syntax::Decl& branch = *scope.embedding_branches.front();
    const bool follows_unfinished = std::ranges::any_of(scope.embedded, [&](const Symbol* embedding) {
      return embedding->resolution == ResolutionState::InProgress &&
             embedding->name.span.begin < branch.span.begin;
    });
    if (follows_unfinished || scope.chosen_branches.contains(&branch) ||
        WaitFinder().waits(scope, *branch.value)) {
      break;
    }
    branch_of(scope, branch);
  }
  Symbol* found = nullptr;
  const Symbol* found_through = nullptr;
  // The list is copied, since a lookup can decide another `static if` and so add to it.
  for (Symbol* embedding : std::vector(scope.embedded)) {
    const syntax::Decl& decl = *embedding->declaration;
    const bool is_alias = decl.kind == syntax::DeclKind::Alias;
    if (embedding->resolution == ResolutionState::InProgress ||
        (embedding->resolution == ResolutionState::Pending && is_alias &&
         WaitFinder().waits(scope, *decl.value))) {
      continue;
    }
    const Nested nested(*this, embedding->name.span);
    Symbol* member =
        find_member(*resolve(*embedding, embedding->name.span).scope, name, library_asks, searched);
    const bool sees_all = library_asks || embedding->name.span.in_library();
    if (member == nullptr || !(sees_all || is_visible_to_users(*member))) {
      continue;
    }
    if (found != nullptr) {
      const Symbol ambiguous{
          .name = found->name, .scope = &scope, .rivals = {found_through, embedding}, .is_exported = true};
      return &scope.ambiguous.try_emplace(name, ambiguous).first->second;
    }
    found = member;
    found_through = embedding;
  }
  return found;
}

bool Resolver::owns_its_name(const Symbol& symbol) {
  Scope* outermost = symbol.scope;
  while (outermost->is_embedded) {
    outermost = outermost->user;
  }
  return find_member(*outermost, symbol.name.text) == &symbol;
}

void reject_ambiguous(const Symbol& symbol, Span use) {
  reject(use,
         fmt::format("'{}' is ambiguous: {} and {} both have it", symbol.scope->qualify(symbol.name.text),
                     symbol.rivals.front()->name.span.excerpt(), symbol.rivals.back()->name.span.excerpt()),
         "rename one, or give its module a name with 'component' in place of 'embed'");
}

}  // namespace trawl::check
