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

/// All but Words only tell a narrator how to name things, and have one hole and no Note instruction.
enum class NoteKind : std::uint8_t {
  Words,
  /// The identity or rank that `fresh` has just given.
  Fresh,
  /// Ranks are being renumbered: 0, and then each rank that stays, in order.
  Survivor,
};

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

/// `texts` alternate with the first holes, and are empty if it has no words. The other holes are its fields'.
struct Note {
  std::vector<std::string> texts;
  std::vector<const model::Type*> holes;
  NoteKind kind = NoteKind::Words;
  /// The user's call, if one led to it.
  Span span;
  bool is_from_library = false;
  /// May be null.
  std::shared_ptr<const NoteMarkup> markup;

  [[nodiscard]] bool is_in_words(std::size_t hole) const { return hole + 1 < texts.size(); }
  /// The component of which a hole names an object, or nothing.
  [[nodiscard]] std::string kind_of(std::size_t hole) const;
  /// As the model wrote them, given the text of each hole's value.
  [[nodiscard]] std::string words(const std::function<std::string(std::size_t hole)>& shown) const;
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
