// What the chosen variant and the command line change about a model.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/check/settings.h"
#include "model/syntax/ast.h"

namespace trawl::check {

class Overrides {
 public:
  /// Throws InputError for an unknown variant, or a definition that is not an expression.
  Overrides(const syntax::File& file, const model::Settings& settings);

  /// The value that a constant, a fault or a symbolic value is set to, if it is.
  [[nodiscard]] const syntax::Expr* value_for(const std::string& name) const;
  [[nodiscard]] const syntax::Decl* function_for(const std::string& name) const;
  /// The budget that all faults share, if there is one.
  [[nodiscard]] std::optional<std::int64_t> fault_total() const { return fault_total_; }
  /// Whether the name's value was set along with the total or after it, and so is not replaced by it.
  [[nodiscard]] bool outlives_total(const std::string& name) const { return set_since_total_.contains(name); }
  /// The chosen variant's `assume` and `allow cut`, with those that it inherits.
  [[nodiscard]] const std::vector<const syntax::Decl*>& additions() const { return additions_; }
  /// Null when none was chosen.
  [[nodiscard]] const syntax::Decl* variant() const { return variant_; }

 private:
  void apply(const syntax::Decl& variant);
  void set_value(const std::string& name, const syntax::Expr& value);
  void set_fault_total(std::optional<std::int64_t> total);

  const syntax::Decl* variant_ = nullptr;
  std::map<std::string, const syntax::Expr*> values_;
  std::optional<std::int64_t> fault_total_;
  std::set<std::string> set_since_total_;
  std::map<std::string, const syntax::Decl*> functions_;
  std::vector<const syntax::Decl*> additions_;
  std::vector<SourcePtr> definition_sources_;
  std::deque<syntax::Expr> definitions_;
};

std::vector<std::string> variant_names(const syntax::File& file);

}  // namespace trawl::check
