// Runs a saved trace again, on the model that it came from or on a changed one.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "counterexamples/follow/follow.h"
#include "verify/check.h"

namespace trawl::verify {

using counterexamples::Fate;
using counterexamples::SavedTrace;

struct ReplayReport {
  std::string model;
  std::optional<std::string> variant;
  /// Its trace is the violation, or else the run as far as it goes. Its verdict is never Holds.
  PropertyReport property;
  Fate fate = Fate::Undecided;
  /// As in `counterexamples::Followed`.
  std::size_t step = 0;
  std::optional<std::size_t> differs_at;
  std::string reason;
  counterexamples::SourceLine place;
  /// Who took the saved step that is blocked.
  std::string instance;
  /// What was saved, and could not be used as it was.
  std::vector<std::string> notices;
  Omissions omissions;

  /// "blocked at step 2, Manager.create: it needs a lease".
  [[nodiscard]] std::string summary() const;
};

/// What `given` leaves unsaid, its source included, is taken from the trace. Throws InputError, also when the
/// model has no property that the trace could violate.
ReplayReport replay(const SavedTrace& stored, CheckRequest given);

/// Of the trace's settings, uses only the symbolic values that the request leaves open. Gives nothing if the
/// model has no property that the trace could violate.
std::optional<ReplayReport> replay_on(const SavedTrace& saved, const CheckRequest& given);

}  // namespace trawl::verify
