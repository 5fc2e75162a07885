#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "checker/explore/expander.h"
#include "checker/explore/state_space.h"
#include "checker/reduce/canonicaliser.h"
#include "checker/store/state_numbers.h"
#include "properties/digraph.h"

namespace trawl::checker::progress {

using properties::Edge;
using properties::no_vertex;
using properties::Vertex;

/// Thrown when the watchdog has stopped the work.
struct Stopped {};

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
    const std::size_t queued_before = keys_.size();
    const bool finished = expander_.expand(from, [&](Steps steps) {
      changed_.clear();
      for (const Step step : steps) {
        visit(step, from);
        if (step.end() == StepEnd::Changed) {
          changed_.push_back(step.successor());
        }
      }
      queue_changed(renamings);
    });
    if (!finished || watchdog_.stopped()) {
      throw Stopped{};
    }
    return keys_.size() - queued_before;
  }

  /// The vertex of each queued successor, or `no_vertex` if a limit kept it out of the store. Empties the
  /// queue.
  std::vector<Vertex> take_targets();

  [[nodiscard]] Expander& expander() { return expander_; }

 private:
  void queue_changed(std::vector<Permutation>* renamings);

  const StateStore& store_;
  const StateNumbers& numbers_;
  const Watchdog& watchdog_;
  Expander expander_;
  StateCodec codec_;
  std::optional<Canonicaliser> canonicaliser_;
  std::vector<ir::Word*> changed_;
  std::vector<StateKey> keys_;
};

}  // namespace trawl::checker::progress
