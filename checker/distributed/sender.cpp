#include "checker/distributed/sender.h"

namespace trawl::checker {

Sender::Sender(StateSpace& space, const Checklist& checklist, std::size_t rank_count)
    : LevelWalker(space, checklist), words_(space.context.program.state_words()), outboxes_(rank_count) {}

bool Sender::expand(std::uint64_t begin, std::uint64_t end, std::size_t depth) {
  return walk(begin, end, depth, [this](const ir::Word* successor) {
    ir::Bits& outbox = outboxes_[owner_of({successor, words_}, outboxes_.size())];
    outbox.insert(outbox.end(), successor, successor + words_);
  });
}

void Sender::hand_over(std::size_t rank, ir::Bits& words) {
  ir::Bits& outbox = outboxes_[rank];
  if (words.empty()) {
    words.swap(outbox);
  } else {
    words.insert(words.end(), outbox.begin(), outbox.end());
    outbox.clear();
  }
}

}  // namespace trawl::checker
