#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "checker/explore/watchdog.h"
#include "checker/interface/results.h"

namespace trawl::checker {

/// What `init` gives.
struct InitRun {
  explicit InitRun(const ir::Program& program) : cuts(program.sites.size()) {}

  /// Takes every path of `init`, unless `watchdog` stops it. `add` gets each initial state, and may overwrite
  /// it. Throws InputError for a bad `init`.
  void run(const ir::Program& program, const Watchdog& watchdog, const std::function<void(ir::Word*)>& add);
  [[nodiscard]] bool fails() const { return error.status == Status::Refuted; }

  /// For each site.
  std::vector<std::uint64_t> cuts;
  /// As in the interpreter: `init` can inject faults.
  std::vector<std::uint8_t> premises_held;
  /// The first path that fails.
  Finding error;
};

}  // namespace trawl::checker
