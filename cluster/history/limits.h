// The limits on histories, which docs/limits.md states. Those on one file are in cluster/objects/limits.h.
#pragma once

#include <cstddef>

namespace trawl::cluster::history::limits {

/// More are refused.
constexpr std::size_t records = 200'000;

// A workload that is past one of these is not checked.
constexpr std::size_t events = 5000;
constexpr std::size_t pods = 500;
constexpr std::size_t nodes = 200;
constexpr std::size_t revisions = 32;
constexpr int replicas = 500;

}  // namespace trawl::cluster::history::limits
