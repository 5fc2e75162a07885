// A level takes three passes. Successors are made and checked against the earlier levels, in parallel. Those
// that remain are merged with each other, each location on one thread. Then they are numbered in the order in
// which a single thread would have made them.
#include "checker/symbolic/zone_graph.h"

#include <algorithm>
#include <cassert>
#include <set>

#include "checker/symbolic/budget.h"
#include "checker/symbolic/parallel.h"

namespace trawl::checker::symbolic {
namespace {

MemoKey shelf_name(const ZoneNode& node) {
  return {node.location, node.label};
}

}  // namespace

struct ZoneGraph::Arrival {
  ZoneNode node;
  /// The node that stands for it, once that is known.
  const ZoneNode* stored = nullptr;
  /// Another arrival that stands for it.
  const Arrival* merged_into = nullptr;
};

/// The arrivals for one shelf.
struct ZoneGraph::Group {
  Shelf* shelf = nullptr;
  std::vector<Arrival*> arrivals;
  std::uint64_t comparisons = 0;
};

void ZoneGraph::begin(std::span<const ZoneNode* const> sources, const Successors& seeds_of) {
  std::vector<Arrival> arrivals = gather(sources, seeds_of, false);
  add_level(arrivals);
}

void ZoneGraph::advance(const Successors& successors) {
  require_budget();
  const bool links = merging_ != Merging::Inclusion;
  std::vector<Arrival> arrivals = gather(frontier_, successors, links);
  add_level(arrivals);
  if (!links) {
    return;
  }
  for (const Arrival& arrival : arrivals) {
    const Arrival* kept = &arrival;
    while (kept->stored == nullptr) {
      kept = kept->merged_into;
    }
    assert(links_.empty() || links_.back().source <= arrival.node.parent->number);
    links_.push_back({arrival.node.parent->number, kept->stored->number, arrival.node.entry});
  }
}

std::vector<ZoneGraph::Arrival> ZoneGraph::gather(std::span<const ZoneNode* const> sources,
                                                  const Successors& successors, bool links) {
  struct Batch {
    std::vector<Arrival> arrivals;
    std::uint64_t comparisons = 0;
  };
  std::vector<Batch> batches(batch_count(sources.size()));
  in_batches(sources.size(), [&](std::size_t batch, std::size_t source) {
    context_.poll();
    thread_local std::vector<ZoneNode> made;
    made.clear();
    successors(*sources[source], made);
    for (const ZoneNode& node : made) {
      const ZoneNode* stored = find(node, batches[batch].comparisons);
      if (stored == nullptr || links) {
        batches[batch].arrivals.push_back({node, stored});
      }
    }
  });

  std::vector<Arrival> arrivals;
  for (Batch& batch : batches) {
    arrivals.insert(arrivals.end(), batch.arrivals.begin(), batch.arrivals.end());
    comparisons_ += batch.comparisons;
    batch = {};
  }
  return arrivals;
}

bool ZoneGraph::stands_for(const Zone* zone, const Zone* other) const {
  Zones& zones = context_.zones;
  return zones.includes(zone, other) && (merging_ != Merging::Equality || zones.includes(other, zone));
}

const ZoneNode* ZoneGraph::find(const ZoneNode& node, std::uint64_t& comparisons) const {
  const auto found = shelves_.find(shelf_name(node));
  if (found == shelves_.end()) {
    return nullptr;
  }
  const Shelf& shelf = found->second;
  if (const auto same = std::ranges::find(shelf, node.zone, &Shelved::zone); same != shelf.end()) {
    return same->node;
  }
  for (auto shelved = shelf.rbegin(); shelved != shelf.rend(); ++shelved) {
    ++comparisons;
    if (stands_for(shelved->zone, node.zone)) {
      return shelved->node;
    }
  }
  return nullptr;
}

void ZoneGraph::add_level(std::vector<Arrival>& arrivals) {
  std::vector<Group> groups;
  std::unordered_map<const Shelf*, std::size_t> group_of;
  for (Arrival& arrival : arrivals) {
    if (arrival.stored == nullptr) {
      Shelf* shelf = &shelves_[shelf_name(arrival.node)];
      const auto [entry, is_new] = group_of.try_emplace(shelf, groups.size());
      if (is_new) {
        groups.push_back({shelf});
      }
      groups[entry->second].arrivals.push_back(&arrival);
    }
  }
  in_batches(groups.size(), [&](std::size_t, std::size_t group) { merge_group(groups[group]); });

  // Built apart from `frontier_`: if the memory ran out with that empty, the graph would look complete.
  std::vector<const ZoneNode*> level;
  for (Arrival& arrival : arrivals) {
    if (arrival.stored == nullptr && arrival.merged_into == nullptr) {
      arrival.node.number = static_cast<std::uint32_t>(nodes_.size());
      arrival.stored = level.emplace_back(&nodes_.emplace_back(arrival.node));
      distinct_zones_.insert(arrival.node.zone);
    }
  }
  for (const Group& group : groups) {
    comparisons_ += group.comparisons;
    for (const Arrival* arrival : group.arrivals) {
      group.shelf->push_back({arrival->node.zone, arrival->stored});
    }
  }
  frontier_ = std::move(level);
}

/// Leaves in the group only the arrivals that become nodes, and on its shelf what they do not stand for.
void ZoneGraph::merge_group(Group& group) {
  std::vector<Arrival*> kept;
  for (Arrival* arrival : group.arrivals) {
    context_.poll();
    const Zone* zone = arrival->node.zone;
    auto larger = std::ranges::find(kept, zone, [](const Arrival* other) { return other->node.zone; });
    if (larger == kept.end()) {
      group.comparisons += kept.size();
      larger = std::ranges::find_if(kept,
                                    [&](const Arrival* other) { return stands_for(other->node.zone, zone); });
    }
    if (larger != kept.end()) {
      arrival->merged_into = *larger;
      continue;
    }
    if (merging_ != Merging::Equality) {
      group.comparisons += kept.size() + group.shelf->size();
      std::erase_if(kept, [&](Arrival* other) {
        other->merged_into = stands_for(zone, other->node.zone) ? arrival : nullptr;
        return other->merged_into != nullptr;
      });
      std::erase_if(*group.shelf, [&](const Shelved& shelved) { return stands_for(zone, shelved.zone); });
    }
    kept.push_back(arrival);
  }
  group.arrivals = std::move(kept);
}

void ZoneGraph::require_budget() const {
  if (is_within_budget({shelves_.size(), distinct_zones_.size(), comparisons_})) {
    return;
  }
  std::size_t fullest = 0;
  for (const auto& [name, shelf] : shelves_) {
    fullest = std::max(fullest, shelf.size());
  }
  std::set<TimerId> crowded;
  for (const auto& [name, shelf] : shelves_) {
    if (4 * shelf.size() >= fullest) {
      crowded.insert(shelf.front().zone->timers.begin(), shelf.front().zone->timers.end());
    }
  }
  give_up_on(context_.program, {crowded.begin(), crowded.end()}, nodes_.size());
}

}  // namespace trawl::checker::symbolic
