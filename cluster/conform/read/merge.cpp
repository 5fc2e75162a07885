// Each watch is in order. Across watches, resourceVersions give the order if they count the writes to one
// etcd.
#include <algorithm>

#include "cluster/conform/read/snapshot.h"

namespace trawl::cluster::conform {
namespace {

/// One counter never gives a number to objects of two kinds. A single clash is more likely a slip.
bool share_a_counter(const std::vector<Snapshot>& snapshots) {
  std::map<std::int64_t, std::string> kinds;
  int clashes = 0;
  for (const Snapshot& snapshot : snapshots) {
    if (!snapshot.version) {
      return false;
    }
    const std::string& kind = kinds.emplace(*snapshot.version, snapshot.object.kind).first->second;
    clashes += kind == snapshot.object.kind ? 0 : 1;
  }
  return clashes <= 1;
}

/// The list with which a watch opens is in the order of names.
void sort_first_list(std::vector<Snapshot*>& stream) {
  const auto end =
      std::ranges::find_if(stream, [](const Snapshot* each) { return each->change != SnapshotKind::Added; });
  std::ranges::stable_sort(stream.begin(), end, {}, [](const Snapshot* each) { return each->version; });
}

}  // namespace

void merge_watches(std::vector<Snapshot>& snapshots) {
  if (!share_a_counter(snapshots)) {
    return;
  }
  std::map<std::optional<std::size_t>, std::vector<Snapshot*>> streams;
  for (Snapshot& snapshot : snapshots) {
    streams[snapshot.stream].push_back(&snapshot);
  }
  std::vector<std::pair<std::int64_t, Snapshot*>> order;
  for (auto& [number, stream] : streams) {
    sort_first_list(stream);
    // Where a stream and its versions disagree, the stream is believed.
    std::int64_t highest = 0;
    for (Snapshot* snapshot : stream) {
      highest = std::max(highest, snapshot->version.value_or(0));
      order.emplace_back(highest, snapshot);
    }
  }
  std::ranges::stable_sort(order, {}, [](const auto& entry) { return entry.first; });
  std::vector<Snapshot> merged;
  for (const auto& [version, snapshot] : order) {
    const auto rank = static_cast<std::int64_t>(merged.size());
    merged.push_back(std::move(*snapshot));
    merged.back().window = {rank, rank};
  }
  snapshots = std::move(merged);
}

}  // namespace trawl::cluster::conform
