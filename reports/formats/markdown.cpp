// Markdown: tables of verdicts and lists of caveats, and then as many folded traces as there is room for.
#include "counterexamples/export/markdown.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "reports/formats/formats.h"
#include "support/quantities.h"
#include "support/text.h"

namespace trawl::reports {
namespace {

using counterexamples::markdown_text;
using Cells = std::vector<std::string>;

std::string phrase_markdown(const Phrase& phrase) {
  const std::string text = markdown_text(phrase.plain());
  return phrase.tone == Tone::Bad ? "**" + text + "**" : text;
}

/// The cells are Markdown already. A column with nothing in it is left out, and so is a table.
std::string table(const Cells& head, std::vector<Cells> rows) {
  if (rows.empty()) {
    return "";
  }
  Cells lines(rows.size() + 2, "|");
  for (std::size_t column = 0; column < head.size(); ++column) {
    if (std::ranges::all_of(rows, [&](const Cells& row) { return row[column].empty(); })) {
      continue;
    }
    lines[0] += fmt::format(" {} |", head[column]);
    lines[1] += " --- |";
    for (std::size_t row = 0; row < rows.size(); ++row) {
      lines[row + 2] += fmt::format(" {} |", rows[row][column]);
    }
  }
  return fmt::format("{}\n\n", fmt::join(lines, "\n"));
}

/// The words around a trace go into the table, since there may be no room for the trace.
std::string details_of(const ReportItem& item) {
  Cells lines;
  for (const Narrative& narrative : item.narratives) {
    std::ranges::transform(narrative.before, std::back_inserter(lines), phrase_markdown);
    std::ranges::transform(narrative.after, std::back_inserter(lines), phrase_markdown);
  }
  return lines.empty() ? markdown_text(item.description) : fmt::format("{}", fmt::join(lines, "<br>"));
}

std::string verdict_table(const Section& section) {
  std::vector<Cells> rows;
  for (const ReportItem& item : section.items) {
    if (!item.verdict.words.empty()) {
      rows.push_back({markdown_text(item.subject), markdown_text(item.name), phrase_markdown(item.verdict),
                      details_of(item)});
    }
  }
  const bool has_subjects = !rows.empty() && !rows.front().front().empty();
  return table({"Workload", has_subjects ? "Rule" : "Property", "Verdict", "Description"}, rows);
}

/// A row for each property, and a column for each part.
std::string comparison_table(const std::vector<Section>& parts) {
  Cells head = {"Property"};
  std::vector<Cells> rows;
  for (const Section& part : parts) {
    for (const ReportItem& item : part.items) {
      const std::string name = markdown_text(item.name);
      auto row = std::ranges::find_if(rows, [&](const Cells& each) { return each.front() == name; });
      if (row == rows.end()) {
        row = rows.insert(row, Cells(parts.size() + 1));
        row->front() = name;
      }
      (*row)[head.size()] = phrase_markdown(item.verdict);
    }
    head.push_back(markdown_text(part.name) + (head.size() == 1 ? " (baseline)" : ""));
  }
  return table(head, rows);
}

std::string patch_block(const Section& part) {
  std::string patch;
  for (const Phrase& line : part.edits) {
    patch += printable(line.plain()) + "\n";
  }
  return patch.empty() ? "" : counterexamples::markdown_block("diff", patch) + "\n";
}

std::string list_table(const std::vector<Section>& parts) {
  constexpr std::array words = {"ok", "ok", "skipped", "**incomplete**", "**failed**", "**bad input**"};
  std::vector<Cells> rows;
  rows.reserve(parts.size());
  for (const Section& part : parts) {
    rows.push_back({markdown_text(part.name), words.at(static_cast<std::size_t>(part.grade)),
                    markdown_text(part.grade == Grade::Skipped ? part.reason : part.bounds)});
  }
  return table({"Model", "Result", "Within"}, rows);
}

std::string fine_print_list(const Section& section) {
  std::string text;
  for (const ReportItem& item : section.items) {
    for (const std::string& note : item.notes) {
      const std::string words = item.verdict.words.empty() ? note : item.name + ": " + note;
      text += fmt::format("- {}\n", phrase_markdown({tone_of(item.grade), words}));
    }
  }
  text += section.bounds.empty() ? "" : fmt::format("- {}\n", markdown_text(section.bounds));
  std::string_view title;
  for (const Caveat& caveat : sorted_caveats(section)) {
    const std::string_view label = caveat.label();
    if (!caveat.is_under_title()) {
      text += fmt::format("- {:c}{}: {}\n", std::toupper(label.front()), label.substr(1),
                          markdown_text(caveat.text));
      continue;
    }
    if (std::exchange(title, label) != label) {
      text +=
          fmt::format("{}{} {}\n\n", text.empty() ? "" : "\n", section.list.empty() ? "###" : "####", label);
    }
    text += fmt::format("- {}\n", markdown_text(caveat.text));
  }
  text += section.diagnostics.empty() ? "" : counterexamples::markdown_block("text", section.diagnostics);
  return text.empty() ? "" : text + "\n";
}

/// `lead` goes before each title.
void fold_traces(const Section& section, const std::string& lead, std::vector<std::string>& folded) {
  for (const ReportItem& item : section.items) {
    for (const Narrative& narrative : item.narratives) {
      if (narrative.trace != nullptr) {
        const std::string title = narrative.title.words.empty() ? item.message : narrative.title.plain();
        folded.push_back(
            fmt::format("**{}**\n\n<details><summary>The trace, of {}</summary>\n\n{}\n</details>\n\n",
                        markdown_text(lead + title), counted(narrative.trace->steps.size(), "step"),
                        trace_markdown(*narrative.trace)));
      }
    }
  }
}

std::string with_traces(std::string text, const Report& report) {
  // GitHub refuses a comment of more than 65,536 characters.
  constexpr std::size_t most_bytes = 60'000;
  std::vector<std::string> folded;
  fold_traces(report, "", folded);
  for (const bool is_background : {false, true}) {
    for (const Section& part : report.parts) {
      if (part.are_traces_background == is_background) {
        fold_traces(part, fmt::format("In {}, ", part.name), folded);
      }
    }
  }
  text += folded.empty() ? "" : "### Traces\n\n";
  std::size_t left_out = 0;
  for (const std::string& trace : folded) {
    const bool fits = text.size() + trace.size() <= most_bytes;
    text += fits ? trace : "";
    left_out += fits ? 0 : 1;
  }
  if (left_out != 0) {
    text += fmt::format("{} did not fit in a comment; `--trace` writes any.\n", counted(left_out, "trace"));
  }
  return text;
}

}  // namespace

std::string markdown_of(const Report& report) {
  using enum Report::Arrangement;
  std::string text =
      fmt::format("## {}: {}\n\n", markdown_text(report.title), markdown_text(report.conclusion));
  std::vector<Phrase> paragraphs = report.remarks;
  paragraphs.insert(paragraphs.begin(), {report.heading, {Tone::Plain, report.summary}});
  for (const Phrase& paragraph : paragraphs) {
    text += paragraph.words.empty() ? "" : phrase_markdown(paragraph) + "\n\n";
  }
  text += report.arrangement == List ? list_table(report.parts) : "";
  text += report.arrangement == Comparison ? comparison_table(report.parts) : verdict_table(report);
  for (const Section& part : report.parts) {
    const bool row_says_all =
        report.arrangement == List && part.grade < Grade::Incomplete && part.caveats.empty();
    if (!row_says_all) {
      text += fmt::format(
          "### {}\n\n{}{}", markdown_text(report.arrangement == List ? part.name : part.heading.plain()),
          report.arrangement == Comparison ? patch_block(part) : verdict_table(part), fine_print_list(part));
    }
  }
  return with_traces(text + fine_print_list(report), report);
}

}  // namespace trawl::reports
