#include "cli/process/progress_line.h"

#include <fmt/format.h>
#include <unistd.h>

#include "support/quantities.h"
#include "support/terminal.h"

namespace trawl::cli {
namespace {

constexpr std::string_view wipe_line = "\r\x1b[K";

}  // namespace

StatusLine::~StatusLine() {
  if (is_shown_) {
    print_error(wipe_line);
  }
}

void StatusLine::show(const std::string& text) {
  print_error(fmt::format("{}{}", wipe_line, text));
  is_shown_ = true;
}

ProgressLine::ProgressLine(checker::SearchOptions& options) : options_(options) {
  if (is_terminal(STDERR_FILENO)) {
    options.on_progress = [this](const checker::Progress& progress) { show(progress); };
  }
}

ProgressLine::~ProgressLine() {
  options_.on_progress = nullptr;
}

void ProgressLine::show(const checker::Progress& progress) {
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  const auto rate = static_cast<std::uint64_t>(static_cast<double>(progress.states) / seconds);
  line_.show(fmt::format("{}, {} states/s, depth {}, {} MiB", counted(progress.states, "state"),
                         with_commas(rate), progress.depth, with_commas(progress.memory_bytes >> 20)));
}

}  // namespace trawl::cli
