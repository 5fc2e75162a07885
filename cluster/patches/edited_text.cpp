#include "cluster/patches/edited_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>

namespace trawl::cluster {
namespace {

std::vector<std::string> lines_in(std::string_view text) {
  std::vector<std::string> lines;
  boost::split(lines, text, boost::is_any_of("\n"));
  if (lines.back().empty()) {
    lines.pop_back();
  }
  return lines;
}

}  // namespace

EditedText::EditedText(std::string_view text) : original_(lines_in(text)) {
  for (const std::string& line : original_) {
    lines_.push_back({line, lines_.size() + 1});
  }
}

void EditedText::replace(std::size_t begin, std::size_t end, std::string_view replacement) {
  const std::vector<std::string> after = lines_in(text().replace(begin, end - begin, replacement));
  const auto is_same = [](const Line& line, const std::string& other) { return line.text == other; };
  const auto [first, first_new] = std::ranges::mismatch(lines_, after, is_same);
  const auto [last, last_new] = std::mismatch(lines_.rbegin(), std::reverse_iterator(first), after.rbegin(),
                                              std::reverse_iterator(first_new), is_same);
  replace({static_cast<std::size_t>(first - lines_.begin()) + 1,
           static_cast<std::size_t>(last.base() - first),
           {first_new, last_new.base()}});
}

void EditedText::replace(const Hunk& hunk) {
  const auto first = lines_.begin() + static_cast<std::ptrdiff_t>(hunk.line - 1);
  auto position = lines_.erase(first, first + static_cast<std::ptrdiff_t>(hunk.removed));
  for (const std::string& line : hunk.added) {
    position = lines_.insert(position, {line}) + 1;
  }
}

std::string EditedText::text() const {
  std::string whole;
  for (const Line& line : lines_) {
    whole.append(line.text).push_back('\n');
  }
  return whole;
}

std::vector<Hunk> EditedText::hunks() const {
  std::vector<Hunk> found;
  Hunk open{1};
  const auto close_at = [&](std::size_t origin) {
    open.removed = origin - open.line;
    if (open.removed != 0 || !open.added.empty()) {
      found.push_back(open);
    }
    open = {origin + 1};
  };
  for (const Line& line : lines_) {
    if (line.origin == 0) {
      open.added.push_back(line.text);
    } else {
      close_at(line.origin);
    }
  }
  close_at(original_.size() + 1);
  return found;
}

std::string EditedText::unified_diff(const std::string& path, std::string_view saved) const {
  std::string diff = fmt::format("--- a/{0}\n+++ b/{0}\n", path);
  std::vector<Hunk> all = hunks();
  // Git takes a file in UTF-16 for binary, so there the diff is only to be read.
  const bool is_comparable =
      saved.find('\0') == std::string_view::npos && lines_in(saved).size() == original_.size();
  std::vector<std::string> before = is_comparable ? lines_in(saved) : original_;
  const std::string line_end = before.front().ends_with('\r') ? "\r\n" : "\n";
  if (is_comparable && !saved.ends_with('\n')) {
    before.back() += "\n\\ No newline at end of file";
    if (!all.empty() && all.back().line > original_.size()) {
      all.back().added.insert(all.back().added.begin(), original_.back());
      --all.back().line;
      ++all.back().removed;
    }
  }
  std::ptrdiff_t shift = 0;
  for (auto hunk = all.begin(); hunk != all.end();) {
    const std::size_t first = std::max<std::size_t>(hunk->line, 2) - 1;
    std::size_t next = first;
    std::ptrdiff_t growth = 0;
    std::string body;
    const auto show_until = [&](std::size_t end, char mark) {
      for (; next < std::min(end, original_.size() + 1); ++next) {
        body += mark + before[next - 1] + "\n";
      }
    };
    // Hunks whose context would overlap are told as one.
    for (; hunk != all.end() && hunk->line <= next + 2; ++hunk) {
      show_until(hunk->line, ' ');
      show_until(hunk->line + hunk->removed, '-');
      for (const std::string& line : hunk->added) {
        body += fmt::format("+{}{}", line, line_end);
      }
      growth += std::ssize(hunk->added) - static_cast<std::ptrdiff_t>(hunk->removed);
    }
    show_until(next + 1, ' ');
    const auto length = static_cast<std::ptrdiff_t>(next - first);
    diff += fmt::format("@@ -{},{} +{},{} @@\n{}", first, length, static_cast<std::ptrdiff_t>(first) + shift,
                        length + growth, body);
    shift += growth;
  }
  return diff;
}

}  // namespace trawl::cluster
