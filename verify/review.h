// Compares designs with a baseline: what each fixes and breaks, and what becomes of the old counterexamples.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "verify/credit.h"
#include "verify/test.h"

namespace trawl::verify {

enum class VerdictChange : std::uint8_t {
  StillHolds,
  Fixed,
  StillFailing,
  /// It held, and is now violated.
  NewlyBroken,
  /// The baseline does not have it, or could not decide it.
  Holds,
  Fails,
  Unknown,
  Removed,
};

struct PropertyChange {
  std::string property;
  VerdictChange change = VerdictChange::Unknown;
};

struct OldTrace {
  std::string property;
  /// Nothing if the property is gone.
  std::optional<ReplayReport> replay;
  /// If it no longer fails: the changed lines that see to that.
  std::vector<CreditedLine> stopped_by;
};

struct Design {
  /// Of two files, the name is the path and there are no expectations.
  VariantReport variant;
  /// How it differs from the baseline.
  std::vector<SourceEdit> edits;
  /// The baseline's properties and then the new ones. Empty for the baseline.
  std::vector<PropertyChange> changes;
  std::vector<OldTrace> old_traces;
};

struct ReviewReport {
  /// The baseline first.
  std::vector<Design> designs;
  bool compares_files = false;
  /// What `test` would say of the variants, or `check` of the second file.
  Verdict verdict = Verdict::Unknown;
};

/// Every variant, or the one that the request names, against the first. Throws as `check` does.
ReviewReport review_variants(CheckRequest request);
/// `other` against the request's source, both with the request's settings.
ReviewReport review_files(CheckRequest request, const SourcePtr& other);

}  // namespace trawl::verify
