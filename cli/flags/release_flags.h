// The flags of `manifests` that say what to check, and that trawl.yaml can say too.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/flags/flags.h"
#include "cluster/config/settings.h"

namespace trawl::cli {

class ReleaseFlags {
 public:
  void declare(Flags& flags);

  /// One for each release to check: what trawl.yaml says, with the flags on top. Throws InputError.
  [[nodiscard]] std::vector<cluster::ReleaseSettings> settings() const;

 private:
  void declare_chart_flags(Flags& flags);

  cluster::ReleaseSettings given_;
  std::optional<std::string> config_;
  bool has_no_config_ = false;
};

}  // namespace trawl::cli
