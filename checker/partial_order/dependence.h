// Which cases can affect which, and which can affect a property. Sets of cases are BitSets of their numbers.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "checker/partial_order/cases.h"

namespace trawl::checker::partial_order {

/// Immutable, so threads share it freely.
struct Dependence {
  /// For a field that is tested, and one of its codes.
  struct Movers {
    /// The cases that may change the field to this code, and those that may change it from this code.
    BitSet to;
    BitSet from;
  };

  struct Relations {
    /// For each of its tests, the field's place in `movers`.
    std::vector<std::size_t> tested_fields;
    /// All that it tests, reads or writes.
    BitSet bits;
    /// The cases whose tests contradict its own.
    BitSet excluded;
    /// The cases that may write `bits`, but for the excluded.
    BitSet rivals;
    /// The cases that may write what it reads or writes but does not test, and the same for its guard alone.
    BitSet wakers;
    BitSet guard_wakers;
    /// The observers that it may be visible to.
    std::vector<std::size_t> observers;
  };

  /// A binding of an invariant or a `reachable`, or all the bindings of one that has many.
  struct Observer {
    BitSet reads;
    std::vector<Probe> probes;
    /// The cases that may change what it sees.
    BitSet visible;
  };

  /// Throws TooCostly.
  Dependence(const ir::Program& program, const std::atomic<bool>& stop);

  std::vector<InstanceCase> cases;
  /// For each instance its first case, and then the number of cases.
  std::vector<std::size_t> first_case;
  /// For each case.
  std::vector<Relations> relations;
  /// For each bit of the state, the cases that test or read it.
  std::vector<BitSet> readers;
  /// By field and code.
  std::vector<std::vector<Movers>> movers;
  std::vector<Observer> observers;
};

}  // namespace trawl::checker::partial_order
