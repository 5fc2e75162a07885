#include "checker/symbolic/timeline.h"

#include <utility>

namespace trawl::checker::symbolic {

void RunTimeline::visit(const ZoneNode& node) {
  Visit visit{.node = &node, .entering = {now_, now_}};
  if (const Transition* edge = node.entry.edge) {
    if (edge->instance == ir::time_passes) {
      advance_one_unit(*edge);
    }
    visit.durations = restart(node.entry);
  }
  visit.entering.later = now_;
  visit.staying = {now_, now_};
  stay_within(*node.zone);
  if (node.can_wait) {
    now_ = visit.staying.later = new_moment();
    bound(visit.staying, 0, std::nullopt);
    stay_within(*node.zone);
  }
  visits_.push_back(std::move(visit));
}

void RunTimeline::pass(const Transition& passage) {
  advance_one_unit(passage);
  for (const TimerId timer : passage.effect->ends) {
    due_.erase(timer);
  }
  for (const auto& [timer, due] : due_) {
    bound({now_, due}, 1, std::nullopt);
  }
}

void RunTimeline::open_loop() {
  for (const auto& [timer, due] : due_) {
    left_at_loop_[timer] = {now_, due};
  }
}

Timing RunTimeline::timing() const {
  Timing timing = timing_;
  for (const auto& [timer, left] : left_at_loop_) {
    timing.equal.push_back({left, {now_, due_.at(timer)}});
  }
  return timing;
}

void RunTimeline::bound(TimeSpan interval, std::int64_t least, std::optional<std::int64_t> most) {
  timing_.gaps.push_back({interval, least});
  if (most) {
    timing_.gaps.push_back({{interval.later, interval.earlier}, -*most});
  }
}

void RunTimeline::advance_one_unit(const Transition& passage) {
  const std::size_t before = std::exchange(now_, new_moment());
  bound({before, now_}, 1, 1);
  for (const TimerId timer : passage.effect->ends) {
    bound({now_, due_.at(timer)}, 0, 0);
  }
}

std::vector<TimeSpan> RunTimeline::restart(const NodeEntry& entry) {
  const Effect& effect = *entry.edge->effect;
  for (const TimerId timer : effect.ends) {
    due_.erase(timer);
  }
  if (entry.must_change) {
    timing_.not_all_equal.emplace_back();
  }
  std::vector<TimeSpan> durations;
  for (const Restart& start : effect.starts) {
    const TimeSpan duration = durations.emplace_back(TimeSpan{now_, new_moment()});
    bound(duration, narrowed(start.lo.at(values_)), narrowed(start.hi.at(values_)));
    if (entry.must_change) {
      timing_.not_all_equal.back().push_back({duration, {now_, due_.at(start.timer)}});
    }
    due_[start.timer] = duration.later;
  }
  if (!effect.renaming.empty()) {
    std::map<TimerId, std::size_t> renamed;
    for (const auto& [timer, due] : due_) {
      renamed[effect.renaming[timer]] = due;
    }
    due_ = std::move(renamed);
  }
  return durations;
}

/// Bounds on single timers are enough to stay in a cell; the differences follow from the run.
void RunTimeline::stay_within(const Zone& zone) {
  const auto moment_of = [&](std::size_t slot) { return slot == 0 ? now_ : due_.at(zone.timers[slot - 1]); };
  for (const Zone::Bound& bound : zone.bounds) {
    const std::size_t row = bound.cell / zone.slot_count();
    const std::size_t column = bound.cell % zone.slot_count();
    if (row == 0 || column == 0) {
      timing_.gaps.push_back({{moment_of(row), moment_of(column)}, narrowed(-bound.limit.at(values_))});
    }
  }
}

}  // namespace trawl::checker::symbolic
