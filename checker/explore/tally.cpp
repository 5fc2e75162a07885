#include "checker/explore/tally.h"

namespace trawl::checker {
namespace {

void set_also(std::vector<bool>& flags, const std::vector<bool>& others) {
  for (std::size_t index = 0; index < flags.size(); ++index) {
    if (others[index]) {
      flags[index] = true;
    }
  }
}

}  // namespace

Tally::Tally(const ir::Program& program)
    : observations(program), actions_ran(program.actions.size()), premises_held(program.premises.size()) {}

void Tally::merge(const Tally& other) {
  observations.merge(other.observations);
  set_also(actions_ran, other.actions_ran);
  set_also(premises_held, other.premises_held);
}

void Tally::merge(const SafetyMonitor& judge, const Expander& expander) {
  observations.merge(judge.observations());
  expander.mark_actions_ran(actions_ran);
  expander.mark_premises_held(premises_held);
}

}  // namespace trawl::checker
