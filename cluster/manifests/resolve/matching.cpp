// A search of every order. Equal bids are merged, and so are volumes that all bids rank alike, so a state
// only counts what is left of each.
#include "cluster/manifests/resolve/matching.h"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>

namespace trawl::cluster {
namespace {

using Ranks = std::map<std::size_t, std::int64_t>;

/// The contest among bids that are linked by the volumes that suit them.
class Contest {
 public:
  explicit Contest(const std::vector<Bid>& bids) : awards_(bids.size()) {
    std::map<std::size_t, Ranks> suitors;
    for (std::size_t bid = 0; bid < bids.size(); ++bid) {
      start_.push_back(bids[bid].claims);
      for (const auto& [volume, rank] : bids[bid].ranks) {
        suitors[volume][bid] = rank;
      }
    }
    std::map<Ranks, std::vector<std::size_t>> alike;
    for (const auto& [volume, ranks] : suitors) {
      alike[ranks].push_back(volume);
    }
    for (const auto& [ranks, volumes] : alike) {
      kinds_.push_back({ranks, volumes});
      start_.push_back(static_cast<std::int64_t>(volumes.size()));
    }
  }

  std::vector<Award> run() && {
    constexpr std::size_t most_states = 20'000;
    std::size_t states = 0;
    for (std::set<State> layer = {start_}; !layer.empty();) {
      std::set<State> next;
      for (const State& state : layer) {
        if (++states > most_states) {
          return std::vector(awards_.size(), Award{.is_decided = false});
        }
        for (std::size_t bid = 0; bid < awards_.size(); ++bid) {
          if (state[bid] > 0) {
            serve(bid, state, next);
          }
        }
      }
      layer = std::move(next);
    }
    for (const auto& [bid, kind] : won_) {
      awards_[bid].volumes.insert(kinds_[kind].volumes.begin(), kinds_[kind].volumes.end());
    }
    return std::move(awards_);
  }

 private:
  /// The claims that are left of each bid, and then the volumes of each kind.
  using State = std::vector<std::int64_t>;

  struct VolumeKind {
    /// By bid.
    Ranks ranks;
    std::vector<std::size_t> volumes;
  };

  void serve(std::size_t bid, const State& state, std::set<State>& next) {
    std::multimap<std::int64_t, std::size_t> offers;
    for (std::size_t kind = 0; kind < kinds_.size(); ++kind) {
      if (state[awards_.size() + kind] > 0 && kinds_[kind].ranks.contains(bid)) {
        offers.emplace(kinds_[kind].ranks.at(bid), kind);
      }
    }
    awards_[bid].may_lose |= offers.empty();
    for (auto offer = offers.begin(); offer != offers.end() && offer->first == offers.begin()->first;
         ++offer) {
      State after = state;
      --after[bid];
      --after[awards_.size() + offer->second];
      next.insert(std::move(after));
      won_.emplace(bid, offer->second);
    }
  }

  std::vector<Award> awards_;
  std::vector<VolumeKind> kinds_;
  State start_;
  std::set<std::pair<std::size_t, std::size_t>> won_;
};

std::set<std::size_t> first_choices(const Bid& bid) {
  std::set<std::size_t> best;
  const auto lowest = std::ranges::min_element(bid.ranks, {}, &Ranks::value_type::second);
  for (const auto& [volume, rank] : bid.ranks) {
    if (rank == lowest->second) {
      best.insert(volume);
    }
  }
  return best;
}

/// If each bid's best volumes are enough for all who rank one of them first, nobody ever takes a second
/// choice, and there is nothing to search.
std::vector<Award> settle_contest(const std::vector<Bid>& bids) {
  std::vector<Award> awards;
  std::ranges::transform(bids, std::back_inserter(awards),
                         [](const Bid& bid) { return Award{first_choices(bid)}; });
  for (const Award& award : awards) {
    std::int64_t demand = 0;
    for (std::size_t other = 0; other < bids.size(); ++other) {
      const auto is_shared = [&](std::size_t volume) { return award.volumes.contains(volume); };
      demand += &awards[other] == &award || std::ranges::any_of(awards[other].volumes, is_shared)
                    ? bids[other].claims
                    : 0;
    }
    if (demand > std::ssize(award.volumes)) {
      return Contest(bids).run();
    }
  }
  return awards;
}

}  // namespace

std::vector<Award> match_claims(const std::vector<Bid>& bids, bool shortcuts) {
  boost::disjoint_sets_with_storage<> links(bids.size());
  std::map<std::size_t, std::size_t> first_suitors;
  for (std::size_t bid = 0; bid < bids.size(); ++bid) {
    for (const auto& [volume, rank] : bids[bid].ranks) {
      links.union_set(bid, first_suitors.try_emplace(volume, bid).first->second);
    }
  }
  std::map<std::size_t, std::map<Ranks, std::vector<std::size_t>>> contests;
  for (std::size_t bid = 0; bid < bids.size(); ++bid) {
    contests[links.find_set(bid)][bids[bid].ranks].push_back(bid);
  }

  std::vector<Award> awards(bids.size());
  for (const auto& [root, equals] : contests) {
    std::vector<Bid> merged;
    for (const auto& [ranks, members] : equals) {
      Bid& sum = merged.emplace_back(Bid{ranks, 0});
      for (const std::size_t bid : members) {
        sum.claims += bids[bid].claims;
      }
    }
    const std::vector<Award> results = shortcuts ? settle_contest(merged) : Contest(merged).run();
    auto result = results.begin();
    for (const auto& [ranks, members] : equals) {
      for (const std::size_t bid : members) {
        awards[bid] = *result;
      }
      ++result;
    }
  }
  return awards;
}

}  // namespace trawl::cluster
