#include "verify/reduction/corridor.h"

#include "counterexamples/replay/replay.h"

namespace trawl::verify {
namespace {

constexpr std::size_t most_ending_states = 10'000;

void add_ending(counterexamples::Stepper& stepper, std::vector<ir::Bits>& states) {
  const ir::Program& program = stepper.program();
  std::set<ir::Bits> seen = {states.back()};
  for (std::size_t next = states.size() - 1; next < states.size() && seen.size() < most_ending_states;
       ++next) {
    const ir::Bits state = states[next];
    for (ir::InstanceId instance = 0; instance < program.instances.size(); ++instance) {
      if (program.starts_optional(instance, state.data())) {
        continue;
      }
      stepper.for_each_path(
          instance, state, [&](const model::Outcome& outcome, const ir::Bits& after, auto&) {
            if (outcome.end == model::End::Done && !outcome.injected && seen.insert(after).second) {
              states.push_back(after);
            }
            return true;
          });
    }
  }
}

}  // namespace

Corridor::Corridor(const ir::Program& program, const ir::Program& reduced, const ir::Path& run,
                   bool includes_ending)
    : program_(program), appearance_(program, reduced) {
  counterexamples::Stepper stepper(reduced);
  std::vector<ir::Bits> states;
  for (counterexamples::Moment& moment : replay(stepper, run, {.is_refuted = false}).moments) {
    states.push_back(std::move(moment.state));
  }
  if (includes_ending) {
    add_ending(stepper, states);
  }
  const Appearance reduced_appearance(reduced, program);
  for (const ir::Bits& state : states) {
    seen_.insert(reduced_appearance.of(state.data()));
  }
}

std::size_t Corridor::stale_caches(const ir::Word* state) const {
  std::size_t count = 0;
  for (const ir::Variable& cache : program_.variables) {
    if (!cache.mirrors) {
      continue;
    }
    const ir::Variable& truth = program_.variables[*cache.mirrors];
    for (std::size_t copy = 0; copy < cache.type->bits; copy += truth.type->bits) {
      count += model::same_bits(state, cache.offset + copy, state, truth.offset, truth.type->bits) ? 0 : 1;
    }
  }
  return count;
}

}  // namespace trawl::verify
