// Each step between stored states is found again, with the renaming that took its successor to a
// representative. Undoing those renamings one after another keeps the way from the stored names to the actual
// ones.
#include "checker/progress/actual_run.h"

#include <algorithm>
#include <cassert>
#include <optional>
#include <set>
#include <utility>

#include "checker/explore/paths.h"

namespace trawl::checker::progress {
namespace {

/// A step with actual identities.
struct ActualStep {
  ir::InstanceId instance = 0;
  ir::Bits successor;
  ir::Marks marks = 0;
};

/// A step from a stored state, in its names.
struct StoredStep {
  ActualStep hop;
  /// Takes the successor to its representative.
  Permutation renaming;
};

/// Looks for the fewest rounds of a cycle that bring its free identities back. Where a round could have taken
/// another identity, as at a `fresh`, it may; that changes no instance, and so nothing that fairness sees.
class CycleCloser {
 public:
  CycleCloser(StateGraph& states, const Renamings& renamings, std::vector<ActualStep> round)
      : states_(states),
        canonicaliser_(states.symmetry(), renamings.fixed_by_free()),
        round_(std::move(round)) {
    for (ActualStep& hop : round_) {
      canonicaliser_.canonicalise(hop.successor.data());
    }
  }

  /// Empty if that takes too long to find.
  std::vector<ActualStep> from(const ir::Bits& start) {
    constexpr std::size_t most_visits = 200'000;
    visits_.push_back({.hop = {.successor = start}});
    for (std::size_t next = 0; next < visits_.size() && next < most_visits; ++next) {
      states_.poll()();
      if (next != 0 && visits_[next].position == 0 && visits_[next].hop.successor == start) {
        return properties::path_to(visits_, next, &Visit::hop);
      }
      expand(next);
    }
    return {};
  }

 private:
  struct Visit {
    ActualStep hop;
    /// The position in the round of the step that comes next.
    std::size_t position = 0;
    std::size_t parent = 0;
  };

  void expand(std::size_t number) {
    const Visit visit = visits_[number];
    const ActualStep& wanted = round_[visit.position];
    const std::size_t position = (visit.position + 1) % round_.size();
    states_.successors(0).expander().expand(visit.hop.successor.data(), [&](Steps steps) {
      for (const Step step : steps) {
        if (step.instance() != wanted.instance || step.end() != StepEnd::Changed ||
            step.marks() != wanted.marks) {
          continue;
        }
        ir::Bits successor(step.successor(), step.successor() + wanted.successor.size());
        canonicaliser_.canonicalise(step.successor());
        if (std::equal(wanted.successor.begin(), wanted.successor.end(), step.successor()) &&
            seen_.emplace(position, successor).second) {
          visits_.push_back({{wanted.instance, std::move(successor), wanted.marks}, position, number});
        }
      }
    });
  }

  StateGraph& states_;
  Canonicaliser canonicaliser_;
  /// With the representative of each successor.
  std::vector<ActualStep> round_;
  std::vector<Visit> visits_;
  std::set<std::pair<std::size_t, ir::Bits>> seen_;
};

class RunBuilder {
 public:
  RunBuilder(StateGraph& states, const properties::Stem& stem)
      : states_(states), symmetry_(states.symmetry()), canonicaliser_(symmetry_, states.space().pinned) {
    const Destination start{.depth = 0, .state = states.state(stem.start)};
    Route route = std::move(routes_to(states.space(), {&start, 1}).front());
    path_ = std::move(route.path);
    state_ = std::move(route.state);
    to_actual_ = std::move(route.renaming);

    Vertex vertex = stem.start;
    for (const Edge edge : stem.edges) {
      const Vertex target = states.shape().targets[edge];
      const StoredStep step = find_step(vertex, target, [](const StoredStep&) { return true; });
      append(renamed(step.hop, to_actual_));
      to_actual_ = step.renaming.inverse().then(to_actual_);
      vertex = target;
    }
    path_.loop_start = path_.moves.size();
  }

  void add_cycle(const CyclicPart& part, const properties::Fairness& fairness,
                 std::span<const FramedEdge> cycle) {
    // From here on it takes the names of the cycle's frames to the actual ones.
    to_actual_ = part.renamings[cycle.front().frame].inverse().then(to_actual_);
    std::vector<ActualStep> hops = next_round(part, fairness, cycle);
    if (hops.back().successor != state_) {
      if (std::vector<ActualStep> closed = CycleCloser(states_, part.renamings, hops).from(state_);
          !closed.empty()) {
        hops = std::move(closed);
      }
    }
    // Every round renames the state in the same way, so plain repetition ends too.
    while (hops.back().successor != state_) {
      std::ranges::move(next_round(part, fairness, cycle), std::back_inserter(hops));
    }
    for (ActualStep& hop : hops) {
      append(std::move(hop));
    }
  }

  [[nodiscard]] const Permutation& to_actual() const { return to_actual_; }
  ir::Path finish() { return std::move(path_); }

 private:
  std::vector<ActualStep> next_round(const CyclicPart& part, const properties::Fairness& fairness,
                                     std::span<const FramedEdge> cycle) {
    const properties::Digraph& shape = part.graph.shape();
    std::vector<ActualStep> hops;
    for (const FramedEdge& framed : cycle) {
      const auto is_that_edge = [&](const StoredStep& step) {
        return fairness.taken_by(step.hop.instance, step.hop.marks) == part.graph.taken(framed.edge) &&
               part.renamings.indexing_part(step.renaming) == part.renamings[part.renaming(framed.edge)];
      };
      const StoredStep step = find_step(part.origins[shape.source(framed.edge)],
                                        part.origins[shape.targets[framed.edge]], is_that_edge);
      hops.push_back(renamed(step.hop, part.renamings[framed.frame].then(to_actual_)));
      to_actual_ = part.renamings.free_part(step.renaming).inverse().then(to_actual_);
    }
    return hops;
  }

  /// The first that leads to `target` and is wanted.
  template <typename IsWanted>
  StoredStep find_step(Vertex source, Vertex target, const IsWanted& is_wanted) {
    const ir::Bits from = states_.state(source);
    const ir::Bits to = states_.state(target);
    std::optional<StoredStep> found;
    states_.successors(0).expander().expand(from.data(), [&](Steps steps) {
      for (const Step step : steps) {
        if (found || step.end() != StepEnd::Changed) {
          continue;
        }
        StoredStep candidate{
            .hop = {step.instance(), ir::Bits(step.successor(), step.successor() + to.size()), step.marks()}};
        canonicaliser_.canonicalise(step.successor(), candidate.renaming);
        if (std::equal(to.begin(), to.end(), step.successor()) && is_wanted(candidate)) {
          found = std::move(candidate);
        }
      }
    });
    states_.poll()();
    assert(found);
    return std::move(*found);
  }

  [[nodiscard]] ActualStep renamed(const ActualStep& hop, const Permutation& renaming) const {
    ActualStep result{symmetry_.map_instance(renaming, hop.instance), ir::Bits(hop.successor.size()),
                      hop.marks};
    symmetry_.apply(renaming, hop.successor.data(), result.successor.data());
    return result;
  }

  void append(ActualStep hop) {
    const auto is_that_hop = [&](const model::Outcome& outcome, const ir::Word* successor) {
      return outcome.end == model::End::Done && outcome.marks == hop.marks &&
             std::equal(hop.successor.begin(), hop.successor.end(), successor);
    };
    append_move(path_, find_move(states_.program(), state_.data(), hop.instance, is_that_hop));
    state_ = std::move(hop.successor);
  }

  StateGraph& states_;
  const Symmetry& symmetry_;
  Canonicaliser canonicaliser_;
  ir::Path path_;
  /// Where the path ends.
  ir::Bits state_;
  Permutation to_actual_;
};

}  // namespace

ir::Path run_to_standstill(StateGraph& states, const properties::Stem& stem) {
  return RunBuilder(states, stem).finish();
}

ir::Path run_along(StateGraph& states, const properties::Stem& stem, Permutation& to_actual) {
  RunBuilder builder(states, stem);
  to_actual = builder.to_actual();
  ir::Path path = builder.finish();
  path.loop_start.reset();
  return path;
}

ir::Path run_into_cycle(StateGraph& states, const properties::Stem& stem, const CyclicPart& part,
                        const properties::Fairness& fairness, std::span<const FramedEdge> cycle) {
  RunBuilder builder(states, stem);
  builder.add_cycle(part, fairness, cycle);
  return builder.finish();
}

}  // namespace trawl::checker::progress
