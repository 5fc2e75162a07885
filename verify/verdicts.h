// The only place where what a search found becomes "holds".
#pragma once

#include "verify/check.h"

namespace trawl::verify {

/// Searches `model`, which is what the request compiles to with `options`, and judges each of its properties.
/// `gave_up` is set if the symbolic search could not finish.
CheckReport search_and_judge(const CheckRequest& request, const model::CompileOptions& options,
                             const model::Model& model, bool& gave_up);

/// What is known of a property, or of `no_errors` if it is null, before any search.
PropertyReport blank_report(const ir::Property* property);
/// Empty for Exhausted and Undecidable.
std::string why_stopped(checker::Stop stop);
/// The verdict of the run, from those of its properties.
Verdict overall_verdict(const CheckReport& report);
/// Cuts with one reason are counted together.
void add_cut(std::vector<CutReport>& cuts, const CutReport& cut);
/// The request with the program's unknowns fixed, so that timers can tick.
CheckRequest with_values(CheckRequest request, const ir::Program& program, const ir::Arguments& values);

}  // namespace trawl::verify
