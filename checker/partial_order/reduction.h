#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "checker/explore/guide.h"
#include "checker/explore/safety_monitor.h"
#include "checker/explore/state_space.h"
#include "checker/partial_order/dependence.h"

namespace trawl::checker::partial_order {

/// Guides the exploration of `space` along stubborn sets.
class Reduction final : public Guide {
 public:
  /// Throws std::bad_alloc.
  Reduction(StateSpace& space, const Dependence& dependence);

  std::unique_ptr<Reducer> new_reducer() override;
  bool begin_level() override;

  /// Whether a `step` property would object to a step that it cannot tell from standing still. Such steps are
  /// reordered freely, so the exploration then proves nothing, and it ends with the level.
  [[nodiscard]] bool stuttering_matters() const { return stuttering_matters_; }

 private:
  class StepFilter;

  [[nodiscard]] model::Word fingerprint(const ir::Word* state) const;
  /// Whether a closed level has the state. A collision of fingerprints gives a wrong yes, which only costs
  /// reduction.
  [[nodiscard]] bool is_closed(const ir::Word* representative) const;
  void remember(std::uint64_t begin, std::uint64_t end, StateCodec& codec);

  StateSpace& space_;
  const Dependence& dependence_;
  Checklist checklist_;
  /// The fingerprints of the states in the closed levels. The store cannot tell those from the states that
  /// other threads are adding.
  SlotTable closed_;
  std::atomic<bool> stuttering_matters_ = false;
};

}  // namespace trawl::checker::partial_order
