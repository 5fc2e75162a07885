// Runs every instance and property at a location, over all assignments at once, and records each path with
// the constraint under which it is taken.
#include "checker/symbolic/automaton/automaton.h"

#include <tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <numeric>

#include "checker/symbolic/automaton/domain.h"
#include "checker/symmetry/canonicaliser.h"
#include "model/interpreter/initial_state.h"
#include "support/diagnostic.h"

namespace trawl::checker::symbolic {

using ir::PropertyKind;
using model::Bits;
using model::End;

/// One thread's means of working out what happens at a location.
class Automaton::Builder {
 public:
  explicit Builder(Automaton* automaton)
      : automaton_(*automaton),
        program_(automaton->context_.program),
        constraints_(automaton->context_.constraints),
        hull_(automaton->hull_),
        runner_(program_, constraints_, automaton->context_.watchdog.flag()),
        canonicaliser_(automaton->symmetry_),
        no_effect_(automaton->context_.zones.intern({hull_})) {}

  Runner& runner() { return runner_; }

  Behaviour beginning() {
    Behaviour built;
    Union begun;
    std::vector<Branch> dropped;
    for (const Constraint* piece : automaton_.context_.domain) {
      for (const Branch& branch : runner_.initialise(piece)) {
        if (branch.outcome.end == End::Dropped) {
          dropped.push_back(branch);
          continue;
        }
        constraints_.add(begun, branch.guard);
        if (branch.outcome.end == End::Done) {
          model::require_assigned(program_, branch.state.data());
          for (const std::uint32_t premise : branch.premises) {
            automaton_.held_[premise] = true;
          }
          built.edges.push_back(edge_to(branch.state, initialisation, {branch.guard, {}, branch.starts}));
          built.edges.back().marks = branch.outcome.marks;
        } else {
          built.remarks.push_back(remark_on_early_end(initialisation, branch));
        }
      }
    }
    require_initial_states(begun, dropped);
    return built;
  }

  Behaviour behaviour(const Bits& state) {
    // Built in place and copied out, so that the copy has no spare room.
    built_.edges.clear();
    built_.remarks.clear();
    built_.readiness.clear();
    running_ = running_timers(state);
    judge_state(state);
    for (ir::InstanceId instance = 0; instance < program_.instances.size(); ++instance) {
      add_steps(instance, state);
    }
    if (running_.empty()) {
      judge_quiescence(state);
    }
    if (!automaton_.for_fairness_) {
      std::erase_if(built_.readiness, [](const Readiness& readiness) { return !readiness.is_urgent; });
    }
    return built_;
  }

  Passage passage(const Bits& state, const Timers& expiring) {
    Bits after = state;
    for (const TimerId timer : expiring) {
      model::write_bits(after.data(), program_.timers[timer], timer_bits(), model::timer_expired);
    }
    built_.remarks.clear();
    judge_step(ir::time_passes, hull_, state, after);
    return {edge_to(after, ir::time_passes, {hull_, expiring}), built_.remarks};
  }

 private:
  [[nodiscard]] std::size_t timer_bits() const { return program_.types->timer()->bits; }

  [[nodiscard]] Timers running_timers(const Bits& state) const {
    Timers running;
    for (TimerId timer = 0; timer < program_.timers.size(); ++timer) {
      if (runs(program_, timer, state)) {
        running.push_back(timer);
      }
    }
    return running;
  }

  void require_initial_states(const Union& begun, const std::vector<Branch>& dropped) {
    if (begun.empty()) {
      model::reject_missing_initial_state(program_);
    }
    const Union missing = constraints_.subtract(automaton_.context_.domain, begun);
    if (missing.empty()) {
      return;
    }
    const Assignment values = constraints_.smallest(missing);
    const auto culprit =
        std::ranges::find_if(dropped, [&](const Branch& branch) { return branch.guard->contains(values); });
    throw InputError({program_.sites[culprit->outcome.site].span,
                      "the model has no initial state when " + describe(program_, values),
                      "rule such values out with 'assume'"});
  }

  Transition edge_to(Bits state, ir::InstanceId instance, Effect effect) {
    const Symmetry& symmetry = automaton_.symmetry_;
    if (!symmetry.is_trivial()) {
      const Timers running = running_timers(state);
      canonicaliser_.canonicalise(state.data(), permutation_);
      for (const TimerId timer : running) {
        const TimerId renamed = renamed_timer(program_, symmetry, permutation_, timer);
        if (renamed != timer && effect.renaming.empty()) {
          effect.renaming.resize(program_.timers.size());
          std::iota(effect.renaming.begin(), effect.renaming.end(), 0);
        }
        if (renamed != timer) {
          effect.renaming[timer] = renamed;
        }
      }
    }
    return {
        .instance = instance,
        .effect = effect == *no_effect_ ? no_effect_ : automaton_.context_.zones.intern(std::move(effect)),
        .target = automaton_.locations_.intern({std::move(state)})};
  }

  static Remark remark_on_early_end(ir::InstanceId instance, const Branch& branch) {
    return {.kind = branch.outcome.end == End::Cut ? RemarkKind::Cut : RemarkKind::Error,
            .subject = branch.outcome.site,
            .instance = instance,
            .where = branch.guard};
  }

  void add_steps(ir::InstanceId instance, const Bits& state) {
    const std::vector<Branch>& branches = runner_.step(instance, hull_, state.data());
    for (const Branch& branch : branches) {
      if (branch.outcome.end != End::Done) {
        built_.remarks.push_back(remark_on_early_end(instance, branch));
        built_.remarks.back().is_disturbance = is_disturbance(instance, branch, state);
        continue;
      }
      note({.kind = RemarkKind::ActionRan,
            .subject = program_.instances[instance].action,
            .where = branch.guard});
      for (const std::uint32_t premise : branch.premises) {
        note({.kind = RemarkKind::PremiseHeld, .subject = premise, .where = branch.guard});
      }
      judge_step(instance, branch.guard, state, branch.state);
      add_edge(instance, branch, state);
    }
    if (!branches.empty()) {
      add_readiness(instance, branches, state);
    }
  }

  void add_edge(ir::InstanceId instance, const Branch& branch, const Bits& state) {
    const bool same_location = branch.state == state;
    if (same_location && branch.starts.empty()) {
      return;
    }
    Effect effect{.guard = branch.guard, .starts = branch.starts};
    for (const TimerId timer : running_) {
      if (!runs(program_, timer, branch.state)) {
        effect.ends.push_back(timer);
      }
    }
    built_.edges.push_back(edge_to(branch.state, instance, std::move(effect)));
    built_.edges.back().only_restarts = same_location;
    built_.edges.back().marks = branch.outcome.marks;
    built_.edges.back().is_disturbance = is_disturbance(instance, branch, state);
  }

  [[nodiscard]] bool is_disturbance(ir::InstanceId instance, const Branch& branch, const Bits& state) const {
    return branch.outcome.injected || program_.starts_optional(instance, state.data());
  }

  void add_readiness(ir::InstanceId instance, const std::vector<Branch>& branches, const Bits& state) {
    const ir::Action& action = program_.action_of(instance);
    const bool unfinished = !action.is_user && program_.pause_of(instance, state.data()) != 0;
    if (action.is_optional && !unfinished && !action.is_urgent) {
      return;
    }
    const std::size_t first = built_.readiness.size();
    for (const bool ends_early : {false, true}) {
      for (const Branch& branch : branches) {
        if (branch.outcome.injected || (branch.outcome.end != End::Done) != ends_early) {
          continue;
        }
        const Readiness readiness{{instance, ends_early, unfinished}, action.is_urgent, branch.guard};
        if (!ends_early && branch.state == state) {
          add_readiness_by_restarts(readiness, branch.starts);
          continue;
        }
        if (!ends_early && branch.guard == hull_) {
          built_.readiness.resize(first);
          built_.readiness.push_back(readiness);
          return;
        }
        built_.readiness.push_back(readiness);
      }
    }
  }

  /// A step that only restarts timers makes its instance ready unless they have those values already. A range
  /// of two or more durations always offers a new value.
  void add_readiness_by_restarts(Readiness readiness, const std::vector<Restart>& starts) {
    std::vector<UnitsLeft> marks;
    for (const Restart& start : starts) {
      const Constraint* several = readiness.where;
      several = constraints_.restrict(several, less_than(start.lo, start.hi));
      several = constraints_.restrict(several, less_than({1}, start.hi));
      if (several != nullptr) {
        built_.readiness.push_back({readiness.ready, readiness.is_urgent, several});
      }
      if (several == readiness.where) {
        return;
      }
      marks.push_back({start.timer, start.hi});
    }
    if (!marks.empty()) {
      readiness.unchanged_at = std::move(marks);
      built_.readiness.push_back(std::move(readiness));
    }
  }

  void judge_state(const Bits& state) {
    for (std::uint32_t property = 0; property < program_.properties.size(); ++property) {
      const PropertyKind kind = program_.properties[property].kind;
      if (kind != PropertyKind::Step && kind != PropertyKind::Final) {
        judge(property, no_instance, hull_, state.data(), nullptr);
      }
    }
  }

  void judge_step(ir::InstanceId instance, const Constraint* within, const Bits& before, const Bits& after) {
    for (std::uint32_t property = 0; property < program_.properties.size(); ++property) {
      if (program_.properties[property].kind == PropertyKind::Step) {
        judge(property, instance, within, after.data(), before.data());
      }
    }
  }

  void judge_quiescence(const Bits& state) {
    if (std::ranges::count(program_.properties, PropertyKind::Final, &ir::Property::kind) == 0) {
      return;
    }
    Union quiescent{hull_};
    for (const Readiness& readiness : built_.readiness) {
      if (readiness.ready.unfinished || !program_.action_of(readiness.ready.instance).is_optional) {
        quiescent = constraints_.subtract(std::move(quiescent), {readiness.where});
      }
    }
    for (const Constraint* within : quiescent) {
      for (std::uint32_t property = 0; property < program_.properties.size(); ++property) {
        if (program_.properties[property].kind == PropertyKind::Final) {
          judge(property, no_instance, within, state.data(), nullptr);
        }
      }
    }
  }

  void judge(std::uint32_t number, ir::InstanceId instance, const Constraint* within, const ir::Word* state,
             const ir::Word* old_state) {
    const ir::Property& property = program_.properties[number];
    Remark remark{.in_property = true, .subject = number, .instance = instance};
    for (const ir::Arguments& binding : automaton_.bindings_[number]) {
      if (property.trigger) {
        remark_on(runner_.evaluate(*property.trigger, binding, within, state), property.kind, remark);
      }
      remark_on(runner_.evaluate(property.condition, binding, within, state, old_state), property.kind,
                remark);
      ++remark.binding;
    }
  }

  void remark_on(const std::vector<Answer>& answers, PropertyKind kind, Remark remark) {
    for (const Answer& answer : answers) {
      for (const std::uint32_t premise : answer.premises) {
        note({.kind = RemarkKind::PremiseHeld, .subject = premise, .where = answer.where});
      }
      remark.where = answer.where;
      if (answer.truth == Truth::Failed) {
        remark.kind = RemarkKind::Error;
      } else if (kind == PropertyKind::Reachable && answer.truth == Truth::True) {
        remark.kind = RemarkKind::Witness;
      } else if (kind != PropertyKind::Reachable && kind != PropertyKind::Progress &&
                 answer.truth == Truth::False) {
        remark.kind = RemarkKind::Violation;
      } else {
        continue;
      }
      built_.remarks.push_back(remark);
    }
  }

  /// Records that an action ran or a premise held. If it does so under every assignment, no remark is needed.
  void note(const Remark& remark) {
    std::atomic<bool>& flag = automaton_.flag_of(remark);
    if (flag.load(std::memory_order_relaxed)) {
      return;
    }
    if (remark.where == hull_) {
      flag = true;
    } else if (std::ranges::count(built_.remarks, remark) == 0) {
      built_.remarks.push_back(remark);
    }
  }

  Automaton& automaton_;
  const ir::Program& program_;
  Constraints& constraints_;
  const Constraint* hull_;
  Runner runner_;
  Canonicaliser canonicaliser_;
  const Effect* no_effect_;
  Permutation permutation_;
  Behaviour built_;
  Timers running_;
};

class Automaton::Builders : public tbb::enumerable_thread_specific<Builder> {
 public:
  using enumerable_thread_specific::enumerable_thread_specific;
};

Automaton::Automaton(const SymbolicContext& context, Symmetry symmetry, bool for_fairness)
    : context_(context),
      symmetry_(std::move(symmetry)),
      for_fairness_(for_fairness),
      hull_(context.constraints.everything()),
      ran_(context.program.actions.size()),
      held_(context.program.premises.size()),
      builders_(std::make_unique<Builders>(this)) {
  for (const Term& atom : context.domain.front()->atoms) {
    const auto implies_it = [&](const Constraint* piece) { return context.constraints.implies(piece, atom); };
    if (std::ranges::all_of(context.domain, implies_it)) {
      hull_ = context.constraints.restrict(hull_, atom);
    }
  }
  for (const ir::Property& property : context.program.properties) {
    std::vector<ir::Arguments>& bindings = bindings_.emplace_back();
    for (std::size_t number = 0; number < property.parameters.binding_count(); ++number) {
      bindings.push_back(property.parameters.binding(number));
    }
  }
}

Automaton::~Automaton() = default;

Runner& Automaton::runner() {
  return builders_->local().runner();
}

const Behaviour& Automaton::beginning() {
  return behaviours_.get({}, [&] { return builders_->local().beginning(); });
}

const Behaviour& Automaton::behaviour(const Location* location) {
  const std::atomic_ref known(location->behaviour);
  if (const Behaviour* behaviour = known.load(std::memory_order_acquire)) {
    return *behaviour;
  }
  const Behaviour& built =
      behaviours_.get({location}, [&] { return builders_->local().behaviour(location->state); });
  known.store(&built, std::memory_order_release);
  return built;
}

const Passage& Automaton::passage(const Location* location, const Timers& expiring) {
  const Effect* name = expiring.empty() ? nullptr : context_.zones.intern({hull_, expiring});
  return passages_.get({location, name},
                       [&] { return builders_->local().passage(location->state, expiring); });
}

TimerId renamed_timer(const ir::Program& program, const Symmetry& symmetry, const Permutation& permutation,
                      TimerId timer) {
  const std::size_t offset = symmetry.map_timer(permutation, program.timers[timer]);
  return static_cast<TimerId>(std::ranges::lower_bound(program.timers, offset) - program.timers.begin());
}

}  // namespace trawl::checker::symbolic
