// Starting from one seed case, adds every case that could interfere with a member or enable one, until
// nothing is missing. Of the seeds tried, the set with the fewest state-changing cases wins.
#include "checker/partial_order/stubborn_sets.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <stdexcept>
#include <utility>

namespace trawl::checker::partial_order {
namespace {

/// When choosing what keeps a case from applying, a case that moves now counts as this many others.
constexpr std::size_t cost_of_mover = 1000;

std::size_t count_ones(model::Word word) {
  return word == 0 ? 0 : static_cast<std::size_t>(std::popcount(word));
}

std::optional<std::size_t> take_first(BitSet& set) {
  model::Bits& words = set.words();
  for (std::size_t index = 0; index < words.size(); ++index) {
    if (words[index] != 0) {
      const auto bit = static_cast<std::size_t>(std::countr_zero(words[index]));
      words[index] &= words[index] - 1;
      return index * model::word_bits + bit;
    }
  }
  return std::nullopt;
}

}  // namespace

StubbornSets::StubbornSets(const ir::Program& program, const Dependence& dependence,
                           const std::atomic<bool>* stop, IsNew is_new)
    : program_(program),
      dependence_(dependence),
      is_new_(std::move(is_new)),
      interpreter_(program, stop),
      keeps_quiescent_states_(
          std::ranges::count(program.properties, ir::PropertyKind::Final, &ir::Property::kind) != 0),
      place_of_(dependence.cases.size()),
      case_of_(program.instances.size()),
      active_(dependence.cases.size()),
      movers_(active_),
      tried_(active_),
      best_(active_),
      members_(active_),
      pending_idle_(active_),
      changes_(program.state_bits) {}

bool StubbornSets::find(const ir::Word* state, Steps steps) {
  state_ = state;
  note_steps(steps);
  const std::size_t all_movers = movers_.count_in(0, dependence_.cases.size());
  std::size_t fewest = all_movers;
  tried_.clear();
  for (std::size_t place = 0; place < active_count_ && fewest > 1; ++place) {
    const Active& seed = actives_[place];
    if (!movers_.contains(seed.case_number)) {
      continue;
    }
    if (close(seed.case_number, fewest - 1)) {
      if (!can_be_seed(seed)) {
        continue;
      }
      fewest = mover_count_;
      best_ = members_;
    }
    tried_.add(seed.case_number);
  }
  return fewest < all_movers;
}

void StubbornSets::note_steps(Steps steps) {
  active_count_ = 0;
  active_.clear();
  movers_.clear();
  urgent_.clear();
  std::optional<ir::InstanceId> last;
  for (const Step step : steps) {
    if (step.end() == StepEnd::Unchanged) {
      continue;
    }
    const ir::InstanceId instance = step.instance();
    if (instance != last) {
      last = instance;
      case_of_[instance] = applying_case(instance);
      place_of_[case_of_[instance]] = active_count_;
      active_.add(case_of_[instance]);
      actives_.resize(std::max(actives_.size(), ++active_count_));
      Active& active = actives_[active_count_ - 1];
      active.case_number = case_of_[instance];
      active.steps.clear();
      active.has_needs = false;
    }
    actives_[active_count_ - 1].steps.push_back(step);
    if (step.end() == StepEnd::Changed) {
      movers_.add(case_of_[instance]);
    }
    if (step.makes_ready() && program_.action_of(instance).is_urgent) {
      urgent_.push_back(case_of_[instance]);
    }
  }
}

std::size_t StubbornSets::applying_case(ir::InstanceId instance) const {
  const std::vector<std::size_t>& first = dependence_.first_case;
  for (std::size_t number = first[instance]; number < first[instance + 1]; ++number) {
    if (dependence_.cases[number].applies_in(state_)) {
      return number;
    }
  }
  throw std::logic_error("no case covers a step of " + program_.action_of(instance).full_name());
}

bool StubbornSets::can_be_seed(const Active& active) const {
  // No run outside the set can then end in a quiescent state, since this step stays ready along it.
  const auto is_owed = [&](Step step) { return prevents_quiescence(program_, step, state_); };
  // The cycle proviso: what is put off is put off to a deeper level, and so not for ever.
  const auto goes_deeper = [&](Step step) {
    return step.end() == StepEnd::Changed && is_new_(step.successor());
  };
  return (!keeps_quiescent_states_ || std::ranges::any_of(active.steps, is_owed)) &&
         std::ranges::any_of(active.steps, goes_deeper);
}

/// Gives up at more than `most_movers`, or on meeting an earlier seed, whose own set was no better.
bool StubbornSets::close(std::size_t seed, std::size_t most_movers) {
  members_.clear();
  pending_active_.clear();
  pending_idle_.clear();
  mover_count_ = 0;
  meets_tried_ = false;
  add(seed);
  while (mover_count_ <= most_movers && !meets_tried_) {
    // Active cases go first: they leave no choice, and most attempts end among them.
    if (!pending_active_.empty()) {
      const std::size_t number = pending_active_.back();
      pending_active_.pop_back();
      // These need nothing more: none can apply until one of its rivals has run.
      const BitSet& excluded = dependence_.relations[number].excluded;
      members_.add_all(excluded);
      pending_idle_.remove_all(excluded);
      add(needs_of(actives_[place_of_[number]]));
    } else if (const std::optional<std::size_t> number = take_first(pending_idle_)) {
      keep_idle(*number);
    } else {
      return true;
    }
  }
  return false;
}

void StubbornSets::add(const BitSet& cases) {
  for (std::size_t index = 0; index < cases.words().size(); ++index) {
    const model::Word added = cases.words()[index] & ~members_.words()[index];
    const model::Word active = added & active_.words()[index];
    members_.words()[index] |= added & ~active;
    pending_idle_.words()[index] |= added & ~active;
    for (model::Word rest = active; rest != 0; rest &= rest - 1) {
      add(index * model::word_bits + static_cast<std::size_t>(std::countr_zero(rest)));
    }
  }
}

/// For an active case that is no member yet.
void StubbornSets::add(std::size_t number) {
  members_.add(number);
  pending_active_.push_back(number);
  mover_count_ += movers_.contains(number) ? 1 : 0;
  meets_tried_ = meets_tried_ || tried_.contains(number);
}

const BitSet& StubbornSets::needs_of(Active& active) {
  if (!active.has_needs) {
    const Dependence::Relations& relations = dependence_.relations[active.case_number];
    active.needs = relations.rivals;
    for (const Step step : active.steps) {
      if (step.end() == StepEnd::Changed) {
        add_conflicts(active, step.successor());
      }
    }
    active.has_needs = true;
  }
  return active.needs;
}

void StubbornSets::add_conflicts(Active& active, const ir::Word* successor) {
  const Dependence::Relations& relations = dependence_.relations[active.case_number];
  const BitSet& foreseen = dependence_.cases[active.case_number].footprint.writes;
  for (std::size_t index = 0; index < changes_.words().size(); ++index) {
    changes_.words()[index] = state_[index] ^ successor[index];
    if ((changes_.words()[index] & ~foreseen.words()[index]) != 0) {
      const ir::InstanceId instance = dependence_.cases[active.case_number].instance;
      throw std::logic_error(program_.action_of(instance).full_name() + " wrote outside its footprint");
    }
  }
  changes_.for_each([&](std::size_t bit) { active.needs.add_all(dependence_.readers[bit]); });
  for (const std::size_t number : relations.observers) {
    const Dependence::Observer& observer = dependence_.observers[number];
    if (is_visible(observer, relations.bits, successor)) {
      active.needs.add_all(observer.visible);
    }
  }
}

/// `frozen` are the bits that no run outside the set can change.
bool StubbornSets::is_visible(const Dependence::Observer& observer, const BitSet& frozen,
                              const ir::Word* successor) const {
  return changes_.meets(observer.reads) || std::ranges::any_of(observer.probes, [&](const Probe& probe) {
           const std::int64_t before = probe.field.code_in(state_);
           const std::int64_t after = probe.field.code_in(successor);
           return before != after &&
                  (probe.truth_for(Values::only(before)) != probe.truth_for(Values::only(after)) ||
                   frozen.count_in(probe.field.offset, probe.field.width) != probe.field.width);
         });
}

/// Adds cases of which one must run before this one can do anything that it does not do now.
void StubbornSets::keep_idle(std::size_t number) {
  if (const BitSet* enablers = cheapest_enablers(number)) {
    add(*enablers);
    return;
  }
  const InstanceCase& idle = dependence_.cases[number];
  if (!urgent_.empty() && program_.action_of(idle.instance).role == ir::ActionRole::Clock) {
    if (std::ranges::none_of(urgent_, [&](std::size_t urgent) { return members_.contains(urgent); })) {
      add(urgent_.front());
    }
    return;
  }
  const Dependence::Relations& relations = dependence_.relations[number];
  const bool guard_decides =
      idle.footprint.guard_may_drop && cost_of(relations.wakers) != 0 && guard_drops(idle.instance);
  add(guard_decides ? relations.guard_wakers : relations.wakers);
}

/// Null if the case applies. Else some field must leave its present code and reach the one that is tested
/// for, and the cases that can do either will serve.
const BitSet* StubbornSets::cheapest_enablers(std::size_t number) const {
  const std::vector<Test>& tests = dependence_.cases[number].tests;
  const BitSet* cheapest = nullptr;
  std::size_t least_cost = std::numeric_limits<std::size_t>::max();
  for (std::size_t position = 0; position < tests.size(); ++position) {
    const auto present = static_cast<std::size_t>(tests[position].field.code_in(state_));
    const auto wanted = static_cast<std::size_t>(tests[position].code);
    if (present == wanted) {
      continue;
    }
    const auto& movers = dependence_.movers[dependence_.relations[number].tested_fields[position]];
    for (const BitSet* enablers : {&movers.at(present).from, &movers[wanted].to}) {
      const std::size_t cost = cost_of(*enablers);
      if (cost == 0) {
        return enablers;
      }
      if (cost < least_cost) {
        least_cost = cost;
        cheapest = enablers;
      }
    }
  }
  return cheapest;
}

std::size_t StubbornSets::cost_of(const BitSet& cases) const {
  std::size_t cost = 0;
  for (std::size_t index = 0; index < cases.words().size(); ++index) {
    const model::Word added = cases.words()[index] & ~members_.words()[index];
    cost += count_ones(added) + cost_of_mover * count_ones(added & movers_.words()[index]);
  }
  return cost;
}

bool StubbornSets::guard_drops(ir::InstanceId instance) {
  const ir::Arguments& arguments = program_.instances[instance].arguments;
  return interpreter_.evaluate(program_.action_of(instance).guard, arguments, state_).end ==
         model::End::Dropped;
}

}  // namespace trawl::checker::partial_order
