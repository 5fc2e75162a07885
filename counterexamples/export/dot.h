// Graphviz's language.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "counterexamples/narrate/trace.h"

namespace trawl::counterexamples {

/// The states of a trace in a chain, with its steps on the edges.
std::string trace_dot(const Trace& trace, const TraceSubject& subject);

/// A quoted label that shows each line as plain text, flush left.
std::string dot_label(const std::vector<std::string>& lines);
/// A whole file around the statements in `body`.
std::string dot_graph(const std::vector<std::string>& title, std::string_view body);

// Attributes that follow a label.
inline constexpr std::string_view dot_initial = ", penwidth=2";
inline constexpr std::string_view dot_broken = R"(, color="#b3261e", fillcolor="#fdecea")";
inline constexpr std::string_view dot_fault = R"(, color="#b3261e", fontcolor="#b3261e")";

}  // namespace trawl::counterexamples
