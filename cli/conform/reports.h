// What `trawl conform` prints.
#pragma once

#include <string>

#include "cluster/history/conform.h"
#include "counterexamples/trace_text.h"

namespace trawl::cli {

std::string conform_text(const cluster::history::ConformReport& report,
                         const counterexamples::Colours& colours);
std::string conform_json(const cluster::history::ConformReport& report);

/// "Deployment default/web".
std::string workload_title(const cluster::ObjectName& name);

}  // namespace trawl::cli
