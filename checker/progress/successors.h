#pragma once

#include <cstddef>
#include <vector>

#include "checker/explore/expander.h"
#include "checker/explore/state_space.h"
#include "checker/store/state_finder.h"
#include "checker/symmetry/canonicaliser.h"
#include "properties/digraph.h"

namespace trawl::checker::progress {

using properties::Edge;
using properties::no_vertex;
using properties::Vertex;

/// Expands stored states again, and finds the vertices of their successors. One for each thread.
class alignas(cache_line_bytes) Successors {
 public:
  Successors(StateSpace& space, const Watchdog& watchdog);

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
  std::vector<Vertex> take_targets() { return finder_.take_numbers(); }

  [[nodiscard]] Expander& expander() { return expander_; }

 private:
  void enqueue(ir::Word* successor, std::vector<Permutation>* renamings) {
    if (renamings != nullptr) {
      canonicaliser_.canonicalise(successor, renamings->emplace_back());
    } else {
      canonicaliser_.canonicalise(successor);
    }
    finder_.enqueue(successor);
  }

  const StateStore& store_;
  const Watchdog& watchdog_;
  Expander expander_;
  StateCodec codec_;
  Canonicaliser canonicaliser_;
  StateFinder finder_;
};

}  // namespace trawl::checker::progress
