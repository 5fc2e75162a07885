#include "support/diagnostic.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

namespace trawl {
namespace {

/// The source line with the span underlined. Only the surroundings of the span are shown of a long line.
std::string quote(Span span) {
  constexpr std::size_t context = 120;
  const std::string_view line = span.source->line_text(span.line());
  const auto line_start = static_cast<std::size_t>(line.data() - span.source->text().data());
  const std::size_t begin = std::min<std::size_t>(span.begin - line_start, line.size());
  const std::size_t first = begin > context ? begin - context : 0;
  const std::string before = printable(line.substr(first, begin - first));
  const std::string_view rest = line.substr(begin, context);
  const std::size_t marked = character_count(printable(rest.substr(0, span.end - span.begin)));
  const std::string number = std::to_string(span.line());
  return fmt::format("  {} | {}{}\n  {} | {}^{}\n", number, before, printable(rest),
                     std::string(number.size(), ' '), std::string(character_count(before), ' '),
                     std::string(std::max<std::size_t>(marked, 1) - 1, '~'));
}

std::string render(const Diagnostic& diagnostic) {
  const Span span = diagnostic.span;
  const bool has_place = span.source != nullptr;
  const std::string place = has_place ? fmt::format("{}:{}", span.place(), span.column()) : "trawl";
  std::string text = fmt::format("{}: error: {}\n", printable(place), printable(diagnostic.message));
  if (has_place) {
    text += quote(span);
  }
  if (!diagnostic.hint.empty()) {
    text += fmt::format("  hint: {}\n", printable(diagnostic.hint));
  }
  return text;
}

/// Sorts them, and drops repeats.
std::string render_all(std::vector<Diagnostic>& diagnostics) {
  const auto position = [](const Diagnostic& diagnostic) {
    const Span span = diagnostic.span;
    return std::pair(span.source == nullptr ? std::string_view() : span.source->path(), span.begin);
  };
  std::ranges::stable_sort(diagnostics, {}, position);
  const auto repeats = std::ranges::unique(diagnostics, [&](const Diagnostic& left, const Diagnostic& right) {
    return position(left) == position(right) && left.message == right.message;
  });
  diagnostics.erase(repeats.begin(), repeats.end());

  std::string text;
  const std::size_t shown = std::min(diagnostics.size(), most_reported_errors);
  for (std::size_t index = 0; index < shown; ++index) {
    text += render(diagnostics[index]);
  }
  if (shown < diagnostics.size()) {
    text += "more errors are not shown\n";
  }
  return text;
}

/// Edits that turn one word into the other, ignoring case. Swapping two neighbours is one edit.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  const auto same = [&](std::size_t left, std::size_t right) {
    return std::tolower(static_cast<unsigned char>(from[left])) ==
           std::tolower(static_cast<unsigned char>(to[right]));
  };
  std::vector<std::size_t> before_previous;
  std::vector<std::size_t> previous(to.size() + 1);
  std::iota(previous.begin(), previous.end(), 0);
  for (std::size_t row = 1; row <= from.size(); ++row) {
    std::vector<std::size_t> current(to.size() + 1, row);
    for (std::size_t column = 1; column <= to.size(); ++column) {
      const std::size_t replace = previous[column - 1] + (same(row - 1, column - 1) ? 0 : 1);
      current[column] = std::min({replace, previous[column] + 1, current[column - 1] + 1});
      if (row > 1 && column > 1 && same(row - 1, column - 2) && same(row - 2, column - 1)) {
        current[column] = std::min(current[column], before_previous[column - 2] + 1);
      }
    }
    before_previous = std::exchange(previous, std::move(current));
  }
  return previous.back();
}

}  // namespace

InputError::InputError(const Diagnostic& diagnostic) : InputError(std::vector{diagnostic}) {}

InputError::InputError(std::vector<Diagnostic> diagnostics) : std::runtime_error(render_all(diagnostics)) {
  diagnostics.resize(std::min(diagnostics.size(), most_reported_errors));
  for (const auto& [span, message, hint] : diagnostics) {
    const std::string path = span.source == nullptr ? "" : span.source->path();
    problems_.push_back({path, span.begin, span.end, span.line(), span.column(), message, hint});
  }
}

std::string did_you_mean(std::string_view name, const std::vector<std::string>& candidates) {
  constexpr std::size_t longest_name = 100;
  const std::string* nearest = nullptr;
  std::size_t distance_to_beat = name.size() < 3 ? 1 : 2 + name.size() / 5;
  for (const std::string& candidate : candidates) {
    if (std::max(name.size(), candidate.size()) > longest_name) {
      continue;
    }
    const std::size_t distance = edit_distance(name, candidate);
    if (distance < distance_to_beat && candidate != name) {
      distance_to_beat = distance;
      nearest = &candidate;
    }
  }
  return nearest == nullptr ? "" : fmt::format("did you mean '{}'?", *nearest);
}

}  // namespace trawl
