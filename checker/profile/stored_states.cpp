#include "checker/profile/stored_states.h"

#include <new>

namespace trawl::checker {

std::shared_ptr<const Census> census_if_wanted(StateSpace& space, std::span<const std::uint64_t> level_ends,
                                               Stop stop) try {
  if (!wants_census(space.context.options.profiling, stop)) {
    return nullptr;
  }
  // A limit cuts the last level short, which would look like a search that is about to end.
  const bool is_last_level_whole =
      stop == Stop::Exhausted || stop == Stop::Violation || level_ends.size() < 2;
  StateCodec codec(space.store.nodes());
  return take_census(space.context.program,
                     {.level_ends = level_ends.first(level_ends.size() - (is_last_level_whole ? 0 : 1)),
                      .count = space.store.size(),
                      .state = [&](std::uint64_t number) { return codec.decode(space.store.key(number)); }});
} catch (const std::bad_alloc&) {
  return nullptr;
}

}  // namespace trawl::checker
