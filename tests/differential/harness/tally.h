// Counts what a campaign has exercised, so that a generator gone dull shows.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "tests/differential/harness/comparison.h"

namespace harness {

class Tally {
 public:
  void add(const Model& model, const std::vector<naive::Answer>& answers, const Comparison& comparison);

  [[nodiscard]] std::string summary() const;
  /// Whether the product gave up on more than one verdict or region in fifty.
  [[nodiscard]] bool gave_up_too_often() const;

 private:
  /// By line of the summary, and then by label.
  std::map<std::string, std::map<std::string, std::size_t>> counts_;
  std::vector<std::size_t> state_counts_;
  std::size_t compared_ = 0;
  std::size_t given_up_ = 0;
};

}  // namespace harness
