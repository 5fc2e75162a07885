// The reports of `trawl manifests`. Each lists what was not checked.
#pragma once

#include <string>

#include "cli/manifests/result.h"
#include "counterexamples/export/text.h"

namespace trawl::cli {

struct TextStyle {
  Colours colours;
  /// Where to break lines; 0 for nowhere.
  std::size_t width = 0;
};

/// For people; the wording may change.
std::string manifests_text(const ManifestsResult& result, const TextStyle& style);
/// Two of its parts.
std::string finding_text(const cluster::Finding& finding, const ManifestsResult& result,
                         const TextStyle& style);
std::string fine_print_text(const ManifestsResult& result, const TextStyle& style);

std::string manifests_json(const ManifestsResult& result);
std::string manifests_markdown(const ManifestsResult& result);
std::string manifests_junit(const ManifestsResult& result);
std::string manifests_sarif(const ManifestsResult& result);

}  // namespace trawl::cli
