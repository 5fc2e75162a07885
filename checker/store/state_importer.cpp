#include "checker/store/state_importer.h"

namespace trawl::checker {
namespace {

constexpr std::size_t batch_size = 16;

}  // namespace

void StateImporter::add(std::span<const model::Word> states) {
  if (codec_.is_narrow()) {
    for (const model::Word state : states) {
      writer_.add(state);
    }
    return;
  }
  if (FlatWriter* const flat = writer_.flat()) {
    for (; !states.empty(); states = states.subspan(state_words_)) {
      flat->add(states.data());
    }
    return;
  }
  while (!states.empty()) {
    batch_.clear();
    for (; batch_.size() < batch_size && !states.empty(); states = states.subspan(state_words_)) {
      batch_.push_back(states.data());
    }
    keys_.resize(batch_.size());
    codec_.encode(batch_, keys_.data());
    for (const StateKey key : keys_) {
      writer_.add(key);
    }
    // The codec works from the state last decoded, and the next ones are likely to differ little from this.
    codec_.decode(keys_.back());
  }
}

}  // namespace trawl::checker
