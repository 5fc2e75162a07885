// The library's Amount, for C++.
#pragma once

namespace trawl::cluster::library {

/// A number of pods, or a percentage of them.
struct Amount {
  int value = 0;
  bool is_percent = false;
  bool operator==(const Amount&) const = default;
};

}  // namespace trawl::cluster::library
