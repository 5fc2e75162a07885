// The input files that a folder on the command line stands for.
#pragma once

#include <string>
#include <vector>

namespace trawl {

struct WantedFiles {
  /// In lower case, with the dot. A name may have them in any case.
  std::vector<std::string> endings;
  /// Whether to leave out the files and folders whose names start with a dot.
  bool skips_hidden = false;
};

/// The wanted files below `folder`, in order of their paths. Links are followed, and a folder that is reached
/// twice is read once. Throws InputError if there is none, or if something that could be or hold one cannot
/// be read.
std::vector<std::string> files_below(const std::string& folder, const WantedFiles& wanted);

}  // namespace trawl
