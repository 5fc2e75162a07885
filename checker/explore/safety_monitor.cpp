#include "checker/explore/safety_monitor.h"

#include <span>
#include <utility>

namespace trawl::checker {
namespace {

using ir::PropertyKind;

Checklist::Entry entry_for(const ir::Property& property, std::size_t index) {
  Checklist::Entry entry{.property = index,
                         .condition = property.condition,
                         .wants_witness = property.kind == PropertyKind::Reachable,
                         .binding_count = property.parameters.binding_count(),
                         .parameter_count = property.parameters.types.size()};
  for (std::size_t number = 0; number < entry.binding_count; ++number) {
    const ir::Arguments binding = property.parameters.binding(number);
    entry.arguments.insert(entry.arguments.end(), binding.begin(), binding.end());
  }
  return entry;
}

void watch_for_errors(const ir::Program& program, std::size_t index, ir::FunctionId side,
                      std::vector<Checklist::Entry>& entries) {
  if (program.functions[side].effects.fails) {
    entries.push_back(entry_for(program.properties[index], index));
    entries.back().condition = side;
    entries.back().may_be_false = true;
  }
}

}  // namespace

Checklist::Checklist(const ir::Program& program) {
  for (std::size_t index = 0; index < program.properties.size(); ++index) {
    const ir::Property& property = program.properties[index];
    switch (property.kind) {
      case PropertyKind::Invariant:
      case PropertyKind::Reachable:
        in_every_state.push_back(entry_for(property, index));
        break;
      case PropertyKind::Step:
        on_every_step.push_back(entry_for(property, index));
        break;
      case PropertyKind::Final:
        when_quiescent.push_back(entry_for(property, index));
        break;
      case PropertyKind::Progress:
        watch_for_errors(program, index, property.condition, in_every_state);
        if (property.trigger) {
          watch_for_errors(program, index, *property.trigger, in_every_state);
        }
        break;
      case PropertyKind::ComesToRest:
      case PropertyKind::NoTimelock:
        break;
    }
  }
}

SafetyMonitor::SafetyMonitor(const ir::Program& program, const Checklist& checklist, Expander& expander)
    : program_(program),
      checklist_(checklist),
      expander_(expander),
      tally_(program),
      has_step_properties_(!checklist.on_every_step.empty()) {}

void SafetyMonitor::examine(Step step) {
  if (may_be_quiescent_ && prevents_quiescence(program_, step, state_)) {
    may_be_quiescent_ = false;
  }
  if (step.end() == StepEnd::Cut) {
    ++tally_.cuts[step.site()];
  } else if (step.end() == StepEnd::Failed) {
    record(tally_.error, step, 0);
  } else {
    check(checklist_.on_every_step, step);
  }
}

void SafetyMonitor::check(const std::vector<Checklist::Entry>& entries, std::optional<Step> step) {
  const ir::Word* judged = step ? step->successor() : state_;
  for (const Checklist::Entry& entry : entries) {
    for (std::size_t binding = 0; binding < entry.binding_count; ++binding) {
      const std::span arguments(entry.arguments.data() + binding * entry.parameter_count,
                                entry.parameter_count);
      const Truth truth = expander_.evaluate(entry.condition, arguments, judged, state_);
      if (truth == Truth::True && entry.wants_witness) {
        tally_.witnessed[entry.property][binding] = true;
      } else if (truth == Truth::False && !entry.wants_witness && !entry.may_be_false) {
        record(tally_.violations[entry.property], step, binding);
      } else if (truth == Truth::Failed) {
        record(tally_.error, step, 0);
      }
    }
  }
}

void SafetyMonitor::record(std::optional<ViolationSite>& best, std::optional<Step> step,
                           std::size_t binding) {
  if (!beats(depth_ + (step ? 1 : 0), depth_, state_, best)) {
    return;
  }
  const std::size_t words = program_.state_words();
  ViolationSite violation{.depth = depth_, .state = ir::Bits(state_, state_ + words), .binding = binding};
  if (step) {
    violation.instance = step->instance();
    if (step->end() != StepEnd::Failed) {
      violation.successor.assign(step->successor(), step->successor() + words);
    }
  }
  best = std::move(violation);
  found_violation_ = true;
}

}  // namespace trawl::checker
