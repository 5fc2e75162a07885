// The verdicts of a comparison as columns of text: a row for each part, and a column for each property.
#pragma once

#include <cstddef>
#include <vector>

#include "reports/contents/report.h"

namespace trawl::reports {

/// Rows of printable cells, the headings first. A cell's `rest` is the space that follows it.
using ComparisonTable = std::vector<std::vector<Phrase>>;

/// As many tables as it takes for the columns to fit in `width`.
std::vector<ComparisonTable> comparison_tables(const std::vector<Section>& parts, std::size_t width);

}  // namespace trawl::reports
