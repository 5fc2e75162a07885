// The reports for people. Scripts should read the JSON, since this wording may change.
#pragma once

#include <string>

#include "counterexamples/trace_text.h"
#include "verify/test.h"

namespace trawl::cli {

/// Of a property: "holds", "violated" or "unknown".
const char* verdict_name(verify::Verdict verdict);
/// Of a run: "holds", "violated" or "incomplete".
const char* run_verdict_name(verify::Verdict verdict);

std::string check_text(const verify::CheckReport& report, const counterexamples::Colours& colours);
std::string solve_text(const verify::CheckReport& report, const counterexamples::Colours& colours);
std::string variant_text(const verify::VariantReport& variant, const counterexamples::Colours& colours);
std::string test_summary_text(const verify::TestReport& report, const counterexamples::Colours& colours);

}  // namespace trawl::cli
