// Errors in what a user gave: each has a place, a message and a hint.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "support/source.h"

namespace trawl {

inline constexpr std::size_t most_reported_errors = 20;

struct Diagnostic {
  Span span;
  std::string message;
  std::string hint;
};

/// A diagnostic that outlives its source.
struct LocatedError {
  /// Empty when it has no place.
  std::string path;
  /// In bytes, after any byte order mark.
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::size_t line = 0;
  std::size_t column = 0;
  std::string message;
  std::string hint;
};

/// Bad input. `what()` is the finished text: each error with its place, source line and hint.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const Diagnostic& diagnostic);
  explicit InputError(std::vector<Diagnostic> diagnostics);

  /// The errors that `what()` shows.
  [[nodiscard]] const std::vector<LocatedError>& problems() const { return problems_; }

 private:
  std::vector<LocatedError> problems_;
};

/// "did you mean 'x'?" for the candidate nearest to `name`, or nothing when none is near.
std::string did_you_mean(std::string_view name, const std::vector<std::string>& candidates);

}  // namespace trawl
