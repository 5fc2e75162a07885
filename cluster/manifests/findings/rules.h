// The names and severities of the rules.
#pragma once

#include <string>
#include <vector>

#include "cluster/manifests/findings/report.h"
#include "cluster/scenarios/decide/decide.h"

namespace trawl::cluster {

const std::vector<scenarios::Rule>& all_rules();
const RuleDescription& description_of(scenarios::Rule rule);
/// In the usual order; all of them if there are no names. Throws std::invalid_argument for an unknown one.
std::vector<scenarios::Rule> rules_named(const std::vector<std::string>& names);

}  // namespace trawl::cluster
