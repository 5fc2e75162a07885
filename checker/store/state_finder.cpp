#include "checker/store/state_finder.h"

namespace trawl::checker {

StateFinder::StateFinder(StateStore& store, StateCodec& codec) : codec_(codec), batch_(store.rows()) {}

std::vector<std::uint32_t> StateFinder::take_numbers() {
  push_keys();
  find();
  // A copy, so that the queue keeps its room.
  std::vector<std::uint32_t> numbers = numbers_;
  numbers_.clear();
  return numbers;
}

void StateFinder::push_keys() {
  for (const StateKey key : codec_.encode_queue()) {
    batch_.push(key);
    find_if_full();
  }
}

void StateFinder::find() {
  const std::span<const std::uint32_t> found = batch_.find();
  numbers_.insert(numbers_.end(), found.begin(), found.end());
}

}  // namespace trawl::checker
