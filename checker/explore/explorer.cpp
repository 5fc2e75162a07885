// The store numbers states as they arrive, so a level is a range of numbers: expanding one range appends the
// next. All threads finish a level before any starts the next. A state is judged when it is expanded.
#include "checker/explore/explorer.h"

#include <algorithm>
#include <memory>
#include <new>
#include <utility>

#include "checker/explore/findings.h"
#include "checker/explore/judge.h"
#include "checker/partial_order/guide.h"
#include "checker/reduce/canonicaliser.h"
#include "model/interpreter/initial_state.h"

namespace trawl::checker {
namespace {

/// How many successors a thread makes between looks at the limit on states.
constexpr std::size_t successors_between_reports = 4096;

/// All that one thread needs to expand states.
class alignas(2 * cache_line_bytes) Walker {
 public:
  Walker(StateSpace& space, const Checklist& checklist, Guide* guide)
      : store_(space.store),
        watchdog_(space.context.watchdog),
        expander_(space.context.engine, watchdog_.flag()),
        judge_(space.context.program, checklist, expander_),
        canonicaliser_(space.context.symmetry, space.pinned),
        reduces_(!space.context.symmetry.is_trivial()),
        reducer_(guide != nullptr ? guide->new_reducer() : nullptr) {
    attach();
  }

  void attach() {
    codec_ = std::make_unique<StateCodec>(store_.nodes());
    writer_ = std::make_unique<StoreWriter>(store_);
  }

  /// Lets go of the store, so that it can be reshaped.
  void detach() {
    codec_.reset();
    writer_.reset();
  }

  /// Overwrites `state`.
  void add_initial(ir::Word* state) {
    canonicaliser_.canonicalise(state);
    writer_->add(codec_->encode(state));
    count_successors(1);
  }

  /// Expands the states numbered `begin` up to `end`. Returns false if the watchdog stopped it.
  bool walk(std::uint64_t begin, std::uint64_t end, std::size_t depth) {
    for (std::uint64_t number = begin; number < end; ++number) {
      const ir::Word* state = codec_->decode(store_.key(number));
      judge_.begin_state(state, depth);
      const auto take = [this](Steps steps) { receive(steps); };
      const bool finished =
          reducer_ ? reducer_->expand(expander_, state, take) : expander_.expand(state, take);
      if (!finished || watchdog_.stopped()) {
        return false;
      }
      judge_.end_state();
    }
    return true;
  }

  void flush() { writer_->flush(); }
  [[nodiscard]] const Expander& expander() const { return expander_; }
  [[nodiscard]] const Judge& judge() const { return judge_; }

 private:
  void receive(Steps steps) {
    const bool is_narrow = codec_->is_narrow();
    std::size_t count = 0;
    successors_.clear();
    for (const Step step : steps) {
      judge_.see_step(step);
      if (step.end() != StepEnd::Changed) {
        continue;
      }
      ++count;
      if (reduces_) {
        canonicaliser_.canonicalise(step.successor());
      }
      if (is_narrow) {
        writer_->add(*step.successor());
      } else {
        successors_.push_back(step.successor());
      }
    }
    if (!successors_.empty()) {
      add_wide_successors();
    }
    count_successors(count);
  }

  void add_wide_successors() {
    keys_.resize(successors_.size());
    codec_->encode(successors_, keys_.data());
    for (const StateKey key : keys_) {
      writer_->add(key);
    }
  }

  void count_successors(std::size_t count) {
    unreported_ += count;
    if (unreported_ >= successors_between_reports) {
      unreported_ = 0;
      watchdog_.report_states(store_.size());
    }
  }

  StateStore& store_;
  Watchdog& watchdog_;
  Expander expander_;
  Judge judge_;
  std::unique_ptr<StateCodec> codec_;
  std::unique_ptr<StoreWriter> writer_;
  Canonicaliser canonicaliser_;
  bool reduces_;
  std::unique_ptr<Reducer> reducer_;
  std::size_t unreported_ = 0;
  std::vector<const ir::Word*> successors_;
  std::vector<StateKey> keys_;
};

class Exploration {
 public:
  Exploration(StateSpace& space, Checklist checklist, Guide* guide = nullptr)
      : space_(space),
        program_(space.context.program),
        watchdog_(space.context.watchdog),
        checklist_(std::move(checklist)),
        observations_(program_),
        guide_(guide) {
    for (unsigned worker = 0; worker < space.context.workers.count(); ++worker) {
      walkers_.push_back(std::make_unique<Walker>(space, checklist_, guide));
    }
  }

  Stop run(bool keep_going) {
    try {
      add_initial_states();
      while (close_level()) {
        if (!keep_going && found_violation()) {
          return Stop::Violation;
        }
        if (guide_ != nullptr && !guide_->begin_level()) {
          return watchdog_.reason().value_or(Stop::StateLimit);
        }
        if (space_.store.wants_reshaping()) {
          reshape_store();
        }
        expand_last_level();
      }
    } catch (const std::bad_alloc&) {
      watchdog_.stop(Stop::MemoryLimit);
    }
    return watchdog_.reason().value_or(Stop::Exhausted);
  }

  SearchResult result(Stop stop) {
    SearchResult result{.stop = stop,
                        .errors = init_error_,
                        .actions_ran = std::vector<bool>(program_.actions.size()),
                        .premises_held = std::vector<bool>(program_.premises.size()),
                        .reduced_types = space_.context.symmetry.reduced_types(),
                        .ran_native = space_.context.engine.native() != nullptr};
    for (const auto& walker : walkers_) {
      observations_.merge(walker->judge().observations());
      walker->expander().mark_actions_ran(result.actions_ran);
      walker->expander().mark_premises_held(result.premises_held);
    }
    result.cuts = observations_.cuts;
    measure(result);
    draw_findings(space_, observations_, result);
    return result;
  }

 private:
  void add_initial_states() {
    model::Interpreter interpreter(program_, watchdog_.flag());
    model::Choices choices;
    ir::Bits state;
    bool all_dropped = true;
    do {
      state = program_.blank_state;
      const model::Outcome outcome = interpreter.run(program_.init, {}, state.data(), choices);
      all_dropped = all_dropped && outcome.end == model::End::Dropped;
      if (outcome.end == model::End::Done) {
        model::require_assigned(program_, state.data());
        walkers_.front()->add_initial(state.data());
      } else if (outcome.end == model::End::Cut) {
        ++observations_.cuts[outcome.site];
      } else if (outcome.end == model::End::Failed && init_error_.status != Status::Refuted) {
        init_error_ = {.status = Status::Refuted, .path = {.init_choices = choices.values()}};
      }
    } while (!watchdog_.stopped() && choices.advance());
    if (all_dropped && !watchdog_.stopped()) {
      model::reject_missing_initial_state(program_);
    }
  }

  /// Makes a level of the states that have arrived. Returns whether there is one to expand.
  bool close_level() {
    for (const auto& walker : walkers_) {
      walker->flush();
    }
    const std::uint64_t end = space_.store.size();
    const std::size_t depth = space_.level_ends.size();
    if (end == space_.level_begin(depth)) {
      return false;
    }
    space_.level_ends.push_back(end);
    watchdog_.report_depth(depth);
    watchdog_.report_states(end);
    return !watchdog_.stopped();
  }

  void reshape_store() {
    for (const auto& walker : walkers_) {
      walker->detach();
    }
    space_.store.reshape(*watchdog_.flag());
    for (const auto& walker : walkers_) {
      walker->attach();
    }
  }

  void expand_last_level() {
    const std::size_t depth = space_.level_ends.size() - 1;
    space_.context.workers.share(space_.level_begin(depth), space_.level_ends[depth],
                                 [this, depth](unsigned worker, std::uint64_t begin, std::uint64_t end) {
                                   return walk(*walkers_[worker], begin, end, depth);
                                 });
  }

  bool walk(Walker& walker, std::uint64_t begin, std::uint64_t end, std::size_t depth) {
    try {
      return walker.walk(begin, end, depth);
    } catch (const std::bad_alloc&) {
      // At once, since another thread may be deep in a step.
      watchdog_.stop(Stop::MemoryLimit);
      return false;
    }
  }

  [[nodiscard]] bool found_violation() const {
    return init_error_.status == Status::Refuted || std::ranges::any_of(walkers_, [](const auto& walker) {
             return walker->judge().found_violation();
           });
  }

  void measure(SearchResult& result) const {
    if (result.stop == Stop::Violation) {
      // The level after a violating state's was stored, but nothing in it was judged.
      result.depth = observations_.shortest_violation().value_or(0);
      result.states = space_.level_ends[result.depth];
      return;
    }
    result.depth = std::max<std::size_t>(space_.level_ends.size(), 1) - 1;
    // Threads run a little past the limit before they notice it.
    result.states =
        std::min(space_.store.size(), space_.context.options.limits.states.value_or(space_.store.size()));
  }

  StateSpace& space_;
  const ir::Program& program_;
  Watchdog& watchdog_;
  Checklist checklist_;
  std::vector<std::unique_ptr<Walker>> walkers_;
  /// Of `init` alone, until `result` merges the walkers' into it.
  Observations observations_;
  Finding init_error_;
  Guide* guide_;
};

}  // namespace

SearchResult explore_and_judge(StateSpace& space, Guide* guide) {
  const SearchOptions& options = space.context.options;
  Exploration exploration(space, Checklist(space.context.program), guide);
  return exploration.result(exploration.run(options.keep_going || options.regions));
}

bool explore(StateSpace& space) {
  return Exploration(space, Checklist()).run(true) == Stop::Exhausted;
}

}  // namespace trawl::checker
