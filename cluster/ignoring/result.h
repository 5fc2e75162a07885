// The result of `trawl manifests`, once ignoring and `--fail-on` are applied.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cluster/manifests/findings/report.h"
#include "cluster/objects/objects.h"
#include "support/source.h"
#include "verify/verdict.h"

namespace trawl::cluster {

struct IgnoredFinding {
  Finding finding;
  std::string reason;
};

/// Where to look: in a Helm template if the input names one, and else in the input.
struct ManifestLine {
  std::string file;
  std::size_t line = 0;
  std::string input_file;
  std::size_t input_line = 0;

  /// "web.yaml:12", or "web/templates/web.yaml:12 (<stdin>:340)".
  [[nodiscard]] std::string text() const;
};

struct ManifestsResult {
  /// Without the findings that are ignored.
  ManifestReport report;
  std::vector<IgnoredFinding> ignored;
  std::map<std::string, int> skipped;
  std::vector<RenderedTemplate> templates;
  std::vector<SourcePtr> sources;
  bool fails_on_warning = false;
  bool was_interrupted = false;

  [[nodiscard]] ManifestLine locate(const std::string& file, std::size_t line) const;
  [[nodiscard]] bool fails(const Finding& finding) const;
  /// Whether the input has no workload that Trawl can model. That is bad input, and never a pass.
  [[nodiscard]] bool has_nothing_to_check() const;
  [[nodiscard]] verify::Verdict verdict() const;
};

/// "Deployment default/web".
std::string object_text(const ObjectName& object);

}  // namespace trawl::cluster
