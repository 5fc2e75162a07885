#include <fmt/format.h>

#include <algorithm>

#include "cli/manifests/reports.h"

namespace trawl::cli {
namespace {

using cluster::Finding;
using model::printable;

/// `words` from the column `start` on, broken at spaces, with later lines at the column `indent`.
std::string wrapped(std::string_view words, std::size_t start, std::size_t indent, const TextStyle& style) {
  constexpr std::size_t least_room = 30;
  const std::string whole = printable(words);
  std::string_view rest = whole;
  std::string text;
  for (std::size_t column = start; style.width >= column + least_room && column + rest.size() > style.width;
       column = indent) {
    const std::size_t space = std::min(rest.rfind(' ', style.width - column), rest.size());
    if (space == rest.size()) {
      break;
    }
    text += fmt::format("{}\n{:{}}", rest.substr(0, space), "", indent);
    rest.remove_prefix(space + 1);
  }
  return text.append(rest);
}

/// A trace with one line for each step: who acts, and what happens.
class StepTable {
 public:
  StepTable(const counterexamples::Trace& trace, const TextStyle& style) : trace_(trace), style_(style) {
    for (const counterexamples::Step& step : trace.steps) {
      actor_width_ = std::max(actor_width_, step.instance.size());
    }
  }

  std::string write() {
    const Colours& colours = style_.colours;
    const std::size_t size = trace_.steps.size();
    const std::size_t loop = trace_.loop_start.value_or(size);
    // Long traces are mostly pods starting one by one; the beginning and the end tell the story.
    const std::size_t resume = size > most_steps ? std::min(size - last_steps, loop) : 0;
    rows("", "at the start", trace_.initial_notes, "");
    for (std::size_t number = 0; number < size; ++number) {
      if (number == first_steps && resume > number + 1) {
        rows("", "...", {fmt::format("{} more steps, which --trace FILE.txt writes out", resume - number)},
             colours.faint);
        number = resume;
      }
      if (number == loop) {
        rows("", "for ever", {fmt::format("steps {} to {} repeat:", loop + 1, size)}, colours.unsure);
      }
      rows(fmt::format("{}.", number + 1), trace_.steps[number].instance, trace_.steps[number].notes, "");
    }
    rows("", "in the end", {trace_.failure.summary}, colours.bad);
    rows("", "", trace_.failure.evidence, "");
    rows("", "", trace_.remarks, "");
    return std::move(text_);
  }

 private:
  static constexpr std::size_t most_steps = 20;
  static constexpr std::size_t first_steps = 5;
  static constexpr std::size_t last_steps = 10;

  void rows(const std::string& number, const std::string& actor, const std::vector<std::string>& notes,
            const std::string& colour) {
    const Colours& colours = style_.colours;
    std::string lead = fmt::format("{:>6} {:<{}}  ", number, printable(actor), actor_width_);
    for (const std::string& note : notes) {
      text_ +=
          fmt::format("{}{}{}{}{}{}\n", colours.faint, lead, colours.reset, colour,
                      wrapped(note, lead.size(), lead.size(), style_), colour.empty() ? "" : colours.reset);
      lead.assign(lead.size(), ' ');
    }
  }

  const counterexamples::Trace& trace_;
  const TextStyle& style_;
  std::size_t actor_width_ = std::string_view("at the start").size();
  std::string text_;
};

/// The line to blame. A long one may be a whole document, secrets and all, so it is left out.
std::string blamed_line(const Finding& finding, const ManifestsResult& result, const TextStyle& style) {
  constexpr std::size_t longest = 100;
  const auto source = std::ranges::find(result.sources, finding.file, &model::Source::path);
  if (source == result.sources.end() || finding.line == 0) {
    return "";
  }
  std::string_view line = (*source)->line_text(finding.line);
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  if (line.size() > longest) {
    return "";
  }
  return fmt::format("{}{:>6} |{} {}\n", style.colours.faint, finding.line, style.colours.reset,
                     printable(line));
}

}  // namespace

std::string finding_text(const Finding& finding, const ManifestsResult& result, const TextStyle& style) {
  const Colours& colours = style.colours;
  std::string text =
      fmt::format("{}: {}{}{}: {}{}{}\n", printable(result.locate(finding.file, finding.line).text()),
                  result.fails(finding) ? colours.bad : colours.unsure, severity_name(finding), colours.reset,
                  colours.strong, printable(finding_title(finding)), colours.reset);
  const std::vector<std::string> details = finding_details(finding);
  text += fmt::format("{}  {}\n\n{}\n", blamed_line(finding, result, style),
                      wrapped(details.front(), 2, 2, style), StepTable(finding.trace, style).write());
  for (std::size_t index = 1; index < details.size(); ++index) {
    const bool is_fix = index + 1 == details.size() && !finding.fix.empty();
    text += fmt::format("  {}{}{}\n", is_fix ? colours.good : "", wrapped(details[index], 2, 4, style),
                        is_fix ? colours.reset : "");
  }
  return text;
}

std::string fine_print_text(const ManifestsResult& result, const TextStyle& style) {
  const Colours& colours = style.colours;
  std::string text;
  for (const auto& [title, lines] : result.fine_print()) {
    const bool is_routine = title == assumptions_title;
    text += fmt::format("{}{}:{}\n", is_routine ? colours.faint : colours.strong, title, colours.reset);
    for (const std::string& line : lines) {
      text += fmt::format("  {}{}{}\n", is_routine ? colours.faint : "", wrapped(line, 2, 4, style),
                          is_routine ? colours.reset : "");
    }
    text += "\n";
  }
  return text;
}

std::string manifests_text(const ManifestsResult& result, const TextStyle& style) {
  const Colours& colours = style.colours;
  const ExitCode code = result.exit_code();
  std::string text = code == ExitCode::BadInput ? fmt::format("{}.\n\n", nothing_checked) : "";
  for (const Finding& finding : result.report.findings) {
    text += finding_text(finding, result, style) + "\n";
  }
  const std::string& alarm = code == ExitCode::Violation ? colours.bad : colours.unsure;
  return fmt::format("{}{}{}{}{} ({})\n", text, fine_print_text(result, style),
                     code == ExitCode::Success ? colours.good : alarm, result.verdict(), colours.reset,
                     printable(result.summary()));
}

}  // namespace trawl::cli
