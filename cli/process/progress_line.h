#pragma once

#include <chrono>
#include <string>

#include "checker/search.h"

namespace trawl::cli {

/// A line on standard error that is written again and again, and wiped away when it dies.
class StatusLine {
 public:
  StatusLine() = default;
  ~StatusLine();
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;

  /// Only for a terminal.
  void show(const std::string& text);

 private:
  bool is_shown_ = false;
};

/// Shows a search's progress, if standard error is a terminal.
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
  StatusLine line_;
};

}  // namespace trawl::cli
