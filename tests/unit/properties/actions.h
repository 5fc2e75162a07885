#pragma once

#include <cstdint>
#include <vector>

#include "model/ir/program.h"

namespace trawl::tests {

/// As much of a program as fairness looks at: one instance for each action.
inline ir::Program program_of(std::vector<ir::Action> actions) {
  ir::Program program;
  program.actions = std::move(actions);
  for (std::uint32_t action = 0; action < program.actions.size(); ++action) {
    program.actions[action].first_instance = action;
    program.instances.push_back({.action = action});
  }
  return program;
}

}  // namespace trawl::tests
