// What the reachable nodes say about every property but `progress`, and about errors and cuts.
#pragma once

#include <optional>
#include <vector>

#include "checker/symbolic/counterexample.h"
#include "checker/symbolic/zone_space.h"

namespace trawl::checker::symbolic {

/// A finding, and the assignments for which the property is known to fail.
struct RegionFinding {
  PropertyFinding finding;
  Union failing;
  /// Whether it is known not to fail for any other, cuts aside.
  bool is_exact = false;
};

class SafetyChecker {
 public:
  explicit SafetyChecker(ZoneSpace& space);

  void inspect_beginning();
  /// Call once for each level.
  void inspect_frontier();

  [[nodiscard]] bool has_violation() const { return has_violation_; }
  [[nodiscard]] const std::vector<std::uint64_t>& cuts() const { return cuts_; }

  /// Not for a `progress` property.
  RegionFinding judge(std::size_t property);
  RegionFinding judge_errors() { return judge(errors_); }

 private:
  struct Failures {
    Union where;
    /// The earliest for each assignment is among these, which are in order.
    std::vector<Sighting> sightings;
  };

  void record(const Sighting& sighting);
  RegionFinding judge(const Failures& failures);
  RegionFinding judge_reachable(std::size_t property);
  void choose_unwitnessed(const ir::Arguments& binding, const Union& lacking, PropertyFinding& finding);

  ZoneSpace& space_;
  const SymbolicContext& context_;
  std::vector<Failures> violations_;
  Failures errors_;
  bool has_violation_ = false;
  /// For each `reachable` and each of its bindings; only the first binding of an orbit is used.
  std::vector<std::vector<Union>> witnesses_;
  std::vector<std::vector<std::size_t>> first_of_orbit_;
  std::vector<std::uint64_t> cuts_;
  Union meets_allowed_cut_;
  Union meets_unallowed_cut_;
};

}  // namespace trawl::checker::symbolic
