// SARIF 2.1.0. Everything that it is given is plain text.
#pragma once

#include <string>
#include <vector>

#include "counterexamples/narrate/trace.h"

namespace trawl::cli {

struct SarifResult {
  std::string rule;
  std::string rule_description;
  /// "error" or "warning".
  std::string level;
  std::string message;
  counterexamples::SourceLine place;
  /// What identifies the result from run to run, if anything.
  counterexamples::NamedValue fingerprint;
  /// It becomes a code flow.
  const counterexamples::Trace* trace = nullptr;
};

struct SarifNotification {
  /// With any but "note", the run does not count as successful.
  std::string level;
  std::string message;
};

struct SarifLog {
  std::vector<SarifResult> results;
  std::vector<SarifNotification> notifications;

  [[nodiscard]] std::string document() const;
};

/// The library is in no repository, so its places give way to one that a viewer can show.
counterexamples::SourceLine own_place(const counterexamples::SourceLine& place,
                                      const counterexamples::SourceLine& otherwise);

}  // namespace trawl::cli
