// The inner loop of every explicit search, whether it runs in one process or on several ranks.
#pragma once

#include <memory>
#include <new>

#include "checker/explore/guide.h"
#include "checker/explore/safety_monitor.h"
#include "checker/explore/state_space.h"
#include "checker/symmetry/canonicaliser.h"

namespace trawl::checker {

/// Expands stored states, and checks the safety properties on them. One for each thread.
class alignas(2 * cache_line_bytes) LevelWalker {
 public:
  LevelWalker(StateSpace& space, const Checklist& checklist, Guide* guide = nullptr)
      : store_(space.store),
        watchdog_(space.context.watchdog),
        expander_(space.context.engine, watchdog_.flag()),
        monitor_(space.context.program, checklist, expander_),
        canonicaliser_(space.context.symmetry, space.pinned),
        reducer_(guide != nullptr ? guide->new_reducer() : nullptr) {}

  /// Expands the states numbered `begin` up to `end`, and calls `keep` with the representative of each
  /// successor. Returns false if the watchdog stopped it, or the memory ran out.
  template <typename Keep>
  bool walk(std::uint64_t begin, std::uint64_t end, std::size_t depth, Keep keep) try {
    const auto receive = [&](Steps steps) {
      for (const Step step : steps) {
        monitor_.see_step(step);
        if (step.end() == StepEnd::Changed) {
          canonicaliser_.canonicalise(step.successor());
          keep(step.successor());
        }
      }
    };
    const bool is_tree = !codec().is_narrow() && !store_.is_flat();
    for (std::uint64_t number = begin; number < end; ++number) {
      if (is_tree && number + 2 * lookahead < end) {
        codec_->expect(store_.key(number + lookahead), store_.key(number + 2 * lookahead));
      }
      const ir::Word* state = codec_->decode(store_.key(number));
      monitor_.begin_state(state, depth);
      const bool finished =
          reducer_ ? reducer_->expand(expander_, state, receive) : expander_.expand(state, receive);
      if (!finished || watchdog_.stopped()) {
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

  StateStore& store_;
  Watchdog& watchdog_;
  Expander expander_;
  SafetyMonitor monitor_;
  Canonicaliser canonicaliser_;
  std::unique_ptr<Reducer> reducer_;
  std::unique_ptr<StateCodec> codec_;
};

}  // namespace trawl::checker
