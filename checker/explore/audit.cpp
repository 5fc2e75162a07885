#include "checker/explore/audit.h"

#include <algorithm>
#include <cassert>
#include <cmath>

#include "checker/explore/expander.h"
#include "checker/store/state_finder.h"
#include "checker/symmetry/canonicaliser.h"

namespace trawl::checker {

void audit(StateSpace& space, std::uint64_t expanded) try {
  SearchContext& context = space.context;
  const Engine interpreter(context.program, EngineChoice::Interpreter, context.watchdog);
  Expander expander(interpreter, context.watchdog.flag());
  Canonicaliser canonicaliser(context.symmetry, space.pinned);
  StateCodec codec(space.store.nodes());
  StateFinder finder(space.store, codec);
  const auto number_of = [&](const ir::Word* state) {
    finder.enqueue(state);
    return finder.take_numbers().front();
  };

  const std::size_t words = context.program.state_words();
  const auto read = [&](std::uint64_t number) {
    const ir::Word* state = codec.decode(space.store.key(number));
    return ir::Bits(state, state + words);
  };
  const auto depth_of = [&](std::uint64_t number) {
    return std::ranges::upper_bound(space.level_ends, number) - space.level_ends.begin();
  };
  const auto stride = static_cast<std::uint64_t>(std::sqrt(expanded)) + 1;
  for (std::uint64_t number = 0; number < expanded; number += stride) {
    assert(number_of(read(number).data()) == number && "a state is stored once");
    expander.expand(read(number).data(), [&](Steps steps) {
      for (const Step step : steps) {
        if (step.end() == StepEnd::Changed) {
          canonicaliser.canonicalise(step.successor());
          const std::uint32_t found = number_of(step.successor());
          assert(found != RowTable::absent && "every successor is stored");
          assert(std::ranges::equal(read(found), std::span(step.successor(), words)) && "a state reads back");
          assert(depth_of(found) <= depth_of(number) + 1 && "levels are breadth first");
        }
      }
    });
  }
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): a self-check must not change the result.
}

}  // namespace trawl::checker
