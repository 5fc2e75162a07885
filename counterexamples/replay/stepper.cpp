#include "counterexamples/replay/stepper.h"

#include <cassert>

namespace trawl::counterexamples {

using model::End;

Stepper::Stepper(const ir::Program& program, const std::atomic<bool>* stop, const ir::Property* property)
    : program_(program), interpreter_(program, stop), fairness_(program, property) {
  assert(!program.needs_constraints());
}

model::Outcome Stepper::step(ir::InstanceId instance, Bits& state, model::Choices& choices,
                             model::Narrator* narrator) {
  const ir::Action& action = program_.action_of(instance);
  const ir::Arguments& arguments = program_.instances[instance].arguments;
  const model::Outcome guard = interpreter_.evaluate(action.guard, arguments, state.data());
  if (guard.end != End::Done) {
    return guard;
  }
  interpreter_.set_narrator(narrator);
  const model::Outcome outcome = interpreter_.run(action.body, arguments, state.data(), choices);
  interpreter_.set_narrator(nullptr);
  return outcome;
}

void Stepper::for_each_path(
    ir::InstanceId instance, const Bits& state,
    const std::function<bool(const model::Outcome&, const Bits&, const model::Choices&)>& visit) {
  model::Choices choices;
  Bits next;
  do {
    next = state;
  } while (visit(step(instance, next, choices), next, choices) && choices.advance());
}

bool Stepper::is_ready(ir::InstanceId instance, const Bits& state) {
  bool is_ready = false;
  for_each_path(instance, state, [&](const model::Outcome& outcome, const Bits& next, const model::Choices&) {
    is_ready = !outcome.injected && (outcome.end == End::Done ? next != state : outcome.end != End::Dropped);
    return !is_ready;
  });
  return is_ready;
}

properties::Demands Stepper::demands(const Bits& state) {
  std::vector<properties::ReadyInstance> ready;
  for (ir::InstanceId instance = 0; instance < program_.instances.size(); ++instance) {
    if (is_ready(instance, state)) {
      ready.push_back({.instance = instance, .unfinished = program_.pause_of(instance, state.data()) != 0});
    }
  }
  return fairness_.demands(ready, program_.any_timer_runs(state.data()));
}

properties::Obligations Stepper::taken_by(const ir::Move& move, Bits state) {
  model::Choices choices(move.choices);
  return fairness_.taken_by(move.instance,
                            move.instance == ir::time_passes ? 0 : step(move.instance, state, choices).marks);
}

bool Stepper::holds_time(const Bits& state) {
  for (ir::InstanceId instance = 0; instance < program_.instances.size(); ++instance) {
    if (program_.action_of(instance).is_urgent && is_ready(instance, state)) {
      return true;
    }
  }
  return false;
}

bool Stepper::time_can_pass(const Bits& state) {
  return program_.any_timer_runs(state.data()) && !holds_time(state);
}

std::int64_t Stepper::time_to_expiry(const Bits& state) const {
  std::int64_t least = 0;
  for (const std::size_t timer : program_.timers) {
    const auto code =
        static_cast<std::int64_t>(model::read_bits(state.data(), timer, program_.types->timer()->bits));
    if (code >= model::timer_running && (least == 0 || code - 1 < least)) {
      least = code - 1;
    }
  }
  return least;
}

void Stepper::pass_time(Bits& state, std::int64_t units) const {
  const std::size_t width = program_.types->timer()->bits;
  for (const std::size_t timer : program_.timers) {
    const auto code = static_cast<std::int64_t>(model::read_bits(state.data(), timer, width));
    if (code >= model::timer_running) {
      model::write_bits(state.data(), timer, width, static_cast<model::Word>(code - units));
    }
  }
}

bool Stepper::evaluates_to(bool truth, ir::FunctionId function, const ir::Arguments& binding,
                           const Bits& state, const Bits* old_state) {
  const model::Outcome outcome = interpreter_.evaluate(function, binding, state.data(),
                                                       old_state == nullptr ? nullptr : old_state->data());
  return outcome.end == End::Done && (outcome.value != 0) == truth;
}

}  // namespace trawl::counterexamples
