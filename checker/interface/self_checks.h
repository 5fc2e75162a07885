// The switch for the checks that cost too much to be always on. See docs/internals/assertions.md.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

namespace trawl::checker {

/// Each includes the one before. None of them changes a result: a check that fails stops the program.
enum class SelfChecks : std::uint8_t { Off, On, WithSolver };

/// From the environment variable TRAWL_SELF_CHECK. Read it when an object is made, not in a hot loop.
inline SelfChecks self_checks() {
  const char* value = std::getenv("TRAWL_SELF_CHECK");  // NOLINT(concurrency-mt-unsafe)
  const std::string_view level = value != nullptr ? value : "";
  return level.empty() || level == "off" ? SelfChecks::Off
         : level == "solver"             ? SelfChecks::WithSolver
                                         : SelfChecks::On;
}

}  // namespace trawl::checker
