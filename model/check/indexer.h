// Records, for the language server, which declaration each use of a name resolves to.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "model/check/name_index.h"
#include "model/check/scope.h"

namespace trawl::check {

/// Fills a NameIndex while one model is checked. Without an index it does nothing.
class Indexer {
 public:
  explicit Indexer(NameIndex* index) : index_(index) {}

  void declare_fields(const Type& record, const std::vector<syntax::Parameter>& fields);
  void declare_members(const Type& tag, const std::vector<syntax::EnumMember>& members);
  /// Something that a variant may set or override, by its qualified name.
  void declare_setting(const std::string& name, const Symbol& symbol);
  void declare_property(const std::string& name, const syntax::Decl& decl);

  /// `use` is a name, or a path that ends with it.
  void use_symbol(Span use, const Symbol& symbol);
  void use_local(Span use, const syntax::Name& declared, const typed::Local& local);
  /// One of a generic function, that takes a component, a type or a function.
  void use_parameter(Span use, const syntax::Parameter& parameter);
  /// A field of a struct, or a member of an enum.
  void use_member(const Type* owner, const syntax::Name& name);
  void use_setting(const syntax::Name& name);
  void use_property(const syntax::Name& name);

 private:
  [[nodiscard]] bool wants(Span use) const;
  void declare_member(const Type& owner, const syntax::Name& name, std::string signature);

  NameIndex* index_;
  std::map<std::pair<const Type*, std::string>, Entity> members_;
  std::map<std::string, const Symbol*> settings_;
  std::map<std::string, Entity> properties_;
};

}  // namespace trawl::check
