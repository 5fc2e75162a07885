#include "counterexamples/export/mermaid.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <span>
#include <utility>

#include "counterexamples/diagram/sequence_diagram.h"
#include "support/text.h"

namespace trawl::counterexamples {
namespace {

using Lines = std::vector<std::string>;

/// Mermaid draws no diagram of more than 50,000 characters, and the steps share those with the lanes.
constexpr std::size_t most_step_bytes = 36'000;
constexpr std::size_t most_lines_in_label = 12;
constexpr std::size_t label_width = 44;

/// Mermaid's own escape is `#59;`. Only what means nothing to it is left as it is.
std::string escape(std::string_view line) {
  constexpr std::string_view harmless = " ,.()[]{}=+-/_'?!*";
  std::string escaped;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::string_view rest = line.substr(at);
    const auto byte = static_cast<unsigned char>(line[at]);
    if (rest.starts_with("¶") || rest.starts_with("ﬂ")) {
      // Mermaid uses these two characters inside itself to stand for escapes, so they must be escaped too.
      escaped += rest.starts_with("¶") ? "#182;" : "#64258;";
      at += character_length(rest) - 1;
    } else if (byte >= 0x80 || std::isalnum(byte) != 0 || harmless.find(line[at]) != std::string_view::npos ||
               (rest.starts_with(": ") && !line.substr(0, at).ends_with("wrap"))) {
      escaped += line[at];
    } else {
      escaped += fmt::format("#{};", byte);
    }
  }
  return escaped;
}

std::string label_of(const Lines& paragraphs, std::size_t width = label_width) {
  Lines lines;
  for (const std::string& paragraph : paragraphs) {
    std::ranges::transform(wrap(paragraph, width), std::back_inserter(lines), escape);
  }
  if (lines.size() > most_lines_in_label) {
    lines.resize(most_lines_in_label);
    lines.back() = "…";
  }
  return fmt::format("{}", fmt::join(lines, "<br/>"));
}

class DiagramWriter {
 public:
  DiagramWriter(const Trace& trace, const RunFacts& facts, const Story& story)
      : trace_(trace), story_(story), diagram_(sequence_diagram_of(trace, facts)) {}

  std::string write() {
    const std::vector<StoryLine>& lines = story_.outline;
    const std::size_t first = choose_lines();
    std::string text = "sequenceDiagram\n";
    for (const std::size_t lane : lanes_) {
      const std::string name = lane < diagram_.lanes.size() ? diagram_.lanes[lane] : "Model";
      text += fmt::format("  participant {} as {}\n", participant(lane), label_of({name}));
    }
    text += banner({story_.cause});
    text += banner(
        {first == 0 ? story_.start : fmt::format("Steps 1 to {} are left out", lines[first].first_step - 1)});
    bool is_in_loop = false;
    for (const StoryLine& line : std::span(lines).subspan(first)) {
      if (line.is_in_loop && !std::exchange(is_in_loop, true)) {
        text += fmt::format("  loop for ever, from step {}\n", trace_.loop_start.value_or(0) + 1);
      }
      text += draw(line);
    }
    text += is_in_loop ? "  end\n" : "";
    return text + tinted(banner({trace_.failure.summary}));
  }

 private:
  static std::string participant(std::size_t lane) { return fmt::format("L{}", lane); }

  /// Translucent, so that it suits light and dark themes.
  static std::string tinted(const std::string& statements) {
    return fmt::format("  rect rgba(220, 50, 50, 0.15)\n{}  end\n", statements);
  }

  /// Finds the first line that is drawn, and the lanes that take part from there on.
  std::size_t choose_lines() {
    constexpr std::size_t participant_bytes = 24;
    constexpr std::size_t most_wait_bytes = 128;
    std::size_t first = story_.outline.size();
    for (std::size_t bytes = 0; first > 0 && bytes < most_step_bytes;) {
      const StoryLine& line = story_.outline[--first];
      const DiagramRow& row = row_of(line);
      for (const auto& lane : {row.lane, partner_of(row)}) {
        if (lane && lanes_.insert(*lane).second) {
          bytes += participant_bytes + label_of({diagram_.lanes[*lane]}).size();
        }
      }
      bytes += row.lane ? draw(line).size() : most_wait_bytes;
    }
    if (lanes_.empty()) {
      lanes_.insert(diagram_.lanes.size());
    }
    return first;
  }

  static std::optional<std::size_t> partner_of(const DiagramRow& row) {
    return row.writes_to.empty() ? row.copies_from : row.writes_to.front();
  }

  /// Of the steps that a line tells, the last in which its actor reaches another lane.
  [[nodiscard]] const DiagramRow& row_of(const StoryLine& line) const {
    const DiagramRow& first = diagram_.rows[line.first_step - 1];
    for (std::size_t step = line.last_step; step > line.first_step; --step) {
      if (const DiagramRow& row = diagram_.rows[step - 1]; row.lane == first.lane && !row.writes_to.empty()) {
        return row;
      }
    }
    return first;
  }

  /// A note across all the lanes.
  [[nodiscard]] std::string banner(const Lines& lines) const {
    const std::string label = label_of(lines, lanes_.size() > 2 ? 2 * label_width : label_width);
    if (label.find_first_not_of(' ') == std::string::npos) {
      return "";
    }
    const std::string last = lanes_.size() > 1 ? "," + participant(*lanes_.rbegin()) : "";
    return fmt::format("  Note over {}{}: {}\n", participant(*lanes_.begin()), last, label);
  }

  [[nodiscard]] std::string draw(const StoryLine& line) const {
    const DiagramRow& row = row_of(line);
    Lines lines = line.clauses;
    lines.front().insert(0, line.number() + ". ");
    if (!row.lane) {
      return banner(lines);
    }
    const std::string actor = participant(*row.lane);
    std::string statement = "Note over " + actor;
    if (const auto partner = partner_of(row)) {
      statement = row.writes_to.empty() ? fmt::format("{}-->>{}", participant(*partner), actor)
                                        : fmt::format("{}->>{}", actor, participant(*partner));
    }
    statement = fmt::format("  {}: {}\n", statement, label_of(lines));
    return line.weight == StoryLine::Weight::Fault ? tinted(statement) : statement;
  }

  const Trace& trace_;
  const Story& story_;
  SequenceDiagram diagram_;
  /// The lanes that are drawn. Mermaid needs at least one, so a trace with none gets a made-up lane.
  std::set<std::size_t> lanes_;
};

}  // namespace

std::string trace_mermaid(const Trace& trace, const RunFacts& facts, const Story& story) {
  return DiagramWriter(trace, facts, story).write();
}

}  // namespace trawl::counterexamples
