// Checks the variants of models against what they expect.
#pragma once

#include <string>
#include <vector>

#include "verify/check.h"

namespace trawl::verify {

/// Skipped is for `no_errors` or a built-in property that a variant does not mention, when the search has
/// ended with the violations that the variant expects.
enum class TestOutcome : std::uint8_t { Skipped, Met, Incomplete, Unmet };

struct ExpectationReport {
  std::string property;
  /// "holds", "violated", "violated by {crash}" or "holds when …".
  std::string expected;
  TestOutcome outcome = TestOutcome::Met;
  /// What was found instead, unless it is met.
  std::string found;
};

struct VariantReport {
  std::string name;
  std::string description;
  CheckReport check;
  /// One for each property of `check`.
  std::vector<ExpectationReport> expectations;
  /// The worst of them.
  TestOutcome outcome = TestOutcome::Met;
};

/// A model with an input error.
struct RejectedModel {
  std::string path;
  std::string errors;
};

struct TestReport {
  std::vector<VariantReport> variants;
  std::vector<RejectedModel> rejected;
  /// The files that have nothing to check by themselves, and that others import.
  std::vector<std::string> skipped;

  [[nodiscard]] std::size_t count(TestOutcome outcome) const;
  /// Whether every expectation is met. A rejected model leaves that unknown.
  [[nodiscard]] Verdict verdict() const;
};

/// The models at these paths, a folder standing for the .trawl files below it, in order. Throws InputError
/// for a path that has none.
std::vector<std::string> find_models(const std::vector<std::string>& paths);
/// The files that these models import, however indirectly. A model that cannot be read imports none.
std::vector<std::string> files_imported_by(const std::vector<std::string>& models);
/// The variant that the request names or else all of the model's. Throws InputError.
std::vector<std::string> variants_to_test(const CheckRequest& request);
/// The request's `ends_when_answered_past` applies only to a variant that expects a violation, and mentions
/// nothing that would be left open. Throws as `check` does.
VariantReport test_variant(CheckRequest request, const std::string& variant);

}  // namespace trawl::verify
