// The reports for people. Scripts should read the JSON, since this wording may change.
#pragma once

#include <string>

#include "cli/caveats.h"
#include "counterexamples/export/text.h"
#include "verify/test.h"

namespace trawl::cli {

inline constexpr const char* why_skipped = "it is checked in the models that import it";

/// Of a property: "holds", "violated" or "unknown".
const char* verdict_name(verify::Verdict verdict);
/// Of a run: "holds", "violated" or "incomplete".
const char* run_verdict_name(verify::Verdict verdict);

/// Of a run, with what a pass does not cover: "holds within bounds with no faults".
std::string run_verdict_text(const verify::CheckReport& report);
/// "holds within bounds", or with `shows_region` "holds when grace > 3".
std::string verdict_text(const verify::PropertyReport& property, bool shows_region);
/// "one_pod is violated: At most one pod runs".
std::string violation_title(const verify::PropertyReport& property);

std::string painted(verify::Verdict verdict, const std::string& text, const Colours& colours);
/// The property's trace, if it has one, under its name.
std::string story(const verify::PropertyReport& property, const Colours& colours);
std::string caveats_text(const std::vector<Caveat>& caveats, const std::string& indent,
                         const Colours& colours);
/// What the verdicts rest on, and what weakens them.
std::string fine_print(const verify::CheckReport& report, const std::string& indent, const Colours& colours);
/// `check_text` without the traces.
std::string verdicts_text(const verify::CheckReport& report, const Colours& colours);

std::string check_text(const verify::CheckReport& report, const Colours& colours);
std::string solve_text(const verify::CheckReport& report, const Colours& colours);
std::string variant_text(const verify::VariantReport& variant, const Colours& colours);
/// "3 passed, 0 failed, 1 skipped, with no faults".
std::string test_summary(const verify::TestReport& report);
std::string test_summary_text(const verify::TestReport& report, const Colours& colours);

}  // namespace trawl::cli
