#include "reports/formats/comparison.h"

#include <algorithm>

#include "support/text.h"

namespace trawl::reports {
namespace {

/// Its heading, and then a cell for each part.
using Column = std::vector<Phrase>;

std::vector<Column> property_columns(const std::vector<Section>& parts) {
  std::vector<Column> columns;
  for (std::size_t row = 0; row < parts.size(); ++row) {
    for (const ReportItem& item : parts[row].items) {
      auto column =
          std::ranges::find(columns, item.name, [](const Column& each) { return each.front().words; });
      if (column == columns.end()) {
        column = columns.insert(column, Column(parts.size() + 1, {Tone::Faint, "-"}));
        column->front() = {Tone::Strong, item.name};
      }
      (*column)[row + 1] = {item.verdict.tone, item.verdict.words};
    }
  }
  return columns;
}

/// Pads its cells, and returns the width that they then have.
std::size_t align(Column& column) {
  constexpr std::size_t gap = 2;
  std::size_t width = 0;
  for (const Phrase& cell : column) {
    width = std::max(width, character_count(cell.words) + gap);
  }
  for (Phrase& cell : column) {
    cell.rest.assign(width - character_count(cell.words), ' ');
  }
  return width;
}

}  // namespace

std::vector<ComparisonTable> comparison_tables(const std::vector<Section>& parts, std::size_t width) {
  Column names(1);
  for (const Section& part : parts) {
    names.push_back({Tone::Strong, printable(part.name) + (names.size() == 1 ? " (baseline)" : "")});
  }
  const std::size_t names_width = align(names);
  std::vector<ComparisonTable> tables;
  const auto add = [&](const Column& column) {
    for (std::size_t row = 0; row < column.size(); ++row) {
      tables.back()[row].push_back(column[row]);
    }
  };
  std::size_t used = 0;
  for (Column& column : property_columns(parts)) {
    const std::size_t needed = align(column);
    if (tables.empty() || used + needed > width) {
      tables.emplace_back(names.size());
      add(names);
      used = names_width;
    }
    add(column);
    used += needed;
  }
  for (ComparisonTable& table : tables) {
    for (std::vector<Phrase>& row : table) {
      row.back().rest.clear();
    }
  }
  return tables;
}

}  // namespace trawl::reports
