// What each form of `progress` asks of a graph, fairness aside.
//
// A run is bad when it stays in a region from some point on, and stands still in a witness or visits
// witnesses again and again. The witnesses are the vertices of the region where the goal is false.
//
//   eventually e          the region is what the initial states reach while e is false
//   always eventually e   where e is false
//   eventually always e   everything
//   p leadsto e           what the states with p reach while e is false
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "model/ir/program.h"
#include "properties/digraph.h"

namespace trawl::properties {

/// A property with one binding, evaluated at each vertex. Where evaluating fails, the goal is true and the
/// trigger is false.
struct Valuation {
  ir::ProgressForm form = ir::ProgressForm::Eventually;
  std::vector<bool> goal;
  /// Only for `leadsto`.
  std::vector<bool> trigger;
};

class BadRegion {
 public:
  /// Every vertex must be reachable. The graph and the valuation must outlive it.
  BadRegion(const Digraph& graph, const Valuation& valuation, Poll poll = {});

  [[nodiscard]] const std::vector<bool>& members() const { return members_; }
  [[nodiscard]] const std::vector<bool>& witnesses() const { return witnesses_; }

  /// A shortest start of a bad run that ends in a member for which `is_end` holds, if there is one. It is bad
  /// however it goes on within the region.
  [[nodiscard]] std::optional<Stem> shortest_stem(const std::function<bool(Vertex)>& is_end) const;

 private:
  const Digraph& graph_;
  const Valuation& valuation_;
  Poll poll_;
  std::vector<bool> members_;
  std::vector<bool> witnesses_;
};

}  // namespace trawl::properties
