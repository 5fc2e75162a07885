// Runs the IR with its unknowns left open, and says under which assignments each path is taken.
#pragma once

#include <atomic>
#include <optional>
#include <span>
#include <vector>

#include "checker/explore/step.h"
#include "checker/explore/watchdog.h"
#include "checker/symbolic/time/zone.h"
#include "model/interpreter/interpreter.h"

namespace trawl::checker::symbolic {

inline bool runs(const ir::Program& program, TimerId timer, const model::Bits& state) {
  return model::read_bits(state.data(), program.timers[timer], program.types->timer()->bits) >=
         model::timer_running;
}

/// One path of a property or an assumption.
struct Answer {
  const Constraint* where = nullptr;
  Truth truth = Truth::False;
  std::vector<std::uint32_t> premises;
};

/// One path of a step or of `init`.
struct Branch {
  model::Outcome outcome;
  const Constraint* guard = nullptr;
  /// These two are for a path that ends Done. The starts are those of timers that are still running.
  model::Bits state;
  std::vector<Restart> starts;
  /// The premises that held on it, which stand for the faults that it injects.
  std::vector<std::uint32_t> premises;

  /// For a runner that records: the choices that repeat the path under ticks, at the sample of `guard`, with
  /// the shortest durations. For each of `starts` with a range, the choice that is its duration.
  ir::Arguments choices;
  std::vector<std::optional<std::size_t>> duration_choices;
};

/// One for each thread. A result is valid until the same method is called again. Throws Stopped.
class Runner : private model::Host {
 public:
  Runner(const ir::Program& program, Constraints& constraints, const std::atomic<bool>* stop);
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;

  void record_choices() { records_ = true; }

  /// The answers partition `within`.
  const std::vector<Answer>& evaluate(ir::FunctionId function, std::span<const std::int64_t> arguments,
                                      const Constraint* within, const ir::Word* state,
                                      const ir::Word* old_state = nullptr);
  /// Leaves out the paths that are dropped. A guard that fails is a path without choices.
  const std::vector<Branch>& step(ir::InstanceId instance, const Constraint* within, const ir::Word* state);
  /// Includes the paths that are dropped.
  const std::vector<Branch>& initialise(const Constraint* within);

 private:
  /// A place among the run's choices where the host forked, or where ticks would choose a duration.
  struct Insertion {
    std::size_t position = 0;
    bool forked = false;
    std::optional<std::int64_t> duration;
  };
  struct Started {
    Restart start;
    std::size_t insertion = 0;
  };

  bool decide(model::LinearForm form) override;
  model::TimerStart start_timer(std::size_t offset, model::LinearForm lo, model::LinearForm hi) override;
  std::size_t fork(std::size_t option_count);

  template <class Run>
  void for_each_path(const Constraint* within, const Run& run);
  void run_body(ir::FunctionId function, std::span<const std::int64_t> arguments, const Constraint* within,
                const ir::Word* state, const Span& span, bool keeps_dropped);
  [[nodiscard]] std::vector<std::uint32_t> premises_held() const;
  void collect_starts(Branch& branch);
  std::vector<std::optional<std::size_t>> translate_choices(ir::Arguments& choices) const;

  const ir::Program& program_;
  Constraints& constraints_;
  model::Interpreter interpreter_;
  bool records_ = false;

  model::Choices choices_;
  const Constraint* guard_ = nullptr;
  std::vector<Started> started_;
  std::vector<Insertion> insertions_;
  model::Bits state_;

  Union enabled_;
  std::vector<Answer> answers_;
  std::vector<Branch> branches_;
};

}  // namespace trawl::checker::symbolic
