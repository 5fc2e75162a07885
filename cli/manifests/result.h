// What `trawl manifests` has to say, once ignoring and `--fail-on` are applied.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "cli/flags/exit_code.h"
#include "cluster/manifests/report.h"
#include "cluster/objects/objects.h"
#include "support/source.h"

namespace trawl::cli {

struct IgnoredFinding {
  cluster::Finding finding;
  std::string reason;
};

/// Where to look: in a Helm template if the input names one, and else in the input.
struct Location {
  std::string file;
  std::size_t line = 0;
  std::string input_file;
  std::size_t input_line = 0;

  /// "web.yaml:12", or "web/templates/web.yaml:12 (<stdin>:340)".
  [[nodiscard]] std::string text() const;
};

struct ManifestsResult {
  /// Without the findings that are ignored.
  cluster::ManifestReport report;
  std::vector<IgnoredFinding> ignored;
  std::map<std::string, int> skipped;
  std::vector<cluster::RenderedTemplate> templates;
  std::vector<model::SourcePtr> sources;
  bool fails_on_warning = false;
  bool was_interrupted = false;

  [[nodiscard]] Location locate(const std::string& file, std::size_t line) const;
  [[nodiscard]] bool fails(const cluster::Finding& finding) const;
  [[nodiscard]] ExitCode exit_code() const;
  /// "holds", "violated" or "incomplete".
  [[nodiscard]] const char* verdict() const;
  /// "1 error, 2 warnings; 3 objects checked on 3 nodes in 3 zones".
  [[nodiscard]] std::string summary() const;
  /// What was not checked, skipped or ignored, and the notices and assumptions: lists of lines under titles.
  [[nodiscard]] std::vector<std::pair<std::string, std::vector<std::string>>> fine_print() const;
};

constexpr const char* gaps_title = "Incomplete";
constexpr const char* assumptions_title = "Assumed";

/// What a report starts with when its exit code is BadInput.
constexpr const char* nothing_checked =
    "Nothing could be checked: the input has no workload that Trawl can model";

/// "Deployment default/web".
std::string object_text(const cluster::ObjectName& object);
const char* severity_name(const cluster::Finding& finding);
const char* when_name(const cluster::Finding& finding);
/// "rollout-stuck (always): Deployment default/web".
std::string finding_title(const cluster::Finding& finding);
/// What happens, on which cluster, and what makes it pass: a line for each.
std::vector<std::string> finding_details(const cluster::Finding& finding);
/// The same as sentences.
std::string finding_paragraph(const cluster::Finding& finding);

}  // namespace trawl::cli
