// The ways in which the product is run on each model.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tests/differential/harness/naive/judge.h"
#include "verify/check.h"

namespace harness {

struct Setup {
  trawl::checker::EngineChoice engine = trawl::checker::EngineChoice::Interpreter;
  unsigned threads = 1;
  bool symmetry = false;
  trawl::checker::Reducing reducing = trawl::checker::Reducing::Never;
  bool keep_going = true;
  bool regions = false;
  trawl::model::TimeChoice time = trawl::model::TimeChoice::Automatic;
  /// The answer whose assignment is fixed by definitions. Without it, the symbolic values stay open.
  std::optional<std::size_t> assignment;

  /// All but the engine and the threads. Setups with equal questions must give equal reports.
  [[nodiscard]] std::string question() const;
  [[nodiscard]] std::string name() const;
};

std::vector<Setup> setups_for(const Model& model, std::size_t assignment_count, std::uint64_t seed);

trawl::verify::CheckRequest request_for(const Setup& setup, const Model& model, const std::string& text,
                                        const std::vector<naive::Answer>& answers);

/// Whether the model's code has any of these nodes.
bool uses(const Model& model, std::initializer_list<Op> ops);

}  // namespace harness
