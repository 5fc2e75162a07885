// Searches a timeline's model for a run that shows all its events.
#pragma once

#include <atomic>
#include <chrono>

#include "cluster/conform/timeline/timeline.h"
#include "model/ir/path.h"

namespace trawl::cluster::conform {

struct Tactics {
  /// Whether the model's controller reads from a cache.
  bool is_cached = false;
  bool has_rivals = false;
  int most_faults = 0;
  /// The pods for which the scheduler may decide before the moment at which it binds.
  std::set<std::size_t> decided_early;
  /// Where statuses are unseen: whether to try first that pods start at once, or that they start late.
  bool starts_pods_early = false;
  std::uint64_t max_states = 0;
  std::optional<std::chrono::steady_clock::time_point> deadline;
  const std::atomic<bool>* interrupt = nullptr;
};

enum class Ending : std::uint8_t { Explained, Exhausted, Stopped };

struct Attempt {
  Ending ending = Ending::Exhausted;
  /// For Stopped: why.
  std::string reason;
  /// The run that shows the most events, how many it shows, and how many faults it has.
  ir::Path path;
  std::size_t shown = 0;
  int faults = 0;
  /// The events that could have come next in it, the earliest first.
  std::vector<std::size_t> next;
  /// The pods that the scheduler could not bind at some point at which the history may have it do so.
  std::set<std::size_t> refused;
  /// The next event is one that no behaviour of the workload's controller could make possible.
  bool is_final = false;
  std::uint64_t states = 0;
};

Attempt search(const ir::Program& program, const Timeline& timeline, const Tactics& tactics);

}  // namespace trawl::cluster::conform
