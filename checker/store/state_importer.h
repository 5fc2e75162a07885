#pragma once

#include <span>

#include "checker/store/state_writer.h"

namespace trawl::checker {

/// Stores states that come from elsewhere: a file, or another process. One for each thread, and none may
/// exist while the store is reshaped.
class StateImporter {
 public:
  StateImporter(StateStore& store, std::size_t state_words)
      : codec_(store.nodes()), writer_(store, codec_), state_words_(state_words) {}

  /// `states` lie end to end. They are in the store by the next `flush`. Throws std::bad_alloc.
  void add(std::span<const model::Word> states);
  void flush() { writer_.flush(); }

 private:
  StateCodec codec_;
  StateWriter writer_;
  std::size_t state_words_;
};

}  // namespace trawl::checker
