#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/flags/exit_code.h"
#include "cluster/manifests/report.h"

namespace trawl::cli {

/// What the command line asks of `manifests`.
struct ManifestsRequest {
  std::vector<std::string> paths;
  std::optional<std::string> name_space;
  cluster::ManifestOptions options;
  bool fails_on_warning = false;
  std::vector<std::string> ignore_files;
  std::optional<std::string> baseline;
  Format format = Format::Text;
  std::vector<std::string> traces;
  std::optional<std::string> traced_workload;
  std::optional<std::string> model_folder;
};

ExitCode run_manifests(const ManifestsRequest& request);

}  // namespace trawl::cli
