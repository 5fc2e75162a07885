// The store numbers states as they arrive, so a level is a range of numbers: expanding one range appends the
// next. All threads finish a level before any starts the next. A state is judged when it is expanded.
#include "checker/explore/explorer.h"

#include <algorithm>
#include <memory>
#include <new>
#include <utility>

#include "checker/checkpoint/checkpoints.h"
#include "checker/explore/findings.h"
#include "checker/explore/guide.h"
#include "checker/explore/safety_monitor.h"
#include "checker/symmetry/canonicaliser.h"

namespace trawl::checker {
namespace {

/// How many successors a thread makes between looks at the limit on states.
constexpr std::size_t successors_between_reports = 4096;
/// How many states ahead the parts of wide ones are fetched.
constexpr std::uint64_t lookahead = 2;

/// All that one thread needs to expand states.
class alignas(2 * cache_line_bytes) Walker {
 public:
  Walker(StateSpace& space, const Checklist& checklist, Guide* guide)
      : store_(space.store),
        watchdog_(space.context.watchdog),
        expander_(space.context.engine, watchdog_.flag()),
        monitor_(space.context.program, checklist, expander_),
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
    if (FlatWriter* const flat = writer_->flat()) {
      flat->add(state);
    } else {
      writer_->add(codec_->encode(state));
    }
    count_successors(1);
  }

  /// Expands the states numbered `begin` up to `end`. Returns false if the watchdog stopped it.
  bool walk(std::uint64_t begin, std::uint64_t end, std::size_t depth) {
    const bool has_parts = !codec_->is_narrow() && !store_.is_flat();
    for (std::uint64_t number = begin; number < end; ++number) {
      if (has_parts && number + 2 * lookahead < end) {
        codec_->expect(store_.key(number + lookahead), store_.key(number + 2 * lookahead));
      }
      const ir::Word* state = codec_->decode(store_.key(number));
      monitor_.begin_state(state, depth);
      const auto take = [this](Steps steps) { receive(steps); };
      const bool finished =
          reducer_ ? reducer_->expand(expander_, state, take) : expander_.expand(state, take);
      if (!finished || watchdog_.stopped()) {
        return false;
      }
      monitor_.end_state();
    }
    return true;
  }

  void flush() {
    add_wide_successors();
    writer_->flush();
  }

  [[nodiscard]] const Expander& expander() const { return expander_; }
  [[nodiscard]] const SafetyMonitor& judge() const { return monitor_; }

 private:
  void receive(Steps steps) {
    const bool is_narrow = codec_->is_narrow();
    FlatWriter* const flat = writer_->flat();
    std::size_t count = 0;
    for (const Step step : steps) {
      monitor_.see_step(step);
      if (step.end() != StepEnd::Changed) {
        continue;
      }
      ++count;
      if (reduces_) {
        canonicaliser_.canonicalise(step.successor());
      }
      if (is_narrow) {
        writer_->add(*step.successor());
      } else if (flat != nullptr) {
        flat->add(step.successor());
      } else if (codec_->enqueue(step.successor())) {
        add_wide_successors();
      }
    }
    count_successors(count);
  }

  void add_wide_successors() {
    for (const StateKey key : codec_->encode_queue()) {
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
  SafetyMonitor monitor_;
  std::unique_ptr<StateCodec> codec_;
  std::unique_ptr<StoreWriter> writer_;
  Canonicaliser canonicaliser_;
  bool reduces_;
  std::unique_ptr<Reducer> reducer_;
  std::size_t unreported_ = 0;
};

class Exploration {
 public:
  /// With `checkpoints`, it starts from what they hold.
  Exploration(StateSpace& space, Checklist checklist, Guide* guide = nullptr,
              Checkpoints* checkpoints = nullptr)
      : space_(space),
        program_(space.context.program),
        watchdog_(space.context.watchdog),
        checklist_(std::move(checklist)),
        checkpoints_(checkpoints),
        init_run_(program_),
        start_(checkpoints != nullptr ? checkpoints->restore(space) : Position{.tally = Tally(program_)}),
        expanded_(start_.expanded),
        guide_(guide) {
    for (unsigned worker = 0; worker < space.context.workers.count(); ++worker) {
      walkers_.push_back(std::make_unique<Walker>(space, checklist_, guide));
    }
  }

  Stop run(bool keep_going) {
    try {
      init_run_.run(program_, watchdog_, [this](ir::Word* state) { walkers_.front()->add_initial(state); });
      // A restored search may be in the middle of a level.
      expand_last_level();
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
    return conclude(space_, stop, init_run_, tally(), {space_.level_ends, space_.store.size()});
  }

 private:
  [[nodiscard]] Tally tally() const {
    Tally total = start_.tally;
    for (const auto& walker : walkers_) {
      total.merge(walker->judge(), walker->expander());
    }
    return total;
  }

  void flush() {
    for (const auto& walker : walkers_) {
      walker->flush();
    }
  }

  /// Makes a level of the states that have arrived. Returns whether there is one to expand.
  bool close_level() {
    flush();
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

  /// With checkpoints it pauses after each stride, since only a search at rest can be saved.
  void expand_last_level() {
    const std::size_t levels = space_.level_ends.size();
    const std::uint64_t level_end = space_.level_begin(levels);
    while (expanded_ < level_end && !watchdog_.stopped()) {
      const std::uint64_t stride_end =
          checkpoints_ != nullptr ? std::min(level_end, expanded_ + checkpoints_->stride()) : level_end;
      space_.context.workers.share(expanded_, stride_end,
                                   [this, levels](unsigned worker, std::uint64_t begin, std::uint64_t end) {
                                     return walk(*walkers_[worker], begin, end, levels - 1);
                                   });
      expanded_ = stride_end;
      if (checkpoints_ != nullptr && !watchdog_.stopped()) {
        flush();
        checkpoints_->reach(space_, {levels, expanded_, space_.store.size(), tally()});
      }
    }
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
    return init_run_.fails() || start_.tally.observations.shortest_violation().has_value() ||
           std::ranges::any_of(walkers_,
                               [](const auto& walker) { return walker->judge().found_violation(); });
  }

  StateSpace& space_;
  const ir::Program& program_;
  Watchdog& watchdog_;
  Checklist checklist_;
  Checkpoints* checkpoints_;
  InitRun init_run_;
  Position start_;
  std::uint64_t expanded_;
  std::vector<std::unique_ptr<Walker>> walkers_;
  Guide* guide_;
};

}  // namespace

SearchResult explore_and_judge(StateSpace& space, Guide* guide) {
  const SearchOptions& options = space.context.options;
  Exploration exploration(space, Checklist(space.context.program), guide, options.checkpoints);
  const Stop stop = exploration.run(options.keep_going || options.regions);
  // Before the traces, which may take longer than whoever sent SIGTERM will wait.
  if (options.checkpoints != nullptr) {
    options.checkpoints->save_last(space, stop);
  }
  return exploration.result(stop);
}

bool explore(StateSpace& space) {
  return Exploration(space, Checklist()).run(true) == Stop::Exhausted;
}

}  // namespace trawl::checker
