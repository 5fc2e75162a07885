// What a search has seen of properties, errors and cuts, in a form that threads, ranks and checkpoints add
// up.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/ir/program.h"

namespace trawl::checker {

/// Where a property is broken or an error occurs: in a stored state, or on a step from it.
struct ViolationSite {
  std::size_t depth = 0;
  ir::Bits state;
  std::optional<ir::InstanceId> instance;
  /// Where the step leads; empty if it fails.
  ir::Bits successor;
  /// The number of the property's binding.
  std::size_t binding = 0;

  [[nodiscard]] std::size_t length() const { return depth + (instance ? 1 : 0); }
};

/// Whether a counterexample of `length` steps, through `state` at `depth`, is preferred to `best`: the
/// shorter wins, then the shallower, then the lesser state. The order of finding them therefore does not
/// matter.
bool beats(std::size_t length, std::size_t depth, const ir::Word* state,
           const std::optional<ViolationSite>& best);

/// All that expanding some states has shown, besides their successors. Merging gives the same, however the
/// states were shared out among threads, processes or runs.
struct Tally {
  /// Has no entries, until `read_tally` fills them in.
  Tally() = default;
  explicit Tally(const ir::Program& program);

  void merge(const Tally& other);
  /// The length of the shortest counterexample to anything, if there is one.
  [[nodiscard]] std::optional<std::size_t> shortest_violation() const;

  /// For each property, the violation that `beats` the others.
  std::vector<std::optional<ViolationSite>> violations;
  std::optional<ViolationSite> error;
  /// For each `reachable`, which bindings have a witness.
  std::vector<std::vector<bool>> witnessed;
  // These three are as in SearchResult.
  std::vector<std::uint64_t> cuts;
  std::vector<bool> actions_ran;
  std::vector<bool> premises_held;
};

}  // namespace trawl::checker
