#include "counterexamples/export/mermaid.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "counterexamples/narrate/phrases.h"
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
  DiagramWriter(const Trace& trace, const SequenceDiagram& diagram) : trace_(trace), diagram_(diagram) {}

  std::string write() {
    const std::size_t first = choose_steps();
    std::string text = "sequenceDiagram\n";
    for (const std::size_t lane : lanes_) {
      const std::string name = lane < diagram_.lanes.size() ? diagram_.lanes[lane] : "Model";
      text += fmt::format("  participant {} as {}\n", participant(lane), label_of({name}));
    }
    text += first == 0 ? banner(opening()) : banner({fmt::format("Steps 1 to {} are left out", first)});
    for (std::size_t step = first; step < trace_.steps.size(); ++step) {
      if (goes_round(trace_) && step == std::max(first, trace_.loop_start.value_or(0))) {
        text += fmt::format("  loop for ever, from step {}\n", trace_.loop_start.value_or(0) + 1);
      }
      text += draw(step);
    }
    text += goes_round(trace_) ? "  end\n" : "";
    return text + tinted(banner({trace_.failure.summary}));
  }

 private:
  static std::string participant(std::size_t lane) { return fmt::format("L{}", lane); }

  /// Translucent, so that it suits light and dark themes.
  static std::string tinted(const std::string& statements) {
    return fmt::format("  rect rgba(220, 50, 50, 0.15)\n{}  end\n", statements);
  }

  /// Finds the first step that is drawn, and the lanes that take part from there on.
  std::size_t choose_steps() {
    constexpr std::size_t participant_bytes = 24;
    constexpr std::size_t most_wait_bytes = 128;
    std::size_t first = trace_.steps.size();
    for (std::size_t bytes = 0; first > 0 && bytes < most_step_bytes;) {
      const DiagramRow& row = diagram_.rows[--first];
      for (const auto& lane : {row.lane, partner_of(row)}) {
        if (lane && lanes_.insert(*lane).second) {
          bytes += participant_bytes + label_of({diagram_.lanes[*lane]}).size();
        }
      }
      bytes += row.lane ? draw(first).size() : most_wait_bytes;
    }
    if (lanes_.empty()) {
      lanes_.insert(diagram_.lanes.size());
    }
    return first;
  }

  static std::optional<std::size_t> partner_of(const DiagramRow& row) {
    return row.writes_to.empty() ? row.copies_from : row.writes_to.front();
  }

  [[nodiscard]] Lines opening() const {
    Lines lines = trace_.initial_notes;
    if (const std::string given = given_text(trace_); !given.empty()) {
      lines.insert(lines.begin(), "With " + given);
    }
    return lines;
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

  [[nodiscard]] std::string draw(std::size_t position) const {
    const Step& step = trace_.steps[position];
    const DiagramRow& row = diagram_.rows[position];
    if (!row.lane) {
      return banner({fmt::format("{}. {}", position + 1, heading_of(step))});
    }
    Lines lines = {fmt::format("{}. {}", position + 1, row.label)};
    for (const std::string& fault : step.faults) {
      lines.push_back("fault: " + fault);
    }
    std::ranges::transform(row.stale_reads, std::back_inserter(lines), &StaleRead::text);
    lines.insert(lines.end(), step.notes.begin(), step.notes.end());
    if (step.notes.empty() && !row.is_routine) {
      std::ranges::transform(step.changes, std::back_inserter(lines), change_text);
    }
    const std::string actor = participant(*row.lane);
    std::string statement = "Note over " + actor;
    if (const auto partner = partner_of(row)) {
      statement = row.writes_to.empty() ? fmt::format("{}-->>{}", participant(*partner), actor)
                                        : fmt::format("{}->>{}", actor, participant(*partner));
    }
    statement = fmt::format("  {}: {}\n", statement, label_of(lines));
    return step.faults.empty() ? statement : tinted(statement);
  }

  const Trace& trace_;
  const SequenceDiagram& diagram_;
  /// The lanes that are drawn. Mermaid needs at least one, so a trace with none gets a made-up lane.
  std::set<std::size_t> lanes_;
};

}  // namespace

std::string trace_mermaid(const Trace& trace, const SequenceDiagram& diagram) {
  return DiagramWriter(trace, diagram).write();
}

}  // namespace trawl::counterexamples
