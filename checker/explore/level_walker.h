// The inner loop of every explicit search, whether it runs in one process or on several ranks.
#pragma once

#include <memory>
#include <new>

#include "checker/explore/safety_monitor.h"
#include "checker/explore/state_space.h"
#include "checker/store/recent_states.h"
#include "checker/symmetry/canonicaliser.h"

namespace trawl::checker {

/// Expands stored states, and checks the safety properties on them. One for each thread.
class alignas(2 * cache_line_bytes) LevelWalker {
 public:
  LevelWalker(StateSpace& space, const Checklist& checklist)
      : store_(space.store),
        watchdog_(space.context.watchdog),
        expander_(space.context.engine, watchdog_.flag()),
        monitor_(space.context.program, checklist, expander_),
        canonicaliser_(space.context.symmetry, space.pinned),
        is_symmetric_(!space.context.symmetry.is_trivial()),
        recent_(space.context.program.state_words(), space.context.options.shortcuts),
        recent_raw_(space.context.program.state_words(), space.context.options.shortcuts) {}

  /// Expands the states numbered `begin` up to `end`, and calls `keep` with the representative of each
  /// successor. It may leave out those that it has given before. Returns false if the
  /// watchdog stopped it, or the memory ran out.
  template <typename Keep>
  bool walk(std::uint64_t begin, std::uint64_t end, std::size_t depth, Keep keep) {
    return walk_raw(begin, end, depth, [&](ir::Word* successor) {
      if (is_symmetric_) {
        if (!recent_raw_.is_new(successor)) {
          return;
        }
        canonicaliser_.canonicalise(successor);
      }
      if (recent_.is_new(successor)) {
        keep(successor);
      }
    });
  }

  /// The same for states of one word, where a mispredicted branch would cost more than all the rest. It calls
  /// `keep_if(is_new, state)`.
  template <typename KeepIf>
  bool walk_narrow(std::uint64_t begin, std::uint64_t end, std::size_t depth, KeepIf keep_if) {
    return walk_raw(begin, end, depth, [&](ir::Word* successor) {
      if (is_symmetric_) {
        if (!recent_raw_.is_new(*successor)) {
          return;
        }
        canonicaliser_.canonicalise(successor);
      }
      const ir::Word state = *successor;
      keep_if(recent_.is_new(state), state);
    });
  }

  /// During `keep` it has just decoded the successor's parent, which makes encoding quick.
  StateCodec& codec() {
    if (!codec_) {
      codec_ = std::make_unique<StateCodec>(store_.nodes());
    }
    return *codec_;
  }
  /// Lets go of the store until the codec is next needed, so that the store can be reshaped.
  void detach() { codec_.reset(); }

  Canonicaliser& canonicaliser() { return canonicaliser_; }
  [[nodiscard]] const SafetyMonitor& monitor() const { return monitor_; }

 private:
  /// How many states ahead the nodes of a tree are prefetched.
  static constexpr std::uint64_t lookahead = 2;

  template <typename Take>
  bool walk_raw(std::uint64_t begin, std::uint64_t end, std::size_t depth, Take take) try {
    const auto receive = [&](Steps steps) {
      for (const Step step : steps) {
        monitor_.see_step(step);
        if (step.end() == StepEnd::Changed) {
          take(step.successor());
        }
      }
    };
    const bool is_tree = codec().is_tree();
    for (std::uint64_t number = begin; number < end; ++number) {
      if (is_tree && number + 2 * lookahead < end) {
        codec_->expect(store_.key(number + lookahead), store_.key(number + 2 * lookahead));
      }
      const ir::Word* state = codec_->decode(store_.key(number));
      monitor_.begin_state(state, depth);
      if (!expander_.expand(state, receive) || watchdog_.stopped()) {
        return false;
      }
      monitor_.end_state();
    }
    return true;
  } catch (const std::bad_alloc&) {
    // Stop the other threads now: one may be deep in a step, and the exception would wait for it.
    watchdog_.stop(Stop::MemoryLimit);
    return false;
  }

  StateStore& store_;
  Watchdog& watchdog_;
  Expander expander_;
  SafetyMonitor monitor_;
  Canonicaliser canonicaliser_;
  bool is_symmetric_;
  RecentStates recent_;
  /// Successors as they were before they were canonicalised.
  RecentStates recent_raw_;
  std::unique_ptr<StateCodec> codec_;
};

}  // namespace trawl::checker
