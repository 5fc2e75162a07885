// The exit statuses, which are public.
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

}  // namespace trawl::cli
