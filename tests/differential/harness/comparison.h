// Runs the product on a model in each way that it can be run, and compares it with the naive checker.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tests/differential/harness/naive/judge.h"

namespace harness {

struct Disagreement {
  /// The way in which the product was run.
  std::string setup;
  /// What sort of fact differs. Shrinking keeps it the same.
  std::string topic;
  std::string detail;
};

struct Comparison {
  std::optional<Disagreement> disagreement;
  std::size_t verdicts = 0;
  /// The verdicts that the product left unknown, and was entitled to, though the naive checker has them.
  std::size_t undecided = 0;
  std::size_t regions = 0;
  std::size_t missing_regions = 0;
  /// Whether the constraint engine gave up, and the product checked one assignment at a time instead.
  bool fell_back = false;
  bool symmetry_saved_states = false;
  bool symmetry_was_refused = false;
};

/// `seed` picks among the setups that would be too many to run. If `only_setup` is given, just it and the
/// setup whose traces it must equal are run.
Comparison compare(const Model& model, const std::vector<naive::Answer>& answers, std::uint64_t seed,
                   const std::optional<std::string>& only_setup = std::nullopt);

}  // namespace harness
