// How checking gives up on one statement or declaration. `Resolver::attempt` records the error and goes on.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "model/syntax/ast.h"
#include "support/diagnostic.h"

namespace trawl::check {

/// Abandons the statement or declaration in hand. It has no diagnostic when it only follows from an error
/// that was already reported.
struct CheckError {
  std::optional<Diagnostic> diagnostic;
  /// For an error inside the library: the user's argument that is to blame, if that is known.
  syntax::Name argument;
  /// Whether the message speaks to the library's user, and needs no place in the library.
  bool is_for_user = false;
};

[[noreturn]] inline void reject(Span span, std::string message, std::string hint = "") {
  throw CheckError{Diagnostic{span, std::move(message), std::move(hint)}};
}

/// `span` is in the module or function that cannot work with what it was given.
[[noreturn]] inline void reject_use(Span span, syntax::Name argument, std::string message,
                                    std::string hint = "") {
  throw CheckError{Diagnostic{span, std::move(message), std::move(hint)}, std::move(argument), true};
}

}  // namespace trawl::check
