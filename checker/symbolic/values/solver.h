// The only door to Z3. Each thread has a context of its own, made when it first needs one.
// Everything here throws Undecidable when Z3 answers "unknown" or runs out of time.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "checker/interface/self_checks.h"
#include "checker/symbolic/values/term.h"
#include "model/ir/program.h"

namespace trawl::checker::symbolic {

/// `later - earlier`, of two moments that are named by numbers.
struct TimeSpan {
  std::size_t earlier = 0;
  std::size_t later = 0;
};

/// What a run asks of its moments. Moment 0 is at time 0, and none is before it.
struct Timing {
  struct Gap {
    TimeSpan interval;
    std::int64_t at_least = 0;
  };
  struct Pair {
    TimeSpan first;
    TimeSpan second;
  };

  std::size_t moment_count = 1;
  std::vector<Gap> gaps;
  std::vector<Pair> equal;
  /// Each list has a pair of unequal lengths.
  std::vector<std::vector<Pair>> not_all_equal;
};

class Solver {
 public:
  explicit Solver(std::span<const ir::Unknown> unknowns) : unknowns_(unknowns) {}

  /// An assignment within the ranges that satisfies every atom, if there is one.
  std::optional<Assignment> solve(std::span<const Term> atoms);
  /// The first such assignment, comparing the unknowns in their order.
  std::optional<Assignment> smallest(std::span<const Term> atoms);
  /// The first such assignment at which an SMT-LIB term over the unknowns' names has this truth value.
  std::optional<Assignment> smallest_where(std::span<const Term> atoms, const std::string& smt2, bool truth);
  /// The earliest times for the moments, if there are any.
  std::optional<std::vector<std::int64_t>> schedule(const Timing& timing);

  [[nodiscard]] bool confirms_shortcuts() const { return confirms_shortcuts_; }
  /// Returns `follows`: a shortcut's answer to whether every integer solution of `premises` satisfies all of
  /// `conclusions`. Under SelfChecks::WithSolver it asserts that Z3 agrees. A variable past the unknowns has
  /// no range.
  bool confirmed(bool follows, std::span<const Term> premises, std::span<const Term> conclusions) {
    if (confirms_shortcuts_) {
      confirm(follows, premises, conclusions);
    }
    return follows;
  }
  /// The same, for an answer to whether `atoms` have a solution.
  bool confirmed_feasible(bool is_feasible, std::span<const Term> atoms) {
    const Term falsehood{-1};
    return !confirmed(!is_feasible, atoms, {&falsehood, 1});
  }

  [[nodiscard]] std::span<const ir::Unknown> unknowns() const { return unknowns_; }
  /// How often Z3 was asked, other than to confirm a shortcut.
  [[nodiscard]] std::uint64_t calls() const { return calls_; }

 private:
  std::optional<Assignment> ask(std::span<const Term> atoms, const std::string& assertion);
  std::optional<std::vector<std::int64_t>> ask(const Timing& timing);
  void confirm(bool follows, std::span<const Term> premises, std::span<const Term> conclusions);

  std::span<const ir::Unknown> unknowns_;
  std::atomic<std::uint64_t> calls_ = 0;
  bool confirms_shortcuts_ = self_checks() == SelfChecks::WithSolver;
  /// Guards `confirmed_`, which spares Z3 the questions that come up again.
  std::mutex mutex_;
  std::set<std::tuple<bool, std::vector<Term>, std::vector<Term>>> confirmed_;
};

}  // namespace trawl::checker::symbolic
