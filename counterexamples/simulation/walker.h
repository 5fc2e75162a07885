// Random runs of a program on the interpreter.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <vector>

#include "counterexamples/replay/run_monitor.h"

namespace trawl::counterexamples {

struct Walk {
  /// With `values` left empty.
  ir::Path path;
  /// The initial state, and the one after each move that did not fail.
  std::vector<Bits> states;
  /// For each of the program's properties, and then for `no_errors`: its first violation.
  std::vector<std::optional<Counterexample>> violations;
  /// How many of the paths that it tried were cut at each site.
  std::map<ir::SiteId, std::uint64_t> cuts;
};

/// One for each thread.
class RandomWalker {
 public:
  /// The program must not need constraints, and must outlive it.
  RandomWalker(const ir::Program& program, const std::atomic<bool>* stop);

  /// The same seed gives the same walk on every platform, unless it is stopped. Without `keep_going` it ends
  /// at the first violation. Throws InputError for a model that cannot start.
  Walk walk(std::uint64_t seed, std::uint64_t most_steps, bool keep_going);

 private:
  struct Draw {
    model::Outcome outcome;
    ir::Arguments choices;
    Bits state;
  };
  /// Stands for `init` where an instance is expected.
  static constexpr ir::InstanceId init = ir::time_passes - 1;

  std::uint64_t below(std::uint64_t count) { return random_() % count; }
  Draw run(ir::InstanceId instance, model::Choices& choices);
  std::int64_t highest_choice(ir::InstanceId instance, ir::Arguments choices);
  Draw draw_among_many(ir::InstanceId instance);
  std::vector<Draw> draws(ir::InstanceId instance);
  bool start();
  bool step();
  [[nodiscard]] bool is_outside_event(ir::InstanceId instance) const;
  [[nodiscard]] bool has_stopped(ir::InstanceId instance) const;
  bool try_instance(ir::InstanceId instance, bool may_inject);
  bool try_time();
  void take(ir::Move move, Bits state);
  void observe(const Bits* before);
  void record_error();

  const ir::Program& program_;
  const std::atomic<bool>* stop_;
  Stepper stepper_;
  std::vector<RunMonitor> monitors_;
  std::vector<ir::InstanceId> movers_;

  std::mt19937_64 random_;
  std::vector<ir::InstanceId> order_;
  /// Faults, time and optional actions are each tried in one step of this many, and when nothing else can
  /// happen.
  std::uint64_t fault_rarity_ = 1;
  std::uint64_t time_rarity_ = 1;
  std::uint64_t optional_rarity_ = 1;
  /// The step from which optional actions stop for good, if they do.
  std::optional<std::uint64_t> calm_from_;
  bool has_failed_ = false;
  Bits state_;
  Walk walk_;
};

}  // namespace trawl::counterexamples
