// One search of a model as a section, from which the reports of the commands start.
#pragma once

#include <string>

#include "reports/contents/report.h"
#include "verify/test.h"

namespace trawl::reports {

/// With an item for each property, in order, graded by its verdict. The items have no rows yet.
Section search_section(const verify::CheckReport& check);
/// The same, graded by the variant's expectations if it has any.
Section variant_section(const verify::VariantReport& variant);

/// The item of a property of the model at `path`.
ReportItem property_item(const verify::PropertyReport& property, const std::string& path);
/// Adds a caveat for each simplification and each waiver.
void add_omissions(Section& section, const verify::Omissions& omissions);

/// "holds within bounds", or "unknown".
std::string verdict_text(const verify::PropertyReport& property);
/// "12 states, depth 3, 0.01 s".
std::string effort_text(const verify::CheckReport& check);
/// Whether no run that the search covers has a fault in it.
bool has_no_faults(const verify::CheckReport& check);

/// ": text", or nothing for an empty text.
inline std::string after_colon(const std::string& text) {
  return text.empty() ? "" : ": " + text;
}

}  // namespace trawl::reports
