// Decides properties on a finished graph.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tests/differential/harness/naive/graph.h"

namespace harness::naive {

/// What one graph says of one property, over all its bindings.
struct Judgement {
  /// It has a counterexample or, for `reachable`, lacks a witness.
  bool refuted = false;
  /// It has a bad cycle that is unfair only to cuts and errors.
  bool doubtful = false;
  /// For a safety property.
  Shortest counterexample;
  /// In evaluating the property.
  Shortest error;
  /// Whether some binding would have a bad run but for fairness, for strong fairness, and for `fair choose`.
  bool needs_fairness = false;
  bool needs_strong_fairness = false;
  bool needs_fair_choice = false;
};

Judgement judge(const Graph& graph, const Property& property);

/// Ordered so that the verdict over several assignments, or several properties, is the greatest.
enum class Verdict : std::uint8_t { Holds, Unknown, Violated };

Verdict verdict_of(const Graph& graph, Claim claim, const Judgement& judgement);

/// A graph, with a judgement for each property of the model and then one for `no_errors`.
struct Answer {
  Graph graph;
  std::vector<Judgement> judgements;

  [[nodiscard]] Verdict verdict(std::size_t property) const;
};

std::vector<Answer> answer(std::vector<Graph> graphs);

/// Over all the assignments of `answers`.
Verdict property_verdict(std::span<const Answer> answers, std::size_t property);
Verdict run_verdict(std::span<const Answer> answers);

}  // namespace harness::naive
