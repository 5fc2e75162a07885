#pragma once

#include <chrono>

#include "checker/search.h"

namespace trawl::cli {

/// Shows a search's progress on standard error, if that is a terminal, and wipes it away when it dies.
class ProgressLine {
 public:
  explicit ProgressLine(checker::SearchOptions& options);
  ~ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

 private:
  void show(const checker::Progress& progress);

  checker::SearchOptions& options_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool is_shown_ = false;
};

}  // namespace trawl::cli
