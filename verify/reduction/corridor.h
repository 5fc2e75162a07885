// The states of a model that have the appearance of those in one run of its reduced form.
#pragma once

#include <cstddef>
#include <set>

#include "model/ir/path.h"
#include "verify/reduction/appearance.h"

namespace trawl::verify {

class Corridor {
 public:
  /// With `includes_ending`, it also has what can follow the run without a user or a fault.
  Corridor(const ir::Program& program, const ir::Program& reduced, const ir::Path& run, bool includes_ending);

  [[nodiscard]] bool contains(const ir::Word* state) const { return seen_.contains(appearance_.of(state)); }
  /// How many caches differ from what they are a copy of.
  [[nodiscard]] std::size_t stale_caches(const ir::Word* state) const;

 private:
  const ir::Program& program_;
  Appearance appearance_;
  std::set<ir::Bits> seen_;
};

}  // namespace trawl::verify
