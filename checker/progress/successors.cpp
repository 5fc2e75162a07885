#include "checker/progress/successors.h"

#include <span>
#include <utility>

namespace trawl::checker::progress {

static_assert(StateNumbers::absent == no_vertex);

Successors::Successors(StateSpace& space, const StateNumbers& numbers, const Watchdog& watchdog)
    : store_(space.store),
      numbers_(numbers),
      watchdog_(watchdog),
      expander_(space.context.engine, watchdog.flag()),
      codec_(space.store.nodes()),
      canonicaliser_(space.context.symmetry, space.pinned) {}

void Successors::add_wide_keys() {
  for (const StateKey key : codec_.encode_queue()) {
    add_key(key);
  }
}

void Successors::look_up_keys() {
  const std::span keys = std::span(keys_).first(std::exchange(key_count_, 0));
  const std::size_t first = targets_.size();
  targets_.resize(first + keys.size());
  numbers_.look_up(keys, targets_.data() + first);
}

std::vector<Vertex> Successors::take_targets() {
  add_wide_keys();
  look_up_keys();
  std::vector<Vertex> targets = targets_;
  targets_.clear();
  return targets;
}

}  // namespace trawl::checker::progress
