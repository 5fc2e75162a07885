#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "checker/explore/expander.h"
#include "checker/explore/state_space.h"
#include "checker/store/state_numbers.h"
#include "checker/symmetry/canonicaliser.h"
#include "properties/digraph.h"

namespace trawl::checker::progress {

using properties::Edge;
using properties::no_vertex;
using properties::Vertex;

/// Expands stored states again, and finds the vertices of their successors. One for each thread.
class alignas(cache_line_bytes) Successors {
 public:
  Successors(StateSpace& space, const StateNumbers& numbers, const Watchdog& watchdog);

  /// Valid until the next call of this or of `expand`.
  const ir::Word* state(Vertex vertex) { return codec_.decode(store_.key(vertex)); }

  /// Calls `visit(Step, const ir::Word* state)` for each step from `vertex`, and queues the successor of each
  /// that changes the state. If `renamings` is given, it gets the renaming that takes each of those to its
  /// representative. Returns how many it queued. Throws Stopped.
  template <typename Visit>
  std::size_t expand(Vertex vertex, Visit visit, std::vector<Permutation>* renamings = nullptr) {
    const ir::Word* from = state(vertex);
    std::size_t queued = 0;
    const bool finished = expander_.expand(from, [&](Steps steps) {
      for (const Step step : steps) {
        visit(step, from);
        if (step.end() == StepEnd::Changed) {
          enqueue(step.successor(), renamings);
          ++queued;
        }
      }
    });
    if (!finished || watchdog_.stopped()) {
      throw Stopped{};
    }
    return queued;
  }

  /// The vertex of each queued successor, or `no_vertex` if a limit kept it out of the store. Empties the
  /// queue.
  std::vector<Vertex> take_targets();

  [[nodiscard]] Expander& expander() { return expander_; }

 private:
  static constexpr std::size_t batch_size = 128;

  void enqueue(ir::Word* successor, std::vector<Permutation>* renamings) {
    if (renamings != nullptr) {
      canonicaliser_.canonicalise(successor, renamings->emplace_back());
    } else {
      canonicaliser_.canonicalise(successor);
    }
    if (codec_.is_narrow()) {
      add_key(*successor);
    } else if (codec_.enqueue(successor)) {
      add_wide_keys();
    }
  }

  void add_key(StateKey key) {
    numbers_.prefetch(key);
    keys_[key_count_++] = key;
    if (key_count_ == keys_.size()) {
      look_up_keys();
    }
  }

  void add_wide_keys();
  void look_up_keys();

  const StateStore& store_;
  const StateNumbers& numbers_;
  const Watchdog& watchdog_;
  Expander expander_;
  StateCodec codec_;
  Canonicaliser canonicaliser_;
  /// The queue: those that have been looked up, those whose slots are being fetched, and then the codec's.
  std::vector<Vertex> targets_;
  std::array<StateKey, batch_size> keys_{};
  std::uint32_t key_count_ = 0;
};

}  // namespace trawl::checker::progress
