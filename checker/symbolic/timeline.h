#pragma once

#include <map>
#include <optional>
#include <vector>

#include "checker/symbolic/zone_graph.h"

namespace trawl::checker::symbolic {

/// What a chain of nodes asks of time, once the unknowns have values. Each node is entered at one moment and
/// left at another, and each start of a timer has a moment at which it is due.
class RunTimeline {
 public:
  struct Visit {
    const ZoneNode* node = nullptr;
    /// From the moment at which the node before it is left.
    TimeSpan entering;
    TimeSpan staying;
    /// For each of the starts on the edge into it.
    std::vector<TimeSpan> durations;
  };

  explicit RunTimeline(const Assignment& values) : values_(values) {}

  /// The node must outlive the timeline.
  void visit(const ZoneNode& node);
  /// Ends the chain with one unit of time.
  void pass(const Transition& passage);
  /// The timers must have the same units left at the end of the chain as they have now.
  void open_loop();

  [[nodiscard]] const std::vector<Visit>& visits() const { return visits_; }
  [[nodiscard]] Timing timing() const;

 private:
  std::size_t new_moment() { return timing_.moment_count++; }
  void bound(TimeSpan interval, std::int64_t least, std::optional<std::int64_t> most);
  void advance_one_unit(const Transition& passage);
  std::vector<TimeSpan> restart(const NodeEntry& entry);
  void stay_within(const Zone& zone);

  const Assignment& values_;
  Timing timing_;
  std::vector<Visit> visits_;
  std::size_t now_ = 0;
  /// For each running timer, the moment at which it is due.
  std::map<TimerId, std::size_t> due_;
  std::map<TimerId, TimeSpan> left_at_loop_;
};

}  // namespace trawl::checker::symbolic
