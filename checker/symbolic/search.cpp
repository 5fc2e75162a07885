// Three passes: the safety properties as the zones are explored, then the built-in properties by location,
// then whatever needs fair cycles. A pass that gives up leaves its findings open, and keeps those before it.
#include "checker/symbolic/search.h"

#include <algorithm>
#include <new>

#include "checker/profile/census.h"
#include "checker/symbolic/automaton/domain.h"
#include "checker/symbolic/parallel.h"
#include "checker/symbolic/progress.h"
#include "checker/symbolic/regions/simplify.h"
#include "checker/symbolic/traps.h"
#include "checker/symbolic/values/undecidable.h"

namespace trawl::checker::symbolic {
namespace {

bool is_progress(const ir::Property& property) {
  return property.kind == ir::PropertyKind::Progress;
}

std::shared_ptr<const Census> census_of(const ir::Program& program, const std::deque<ZoneNode>& nodes) {
  std::vector<std::uint64_t> level_ends;
  for (const ZoneNode& node : nodes) {
    const std::uint64_t level_begin = level_ends.size() < 2 ? 0 : level_ends[level_ends.size() - 2];
    if (level_ends.empty() || (node.parent != nullptr && node.parent->number >= level_begin)) {
      level_ends.emplace_back();
    }
    level_ends.back() = node.number + 1;
  }
  return take_census(program, {level_ends, nodes.size(),
                               [&](std::uint64_t number) { return nodes[number].location->state.data(); }});
}

class SymbolicSearch {
 public:
  SymbolicSearch(const ir::Program& program, const SearchOptions& options)
      : program_(program),
        options_(options),
        keeps_going_(options.keep_going || options.regions),
        symmetry_(program, options.symmetry),
        watchdog_(options),
        constraints_(program.unknowns),
        zones_(constraints_),
        context_{program, watchdog_, constraints_, zones_},
        decisions_(program.properties.size()),
        built_ins_(program.built_ins.size()) {
    result_.cuts.resize(program.sites.size());
    result_.actions_ran.resize(program.actions.size());
    result_.premises_held.resize(program.premises.size());
  }

  SearchResult run() {
    if (attempt([&] { context_.domain = assumed_domain(program_, constraints_, watchdog_.flag()); })) {
      search();
    }
    for (RegionFinding& decision : decisions_) {
      result_.findings.push_back(conclude(decision));
    }
    for (RegionFinding& decision : built_ins_) {
      result_.built_ins.push_back(conclude(decision));
    }
    result_.errors = conclude(errors_);
    constraints_.add_to(result_.solver.emplace());
    zones_.add_to(*result_.solver);
    return std::move(result_);
  }

 private:
  /// Returns whether `work` finished. If not, the first such reason becomes the search's.
  template <class Work>
  bool attempt(const Work& work) {
    try {
      work();
      return true;
    } catch (const Undecidable& cause) {
      stop(Stop::Undecidable, cause.what());
    } catch (const Stopped&) {
      stop(watchdog_.reason().value());
    } catch (const std::bad_alloc&) {
      watchdog_.stop(Stop::MemoryLimit);
      stop(Stop::MemoryLimit);
    }
    return false;
  }

  void stop(Stop reason, std::string detail = {}) {
    // A violation whose trace cannot be made is not reported, so it must not be the reason given.
    if (result_.stop == Stop::Exhausted || result_.stop == Stop::Violation) {
      result_.stop = reason;
      result_.stop_detail = std::move(detail);
    }
  }

  void search() {
    const bool has_progress = std::ranges::any_of(program_.properties, is_progress);
    const bool is_for_fairness = has_progress && symmetry_.is_trivial();
    ZoneSpace space(context_, symmetry_, is_for_fairness);
    const bool is_violated = judge_safety(space);
    if (space.is_complete()) {
      judge_traps(space);
    }
    if ((!has_progress && unrested_.empty()) || watchdog_.stopped() || (is_violated && !keeps_going_)) {
      return;
    }
    if (is_for_fairness) {
      judge_liveness(space);
      return;
    }
    if (!space.is_complete()) {
      return;
    }
    // Fairness is owed to each actual instance, so this pass needs a space without symmetry.
    ZoneSpace unreduced(context_, Symmetry(program_, false), true);
    attempt([&] {
      for (unreduced.begin(); !unreduced.is_complete();) {
        unreduced.advance();
      }
    });
    judge_liveness(unreduced);
  }

  /// Returns whether it found a violation.
  bool judge_safety(ZoneSpace& space) {
    SafetyChecker safety(space);
    attempt([&] {
      safety.inspect_beginning();
      for (space.begin(); !space.is_complete(); space.advance()) {
        safety.inspect_frontier();
        if (safety.has_violation() && !keeps_going_) {
          break;
        }
      }
      if (!space.is_complete()) {
        stop(Stop::Violation);
      }
    });
    result_.states = space.graph().nodes().size();
    result_.depth = space.depth();
    result_.cuts = safety.cuts();
    result_.actions_ran = space.automaton().actions_ran();
    result_.premises_held = space.automaton().premises_held();
    result_.reduced_types = symmetry_.reduced_types();
    if (wants_census(options_.profiling, result_.stop)) {
      result_.census = census_of(program_, space.graph().nodes());
    }
    for (std::size_t property = 0; property < decisions_.size(); ++property) {
      if (!is_progress(program_.properties[property])) {
        attempt([&] { decisions_[property] = safety.judge(property); });
      }
    }
    attempt([&] { errors_ = safety.judge_errors(); });
    return safety.has_violation();
  }

  /// Decides what locations can, and lists the rest in `unrested_`.
  void judge_traps(ZoneSpace& space) {
    const auto always_halts = [&] {
      if (restless_ == std::nullopt) {
        restless_ = context_.domain;
        attempt([&] { restless_ = may_never_halt(space); });
      }
      return restless_->empty();
    };
    const bool has_rounds = std::ranges::any_of(program_.actions, &ir::Action::is_periodic);
    for (std::size_t number = 0; number < decisions_.size(); ++number) {
      RegionFinding& decision = decisions_[number];
      const bool is_decided = decision.finding.status == Status::Refuted && !options_.regions;
      if (program_.properties[number].kind == ir::PropertyKind::Final && has_rounds && !is_decided &&
          !always_halts()) {
        unrested_.push_back({&program_.properties[number], &decision, decision});
        decision.is_exact = false;
        if (decision.finding.status != Status::Refuted) {
          decision.finding = {};
        }
      }
    }
    for (std::size_t number = 0; number < built_ins_.size(); ++number) {
      const RegionFinding holds{.finding = {.status = Status::NoCounterexample}, .is_exact = true};
      if (program_.built_ins[number].kind == ir::PropertyKind::NoTimelock) {
        attempt([&] { built_ins_[number] = judge_timelock(space); });
      } else if (always_halts()) {
        built_ins_[number] = holds;
      } else {
        unrested_.push_back({&program_.built_ins[number], &built_ins_[number], holds});
      }
    }
  }

  /// Every trap has a fair cycle, so finding none proves the property. A fair cycle may have a way out,
  /// though, so finding one is only a suspicion.
  void judge_rest(ZoneSpace& space) {
    for (const auto& [property, decision, without_cycle] : unrested_) {
      RegionFinding cycles;
      attempt([&] { judge_progress(space, symmetry_, *property, false, cycles, &*restless_); });
      if (cycles.finding.status == Status::NoCounterexample) {
        *decision = without_cycle;
      } else if (decision->finding.status != Status::Refuted) {
        decision->finding = std::move(cycles.finding);
        if (PropertyFinding& finding = decision->finding; finding.status == Status::Refuted) {
          finding.status = Status::Undecided;
          finding.is_suspicion = true;
          finding.reason =
              "a run can loop for ever, and the symbolic search cannot tell whether it has a way out";
        }
      }
    }
  }

  void judge_liveness(ZoneSpace& space) {
    judge_rest(space);
    bool is_violated = false;
    for (std::size_t number = 0; number < decisions_.size(); ++number) {
      const ir::Property& property = program_.properties[number];
      if (!is_progress(property)) {
        continue;
      }
      if (is_violated && !keeps_going_) {
        stop(Stop::Violation);
        return;
      }
      const bool finished =
          attempt([&] { judge_progress(space, symmetry_, property, options_.regions, decisions_[number]); });
      if (!finished && !space.is_complete()) {
        return;
      }
      is_violated |= decisions_[number].finding.status == Status::Refuted &&
                     std::ranges::count(options_.excused, property.name) == 0;
    }
  }

  PropertyFinding conclude(RegionFinding& decision) {
    if (options_.regions && !context_.domain.empty()) {
      attempt([&] {
        if (decision.is_exact || constraints_.covers(decision.failing, context_.domain)) {
          decision.finding.holds_when = region_outside(constraints_, context_.domain, decision.failing);
        }
      });
    }
    return std::move(decision.finding);
  }

  /// A question about resting that only fair cycles can answer.
  struct Unrested {
    const ir::Property* property;
    RegionFinding* decision;
    RegionFinding without_cycle;
  };

  const ir::Program& program_;
  const SearchOptions& options_;
  bool keeps_going_;
  Symmetry symmetry_;
  Watchdog watchdog_;
  Constraints constraints_;
  Zones zones_;
  SymbolicContext context_;
  std::vector<RegionFinding> decisions_;
  std::vector<RegionFinding> built_ins_;
  std::vector<Unrested> unrested_;
  /// The assignments under which a run may never halt, and so those questions could fail.
  std::optional<Union> restless_;
  RegionFinding errors_;
  /// `run` returns only once it has expanded every state, or has called `stop`.
  SearchResult result_{.stop = Stop::Exhausted};
};

}  // namespace

SearchResult search(const ir::Program& program, const SearchOptions& options) {
  SearchResult result;
  with_threads(options.threads, [&] { result = SymbolicSearch(program, options).run(); });
  return result;
}

}  // namespace trawl::checker::symbolic
