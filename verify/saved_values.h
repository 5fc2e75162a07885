// The symbolic values with which to replay a trace, on a model whose unknowns may not be the trace's.
#pragma once

#include <string>
#include <vector>

#include "verify/check.h"

namespace trawl::verify {

struct SavedValues {
  /// Each has the saved values, and some value for each unknown that is new. None if the model rules them
  /// out.
  std::vector<ir::Arguments> assignments;
  /// False if they are only a sample.
  bool is_complete = true;
  /// What rules them out.
  std::string obstacle;
  Span obstacle_span;
  std::vector<std::string> notices;
};

/// Throws InputError if the model's assumptions contradict each other.
SavedValues values_for(const counterexamples::SavedTrace& saved, const model::Model& model);

/// Whether the report is about more than one value of some symbolic number.
bool has_open_value(const CheckReport& report);

}  // namespace trawl::verify
