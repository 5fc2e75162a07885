// The library's rules, for C++. Each function runs the one of its name in model/kubernetes/ on the
// interpreter, and is described there. Any thread may call them.
#pragma once

#include <cstdint>

#include "cluster/library/amount.h"

namespace trawl::cluster::library {

std::int64_t rounded_down(Amount amount, std::int64_t total);

/// These two are for a rolling update.
std::int64_t deployment_surge(Amount max_surge, std::int64_t replicas);
std::int64_t deployment_unavailable(Amount max_surge, Amount max_unavailable, std::int64_t replicas);
std::int64_t stateful_set_unavailable(Amount max_unavailable, std::int64_t replicas);
bool daemon_set_surges(Amount max_surge);
std::int64_t daemon_set_pace(Amount max_surge, Amount max_unavailable, std::int64_t nodes);

bool budget_needs_scale(Amount amount, bool is_max_unavailable);
std::int64_t desired_healthy(Amount amount, bool is_max_unavailable, std::int64_t expected);
bool fits_quota(std::int64_t charge, std::int64_t used, std::int64_t hard);

/// In the library's order.
enum class VolumeMatch : std::uint8_t { Mismatch, Candidate, Reservation };

/// What a volume is to a claim.
struct VolumeFacts {
  bool is_reserved_for_claim = false;
  bool is_free = false;
  bool is_enough = false;
  bool is_as_asked = false;
};

VolumeMatch match_volume(const VolumeFacts& facts);

}  // namespace trawl::cluster::library
