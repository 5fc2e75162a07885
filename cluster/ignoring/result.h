// The result of `trawl manifests` for one release, once ignoring and `--fail-on` are applied.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cluster/manifests/findings/report.h"
#include "cluster/objects/objects.h"
#include "verify/verdict.h"

namespace trawl::cluster {

class Origins;

struct IgnoredFinding {
  Finding finding;
  std::string reason;
};

/// Which findings fail a run; by default, every error.
struct FailOn {
  bool warnings = false;
  bool only_new = false;
};

struct ManifestsResult {
  /// What trawl.yaml calls the release, if the run has several.
  std::string release;
  /// Without the findings that are ignored.
  ManifestReport report;
  std::vector<IgnoredFinding> ignored;
  std::map<std::string, int> skipped;
  std::shared_ptr<const Origins> origins;
  FailOn fail_on;
  /// Whether the old release is known, so that a finding's standing means something.
  bool is_of_change = false;
  bool was_interrupted = false;

  [[nodiscard]] bool fails(const Finding& finding) const;
  /// Whether the input has no workload that Trawl can model. That is bad input, and never a pass.
  [[nodiscard]] bool has_nothing_to_check() const;
  [[nodiscard]] verify::Verdict verdict() const;
};

/// "Deployment default/web".
std::string object_text(const ObjectName& object);

}  // namespace trawl::cluster
