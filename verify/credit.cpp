#include "verify/credit.h"

#include <algorithm>

#include "support/diagnostic.h"

namespace trawl::verify {
namespace {

using counterexamples::SourceLine;

constexpr int most_replays = 64;

class EditTrials {
 public:
  EditTrials(const SavedTrace& saved, const SourceEdits& edits)
      : saved_(saved), edits_(edits), is_kept_(edits.list().size(), true) {}

  /// The positions of the edits that matter.
  std::vector<std::size_t> run() {
    // With all undone it is the baseline, on which the trace is known to fail.
    split(0, is_kept_.size());
    if (is_in_doubt_ || !needed_.empty()) {
      return is_in_doubt_ ? std::vector<std::size_t>() : needed_;
    }
    // Edits that compile only together share the credit.
    std::vector<std::size_t> kept;
    for (std::size_t edit = 0; edit < is_kept_.size(); ++edit) {
      if (is_kept_[edit]) {
        kept.push_back(edit);
      }
    }
    return kept;
  }

 private:
  /// The last come first, since a declaration can be undone only after its uses.
  void split(std::size_t begin, std::size_t end) {
    if (end - begin > 1) {
      const std::size_t middle = (begin + end) / 2;
      undo_if_idle(middle, end);
      undo_if_idle(begin, middle);
    }
  }

  void undo_if_idle(std::size_t begin, std::size_t end) {
    std::vector<bool> fewer = is_kept_;
    std::fill(fewer.begin() + static_cast<std::ptrdiff_t>(begin),
              fewer.begin() + static_cast<std::ptrdiff_t>(end), false);
    const std::optional<Fate> fate = fate_with(fewer);
    is_in_doubt_ = is_in_doubt_ || fate == Fate::Undecided;
    if (fate == Fate::Blocked || fate == Fate::Passes) {
      is_kept_ = std::move(fewer);
    } else if (fate == Fate::Fails && end - begin == 1) {
      needed_.insert(needed_.begin(), begin);
    } else if (!is_in_doubt_) {
      split(begin, end);
    }
  }

  /// Nothing if these edits make no model with the trace's property.
  std::optional<Fate> fate_with(const std::vector<bool>& is_kept) try {
    if (++replays_ > most_replays) {
      return Fate::Undecided;
    }
    const std::optional<ReplayReport> replay = replay_on(saved_, edits_.with_only(is_kept));
    return replay ? std::optional(replay->fate) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }

  const SavedTrace& saved_;
  const SourceEdits& edits_;
  std::vector<bool> is_kept_;
  std::vector<std::size_t> needed_;
  int replays_ = 0;
  bool is_in_doubt_ = false;
};

bool is_code(const SourceLine& line) {
  const std::size_t start = line.text.find_first_not_of(" \t{}");
  return start != std::string::npos && line.text.compare(start, 2, "//") != 0;
}

/// The line at which the replay stops, if the edit has it, or else its first line of code.
std::optional<CreditedLine> main_line(const SourceEdit& edit, const SourceLine& obstacle) {
  const auto is_obstacle = [&](const SourceLine& line) {
    return line.file == obstacle.file && line.line == obstacle.line;
  };
  for (const auto line :
       {std::ranges::find_if(edit.added, is_obstacle), std::ranges::find_if(edit.added, is_code)}) {
    if (line != edit.added.end()) {
      return CreditedLine{*line};
    }
  }
  const auto line = std::ranges::find_if(edit.removed, is_code);
  return line == edit.removed.end() ? std::nullopt : std::optional(CreditedLine{*line, true});
}

}  // namespace

std::vector<CreditedLine> lines_that_stop(const SavedTrace& saved, const ReplayReport& replay,
                                          const SourceEdits& edits) {
  std::vector<CreditedLine> lines;
  for (const std::size_t edit : EditTrials(saved, edits).run()) {
    if (std::optional<CreditedLine> credited = main_line(edits.list()[edit], replay.place)) {
      credited->line.text.erase(0, credited->line.text.find_first_not_of(" \t"));
      lines.push_back(std::move(*credited));
    }
  }
  return lines;
}

}  // namespace trawl::verify
