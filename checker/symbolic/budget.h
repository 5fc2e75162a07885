// When a symbolic search gives up. The budget counts work, not time, so it ends alike on every machine.
#pragma once

#include <cstdint>

#include "checker/symbolic/time/zone.h"
#include "model/ir/program.h"

namespace trawl::checker::symbolic {

struct Work {
  /// The budget grows with these, so a large model gets more, and zones that pile up at a few locations do
  /// not.
  std::uint64_t locations = 0;
  std::uint64_t distinct_zones = 0;
  /// How often one zone was compared with another.
  std::uint64_t comparisons = 0;
};

bool is_within_budget(const Work& work);

/// Throws the Undecidable that names `timers`, which run where the zones pile up.
[[noreturn]] void give_up_on(const ir::Program& program, const Timers& timers, std::uint64_t states);

}  // namespace trawl::checker::symbolic
