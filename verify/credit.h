// Which of the user's edits stop a counterexample of the baseline, found by undoing them and replaying it.
#pragma once

#include <vector>

#include "verify/edits.h"
#include "verify/replay.h"

namespace trawl::verify {

struct CreditedLine {
  counterexamples::SourceLine line;
  /// Whether it is a line of the baseline that the design lacks.
  bool is_removed = false;
};

/// A line for each edit without which the trace would fail again. `replay` is that of `saved` with all the
/// edits, and is blocked or passes. Empty if a limit kept that from being found.
std::vector<CreditedLine> lines_that_stop(const SavedTrace& saved, const ReplayReport& replay,
                                          const SourceEdits& edits);

}  // namespace trawl::verify
