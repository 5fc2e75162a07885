// Phrases and line breaking that the formats share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "counterexamples/narrate/trace.h"

namespace trawl::counterexamples {

/// "model.trawl:12", or nothing.
std::string place_text(const SourceLine& place);
/// "3 units of time pass".
std::string wait_text(const Step& step);
/// Who acts and in what, or how much time passes.
std::string heading_of(const Step& step);
/// "pods[Pod1]: Absent → Pending".
std::string change_text(const Change& change);
/// "pod = Pod1, lease = 15": the property's parameters and the symbolic values. May be empty.
std::string given_text(const Trace& trace);
std::string given_text(const std::vector<NamedValue>& binding, const Trace& trace);
/// What follows the summary of a failure: its evidence, who waits and why, and the remarks.
std::vector<std::string> failure_details(const Trace& trace);
/// "no_surplus is violated".
std::string title_of(const TraceSubject& subject);
/// "two_pods.trawl, variant reported".
std::string origin_of(const TraceSubject& subject);
/// Whether the last step leads back to an earlier state.
bool goes_round(const Trace& trace);

}  // namespace trawl::counterexamples
