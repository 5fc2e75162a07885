// What every command has: a form of report, and an exit status.
#pragma once

#include <cstdint>

namespace trawl::cli {

enum class ExitCode : std::uint8_t {
  Success = 0,
  Violation = 1,
  BadInput = 2,
  Incomplete = 3,
  InternalError = 4
};
enum class Format : std::uint8_t { Text, Json, Markdown, Junit, Sarif };

}  // namespace trawl::cli
