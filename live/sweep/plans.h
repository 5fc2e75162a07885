// Which runs a sweep makes.
#pragma once

#include "live/test/test.h"

namespace trawl::live {

/// Each fault at each write, one kind after another.
std::vector<Plan> single_faults(const Test& test, const std::set<FaultKind>& kinds,
                                const std::vector<WriteAddress>& writes);

/// A run with one fault that passed, and the writes that came after that fault.
struct Sequel {
  Fault fault;
  std::vector<WriteAddress> writes;
};

/// At most `budget`, drawn with a fixed seed. Half of them have both faults in one step, where there are so
/// many, since what follows a fault at once is the least tested code.
std::vector<Plan> fault_pairs(const Test& test, const std::set<FaultKind>& kinds, std::vector<Sequel> sequels,
                              std::size_t budget);

}  // namespace trawl::live
