// Each actor of the story has a lane. The states around a step show which variables it changes, and a change
// to another lane's is an arrow.
#include "counterexamples/diagram/sequence_diagram.h"

#include <algorithm>
#include <map>
#include <set>

#include "counterexamples/diagram/lanes.h"

namespace trawl::counterexamples {
namespace {

/// The lanes that one row touches, by name. They get numbers once all rows are known.
struct LaneNames {
  std::optional<std::string> lane;
  std::set<std::string> writes_to;
  std::optional<std::string> copies_from;
};

class ArrowFinder {
 public:
  ArrowFinder(const Recording& recording, const RunFacts& facts, SequenceDiagram& diagram)
      : recording_(recording), facts_(facts), lanes_(recording.program), diagram_(diagram) {
    diagram_.slots = slots_of(recording);
    actors_ = actors_by_part();
    for (const StateSlot& slot : diagram_.slots) {
      parts_.push_back(lanes_.of(slot));
      const auto acting = actors_.find(parts_.back());
      const bool has_one_actor = acting != actors_.end() && acting->second.size() == 1;
      diagram_.owners.push_back(has_one_actor ? *acting->second.begin() : parts_.back());
    }
  }

  void add_arrows(std::size_t step, LaneNames& row) const {
    // Looking up an identity's name changes a state's table of names, so these are copies.
    NamedState before = recording_.snapshots[step];
    NamedState after = recording_.snapshots[step + 1];
    const std::string part = lanes_.of(after.move.instance);
    // The story names each part of a replica that is no `Process`, but a reader wants one lane for them.
    if (part.ends_with(']') && actors_.contains(part) && actors_.at(part).size() > 1 &&
        facts_.steps[step].actor.process.component.empty()) {
      row.lane = part;
    }
    const auto is_foreign = [&](std::size_t slot) {
      return diagram_.owners[slot] != row.lane && (parts_[slot] != part || kinds_.contains(part));
    };
    for (std::size_t position = 0; position < diagram_.slots.size(); ++position) {
      const StateSlot& slot = diagram_.slots[position];
      if (!has_changed(slot, before, after)) {
        continue;
      }
      if (is_foreign(position)) {
        row.writes_to.insert(diagram_.owners[position]);
      } else if (slot.truth && is_foreign(*slot.truth) &&
                 !has_changed(diagram_.slots[*slot.truth], before, after) && refreshes(step, slot)) {
        row.copies_from = diagram_.owners[*slot.truth];
      }
    }
  }

 private:
  /// A kind of object keeps a lane of its own, even if its server acts.
  std::map<std::string, std::set<std::string>> actors_by_part() {
    std::map<std::string, std::set<std::string>> actors;
    for (std::size_t step = 0; step < facts_.steps.size(); ++step) {
      const ir::InstanceId instance = recording_.snapshots[step + 1].move.instance;
      if (instance != ir::time_passes) {
        actors[lanes_.of(instance)].insert(facts_.steps[step].actor.name);
      }
      for (const Fact& fact : facts_.steps[step].facts) {
        kinds_.insert(fact.object.kind);
      }
    }
    std::erase_if(actors, [this](const auto& entry) { return kinds_.contains(entry.first); });
    return actors;
  }

  /// A restart changes a cache too, but only by emptying it, whatever the truth may be.
  [[nodiscard]] bool refreshes(std::size_t step, const StateSlot& cache) const {
    const NamedState& after = recording_.snapshots[step + 1];
    return recording_.program.action_of(after.move.instance).is_routine ||
           std::ranges::count(facts_.steps[step].facts, Verb::Hear, &Fact::verb) != 0 ||
           model::count_ones(after.state.data(), cache.offset, cache.type->bits) != 0;
  }

  const Recording& recording_;
  const RunFacts& facts_;
  Lanes lanes_;
  SequenceDiagram& diagram_;
  /// For each slot, the part of the model that has it.
  std::vector<std::string> parts_;
  std::set<std::string> kinds_;
  std::map<std::string, std::set<std::string>> actors_;
};

void number_lanes(const std::vector<LaneNames>& rows, SequenceDiagram& diagram) {
  std::vector<std::string> acting;
  std::set<std::string> passive;
  for (const LaneNames& row : rows) {
    if (row.lane && std::ranges::find(acting, *row.lane) == acting.end()) {
      acting.push_back(*row.lane);
    }
    passive.insert(row.writes_to.begin(), row.writes_to.end());
    if (row.copies_from) {
      passive.insert(*row.copies_from);
    }
  }
  for (const std::string& lane : acting) {
    passive.erase(lane);
  }
  diagram.passive_lanes = passive.size();
  diagram.lanes.assign(passive.begin(), passive.end());
  diagram.lanes.insert(diagram.lanes.end(), acting.begin(), acting.end());

  const auto number_of = [&](const std::string& lane) {
    return static_cast<std::size_t>(std::ranges::find(diagram.lanes, lane) - diagram.lanes.begin());
  };
  for (const LaneNames& names : rows) {
    DiagramRow& row = diagram.rows.emplace_back();
    row.lane = names.lane ? std::optional(number_of(*names.lane)) : std::nullopt;
    row.copies_from = names.copies_from ? std::optional(number_of(*names.copies_from)) : std::nullopt;
    std::ranges::transform(names.writes_to, std::back_inserter(row.writes_to), number_of);
    std::ranges::sort(row.writes_to);
  }
}

}  // namespace

SequenceDiagram sequence_diagram_of(const Trace& trace, const RunFacts& facts) {
  SequenceDiagram diagram;
  std::optional<ArrowFinder> arrows;
  if (trace.recording) {
    arrows.emplace(*trace.recording, facts, diagram);
  }
  std::vector<LaneNames> rows(trace.steps.size());
  for (std::size_t step = 0; step < rows.size(); ++step) {
    if (trace.steps[step].units != 0) {
      continue;
    }
    rows[step].lane = facts.steps[step].actor.name;
    if (arrows) {
      arrows->add_arrows(step, rows[step]);
    }
  }
  number_lanes(rows, diagram);
  return diagram;
}

}  // namespace trawl::counterexamples
