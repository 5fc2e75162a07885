#include "properties/digraph.h"

#include <algorithm>

namespace trawl::properties {

Vertex Digraph::source(Edge edge) const {
  const auto after = std::upper_bound(first_edge.begin(), first_edge.end(), edge);
  return static_cast<Vertex>(after - first_edge.begin() - 1);
}

}  // namespace trawl::properties
