// Answers that need not wait for all the states. See docs/internals/progress.md.
#pragma once

#include <cstdint>
#include <optional>

#include "checker/explore/interlude.h"
#include "checker/explore/state_space.h"
#include "checker/interface/results.h"

namespace trawl::checker {

/// Looks for bad cycles while `space` is explored, and ends the exploration once the options have what they
/// ask for. When it acts depends on the sizes of the levels alone, and so not on the threads.
class EarlyAnswers : public Interlude {
 public:
  explicit EarlyAnswers(StateSpace& space);

  [[nodiscard]] bool is_due() const override;
  bool run(const Tally& tally) override;

  /// Adds its counterexamples to the result of the exploration.
  void add_to(SearchResult& result);

 private:
  [[nodiscard]] bool is_round_due() const;
  [[nodiscard]] bool has_counterexample() const;
  [[nodiscard]] bool is_everything_answered(const Tally& tally) const;

  StateSpace& space_;
  const SearchOptions& options_;
  /// Of its findings, only the refuted ones count.
  SearchResult found_;
  /// The sizes at which it next looks for cycles, and next asks whether everything is answered.
  std::optional<std::uint64_t> next_round_;
  std::optional<std::uint64_t> next_inquiry_;
  bool has_ended_search_ = false;
};

}  // namespace trawl::checker
