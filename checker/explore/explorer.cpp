// The store numbers states as they arrive, so a level is a range of numbers: expanding one range appends the
// next. All threads finish a level before any starts the next. A state is judged when it is expanded.
#include "checker/explore/explorer.h"

#include <algorithm>
#include <cassert>
#include <memory>
#include <new>
#include <utility>

#include "checker/checkpoint/checkpoints.h"
#include "checker/explore/audit.h"
#include "checker/explore/findings.h"
#include "checker/explore/interlude.h"
#include "checker/explore/level_walker.h"
#include "checker/interface/self_checks.h"
#include "checker/store/state_writer.h"

namespace trawl::checker {
namespace {

/// How many successors a thread makes between looks at the limit on states.
constexpr std::size_t successors_between_reports = 4096;

/// One thread's share of the search: it walks a part of a level, and stores the successors.
class StoringWalker : public LevelWalker {
 public:
  StoringWalker(StateSpace& space, const Checklist& checklist)
      : LevelWalker(space, checklist), space_(space) {}

  /// Overwrites `state`.
  void add_initial(ir::Word* state) {
    canonicaliser().canonicalise(state);
    writer_->add(state);
    count_successor();
  }

  bool expand(std::uint64_t begin, std::uint64_t end, std::size_t depth) {
    StateWriter& writer = *writer_;
    if (const auto& admits = space_.context.options.admits) {
      return walk(begin, end, depth, [&](const ir::Word* successor) {
        if (admits(successor)) {
          writer.add(successor);
          count_successor();
        }
      });
    }
    if (space_.context.program.state_words() == 1) {
      return walk_narrow(begin, end, depth, [&](bool is_new, ir::Word successor) {
        writer.add_if(is_new, successor);
        count_successor();
      });
    }
    return walk(begin, end, depth, [&](const ir::Word* successor) {
      writer.add(successor);
      count_successor();
    });
  }

  void flush() { writer_->flush(); }

  /// Lets go of the store, so that it can be reshaped. Only after `flush`, and `attach` must follow.
  void detach() {
    writer_.reset();
    LevelWalker::detach();
  }
  void attach() { writer_ = std::make_unique<StateWriter>(space_.store, codec()); }

 private:
  void count_successor() {
    if (++successors_ % successors_between_reports == 0) {
      space_.context.watchdog.report_states(space_.store.size());
    }
  }

  StateSpace& space_;
  std::unique_ptr<StateWriter> writer_ = std::make_unique<StateWriter>(space_.store, codec());
  std::uint32_t successors_ = 0;
};

class Exploration {
 public:
  /// With `checkpoints`, it starts from what they hold.
  Exploration(StateSpace& space, Checklist checklist, Checkpoints* checkpoints = nullptr)
      : space_(space),
        program_(space.context.program),
        watchdog_(space.context.watchdog),
        checklist_(std::move(checklist)),
        checkpoints_(checkpoints),
        init_run_(program_),
        start_(checkpoints != nullptr ? checkpoints->restore(space) : Position{.tally = Tally(program_)}),
        expanded_(start_.expanded) {
    for (unsigned worker = 0; worker < space.context.workers.count(); ++worker) {
      walkers_.push_back(std::make_unique<StoringWalker>(space, checklist_));
    }
  }

  Stop run(bool keep_going, Interlude* interlude) {
    const Stop stop = expand_levels(keep_going, interlude);
    assert(stop != Stop::Exhausted || expanded_ == space_.store.size());
    // `admits` leaves out states, and a checkpoint is the user's file, which may hold anything.
    if (self_checks() != SelfChecks::Off && (stop == Stop::Exhausted || stop == Stop::Violation) &&
        !space_.context.options.admits && checkpoints_ == nullptr) {
      audit(space_, expanded_);
    }
    return stop;
  }

  SearchResult result(Stop stop) {
    return conclude(space_, stop, init_run_, tally(), {space_.level_ends, space_.store.size()});
  }

 private:
  Stop expand_levels(bool keep_going, Interlude* interlude) {
    try {
      init_run_.run(program_, watchdog_, [this](ir::Word* state) { walkers_.front()->add_initial(state); });
      // A restored search may be in the middle of a level.
      expand_last_level();
      while (close_level()) {
        if (keep_going ? space_.context.options.ends_at_error && found_error() : found_violation()) {
          return Stop::Violation;
        }
        if (interlude != nullptr && interlude->is_due()) {
          bool goes_on = true;
          with_store_free([&] { goes_on = interlude->run(tally()); });
          if (!goes_on) {
            return Stop::Violation;
          }
        }
        if (space_.store.wants_reshaping()) {
          with_store_free([this] { space_.store.reshape(*watchdog_.flag()); });
        }
        space_.store.pack();
        expand_last_level();
      }
    } catch (const std::bad_alloc&) {
      watchdog_.stop(Stop::MemoryLimit);
    }
    if (space_.context.options.admits) {
      watchdog_.stop(Stop::StateLimit);
    }
    return watchdog_.reason().value_or(Stop::Exhausted);
  }

  [[nodiscard]] Tally tally() const {
    Tally total = start_.tally;
    for (const auto& walker : walkers_) {
      walker->monitor().add_to(total);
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
    assert(watchdog_.stopped() || expanded_ == space_.level_begin(depth));
    space_.level_ends.push_back(end);
    watchdog_.report_depth(depth);
    watchdog_.report_states(end);
    return !watchdog_.stopped();
  }

  template <typename Work>
  void with_store_free(const Work& work) {
    for (const auto& walker : walkers_) {
      walker->detach();
    }
    work();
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
                                     return walkers_[worker]->expand(begin, end, levels - 1);
                                   });
      expanded_ = stride_end;
      if (checkpoints_ != nullptr && !watchdog_.stopped()) {
        flush();
        checkpoints_->reach(space_, {levels, expanded_, space_.store.size(), tally()});
      }
    }
  }

  [[nodiscard]] bool found_error() const {
    return init_run_.fails() || start_.tally.error.has_value() ||
           std::ranges::any_of(walkers_, [](const auto& walker) { return walker->monitor().found_error(); });
  }

  [[nodiscard]] bool found_violation() const {
    return init_run_.fails() || start_.tally.shortest_violation().has_value() ||
           std::ranges::any_of(walkers_,
                               [](const auto& walker) { return walker->monitor().found_violation(); });
  }

  StateSpace& space_;
  const ir::Program& program_;
  Watchdog& watchdog_;
  Checklist checklist_;
  Checkpoints* checkpoints_;
  InitRun init_run_;
  Position start_;
  std::uint64_t expanded_;
  std::vector<std::unique_ptr<StoringWalker>> walkers_;
};

}  // namespace

SearchResult explore_and_judge(StateSpace& space, Interlude* interlude) {
  const SearchOptions& options = space.context.options;
  Exploration exploration(space, Checklist(space.context.program), options.checkpoints);
  const Stop stop = exploration.run(options.keep_going || options.regions, interlude);
  // Save first: building the traces may take longer than the sender of a SIGTERM will wait.
  if (options.checkpoints != nullptr) {
    options.checkpoints->save_last(space, stop);
  }
  return exploration.result(stop);
}

bool explore(StateSpace& space, Interlude* interlude) {
  return Exploration(space, Checklist()).run(true, interlude) == Stop::Exhausted;
}

}  // namespace trawl::checker
