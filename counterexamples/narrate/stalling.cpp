#include "counterexamples/narrate/stalling.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace trawl::counterexamples {
namespace {

using model::End;

/// An explanation looks at no more outcomes of one step than this.
constexpr int most_paths = 1000;
constexpr std::size_t most_remarks = 3;

/// An action of the library goes by the user's name for the component that it is a part of.
std::string familiar_name(const ir::Program& program, ir::InstanceId instance, IdentityNames& names) {
  const ir::Action& action = program.action_of(instance);
  return action.span.in_library() ? action.component.substr(0, action.component.find('.'))
                                  : instance_name(program, instance, names);
}

Waiting why_waiting(Stepper& stepper, ir::InstanceId instance, const Bits& state) {
  const ir::Program& program = stepper.program();
  const ir::Action& action = program.action_of(instance);
  const bool is_ready = stepper.is_ready(instance, state);
  // Nobody expects a user to act, so why one cannot is of no interest.
  const bool is_idle_user = !is_ready && program.starts_optional(instance, state.data());
  const auto because = [&](const std::string& reason, Span span) {
    return Waiting{.reason = reason,
                   .place = place_of(span, action.origin),
                   .is_plumbing = span.in_library() || is_idle_user};
  };
  if (is_ready) {
    return because(action.is_optional ? "it is optional, so it need never start"
                                      : "it is periodic, and its rounds lead back here",
                   action.span);
  }
  Waiting waiting;
  int paths = 0;
  stepper.for_each_path(
      instance, state, [&](const model::Outcome& outcome, const Bits&, const model::Choices&) {
        if (outcome.end == End::Dropped && waiting.reason.empty()) {
          const ir::Site& site = program.sites[outcome.site];
          waiting = because(site.text, site.span);
        } else if (outcome.end != End::Dropped) {
          waiting = because(outcome.injected ? "only a fault would move it" : "it would change nothing",
                            action.span);
        }
        return ++paths < most_paths;
      });
  return waiting;
}

/// Whether the move could have gone another way, without a fault, to a state that is not on the loop. Which
/// identity `fresh` picks makes no difference.
bool can_leave_by_choice(Stepper& stepper, const ir::Move& move, const Bits& state,
                         const std::set<Bits>& loop) {
  IdentityNames unused_names;
  model::Choices script(move.choices);
  NoteCollector collector(stepper.program(), unused_names, &script);
  Bits taken = state;
  stepper.step(move.instance, taken, script, &collector);

  bool leaves = false;
  int paths = 0;
  stepper.for_each_path(
      move.instance, state,
      [&](const model::Outcome& outcome, const Bits& next, const model::Choices& choices) {
        const ir::Arguments values = choices.values();
        const auto fork =
            static_cast<std::size_t>(std::ranges::mismatch(values, move.choices).in1 - values.begin());
        const bool is_by_fresh =
            std::ranges::find(collector.fresh_choices, fork) != collector.fresh_choices.end();
        leaves = outcome.end == End::Done && !outcome.injected && !is_by_fresh && !loop.contains(next);
        return !leaves && ++paths < most_paths;
      });
  return leaves;
}

}  // namespace

std::vector<Waiting> waiting_instances(Stepper& stepper, const Bits& state, IdentityNames& names) {
  const ir::Program& program = stepper.program();
  std::vector<Waiting> result;
  for (const ir::Action& action : program.actions) {
    // The library's plumbing and faults would bury the few actions that a reader is asking about.
    const bool is_plumbing =
        action.span.in_library() && (action.is_routine || action.is_optional || action.name == "start");
    if (action.role != ir::ActionRole::Declared || is_plumbing) {
      continue;
    }
    std::vector<std::pair<Waiting, std::size_t>> reasons;
    for (std::size_t binding = 0; binding < action.parameters.binding_count(); ++binding) {
      const auto instance = static_cast<ir::InstanceId>(action.first_instance + binding);
      Waiting waiting = why_waiting(stepper, instance, state);
      const auto same =
          std::ranges::find(reasons, waiting.reason, [](const auto& entry) { return entry.first.reason; });
      if (same != reasons.end()) {
        ++same->second;
      } else {
        waiting.instance = instance_name(program, instance, names);
        reasons.emplace_back(std::move(waiting), 0);
      }
    }
    for (auto& [waiting, others] : reasons) {
      waiting.instance += others == 0 ? "" : fmt::format(" and {} more", others);
      result.push_back(std::move(waiting));
    }
  }
  return result;
}

std::vector<std::string> loop_remarks(Stepper& stepper, const ir::Path& path, const Replay& replay,
                                      IdentityNames& names) {
  const ir::Program& program = stepper.program();
  const std::size_t first = replay.loop_start.value_or(0);
  std::set<Bits> loop;
  for (std::size_t moment = first; moment < replay.moments.size(); ++moment) {
    loop.insert(replay.moments[moment].state);
  }
  std::vector<std::string> remarks;
  std::set<ir::InstanceId> taken;
  std::set<properties::Obligation> owed;
  for (std::size_t moment = first; moment + 1 < replay.moments.size(); ++moment) {
    const Bits& state = replay.moments[moment].state;
    const ir::Move& move = path.moves[replay.moments[moment + 1].moves - 1];
    std::ranges::copy(stepper.demands(state).owed, std::inserter(owed, owed.end()));
    const bool is_first_turn = taken.insert(move.instance).second;
    if (is_first_turn && !move.choices.empty() && remarks.size() < most_remarks &&
        can_leave_by_choice(stepper, move, state, loop)) {
      remarks.push_back(
          fmt::format("The loop lasts only while {} never picks another outcome. Nothing is fair among "
                      "the outcomes of 'choose' or 'either'; 'fair choose' is.",
                      familiar_name(program, move.instance, names)));
    }
  }
  for (const properties::Obligation instance : owed) {
    // Only its own actions can a model make strong.
    if (instance < program.instances.size() && !program.action_of(instance).span.in_library() &&
        !taken.contains(instance) && remarks.size() < most_remarks) {
      remarks.push_back(
          fmt::format("{} is ready only now and then, so it need never run; a 'strong action' would.",
                      instance_name(program, instance, names)));
    }
  }
  return remarks;
}

std::string advice_on(const ir::Property& property) {
  const char* remedy = "If an action of the loop plays a user, make it 'optional'.";
  if (property.kind == ir::PropertyKind::NoTimelock) {
    remedy = "Give the urgent action a guard, or a 'sleep' between its rounds.";
  } else if (property.kind == ir::PropertyKind::ComesToRest) {
    remedy = "Make an action 'optional' if it plays a user, and 'periodic' if it is routine work.";
  }
  return fmt::format("{} If this is meant to happen, write 'waive {}'.", remedy, property.name);
}

}  // namespace trawl::counterexamples
