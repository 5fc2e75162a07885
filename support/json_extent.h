// Measures a JSON value without building it: to split values that follow one another, and to refuse huge
// ones.
#pragma once

#include <cstddef>
#include <string_view>

namespace trawl {

struct JsonExtent {
  /// False if it is malformed, cut short, or nested thousands deep. The rest then describes what was read.
  bool is_whole = false;
  std::size_t bytes = 0;
  /// Of objects and arrays within one another.
  std::size_t depth = 0;
  /// Of its widest object.
  std::size_t members = 0;
};

/// The object or array that starts `text`. What follows it is not looked at.
JsonExtent measure_json(std::string_view text);

}  // namespace trawl
