#pragma once

#include <vector>

#include "checker/partial_order/footprint.h"

namespace trawl::checker::partial_order {

/// An instance, in the states that pass some tests: at one of its pauses, say, or where its guard holds.
struct InstanceCase {
  ir::InstanceId instance = 0;
  std::vector<Test> tests;
  Footprint footprint;

  [[nodiscard]] bool applies_in(const ir::Word* state) const {
    return std::ranges::all_of(tests,
                               [&](const Test& test) { return test.field.code_in(state) == test.code; });
  }
};

/// Splits the instances into cases with smaller footprints, and returns them by instance. In any state at
/// most one case of an instance applies, and if none does, all its paths are dropped. Throws TooCostly.
std::vector<InstanceCase> split_into_cases(const ir::Program& program, Surveyor& surveyor);

}  // namespace trawl::checker::partial_order
