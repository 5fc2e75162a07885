// Findings that users have chosen to live with: by annotation, or in a file. Every later release must read
// that file's format 1, which docs/manifests_ci.md describes.
#pragma once

#include <string>
#include <vector>

#include "cli/manifests/result.h"

namespace trawl::cli {

struct Excuse {
  std::string rule;
  cluster::ObjectName workload;
  std::string reason;
  cluster::Place place;
};

/// Throws InputError for a file that is unreadable, damaged, or of a later format.
std::vector<Excuse> read_ignore_file(const std::string& path);
std::string ignore_file_text(const std::vector<Excuse>& excuses);

/// From the annotation `trawl/ignore`. Throws InputError if it names an unknown rule.
std::vector<Excuse> annotated_excuses(const cluster::Objects& objects);

/// Moves the findings that are excused to `ignored`. An excused rule that ran out of budget stays listed, but
/// no longer makes the run incomplete.
void apply_excuses(const std::vector<Excuse>& excuses, ManifestsResult& result);

/// Adds a notice for each excuse whose rule was decided and found nothing. `rules` are those of `--rule`.
void notice_needless(const std::vector<Excuse>& excuses, const std::vector<std::string>& rules,
                     ManifestsResult& result);

}  // namespace trawl::cli
