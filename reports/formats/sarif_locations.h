// Places as GitHub's code scanning wants them: from the root of the repository, with no links, and with
// columns.
#pragma once

#include <map>
#include <string>

#include "reports/contents/report.h"
#include "support/source.h"

namespace trawl::reports {

class SarifLocations {
 public:
  /// The region is the line without its indentation.
  Json location_of(const counterexamples::SourceLine& place);

 private:
  struct File {
    std::string uri;
    /// Null if it is no file that can be read again, such as a pipe.
    SourcePtr source;
  };

  static File file_at(const std::string& path);

  std::map<std::string, File> files_;
};

}  // namespace trawl::reports
