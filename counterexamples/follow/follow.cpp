#include "counterexamples/follow/follow.h"

#include "counterexamples/follow/any_run.h"
#include "counterexamples/follow/closest_run.h"

namespace trawl::counterexamples {
namespace {

struct GaveUp : std::exception {};

}  // namespace

Followed follow(const ir::Program& program, const SavedRun& run, const ir::Property* property,
                const FollowLimits& limits) try {
  std::uint64_t outcomes = 0;
  const auto poll = [&] {
    if (++outcomes > limits.outcomes || (limits.stop != nullptr && *limits.stop)) {
      throw GaveUp();
    }
  };
  Stepper stepper(program, limits.stop, property);
  Alignments alignments(stepper, run, property, poll);
  Followed closest = closest_run(alignments, Tolerance::Exact);
  if (closest.fate != Fate::Fails || closest.differs_at) {
    closest = closest_run(alignments, Tolerance::Close);
  }
  std::optional<Followed> failing;
  if (closest.fate != Fate::Fails && !limits.only_closest) {
    const auto hops = [&](const AlignedState& from) { return alignments.hops(from, Tolerance::Wide); };
    failing =
        any_failing_run(stepper, property, {alignments.starts(Tolerance::Wide), hops, run.steps.size()});
  }
  // An interrupted step looks like one that cannot run, so a result is dropped if the search was told to
  // stop.
  poll();
  if (!failing) {
    return closest;
  }
  failing->differs_at = closest.differs_at.value_or(closest.step);
  return std::move(*failing);
} catch (const GaveUp&) {
  return {.reason = "there are too many ways to take its steps to try them all"};
}

}  // namespace trawl::counterexamples
