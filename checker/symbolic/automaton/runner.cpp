// The interpreter asks its host about each symbolic condition. If both answers are possible, the runner makes
// it a choice, and narrows the path's guard to the answer that it gives.
#include "checker/symbolic/automaton/runner.h"

#include <algorithm>
#include <array>
#include <cassert>

#include "model/interpreter/outcomes.h"

namespace trawl::checker::symbolic {

using model::End;
using model::TimerStart;

namespace {

model::Outcome unless_interrupted(const model::Outcome& outcome) {
  if (outcome.end == End::Interrupted) {
    throw Stopped();
  }
  return outcome;
}

}  // namespace

Runner::Runner(const ir::Program& program, Constraints& constraints, const std::atomic<bool>* stop)
    : program_(program), constraints_(constraints), interpreter_(program, stop) {
  interpreter_.set_host(this);
}

template <class Run>
void Runner::for_each_path(const Constraint* within, const Run& run) {
  choices_.reset();
  do {
    guard_ = within;
    started_.clear();
    insertions_.clear();
    run();
  } while (choices_.advance());
}

const std::vector<Answer>& Runner::evaluate(ir::FunctionId function, std::span<const std::int64_t> arguments,
                                            const Constraint* within, const ir::Word* state,
                                            const ir::Word* old_state) {
  answers_.clear();
  for_each_path(within, [&] {
    interpreter_.forget_premises();
    const auto outcome = unless_interrupted(interpreter_.evaluate(function, arguments, state, old_state));
    Answer& answer = answers_.emplace_back(Answer{guard_, Truth::Failed});
    if (outcome.end == End::Done) {
      answer.truth = outcome.value != 0 ? Truth::True : Truth::False;
    }
    answer.premises = premises_held();
  });
  return answers_;
}

const std::vector<Branch>& Runner::step(ir::InstanceId instance, const Constraint* within,
                                        const ir::Word* state) {
  const ir::Action& action = program_.action_of(instance);
  const ir::Arguments& arguments = program_.instances[instance].arguments;
  branches_.clear();
  enabled_.clear();
  for_each_path(within, [&] {
    const auto outcome = unless_interrupted(interpreter_.evaluate(action.guard, arguments, state));
    if (outcome.end == End::Done) {
      enabled_.push_back(guard_);
    } else if (outcome.end != End::Dropped) {
      branches_.push_back({outcome, guard_});
    }
  });
  for (const Constraint* enabled : enabled_) {
    run_body(action.body, arguments, enabled, state, action.span, false);
  }
  return branches_;
}

const std::vector<Branch>& Runner::initialise(const Constraint* within) {
  branches_.clear();
  run_body(program_.init, {}, within, program_.blank_state.data(), program_.init_span, true);
  return branches_;
}

void Runner::run_body(ir::FunctionId function, std::span<const std::int64_t> arguments,
                      const Constraint* within, const ir::Word* state, const Span& span, bool keeps_dropped) {
  model::OutcomeCount outcomes(span);
  for_each_path(within, [&] {
    outcomes.add();
    interpreter_.forget_premises();
    state_.assign(state, state + program_.state_words());
    const auto outcome = unless_interrupted(interpreter_.run(function, arguments, state_.data(), choices_));
    if (outcome.end == End::Dropped && !keeps_dropped) {
      return;
    }
    Branch& branch = branches_.emplace_back(Branch{outcome, guard_});
    if (outcome.end == End::Done) {
      branch.state = state_;
      branch.premises = premises_held();
      collect_starts(branch);
    }
    if (records_) {
      const auto places = translate_choices(branch.choices);
      for (const Started& started : started_) {
        branch.duration_choices.push_back(places[started.insertion]);
      }
    }
  });
}

std::vector<std::uint32_t> Runner::premises_held() const {
  std::vector<std::uint32_t> premises;
  for (std::uint32_t premise = 0; premise < program_.premises.size(); ++premise) {
    if (interpreter_.premises_held()[premise] != 0) {
      premises.push_back(premise);
    }
  }
  return premises;
}

void Runner::collect_starts(Branch& branch) {
  std::erase_if(started_,
                [&](const Started& started) { return !runs(program_, started.start.timer, state_); });
  std::ranges::sort(started_, {}, [](const Started& started) { return started.start.timer; });
  for (const Started& started : started_) {
    branch.starts.push_back(started.start);
  }
}

/// Takes out the host's forks and puts in the durations. Returns where each insertion's duration went.
std::vector<std::optional<std::size_t>> Runner::translate_choices(ir::Arguments& choices) const {
  const ir::Arguments made = choices_.values();
  std::vector<std::optional<std::size_t>> places;
  std::size_t next = 0;
  for (const Insertion& insertion : insertions_) {
    while (next < insertion.position) {
      choices.push_back(made[next++]);
    }
    next += insertion.forked ? 1 : 0;
    places.emplace_back();
    if (insertion.duration) {
      places.back() = choices.size();
      choices.push_back(*insertion.duration);
    }
  }
  choices.insert(choices.end(), made.begin() + static_cast<std::ptrdiff_t>(next), made.end());
  return places;
}

std::size_t Runner::fork(std::size_t option_count) {
  insertions_.push_back({choices_.taken(), option_count > 1});
  if (option_count == 1) {
    return 0;
  }
  return static_cast<std::size_t>(choices_.take(0, static_cast<std::int64_t>(option_count) - 1));
}

bool Runner::decide(model::LinearForm form) {
  const Term atom = Term::of_form(form);
  const Constraint* if_true = constraints_.restrict(guard_, atom);
  if (if_true == nullptr || if_true == guard_) {
    return if_true != nullptr;
  }
  const bool answer = fork(2) == 0;
  guard_ = answer ? if_true : constraints_.restrict(guard_, negation(atom));
  return answer;
}

TimerStart Runner::start_timer(std::size_t offset, model::LinearForm lo_form, model::LinearForm hi_form) {
  const bool is_range = !hi_form.empty();
  const Term lo = Term::of_form(lo_form);
  const Term hi = is_range ? Term::of_form(hi_form) : lo;

  // A range may have several kinds of outcome for one assignment, so these guards can overlap.
  struct Option {
    TimerStart start;
    const Constraint* guard;
  };
  const Constraint* not_empty = constraints_.restrict(guard_, at_most(lo, hi));
  std::array options{Option{TimerStart::Negative, constraints_.restrict(not_empty, less_than(lo, {0}))},
                     Option{TimerStart::Expired,
                            constraints_.restrict(constraints_.restrict(not_empty, at_most(lo, {0})), hi)},
                     Option{TimerStart::Running, constraints_.restrict(not_empty, less_than({0}, hi))},
                     Option{TimerStart::EmptyRange, constraints_.restrict(guard_, less_than(hi, lo))}};
  const auto impossible = std::ranges::remove(options, nullptr, &Option::guard);
  const Option chosen = options[fork(options.size() - impossible.size())];
  guard_ = chosen.guard;

  if (records_ && is_range && chosen.start != TimerStart::EmptyRange) {
    const std::int64_t least = narrowed(lo.at(guard_->sample));
    const std::int64_t shortest = chosen.start == TimerStart::Running ? std::max<std::int64_t>(least, 1) : 0;
    insertions_.back().duration = chosen.start == TimerStart::Negative ? least : shortest;
  }
  const auto timer =
      static_cast<TimerId>(std::ranges::lower_bound(program_.timers, offset) - program_.timers.begin());
  assert(program_.timers.at(timer) == offset);
  std::erase_if(started_, [&](const Started& earlier) { return earlier.start.timer == timer; });
  if (chosen.start == TimerStart::Running) {
    started_.push_back({{timer, lo, hi}, insertions_.size() - 1});
  }
  return chosen.start;
}

}  // namespace trawl::checker::symbolic
