// What is given to the checking of a model besides its text, and what comes out besides its code.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/ir/code.h"
#include "support/source.h"

namespace trawl::model {

struct Definition {
  std::string name;
  std::string value;
};

struct Settings {
  std::optional<std::string> variant;
  /// As given by -D; they win over the variant.
  std::vector<Definition> definitions;
  /// The properties to check; all of them when empty.
  std::vector<std::string> properties;
  bool allow_cuts = false;
  /// Imported in place of the files at their paths, which then need not exist.
  std::vector<SourcePtr> imports;
  /// As given by --faults: one budget for all kinds to share. It wins over the variant, and `definitions`
  /// limit single kinds within it.
  std::optional<std::int64_t> faults;
  /// The full names of actions that are taken to play users: they may stop at any pause, and are never
  /// urgent.
  std::vector<std::string> users;
};

enum class BoundKind : std::uint8_t { Constant, Identities, FaultBudget, FaultTotal, Symbolic };

/// A number or a switch that a result depends on.
struct Bound {
  BoundKind kind = BoundKind::Constant;
  std::string name;
  /// As a model would write it; a range for a symbolic value that is not fixed.
  std::string value;
};

/// The assignments under which a property is expected to hold.
struct ExpectedRegion {
  std::string text;
  /// Returns 0 or 1 from the symbolic values, and reads no state.
  ir::FunctionId condition = 0;
};

/// One `expect` of a variant.
struct Expectation {
  std::string property;
  bool is_violated = false;
  /// `violated by`: the faults that it takes, all of them and no others.
  std::optional<std::vector<std::string>> causes;
  /// `holds when`.
  std::optional<ExpectedRegion> region;
};

/// Something that the model says it leaves out, so that a result can name it.
struct Simplification {
  /// The nearest component or instance that a model can name; empty at the top level.
  std::string component;
  std::string text;

  bool operator==(const Simplification&) const = default;
};

/// A property that is not checked, because the model says so.
struct Waiver {
  std::string property;
  /// May be empty.
  std::string reason;
};

}  // namespace trawl::model
