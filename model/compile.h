// From the text of a model to its IR.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/base/read_source.h"
#include "model/check/settings.h"
#include "model/ir/program.h"

namespace trawl::model {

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
