// Runs the checker on generated models, each once and within a budget of states.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>

#include "cluster/scenarios/scope.h"
#include "verify/check.h"

namespace trawl::cluster::scenarios {

/// Such as "rollout".
std::string label_of(Scenario scenario);

/// Why no search of the scope is even begun, if none is.
std::optional<std::string> why_too_large(const Scope& scope);

/// Each search has one thread and each simulation a fixed seed, so a report depends on its model alone. That
/// holds where the budget ends a search too, which on several threads would depend on their timing. Reports
/// live as long as this does.
class Searches {
 public:
  explicit Searches(const DeciderOptions& options) : options_(options) {}

  /// A report that decides `property`, if the budget allows.
  const verify::CheckReport& decide(const Scope& scope, const std::string& model,
                                    const std::string& property);

  /// Whether a model of `write_model_from` has its start, and is known to fail on every schedule from it.
  bool always_fails(const Scope& scope, const std::string& model);

 private:
  using Reports = std::unordered_map<std::string, verify::CheckReport>;

  const verify::CheckReport& sample(const Scope& scope, const std::string& model);
  const verify::CheckReport& search(const Scope& scope, const std::string& model, bool keeps_going);
  [[nodiscard]] verify::CheckRequest request_for(const Scope& scope, const std::string& model) const;

  DeciderOptions options_;
  Reports searched_;
  Reports sampled_;
};

}  // namespace trawl::cluster::scenarios
