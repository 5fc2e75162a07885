#include "counterexamples/replay/run_monitor.h"

#include <algorithm>
#include <stdexcept>

#include "counterexamples/replay/lookahead.h"

namespace trawl::counterexamples {
namespace {

using ir::PropertyKind;

/// Quicker than `Stepper::demands`, since it stops at the first instance that is ready.
bool is_quiescent(Stepper& stepper, const Bits& state) {
  const ir::Program& program = stepper.program();
  bool is_quiescent = !program.any_timer_runs(state.data());
  for (ir::InstanceId instance = 0; is_quiescent && instance < program.instances.size(); ++instance) {
    is_quiescent = program.starts_optional(instance, state.data()) || !stepper.is_ready(instance, state);
  }
  return is_quiescent;
}

bool rests(Stepper& stepper, const Bits& state) {
  return std::ranges::any_of(stepper.program().actions, &ir::Action::is_periodic)
             ? is_at_rest(stepper, state).value_or(false)
             : is_quiescent(stepper, state);
}

}  // namespace

RunMonitor::RunMonitor(Stepper& stepper, const ir::Property* property)
    : stepper_(stepper), property_(property) {
  if (property != nullptr && property->kind != PropertyKind::Reachable && !property->is_stops()) {
    for (std::size_t number = 0; number < property->parameters.binding_count(); ++number) {
      bindings_.push_back(property->parameters.binding(number));
    }
  }
  restart();
}

void RunMonitor::restart() {
  is_owed_.assign(bindings_.size(), property_ != nullptr && !property_->trigger);
}

std::optional<PathClaim> RunMonitor::observe(const Bits& state, const Bits* before) {
  if (property_ == nullptr) {
    const bool fails = std::ranges::any_of(stepper_.program().properties, [&](const ir::Property& property) {
      return fails_to_evaluate(property, state, before);
    });
    return fails ? std::optional(PathClaim()) : std::nullopt;
  }
  if (property_->is_built_in()) {
    return is_trapped(stepper_, *property_, state).value_or(false) ? std::optional(PathClaim{property_})
                                                                   : std::nullopt;
  }
  std::optional<PathClaim> claim;
  for (std::size_t binding = 0; binding < bindings_.size(); ++binding) {
    if (is_bad(binding, state, before) && !claim) {
      claim = {property_, bindings_[binding]};
    }
  }
  if (claim && property_->kind == PropertyKind::Final) {
    return rests(stepper_, state) ? claim : std::nullopt;
  }
  return claim && property_->kind == PropertyKind::Progress && !is_quiescent(stepper_, state) ? std::nullopt
                                                                                              : claim;
}

bool RunMonitor::is_bad(std::size_t binding, const Bits& state, const Bits* before) {
  if (property_->kind == PropertyKind::Step && before == nullptr) {
    return false;
  }
  const ir::Arguments& arguments = bindings_[binding];
  const bool is_false = stepper_.evaluates_to(false, property_->condition, arguments, state, before);
  const bool is_met_for_good =
      property_->form == ir::ProgressForm::Eventually || property_->form == ir::ProgressForm::LeadsTo;
  if (property_->kind != PropertyKind::Progress || !is_met_for_good) {
    return is_false;
  }
  is_owed_[binding] =
      is_false && (is_owed_[binding] || (property_->trigger &&
                                         stepper_.evaluates_to(true, *property_->trigger, arguments, state)));
  return is_owed_[binding];
}

bool RunMonitor::fails_to_evaluate(const ir::Property& property, const Bits& state, const Bits* before) {
  if (property.kind == PropertyKind::Step && before == nullptr) {
    return false;
  }
  const auto fails = [&](ir::FunctionId function, const ir::Arguments& binding) {
    const ir::Word* old_state = before == nullptr ? nullptr : before->data();
    return stepper_.interpreter().evaluate(function, binding, state.data(), old_state).end ==
           model::End::Failed;
  };
  for (std::size_t number = 0; number < property.parameters.binding_count(); ++number) {
    const ir::Arguments binding = property.parameters.binding(number);
    if (fails(property.condition, binding) || (property.trigger && fails(*property.trigger, binding))) {
      return property.kind != PropertyKind::Final || rests(stepper_, state);
    }
  }
  return false;
}

Counterexample ending_here(ir::Path path, const PathClaim& claim) {
  if (claim.property != nullptr && claim.property->kind == PropertyKind::Progress) {
    path.loop_start = path.moves.size();
  }
  return {std::move(path), claim};
}

std::optional<Counterexample> confirmed_part(Stepper& stepper, const ir::Property& property,
                                             const ir::Path& lasso) {
  const Replay run = replay(stepper, lasso, {.is_refuted = false});
  RunMonitor watch(stepper, &property);
  for (std::size_t moment = run.loop_start.value_or(0); moment < run.moments.size(); ++moment) {
    const std::size_t moves = run.moments[moment].moves;
    if (moment + 1 < run.moments.size() && run.moments[moment + 1].moves == moves) {
      continue;
    }
    if (const std::optional<PathClaim> claim = watch.observe(run.moments[moment].state, nullptr)) {
      ir::Path path = lasso;
      path.moves.resize(moves);
      path.loop_start.reset();
      return Counterexample{std::move(path), *claim};
    }
    // The states of a loop all reach one another, so for a built-in property it is enough to try the first.
    if (property.is_built_in()) {
      break;
    }
  }
  return std::nullopt;
}

std::int64_t units_at_once(Stepper& stepper, const Bits& state, std::int64_t wanted) {
  if (!stepper.time_can_pass(state)) {
    return 0;
  }
  const std::int64_t units = std::min(wanted, stepper.time_to_expiry(state) - 1);
  if (units <= 1) {
    return 1;
  }
  // An urgent step that restarts a timer changes nothing while the timer is full, and so is not ready then.
  // It may be ready one unit later, and would then hold time back.
  Bits later = state;
  stepper.pass_time(later, 1);
  return stepper.time_can_pass(later) ? units : 1;
}

bool is_confirmed(Stepper& stepper, const Counterexample& counterexample) try {
  replay(stepper, counterexample.path, counterexample.claim);
  return true;
} catch (const std::logic_error&) {
  return false;
}

}  // namespace trawl::counterexamples
