// Which free volumes claims may get. The binder takes claims in any order, and gives each the best volume
// left.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <vector>

namespace trawl::cluster {

/// Some claims that are alike.
struct Bid {
  /// The volumes that suit them, each with a rank. The lowest is the best.
  std::map<std::size_t, std::int64_t> ranks;
  std::int64_t claims = 1;
};

struct Award {
  /// The volumes that one of the claims gets in some order.
  std::set<std::size_t> volumes;
  /// Whether one is left without in some order.
  bool may_lose = false;
  /// Otherwise there were too many orders to try.
  bool is_decided = true;
};

/// One for each bid. Without `shortcuts`, the orders are searched even where all get their first choice.
std::vector<Award> match_claims(const std::vector<Bid>& bids, bool shortcuts);

}  // namespace trawl::cluster
