// The rules of `trawl manifests`: their names and severities. models/rules.trawl says when each is broken.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace trawl::cluster::scenarios {

/// In the order of the manual, which is also that of `Check` in models/tables.trawl.
enum class Rule : std::uint8_t {
  NeverReady,
  RolloutStuck,
  DrainBlocked,
  SingletonOverlap,
  VolumeConflict,
  Outage,
  SpreadSkew,
  NeverSettles,
  BelowMinimum,
  ScaleReset,
  ScaleBlocked,
  // These need no model: cluster/apply decides them.
  ApplyRefused,
  InstallStuck,
};

struct RuleDescription {
  Rule rule = Rule::NeverReady;
  std::string name;
  /// When it fails, in one line.
  std::string summary;
  /// Why that happens, and what mends it.
  std::string help;
  bool is_warning = false;
};

/// In the order of `Rule`.
const std::vector<RuleDescription>& rule_descriptions();
const RuleDescription& description_of(Rule rule);
/// In the same order; all of them if there are no names. Throws std::invalid_argument for an unknown one.
std::vector<Rule> rules_named(const std::vector<std::string>& names);

}  // namespace trawl::cluster::scenarios
