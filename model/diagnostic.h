#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "model/source.h"

namespace trawl::model {

struct Diagnostic {
  Span span;
  std::string message;
  std::string hint;
};

/// Bad input. `what()` is the finished text: each error with its place, source line and hint.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const Diagnostic& diagnostic);
  explicit InputError(std::vector<Diagnostic> diagnostics);
};

/// "did you mean 'x'?" for the candidate nearest to `name`, or nothing when none is near.
std::string did_you_mean(std::string_view name, const std::vector<std::string>& candidates);

}  // namespace trawl::model
