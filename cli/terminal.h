// Standard output, the live progress line and Ctrl-C.
#pragma once

#include <atomic>
#include <chrono>
#include <stdexcept>
#include <string_view>

#include "checker/search.h"
#include "counterexamples/export/text.h"

namespace trawl::cli {

class OutputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws OutputError if the text cannot be written, so that a lost report is never a pass.
void print_result(std::string_view text);
void print_error(std::string_view text);
/// None unless standard output is a terminal.
counterexamples::Colours output_colours();
/// The columns to break prose at; 0 unless standard output is a terminal.
std::size_t output_width();

/// From now on the first SIGINT or SIGTERM sets the flag, and a second ends the process. SIGHUP only sets it.
const std::atomic<bool>& catch_interrupts();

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
