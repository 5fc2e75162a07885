#include "counterexamples/replay/lookahead.h"

#include <algorithm>
#include <map>
#include <set>

#include "properties/components.h"

namespace trawl::counterexamples {
namespace {

using model::End;
using properties::Vertex;

/// The states that may be visited to answer one question, over all the searches that it takes.
constexpr std::size_t most_searched = 50'000;
constexpr std::size_t longest_trapped_loop = 200;

enum class Allowed : std::uint8_t {
  AnyStep,
  /// Steps that inject no fault and start no optional action, and the passing of time.
  Undisturbed,
  /// The same, by some suspects only. Time may pass even while an urgent action is ready.
  Suspects,
};

struct NextStep {
  ir::Move move;
  Bits state;
};

struct NextSteps {
  /// By instance, with time last.
  std::vector<NextStep> steps;
  /// Whether something else may follow: a step is cut or fails, or time waits for a disturbance.
  bool is_open_ended = false;
};

/// An urgent action that restarts a timer changes nothing just after it has run, and is ready a unit later.
bool time_goes_on(Stepper& stepper, Bits state) {
  stepper.pass_time(state, 1);
  return stepper.time_can_pass(state);
}

NextSteps next_steps_of(Stepper& stepper, const Bits& state, Allowed allowed,
                        const ActionNames& suspects = {}) {
  const ir::Program& program = stepper.program();
  const bool timer_runs = program.any_timer_runs(state.data());
  NextSteps next_steps;
  for (ir::InstanceId instance = 0; instance < program.instances.size(); ++instance) {
    const ir::Action& action = program.action_of(instance);
    if (action.role == ir::ActionRole::Clock ||
        (allowed == Allowed::Suspects && !suspects.contains(action.full_name()))) {
      continue;
    }
    if (allowed != Allowed::AnyStep && program.starts_optional(instance, state.data())) {
      next_steps.is_open_ended |= action.is_urgent && timer_runs && stepper.is_ready(instance, state);
      continue;
    }
    stepper.for_each_path(
        instance, state, [&](const model::Outcome& outcome, const Bits& next, const model::Choices& choices) {
          if (outcome.end == End::Dropped || (outcome.injected && allowed != Allowed::AnyStep)) {
            return true;
          }
          if (outcome.end != End::Done) {
            next_steps.is_open_ended = true;
          } else if (next != state) {
            next_steps.steps.push_back({{instance, choices.values()}, next});
          }
          return outcome.end != End::Interrupted;
        });
  }
  if (allowed == Allowed::Suspects ? timer_runs : stepper.time_can_pass(state)) {
    // With nothing else to do, the units before the next expiry are all alike.
    const bool skips =
        allowed == Allowed::Suspects ||
        (next_steps.steps.empty() && !next_steps.is_open_ended && time_goes_on(stepper, state));
    NextStep wait{{.instance = ir::time_passes, .units = skips ? stepper.time_to_expiry(state) : 1}, state};
    stepper.pass_time(wait.state, wait.move.units);
    next_steps.steps.push_back(std::move(wait));
  }
  return next_steps;
}

class Lookahead {
 public:
  explicit Lookahead(Stepper& stepper) : stepper_(stepper) {}

  std::optional<bool> is_at_rest(const Bits& state) {
    const properties::Demands demands = stepper_.demands(state);
    if (!demands.between_rounds) {
      return demands.quiescent;
    }
    const Closure closure = close({&state, 1}, Allowed::Undisturbed);
    if (closure.is_open_ended || !closure.is_whole) {
      return closure.is_open_ended ? std::optional(false) : std::nullopt;
    }
    const properties::Partition cycles = cycles_in(closure.graph);
    return cycles.size() == 1 && cycles[0].size() == closure.graph.vertex_count();
  }

  /// Depth first, since a way out is usually far and easy to find.
  template <typename IsExit>
  std::optional<bool> has_no_exit(const Bits& start, Allowed allowed, const IsExit& is_exit) {
    std::set<Bits> seen{start};
    for (std::vector<const Bits*> open{&*seen.begin()}; !open.empty();) {
      const Bits& state = *open.back();
      open.pop_back();
      NextSteps next_steps = next_steps_of(stepper_, state, allowed);
      const std::optional<bool> exits = next_steps.is_open_ended ? true : is_exit(state);
      if (exits == true) {
        return false;
      }
      if (!exits || ++searched_ > most_searched) {
        return std::nullopt;
      }
      for (NextStep& next_step : next_steps.steps) {
        if (const auto [added, is_new] = seen.insert(std::move(next_step.state)); is_new) {
          open.push_back(&*added);
        }
      }
    }
    return true;
  }

  std::vector<ActionNames> restless_groups(const ActionNames& suspects, std::span<const Bits> states) {
    const Closure closure = close(states, Allowed::Suspects, suspects);
    if (!can_loop(closure, suspects)) {
      return {};
    }
    std::vector<ActionNames> groups;
    for (const std::string& name : suspects) {
      if (can_loop(closure, {name})) {
        groups.push_back({name});
      }
    }
    if (groups.empty()) {
      ActionNames& group = groups.emplace_back(suspects);
      for (const std::string& name : suspects) {
        group.erase(name);
        if (!can_loop(closure, group)) {
          group.insert(name);
        }
      }
    }
    return groups;
  }

 private:
  struct Closure {
    properties::Digraph graph;
    /// The instance that takes each edge of the graph.
    std::vector<ir::InstanceId> movers;
    bool is_whole = true;
    /// Whether some state in it has no step, or may be followed by something that is not listed.
    bool is_open_ended = false;
  };

  Closure close(std::span<const Bits> starts, Allowed allowed, const ActionNames& suspects = {}) {
    std::map<Bits, Vertex> numbers;
    std::vector<const Bits*> states;
    const auto number_of = [&](const Bits& state) {
      const auto [entry, is_new] = numbers.try_emplace(state, static_cast<Vertex>(states.size()));
      if (is_new) {
        states.push_back(&entry->first);
      }
      return entry->second;
    };
    std::ranges::for_each(starts, number_of);
    Closure closure;
    for (std::size_t next = 0; next < states.size(); ++next) {
      closure.is_whole = closure.is_whole && ++searched_ <= most_searched &&
                         !(closure.is_open_ended && allowed == Allowed::Undisturbed);
      if (closure.is_whole) {
        const NextSteps next_steps = next_steps_of(stepper_, *states[next], allowed, suspects);
        closure.is_open_ended |= next_steps.is_open_ended || next_steps.steps.empty();
        for (const NextStep& next_step : next_steps.steps) {
          closure.graph.targets.push_back(number_of(next_step.state));
          closure.movers.push_back(next_step.move.instance);
        }
      }
      closure.graph.first_edge.push_back(static_cast<properties::Edge>(closure.movers.size()));
    }
    return closure;
  }

  static properties::Partition cycles_in(const properties::Digraph& graph,
                                         const std::vector<bool>* usable = nullptr) {
    return properties::region_components(graph, std::vector<bool>(graph.vertex_count(), true), {}, usable);
  }

  /// Time alone makes no loop, since timers only run down.
  [[nodiscard]] bool can_loop(const Closure& closure, const ActionNames& actions) const {
    std::vector<bool> usable;
    usable.reserve(closure.movers.size());
    for (const ir::InstanceId mover : closure.movers) {
      usable.push_back(mover == ir::time_passes ||
                       actions.contains(stepper_.program().action_of(mover).full_name()));
    }
    return cycles_in(closure.graph, &usable).size() != 0;
  }

  Stepper& stepper_;
  std::size_t searched_ = 0;
};

Allowed allowed_for(const ir::Property& property) {
  return property.kind == ir::PropertyKind::NoTimelock ? Allowed::AnyStep : Allowed::Undisturbed;
}

}  // namespace

std::optional<bool> is_at_rest(Stepper& stepper, const Bits& state) {
  return Lookahead(stepper).is_at_rest(state);
}

std::optional<bool> is_trapped(Stepper& stepper, const ir::Property& property, const Bits& state) {
  const bool is_about_time = property.kind == ir::PropertyKind::NoTimelock;
  if (is_about_time && !stepper.program().any_timer_runs(state.data())) {
    return false;
  }
  Lookahead lookahead(stepper);
  return lookahead.has_no_exit(state, allowed_for(property), [&](const Bits& later) {
    return is_about_time ? std::optional(!stepper.holds_time(later)) : lookahead.is_at_rest(later);
  });
}

/// The instances take turns, so that each one that has a part in the trap is seen.
void add_trapped_loop(Stepper& stepper, const ir::Property& property, Bits state, ir::Path& path) {
  std::vector<ir::Move> moves;
  std::map<std::pair<Bits, ir::InstanceId>, std::size_t> seen;
  for (ir::InstanceId last = ir::time_passes; moves.size() < longest_trapped_loop;) {
    std::vector<NextStep> steps = next_steps_of(stepper, state, allowed_for(property)).steps;
    if (steps.empty()) {
      return;
    }
    const auto later =
        std::ranges::find_if(steps, [&](const NextStep& step) { return step.move.instance > last; });
    NextStep& next = later == steps.end() ? steps.front() : *later;
    last = next.move.instance;
    if (const auto [visit, is_new] = seen.try_emplace({state, last}, moves.size()); !is_new) {
      path.loop_start = path.moves.size() + visit->second;
      path.moves.insert(path.moves.end(), moves.begin(), moves.end());
      return;
    }
    moves.push_back(next.move);
    state = std::move(next.state);
  }
}

std::vector<ActionNames> restless_groups(Stepper& stepper, const ActionNames& suspects,
                                         std::span<const Bits> states) {
  return Lookahead(stepper).restless_groups(suspects, states);
}

}  // namespace trawl::counterexamples
