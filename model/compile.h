// From the text of a model to its IR.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/ir/program.h"
#include "model/source.h"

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
  /// The full names of actions that are taken to play users: they are optional, and never urgent.
  std::vector<std::string> users;
};

enum class TimeChoice : std::uint8_t {
  /// Ticks when every value is fixed and every duration is short, else constraints.
  Automatic,
  /// Every symbolic value must be fixed.
  Ticks,
  Constraints,
};

struct CompileOptions {
  TimeChoice time = TimeChoice::Automatic;
  /// Compiles in the observer of this timed property, which becomes an invariant and the only property.
  std::optional<std::string> monitor;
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
  /// Like an assumption's.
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

struct Model {
  ir::Program program;
  std::vector<Bound> bounds;
  /// In the order of the text, without duplicates.
  std::vector<Simplification> simplifications;
  /// Of the chosen variant.
  std::string description;
  std::vector<Expectation> expectations;
  std::vector<Waiver> waivers;
};

/// Throws InputError. Instances are numbered alike for any `options.time` and any symbolic values.
Model compile(const SourcePtr& source, const Settings& settings = {}, const CompileOptions& options = {});

/// The names of the variants that a model declares. Throws InputError on bad syntax.
std::vector<std::string> variant_names(const SourcePtr& source);

}  // namespace trawl::model
