// Takes single steps on the interpreter, with actual identities and ticking timers.
#pragma once

#include <functional>

#include "model/interpreter/interpreter.h"
#include "model/ir/path.h"
#include "properties/fairness.h"

namespace trawl::counterexamples {

using ir::Bits;

class Stepper {
 public:
  /// The program must not need constraints, and must outlive it. Once `stop` is set, no answer can be
  /// trusted. Its fairness is that of `property`.
  explicit Stepper(const ir::Program& program, const std::atomic<bool>* stop = nullptr,
                   const ir::Property* property = nullptr);

  [[nodiscard]] const ir::Program& program() const { return program_; }
  [[nodiscard]] const properties::Fairness& fairness() const { return fairness_; }
  [[nodiscard]] model::Interpreter& interpreter() { return interpreter_; }

  /// Runs the guard and then, if it passes, one path of the body, which `narrator` may watch.
  model::Outcome step(ir::InstanceId instance, Bits& state, model::Choices& choices,
                      model::Narrator* narrator = nullptr);
  /// Calls `visit` with the outcome, the resulting state and the choices of each path, until it returns
  /// false.
  void for_each_path(
      ir::InstanceId instance, const Bits& state,
      const std::function<bool(const model::Outcome&, const Bits&, const model::Choices&)>& visit);
  bool is_ready(ir::InstanceId instance, const Bits& state);
  properties::Demands demands(const Bits& state);
  /// What `move` takes, if it changes `state`.
  properties::Obligations taken_by(const ir::Move& move, Bits state);

  /// Whether an urgent instance is ready.
  bool holds_time(const Bits& state);
  bool time_can_pass(const Bits& state);
  /// The units until the first running timer expires; 0 if none runs.
  [[nodiscard]] std::int64_t time_to_expiry(const Bits& state) const;
  /// `units` is at most `time_to_expiry`.
  void pass_time(Bits& state, std::int64_t units) const;

  /// Whether a function of a property gives `truth`, rather than the opposite or an error.
  bool evaluates_to(bool truth, ir::FunctionId function, const ir::Arguments& binding, const Bits& state,
                    const Bits* old_state = nullptr);

 private:
  const ir::Program& program_;
  model::Interpreter interpreter_;
  properties::Fairness fairness_;
};

}  // namespace trawl::counterexamples
