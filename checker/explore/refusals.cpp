#include "checker/explore/refusals.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/diagnostic.h"

namespace trawl::checker {

void refuse_constraints(const ir::Program& program, std::string_view way) {
  if (!program.unknowns.empty()) {
    const ir::Unknown& unknown = program.unknowns.front();
    throw InputError({{},
                      fmt::format("{} does not cover symbolic values, such as '{}'", way, unknown.name),
                      fmt::format("fix each one, as with -D {}={}", unknown.name, unknown.lo)});
  }
  if (program.needs_constraints()) {
    throw InputError({{},
                      fmt::format("{} does not cover timers that need constraints", way),
                      "choose a unit of time in which no duration exceeds 16"});
  }
}

void refuse_properties(const ir::Program& program, std::string_view way, std::string_view kind,
                       const std::function<bool(const ir::Property&)>& is_refused) {
  const auto refused = std::ranges::find_if(program.properties, is_refused);
  if (refused == program.properties.end()) {
    return;
  }
  std::string flags;
  for (const ir::Property& property : program.properties) {
    if (!is_refused(property)) {
      flags += " --property " + property.name;
    }
  }
  throw InputError({refused->span, fmt::format("{} does not cover the {} '{}'", way, kind, refused->name),
                    "check the rest with" + (flags.empty() ? " --property no_errors" : flags)});
}

}  // namespace trawl::checker
