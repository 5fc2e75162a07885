#include "checker/store/state_importer.h"

namespace trawl::checker {

void StateImporter::add(std::span<const model::Word> states) {
  for (; !states.empty(); states = states.subspan(state_words_)) {
    if (codec_.is_narrow()) {
      writer_.add(states.front());
    } else if (FlatWriter* const flat = writer_.flat()) {
      flat->add(states.data());
    } else if (codec_.enqueue(states.data()) || states.size() == state_words_) {
      const std::span<const StateKey> keys = codec_.encode_queue();
      for (const StateKey key : keys) {
        writer_.add(key);
      }
      // The codec works from the state last decoded, and the next ones are likely to differ little from this.
      codec_.decode(keys.back());
    }
  }
}

}  // namespace trawl::checker
