#include "counterexamples/replay/replay.h"

#include <stdexcept>

#include "counterexamples/replay/lookahead.h"

namespace trawl::counterexamples {
namespace {

using model::End;

void confirm(bool fact, const char* otherwise) {
  if (!fact) {
    throw std::logic_error(std::string("a counterexample does not replay: ") + otherwise);
  }
}

class PathChecker {
 public:
  PathChecker(Stepper& stepper, const ir::Path& path, const PathClaim& claim)
      : stepper_(stepper), program_(stepper.program()), path_(path), claim_(claim) {}

  Replay run() {
    Bits state = program_.blank_state;
    model::Choices choices(path_.init_choices);
    const model::Outcome outcome = stepper_.interpreter().run(program_.init, {}, state.data(), choices);
    finish_move(outcome, choices, state, 0);
    for (std::size_t move = 0; move < path_.moves.size(); ++move) {
      if (path_.loop_start == move) {
        result_.loop_start = result_.moments.size() - 1;
      }
      take(path_.moves[move], move + 1);
    }
    if (path_.loop_start == path_.moves.size()) {
      result_.loop_start = result_.moments.size() - 1;
    }
    if (!claim_.is_refuted) {
      return std::move(result_);
    }
    if (claim_.property == nullptr) {
      confirm_error();
    } else {
      confirm(!result_.error, "a step fails");
      confirm_violation(*claim_.property);
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] const Bits& last_state() const { return result_.moments.back().state; }

  [[nodiscard]] const Bits* state_before_last() const {
    return result_.moments.size() < 2 ? nullptr : &result_.moments[result_.moments.size() - 2].state;
  }

  void finish_move(const model::Outcome& outcome, const model::Choices& choices, const Bits& state,
                   std::size_t moves) {
    confirm(outcome.end == End::Done || outcome.end == End::Failed, "a step is not possible");
    confirm(choices.followed_script(), "a step makes other choices");
    if (outcome.end == End::Failed) {
      result_.error = outcome;
    }
    // A step that fails has no effect.
    const bool keeps_state = result_.error && moves > 0;
    result_.moments.push_back({keeps_state ? Bits(last_state()) : state, moves});
  }

  void take(const ir::Move& move, std::size_t moves) {
    confirm(!result_.error, "it goes on after an error");
    Bits state = last_state();
    if (move.instance != ir::time_passes) {
      model::Choices choices(move.choices);
      const model::Outcome outcome = stepper_.step(move.instance, state, choices);
      finish_move(outcome, choices, state, moves);
      return;
    }
    confirm(move.units > 0, "no time passes");
    // Between expiries, readiness can differ only at single moments, where a timer would be restarted with
    // just what it has left. So a long wait is checked at its ends.
    constexpr std::int64_t checked_units = 64;
    for (std::int64_t left = move.units, since_jump = 0; left > 0; ++since_jump) {
      confirm(stepper_.time_can_pass(state), "time cannot pass");
      const std::int64_t stretch = std::min(left, stepper_.time_to_expiry(state));
      const std::int64_t units = since_jump >= checked_units && stretch > 1 ? stretch - 1 : 1;
      since_jump = stretch == 1 ? -1 : since_jump;
      stepper_.pass_time(state, units);
      left -= units;
      result_.moments.push_back({state, moves});
    }
  }

  void confirm_error() {
    for (const ir::Property& property : program_.properties) {
      const bool applies = property.kind == ir::PropertyKind::Step    ? state_before_last() != nullptr
                           : property.kind == ir::PropertyKind::Final ? rests()
                                                                      : true;
      for (std::size_t number = 0; applies && number < property.parameters.binding_count(); ++number) {
        look_for_error(property.trigger.value_or(property.condition), property.parameters.binding(number));
        look_for_error(property.condition, property.parameters.binding(number));
      }
    }
    confirm(result_.error.has_value(), "nothing fails");
  }

  void look_for_error(ir::FunctionId function, const ir::Arguments& binding) {
    if (result_.error) {
      return;
    }
    const Bits* old_state = state_before_last();
    const model::Outcome outcome = stepper_.interpreter().evaluate(
        function, binding, last_state().data(), old_state == nullptr ? nullptr : old_state->data());
    if (outcome.end == End::Failed) {
      result_.error = outcome;
    }
  }

  bool is_quiescent() { return !result_.error && stepper_.demands(last_state()).quiescent; }

  /// Whether the run ends at rest. If too many states follow to tell here, the checker's answer stands.
  bool rests() { return !result_.error && is_at_rest(stepper_, last_state()).value_or(true); }

  bool is_false_at(std::size_t moment) {
    return stepper_.evaluates_to(false, claim_.property->condition, claim_.binding,
                                 result_.moments[moment].state);
  }

  void confirm_violation(const ir::Property& property) {
    result_.witness = result_.moments.size() - 1;
    if (property.is_built_in()) {
      confirm_trap(property);
      return;
    }
    if (property.kind == ir::PropertyKind::Progress) {
      confirm(result_.loop_start.has_value(), "it does not go on for ever");
      confirm_fair_loop(result_.loop_start.value_or(0));
      confirm_no_progress(property, result_.loop_start.value_or(0));
      return;
    }
    confirm(property.kind != ir::PropertyKind::Step || state_before_last() != nullptr, "it has no step");
    confirm(property.kind != ir::PropertyKind::Final || rests(), "its last state is not at rest");
    confirm(
        stepper_.evaluates_to(false, property.condition, claim_.binding, last_state(), state_before_last()),
        "the property holds at its end");
  }

  void confirm_trap(const ir::Property& property) {
    const std::vector<Moment>& moments = result_.moments;
    confirm(!result_.loop_start || moments[*result_.loop_start].state == last_state(),
            "its loop does not close");
    result_.witness = result_.loop_start.value_or(result_.witness);
    if (property.kind == ir::PropertyKind::NoTimelock) {
      while (result_.witness > 0 && !program_.any_timer_runs(moments[result_.witness].state.data())) {
        --result_.witness;
      }
    }
    confirm(is_trapped(stepper_, property, moments[result_.witness].state).value_or(true),
            "it has a way out");
  }

  void confirm_fair_loop(std::size_t loop_start) {
    const std::vector<Moment>& moments = result_.moments;
    if (loop_start + 1 == moments.size()) {
      confirm(is_quiescent(), "it stands still in a state that is not quiescent");
      return;
    }
    confirm(moments[loop_start].state == last_state(), "its loop does not close");
    std::vector<properties::CycleStep> cycle;
    for (std::size_t moment = loop_start; moment + 1 < moments.size(); ++moment) {
      const Moment& next = moments[moment + 1];
      confirm(next.state != moments[moment].state, "a step of its loop changes nothing");
      const ir::Move& move = path_.moves[next.moves - 1];
      confirm(stepper_.fairness().may_repeat(move.instance), "its loop has an optional step");
      cycle.push_back(
          {stepper_.demands(moments[moment].state), stepper_.taken_by(move, moments[moment].state)});
    }
    confirm(properties::neglected(stepper_.fairness(), cycle).empty(), "its loop is not fair");
  }

  void confirm_no_progress(const ir::Property& property, std::size_t loop_start) {
    const std::size_t end = result_.moments.size();
    if (property.form == ir::ProgressForm::EventuallyAlways) {
      for (result_.witness = loop_start; result_.witness < end && !is_false_at(result_.witness);) {
        ++result_.witness;
      }
      confirm(result_.witness < end, "the property holds all round its loop");
      return;
    }
    std::size_t false_from = end;
    while (false_from > 0 && is_false_at(false_from - 1)) {
      --false_from;
    }
    confirm(false_from <= (property.form == ir::ProgressForm::Eventually ? 0 : loop_start),
            "it reaches the goal");
    bool is_triggered = !property.trigger;
    for (std::size_t moment = false_from; property.trigger && moment < end && !is_triggered; ++moment) {
      is_triggered =
          stepper_.evaluates_to(true, *property.trigger, claim_.binding, result_.moments[moment].state);
      result_.triggered = moment;
    }
    confirm(is_triggered, "the left side of 'leadsto' does not hold in it");
  }

  Stepper& stepper_;
  const ir::Program& program_;
  const ir::Path& path_;
  const PathClaim& claim_;
  Replay result_;
};

}  // namespace

Replay replay(Stepper& stepper, const ir::Path& path, const PathClaim& claim) {
  return PathChecker(stepper, path, claim).run();
}

}  // namespace trawl::counterexamples
