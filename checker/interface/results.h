// What a search found. These are facts about the states that it saw; verify/ turns them into verdicts.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/ir/path.h"
#include "model/ir/program.h"

namespace trawl::checker {

struct Census;

enum class Stop : std::uint8_t {
  /// Every reachable state was expanded.
  Exhausted,
  Violation,
  StateLimit,
  MemoryLimit,
  TimeLimit,
  Interrupted,
  /// The solver gave up, or the symbolic search used up its budget; `stop_detail` says which.
  Undecidable,
};

enum class Status : std::uint8_t {
  /// The search ended before it could say.
  Open,
  /// Every reachable state was searched, and there is no counterexample.
  NoCounterexample,
  /// `path` is a counterexample for `binding`.
  Refuted,
  /// A `reachable` has a witness for every binding and every assignment.
  Witnessed,
  /// Every reachable state was searched, and a `reachable` has no witness for `binding` and `values`.
  Unwitnessed,
  /// It cannot be decided, for `reason`: a cycle that is unfair only to a cut or an error, say.
  Undecided,
};

/// A set of assignments to the unknowns, meaningful within their ranges and the assumptions.
struct Region {
  /// A Trawl expression, as a person would write it.
  std::string text;
  std::string smt2;
};

/// The cuts that the runs of one assignment meet.
enum class CutsMet : std::uint8_t { None, Allowed, Unallowed };

struct PropertyFinding {
  Status status = Status::Open;
  /// It ends in the state or with the step that breaks the property. For a model error it ends with the
  /// failing step, in the state where a property fails to evaluate, or with the `init_choices` that fail.
  ir::Path path;
  ir::Arguments binding;
  /// For Unwitnessed: the assignment, chosen to meet the mildest cuts, and those cuts.
  ir::Arguments values;
  CutsMet cuts_met = CutsMet::None;
  std::string reason;
  /// For Undecided: `path` is a fair lasso on which the model does not rest as it should. It refutes the
  /// property if no run can leave the loop for good, which only a search with its values fixed can tell.
  bool is_suspicion = false;
  /// With `SearchOptions::regions`, for a program that needs constraints: where no violation was found.
  /// Present only if the search could decide that for every assignment, cuts aside.
  std::optional<Region> holds_when;
};

struct SolverStatistics {
  std::uint64_t calls = 0;
  std::uint64_t cache_hits = 0;
  std::uint64_t cache_misses = 0;
};

struct SearchResult {
  /// A result that no search has filled in has not covered anything.
  Stop stop = Stop::Interrupted;
  std::string stop_detail;
  std::uint64_t states = 0;
  std::uint64_t depth = 0;
  /// One for each of `Program::properties`.
  std::vector<PropertyFinding> findings;
  /// One for each of `Program::built_ins`. A path ends in a state from which no run can recover.
  std::vector<PropertyFinding> built_ins;
  /// For `no_errors`.
  PropertyFinding errors;
  /// For each of `Program::sites`, how many paths were cut there.
  std::vector<std::uint64_t> cuts;
  /// For each of `Program::actions`, whether some path of some instance ended Done.
  std::vector<bool> actions_ran;
  /// For each of `Program::premises`.
  std::vector<bool> premises_held;
  /// The symmetric types whose identities were permuted.
  std::vector<const ir::Type*> reduced_types;
  std::optional<SolverStatistics> solver;
  /// Null unless `SearchOptions::profiling` asks for it.
  std::shared_ptr<const Census> census;
};

}  // namespace trawl::checker
