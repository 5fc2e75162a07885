// Turns a chain of nodes into a run with actual identities, values and delays.
#pragma once

#include <optional>
#include <span>

#include "checker/interface/results.h"
#include "checker/symbolic/zone_graph.h"

namespace trawl::checker::symbolic {

/// A remark that is true of a node for the assignments in `where`.
struct Sighting {
  /// Null for a remark about `init`.
  const ZoneNode* node = nullptr;
  /// The unit of time after the node that the remark is about, if it is about one.
  const Transition* passage = nullptr;
  const Remark* remark = nullptr;
  const Constraint* where = nullptr;
};

/// Each of these takes an assignment that the last node has, and uses the shortest delays.
/// The Refuted finding for a Violation or an Error.
PropertyFinding refutation(const SymbolicContext& context, const Symmetry& symmetry, const Sighting& sighting,
                           const Assignment& values);

/// The run to `head` that then repeats `cycle`, or stands still if that is empty. The nodes of `cycle` are
/// entered in turn, by their own `entry`, and the last is like `head`. Nothing here may be reduced by
/// symmetry. Gives nothing if the timers do not come back to the same values within a few turns.
std::optional<ir::Path> lasso(const SymbolicContext& context, const ZoneNode& head,
                              std::span<const ZoneNode> cycle, const Assignment& values);

}  // namespace trawl::checker::symbolic
