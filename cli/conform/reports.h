// What `trawl conform` prints.
#pragma once

#include <string>

#include "cluster/conform/conform.h"
#include "counterexamples/export/text.h"

namespace trawl::cli {

/// A verdict as reports give it, where a violation has two names. From the best to the worst.
enum class Conformance : std::uint8_t { Explained, Incomplete, Departure, Unexplained };

Conformance conformance_of(const cluster::conform::WorkloadReport& workload);
Conformance conformance_of(const cluster::conform::ConformReport& report);

std::string conform_text(const cluster::conform::ConformReport& report, const Colours& colours);
std::string conform_json(const cluster::conform::ConformReport& report);

/// "Deployment default/web".
std::string workload_title(const cluster::ObjectName& name);

}  // namespace trawl::cli
