// What a model says about its runs and about itself. Searches ignore all of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/types/type.h"
#include "support/source.h"

namespace trawl::ir {

/// An argument of a note's tag.
struct NoteField {
  /// The full name of a component or, in a declared note, of a variable.
  std::string name;
  /// In a declared note: a type.
  const model::Type* type = nullptr;
  /// In a statement: the hole that holds its value.
  std::optional<std::size_t> hole;
};

using NoteFields = std::map<std::string, NoteField, std::less<>>;

/// What a note says to programs: `note tag(label: value) "words {Kind}[{name}]"`.
struct NoteMarkup {
  std::string tag;
  NoteFields fields;
  /// For each hole that is written as `{Kind}[{name}]`, the full name of that component. The texts on its two
  /// sides leave out the component and the brackets.
  std::map<std::size_t, std::string> kinds;
};

/// A note among the declarations of a module or a component, which says what that is.
struct DeclaredNote {
  std::string component;
  std::string tag;
  NoteFields fields;
  std::string words;
  bool is_from_library = false;
};

}  // namespace trawl::ir
