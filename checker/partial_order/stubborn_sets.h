// Picks the instances whose steps are enough to take from a state. See docs/internals/partial_order.md.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "checker/explore/step.h"
#include "checker/partial_order/dependence.h"
#include "model/interpreter/interpreter.h"

namespace trawl::checker::partial_order {

/// One for each thread.
class StubbornSets {
 public:
  /// Says whether a successor lies beyond the levels that have been closed.
  using IsNew = std::function<bool(const ir::Word* successor)>;

  StubbornSets(const ir::Program& program, const Dependence& dependence, const std::atomic<bool>* stop,
               IsNew is_new);

  /// Looks for a stubborn set that leaves out some of `steps`, which are all those from `state`.
  bool find(const ir::Word* state, Steps steps);
  /// After `find` has succeeded, for an instance that has changed the state.
  [[nodiscard]] bool has(ir::InstanceId instance) const { return best_.contains(case_of_[instance]); }

 private:
  /// An instance that changes the state, is cut or fails.
  struct Active {
    std::size_t case_number = 0;
    std::vector<Step> steps;
    /// The cases that a set with it needs. Worked out when first asked for.
    BitSet needs;
    bool has_needs = false;
  };

  void note_steps(Steps steps);
  [[nodiscard]] std::size_t applying_case(ir::InstanceId instance) const;
  [[nodiscard]] bool can_be_seed(const Active& active) const;
  bool close(std::size_t seed, std::size_t most_movers);
  void add(const BitSet& cases);
  void add(std::size_t number);
  const BitSet& needs_of(Active& active);
  void add_conflicts(Active& active, const ir::Word* successor);
  [[nodiscard]] bool is_visible(const Dependence::Observer& observer, const BitSet& frozen,
                                const ir::Word* successor) const;
  void keep_idle(std::size_t number);
  [[nodiscard]] const BitSet* cheapest_enablers(std::size_t number) const;
  [[nodiscard]] std::size_t cost_of(const BitSet& cases) const;
  bool guard_drops(ir::InstanceId instance);

  const ir::Program& program_;
  const Dependence& dependence_;
  IsNew is_new_;
  model::Interpreter interpreter_;
  bool keeps_quiescent_states_;

  // Of the state in hand.
  const ir::Word* state_ = nullptr;
  /// Only the first `active_count_` count; the rest keep their memory.
  std::vector<Active> actives_;
  std::size_t active_count_ = 0;
  /// For each case that is active, its place in `actives_`.
  std::vector<std::size_t> place_of_;
  /// For each instance that is active.
  std::vector<std::size_t> case_of_;
  BitSet active_;
  /// The active cases that change the state.
  BitSet movers_;
  /// The active cases that keep time from passing.
  std::vector<std::size_t> urgent_;
  BitSet tried_;
  BitSet best_;

  // Of the set that is being closed.
  BitSet members_;
  std::size_t mover_count_ = 0;
  bool meets_tried_ = false;
  std::vector<std::size_t> pending_active_;
  BitSet pending_idle_;
  BitSet changes_;
};

}  // namespace trawl::checker::partial_order
