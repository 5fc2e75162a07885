#include "model/check/overrides.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/base/limits.h"
#include "support/diagnostic.h"

namespace trawl::check {
namespace {

using syntax::Decl;
using syntax::DeclKind;

const Decl& find_variant(const syntax::File& file, const syntax::Name& name) {
  for (const Decl& decl : file.declarations) {
    if (decl.kind == DeclKind::Variant && decl.name.text == name.text) {
      return decl;
    }
  }
  const std::vector<std::string> names = variant_names(file);
  std::string hint = did_you_mean(name.text, names);
  if (hint.empty()) {
    hint = names.empty() ? "it declares none" : fmt::format("it has {}", fmt::join(names, ", "));
  }
  throw InputError({name.span, fmt::format("{} has no variant '{}'", file.source->path(), name.text), hint});
}

/// The variant, then the one that it extends, and so on.
std::vector<const Decl*> ancestry(const syntax::File& file, const Decl& variant) {
  std::vector<const Decl*> chain = {&variant};
  while (!chain.back()->names.empty()) {
    const syntax::Name& base_name = chain.back()->names.front();
    const Decl* base = &find_variant(file, base_name);
    if (std::ranges::find(chain, base) != chain.end()) {
      throw InputError({base_name.span, fmt::format("variant '{}' extends itself", base_name.text), ""});
    }
    chain.push_back(base);
  }
  return chain;
}

void require_possible_total(std::int64_t total, const Span& span) {
  if (total > std::int64_t{model::limits::keys}) {
    throw InputError({span, fmt::format("there can be at most {} faults", model::limits::keys), ""});
  }
}

/// The variant's own `faults N`.
std::optional<std::int64_t> fault_total_of(const Decl& variant) {
  std::optional<std::int64_t> total;
  for (const Decl& member : variant.members) {
    if (member.kind != DeclKind::FaultTotal) {
      continue;
    }
    if (total || member.value->kind != syntax::ExprKind::Number) {
      throw InputError({member.span, "a variant gives 'faults' once, with a number", "write 'faults 1'"});
    }
    total = member.value->number;
    require_possible_total(*total, member.span);
  }
  return total;
}

}  // namespace

Overrides::Overrides(const syntax::File& file, const model::Settings& settings) {
  const bool is_implicit_default = settings.variant == "default" && variant_names(file).empty();
  if (settings.variant && !is_implicit_default) {
    variant_ = &find_variant(file, {*settings.variant, {}});
  }
  for (const Decl& decl : file.declarations) {
    if (decl.kind != DeclKind::Variant) {
      continue;
    }
    // Following every chain reports a broken one whichever variant is chosen.
    const std::vector<const Decl*> chain = ancestry(file, decl);
    fault_total_of(decl);
    if (&decl == variant_) {
      std::for_each(chain.rbegin(), chain.rend(), [&](const Decl* variant) { apply(*variant); });
    }
  }
  require_possible_total(settings.faults.value_or(0), {});
  set_fault_total(settings.faults);
  for (const model::Definition& definition : settings.definitions) {
    definition_sources_.push_back(make_source("-D " + definition.name, definition.value));
    definitions_.push_back(syntax::parse_lone_expression(*definition_sources_.back()));
    set_value(definition.name, definitions_.back());
  }
}

void Overrides::set_value(const std::string& name, const syntax::Expr& value) {
  values_[name] = &value;
  set_since_total_.insert(name);
}

void Overrides::set_fault_total(std::optional<std::int64_t> total) {
  if (total) {
    fault_total_ = total;
    set_since_total_.clear();
  }
}

void Overrides::apply(const Decl& variant) {
  set_fault_total(fault_total_of(variant));
  for (const Decl& member : variant.members) {
    if (member.kind == DeclKind::Setting) {
      set_value(member.name.text, *member.value);
    } else if (member.kind == DeclKind::Override) {
      functions_[member.name.text] = &member;
    } else if (member.kind == DeclKind::Assume || member.kind == DeclKind::AllowCut ||
               member.kind == DeclKind::Waive) {
      additions_.push_back(&member);
    }
  }
}

const syntax::Expr* Overrides::value_for(const std::string& name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? nullptr : found->second;
}

const Decl* Overrides::function_for(const std::string& name) const {
  const auto found = functions_.find(name);
  return found == functions_.end() ? nullptr : found->second;
}

std::vector<std::string> variant_names(const syntax::File& file) {
  std::vector<std::string> names;
  for (const Decl& decl : file.declarations) {
    if (decl.kind == DeclKind::Variant) {
      names.push_back(decl.name.text);
    }
  }
  return names;
}

}  // namespace trawl::check
