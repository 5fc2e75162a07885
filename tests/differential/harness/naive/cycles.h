#pragma once

#include <cstdint>
#include <vector>

#include "tests/differential/harness/naive/graph.h"

namespace harness::naive {

/// A flag for each vertex.
using VertexSet = std::vector<bool>;

enum class Fairness : std::uint8_t {
  Full,
  /// Cuts and errors make nobody ready.
  Firm,
  // The rest only measure whether fairness matters to a model.
  AllWeak,
  NoPicks,
  None,
};

/// Whether some fair run of steps that change the state stays in `region` and visits `marked` again and
/// again.
bool has_fair_cycle(const Graph& graph, const VertexSet& region, const VertexSet& marked, Fairness fairness);

}  // namespace harness::naive
