// The answers to an editor's "go to definition" and "hover".
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <utility>

#include "support/source.h"

namespace trawl::check {

/// Something that has a name, as an editor shows it.
struct Entity {
  /// Its name, where it is declared.
  Span name;
  /// Where that declaration starts, and so where a comment on it is to be found.
  Span start;
  /// In the language's own syntax, with its types worked out.
  std::string signature;
  bool is_module = false;
};

struct NameUse {
  Span use;
  Entity entity;
};

/// What the names in a model's text stand for. The sources must outlive it.
class NameIndex {
 public:
  /// The text of a module is checked once for each instance, and the first of them counts.
  void add(Span use, Entity entity);
  [[nodiscard]] bool has(Span use) const { return mentions_.contains({use.source, use.end}); }
  /// The name that holds `offset` or ends there; null if there is none.
  [[nodiscard]] const NameUse* find(const Source& source, std::size_t offset) const;

 private:
  /// By where they end.
  std::map<std::pair<const Source*, std::size_t>, NameUse> mentions_;
};

}  // namespace trawl::check
