#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "checker/explore/watchdog.h"
#include "checker/interface/results.h"

namespace trawl::checker {

/// Runs `init`, and keeps what it showed besides the initial states.
struct InitRun {
  explicit InitRun(const ir::Program& program) : cuts(program.sites.size()) {}

  /// Takes every path of `init`, unless `watchdog` stops it. `add` gets each initial state, and may overwrite
  /// it. Throws InputError for a bad `init`.
  void run(const ir::Program& program, const Watchdog& watchdog, const std::function<void(ir::Word*)>& add);
  [[nodiscard]] bool fails() const { return error.status == Status::Refuted; }

  /// For each of `Program::sites`, how many paths were cut there.
  std::vector<std::uint64_t> cuts;
  /// For each of `Program::premises`. Faults count as premises, and `init` can inject them.
  std::vector<std::uint8_t> premises_held;
  /// The first path that fails.
  PropertyFinding error;
};

}  // namespace trawl::checker
