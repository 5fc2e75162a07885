// Decides how much code to generate: copies make it faster to run, and slower to compile.
#pragma once

#include <cstddef>
#include <vector>

#include "checker/native/jit.h"
#include "model/ir/program.h"

namespace trawl::checker {

/// Sizes are in IR instructions.
struct Plan {
  struct Function {
    /// The blocks that a search can reach; none if it never calls the function.
    std::vector<ir::BlockId> blocks;
    bool is_inlined = false;
    /// With the functions inlined into it.
    std::size_t size = 0;
  };

  struct Action {
    /// Whether each instance gets its own copy of the guard, in which the arguments are constants.
    bool copies_guard = false;
    bool copies_body = false;
    /// The size of one instance's copy.
    std::size_t size = 0;
  };

  Plan(const ir::Program& program, Effort effort, bool singly);

  /// Whether each action gets an entry point of its own, in place of one that runs them all.
  bool steps_singly;
  std::vector<Function> functions;
  std::vector<Action> actions;
  /// The conditions and triggers of the properties, each once.
  std::vector<ir::FunctionId> conditions;
  /// The size of all that a search can reach, without copies.
  std::size_t plain_size = 0;
};

}  // namespace trawl::checker
