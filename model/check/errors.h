#pragma once

#include <optional>
#include <string>
#include <utility>

#include "model/diagnostic.h"

namespace trawl::check {

/// Abandons the statement or declaration in hand. It has no diagnostic when it only follows from an error
/// that was already reported.
struct CheckError {
  std::optional<model::Diagnostic> diagnostic;
};

[[noreturn]] inline void reject(model::Span span, std::string message, std::string hint = "") {
  throw CheckError{model::Diagnostic{span, std::move(message), std::move(hint)}};
}

}  // namespace trawl::check
