#pragma once

#include <cstddef>
#include <string>

namespace trawl::live {

/// A line of one of the user's files.
struct Place {
  std::string file;
  std::size_t line = 0;

  [[nodiscard]] std::string text() const { return file + ":" + std::to_string(line); }
};

}  // namespace trawl::live
