#include "checker/progress/successors.h"

namespace trawl::checker::progress {

static_assert(StateNumbers::absent == no_vertex);

Successors::Successors(StateSpace& space, const StateNumbers& numbers, const Watchdog& watchdog)
    : store_(space.store),
      numbers_(numbers),
      watchdog_(watchdog),
      expander_(space.context.engine, watchdog.flag()),
      codec_(space.store.nodes()) {
  if (!space.context.symmetry.is_trivial()) {
    canonicaliser_.emplace(space.context.symmetry, space.pinned);
  }
}

void Successors::queue_changed(std::vector<Permutation>* renamings) {
  if (canonicaliser_) {
    for (ir::Word* successor : changed_) {
      if (renamings != nullptr) {
        canonicaliser_->canonicalise(successor, renamings->emplace_back());
      } else {
        canonicaliser_->canonicalise(successor);
      }
    }
  }
  if (codec_.is_narrow()) {
    for (const ir::Word* successor : changed_) {
      keys_.push_back(*successor);
    }
  } else {
    const std::size_t first = keys_.size();
    keys_.resize(first + changed_.size());
    codec_.encode(changed_, keys_.data() + first);
  }
}

std::vector<Vertex> Successors::take_targets() {
  constexpr std::size_t lookahead = 24;
  std::vector<Vertex> targets(keys_.size());
  for (std::size_t index = 0; index < keys_.size(); ++index) {
    if (index + lookahead < keys_.size()) {
      numbers_.prefetch(keys_[index + lookahead]);
    }
    targets[index] = numbers_.number_of(keys_[index]);
  }
  keys_.clear();
  return targets;
}

}  // namespace trawl::checker::progress
