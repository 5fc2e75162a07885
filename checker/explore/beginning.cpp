#include "checker/explore/beginning.h"

#include "model/interpreter/initial_state.h"
#include "model/interpreter/interpreter.h"
#include "model/interpreter/outcomes.h"

namespace trawl::checker {

void InitRun::run(const ir::Program& program, const Watchdog& watchdog,
                  const std::function<void(ir::Word*)>& add) {
  model::Interpreter interpreter(program, watchdog.flag());
  model::Choices choices;
  ir::Bits state;
  bool all_dropped = true;
  model::OutcomeCount outcomes(program.init_span);
  do {
    outcomes.add();
    state = program.blank_state;
    const model::Outcome outcome = interpreter.run(program.init, {}, state.data(), choices);
    all_dropped = all_dropped && outcome.end == model::End::Dropped;
    if (outcome.end == model::End::Done) {
      model::require_assigned(program, state.data());
      add(state.data());
    } else if (outcome.end == model::End::Cut) {
      ++cuts[outcome.site];
    } else if (outcome.end == model::End::Failed && !fails()) {
      error = {.status = Status::Refuted, .path = {.init_choices = choices.values()}};
    }
  } while (!watchdog.stopped() && choices.advance());
  premises_held = interpreter.premises_held();
  if (all_dropped && !watchdog.stopped()) {
    model::reject_missing_initial_state(program);
  }
}

}  // namespace trawl::checker
