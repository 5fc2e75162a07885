#include "checker/store/state_importer.h"

namespace trawl::checker {

void StateImporter::add(std::span<const model::Word> states) {
  for (; !states.empty(); states = states.subspan(state_words_)) {
    writer_.add(states.data());
  }
}

}  // namespace trawl::checker
