#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <span>
#include <vector>

#include "checker/explore/engine.h"
#include "checker/explore/step.h"
#include "model/interpreter/interpreter.h"

namespace trawl::checker {

/// Runs a program's steps and properties, with the same results on any engine. One for each thread.
class Expander {
 public:
  /// Long loops end early once `stop`, which may be null, is set.
  Expander(const Engine& engine, const std::atomic<bool>* stop);
  Expander(const Expander&) = delete;
  Expander& operator=(const Expander&) = delete;

  /// Calls `receive(Steps)` with the steps from `state`, by instance and then by choices: once as a rule, but
  /// more often if they are many. It may call `evaluate` and it may throw.
  ///
  /// The clock is held back while an urgent instance is ready. Unchanged steps are left out unless the
  /// program has a `step` property. Returns false if it was interrupted, and so some steps are missing.
  template <typename Receive>
  bool expand(const ir::Word* state, Receive receive) {
    receiver_ = &receive;
    deliver_ = [](void* receiver, Steps steps) { (*static_cast<Receive*>(receiver))(steps); };
    if (!write_steps(state)) {
      return false;
    }
    receive(take_steps());
    return true;
  }

  /// Runs the condition or the trigger of a property. Only `step` properties need `old_state`.
  Truth evaluate(ir::FunctionId function, std::span<const std::int64_t> binding, const ir::Word* state,
                 const ir::Word* old_state = nullptr) {
    if (const NativeCode* native = engine_.native()) {
      return static_cast<Truth>(native->evaluate[function](&workspace_, state, old_state, binding.data()));
    }
    return interpret_property(function, binding, state, old_state);
  }

  /// Sets the entries, one for each of `Program::actions`, of those that have had a path end Done here.
  void mark_actions_ran(std::vector<bool>& ran) const;
  /// Likewise for `Program::premises`.
  void mark_premises_held(std::vector<bool>& held) const;

 private:
  bool write_steps(const ir::Word* state);
  bool write_clock_step(const ir::Word* state, const NativeCode* native);
  bool write_ordinary_steps(const ir::Word* state, const NativeCode* native);
  bool write_candidate_steps(const ir::Word* state, const NativeCode* native);
  bool interpret(const ir::Word* state, ir::InstanceId instance);
  bool interpret_paths(const ir::Word* state, ir::InstanceId instance);
  bool commit(ir::InstanceId instance, StepEnd end, const model::Outcome& outcome);
  Truth interpret_property(ir::FunctionId function, std::span<const std::int64_t> binding,
                           const ir::Word* state, const ir::Word* old_state);
  void note_urgency();
  static std::uint64_t drain(Workspace* workspace) noexcept;

  Steps take_steps() {
    const Steps steps(records_.data(), workspace_.cursor, stride_);
    workspace_.cursor = records_.data();
    return steps;
  }

  const Engine& engine_;
  const ir::Program& program_;
  model::Interpreter interpreter_;
  model::Choices choices_;
  /// The words of one Step.
  std::size_t stride_;
  /// The clock's instance, or one past the last if there is no clock.
  ir::InstanceId clock_;
  bool has_clock_;
  bool keeps_unchanged_;
  bool urgent_is_ready_ = false;
  ir::Bits records_;
  ir::Bits scratch_;
  /// What the engine's GuardIndex found.
  ir::Bits candidates_;
  std::vector<std::uint8_t> actions_ran_;
  std::vector<std::uint8_t> premises_held_;
  Workspace workspace_;
  void* receiver_ = nullptr;
  void (*deliver_)(void* receiver, Steps steps) = nullptr;
  /// What the receiver threw while generated code, which cannot unwind, was on the stack.
  std::exception_ptr thrown_;
};

}  // namespace trawl::checker
