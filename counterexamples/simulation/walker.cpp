// Each step draws an instance that can change the state, and then one of its outcomes. Each run draws how
// rare faults, optional actions and the passing of time are in it. Otherwise every budget would be spent in
// the first few steps, and a long stretch of work would never fit in one moment.
#include "counterexamples/simulation/walker.h"

#include <algorithm>

#include "model/interpreter/initial_state.h"

namespace trawl::counterexamples {
namespace {

using model::End;

/// A step with more paths than this is sampled rather than listed.
constexpr std::size_t most_listed = 64;
constexpr std::size_t samples = 4;
constexpr std::uint64_t rarity_levels = 7;

}  // namespace

RandomWalker::RandomWalker(const ir::Program& program, const std::atomic<bool>* stop)
    : program_(program), stop_(stop), stepper_(program, stop) {
  for (const ir::Property& property : program.properties) {
    monitors_.emplace_back(stepper_, &property);
  }
  monitors_.emplace_back(stepper_, nullptr);
  for (ir::InstanceId instance = 0; instance < program.instances.size(); ++instance) {
    const ir::ActionRole role = program.action_of(instance).role;
    if (role != ir::ActionRole::FairOutcome && role != ir::ActionRole::Urgency) {
      movers_.push_back(role == ir::ActionRole::Clock ? ir::time_passes : instance);
    }
  }
}

Walk RandomWalker::walk(std::uint64_t seed, std::uint64_t most_steps, bool keep_going) {
  random_.seed(seed);
  order_ = movers_;
  for (std::uint64_t* rarity : {&fault_rarity_, &time_rarity_, &optional_rarity_}) {
    *rarity = std::uint64_t{1} << below(rarity_levels);
  }
  calm_from_.reset();
  if (std::ranges::any_of(program_.properties, &ir::Property::is_stops) && below(2) == 0) {
    calm_from_ = below(1 + (most_steps >> (1 + below(rarity_levels))));
  }
  has_failed_ = false;
  walk_ = {};
  walk_.violations.resize(monitors_.size());
  std::ranges::for_each(monitors_, &RunMonitor::restart);
  const auto is_over = [&] {
    const bool is_violated =
        std::ranges::any_of(walk_.violations, [](const auto& each) { return each.has_value(); });
    return has_failed_ || (is_violated && !keep_going) || walk_.path.moves.size() >= most_steps || *stop_;
  };
  for (bool moves = start(); moves && !is_over();) {
    moves = step();
  }
  return std::move(walk_);
}

RandomWalker::Draw RandomWalker::run(ir::InstanceId instance, model::Choices& choices) {
  Draw draw{.state = state_};
  draw.outcome = instance == init ? stepper_.interpreter().run(program_.init, {}, draw.state.data(), choices)
                                  : stepper_.step(instance, draw.state, choices);
  draw.choices = choices.values();
  return draw;
}

/// The highest value that the last of these choices may have. A script's value that is out of range is
/// replaced with the lowest, which is all that a bisection needs.
std::int64_t RandomWalker::highest_choice(ir::InstanceId instance, ir::Arguments choices) {
  constexpr std::int64_t longest_stride = std::int64_t{1} << 61;
  std::int64_t highest = choices.back();
  bool is_growing = true;
  for (std::int64_t stride = 1; stride > 0; stride = is_growing ? stride * 2 : stride / 2) {
    bool is_offered = !__builtin_add_overflow(highest, stride, &choices.back());
    model::Choices script(choices);
    is_offered = is_offered && run(instance, script).choices.at(choices.size() - 1) == choices.back();
    highest = is_offered ? choices.back() : highest;
    is_growing = is_growing && is_offered && stride < longest_stride;
  }
  return highest;
}

RandomWalker::Draw RandomWalker::draw_among_many(ir::InstanceId instance) {
  ir::Arguments chosen;
  while (true) {
    model::Choices script(chosen);
    Draw draw = run(instance, script);
    if (draw.choices.size() <= chosen.size() || *stop_) {
      return draw;
    }
    const std::int64_t first = draw.choices[chosen.size()];
    chosen.push_back(first);
    const auto span =
        static_cast<std::uint64_t>(highest_choice(instance, chosen)) - static_cast<std::uint64_t>(first);
    chosen.back() = static_cast<std::int64_t>(static_cast<std::uint64_t>(first) + below(span + 1));
  }
}

/// The outcomes to draw from: all that are not dropped or, of very many, a few.
std::vector<RandomWalker::Draw> RandomWalker::draws(ir::InstanceId instance) {
  std::vector<Draw> found;
  const auto keep = [](std::vector<Draw>& draws, Draw draw) {
    if (draw.outcome.end != End::Dropped && draw.outcome.end != End::Interrupted) {
      draws.push_back(std::move(draw));
    }
  };
  model::Choices choices;
  bool has_more = true;
  while (has_more && found.size() < most_listed && !*stop_) {
    keep(found, run(instance, choices));
    has_more = choices.advance();
  }
  std::vector<Draw> sampled;
  for (std::size_t attempt = 0; has_more && attempt < samples && sampled.empty(); ++attempt) {
    keep(sampled, draw_among_many(instance));
  }
  return sampled.empty() ? found : sampled;
}

bool RandomWalker::start() {
  state_ = program_.blank_state;
  std::vector<Draw> starts = draws(init);
  if (starts.empty()) {
    if (!*stop_) {
      model::reject_missing_initial_state(program_);
    }
    return false;
  }
  Draw& draw = starts[below(starts.size())];
  walk_.path.init_choices = draw.choices;
  if (draw.outcome.end == End::Cut) {
    ++walk_.cuts[draw.outcome.site];
  } else if (draw.outcome.end == End::Failed) {
    record_error();
  } else {
    model::require_assigned(program_, draw.state.data());
    state_ = std::move(draw.state);
    walk_.states.push_back(state_);
    observe(nullptr);
  }
  return draw.outcome.end == End::Done;
}

bool RandomWalker::step() {
  const bool wants_fault = below(fault_rarity_) == 0;
  const bool wants_time = below(time_rarity_) == 0;
  const bool wants_optional = below(optional_rarity_) == 0;
  for (const bool is_last_resort : {false, true}) {
    for (std::size_t tried = 0; tried < order_.size(); ++tried) {
      std::swap(order_[tried], order_[tried + below(order_.size() - tried)]);
      const ir::InstanceId mover = order_[tried];
      const bool is_time = mover == ir::time_passes;
      const bool is_wanted =
          is_last_resort || (is_time ? wants_time : wants_optional || !is_outside_event(mover));
      if (is_wanted && (is_time ? try_time() : try_instance(mover, is_last_resort || wants_fault))) {
        return true;
      }
    }
  }
  return false;
}

bool RandomWalker::is_outside_event(ir::InstanceId instance) const {
  return program_.action_of(instance).role == ir::ActionRole::Declared &&
         program_.starts_optional(instance, state_.data());
}

bool RandomWalker::has_stopped(ir::InstanceId instance) const {
  const ir::Action& action = program_.action_of(instance);
  return calm_from_ && walk_.path.moves.size() >= *calm_from_ && action.is_optional &&
         (action.may_never_finish || is_outside_event(instance));
}

bool RandomWalker::try_instance(ir::InstanceId instance, bool may_inject) {
  const ir::Arguments& arguments = program_.instances[instance].arguments;
  if (has_stopped(instance) ||
      stepper_.interpreter().evaluate(program_.action_of(instance).guard, arguments, state_.data()).end ==
          End::Dropped) {
    return false;
  }
  std::vector<Draw> left = draws(instance);
  while (!left.empty()) {
    std::swap(left[below(left.size())], left.back());
    Draw draw = std::move(left.back());
    left.pop_back();
    if (draw.outcome.injected && !may_inject) {
      continue;
    }
    if (draw.outcome.end == End::Cut) {
      ++walk_.cuts[draw.outcome.site];
    } else if (draw.outcome.end == End::Failed) {
      walk_.path.moves.push_back({instance, std::move(draw.choices)});
      record_error();
      return true;
    } else if (draw.state != state_) {
      take({instance, std::move(draw.choices)}, std::move(draw.state));
      return true;
    } else {
      // The step changes nothing, but `step` properties must still be judged on it.
      take({instance, std::move(draw.choices)}, std::move(draw.state));
      walk_.path.moves.pop_back();
      walk_.states.pop_back();
    }
  }
  return false;
}

bool RandomWalker::try_time() {
  if (!stepper_.time_can_pass(state_)) {
    return false;
  }
  const std::int64_t to_expiry = stepper_.time_to_expiry(state_);
  std::int64_t left =
      below(2) == 0 ? to_expiry : 1 + static_cast<std::int64_t>(below(static_cast<std::uint64_t>(to_expiry)));
  while (left > 0) {
    const std::int64_t units = units_at_once(stepper_, state_, left);
    if (units == 0) {
      break;
    }
    Bits later = state_;
    stepper_.pass_time(later, units);
    take({.instance = ir::time_passes, .units = units}, std::move(later));
    left -= units;
  }
  return true;
}

void RandomWalker::take(ir::Move move, Bits state) {
  walk_.path.moves.push_back(std::move(move));
  std::swap(state_, state);
  walk_.states.push_back(state_);
  observe(&state);
}

void RandomWalker::observe(const Bits* before) {
  for (std::size_t number = 0; number < monitors_.size(); ++number) {
    if (walk_.violations[number]) {
      continue;
    }
    // What an interrupted step seemed to show is not to be trusted.
    if (const std::optional<PathClaim> claim = monitors_[number].observe(state_, before); claim && !*stop_) {
      walk_.violations[number] = ending_here(walk_.path, *claim);
    }
  }
}

void RandomWalker::record_error() {
  has_failed_ = true;
  if (!walk_.violations.back()) {
    walk_.violations.back() = {walk_.path, {}};
  }
}

}  // namespace trawl::counterexamples
