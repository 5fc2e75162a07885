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
/// "pod = Pod1, lease = 15": the property's parameters and the symbolic values. May be empty.
std::string given_text(const Trace& trace);
std::string given_text(const std::vector<NamedValue>& binding, const Trace& trace);
/// "no_surplus is violated".
std::string title_of(const TraceSubject& subject);
/// "two_pods.trawl, variant reported".
std::string origin_of(const TraceSubject& subject);
/// Whether the last step leads back to an earlier state.
bool goes_round(const Trace& trace);

}  // namespace trawl::counterexamples
