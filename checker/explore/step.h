// The outcomes of expanding a state, as every engine writes them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "model/ir/program.h"

namespace trawl::checker {

/// The result of evaluating a property's condition.
enum class Truth : std::uint8_t { False, True, Failed, Interrupted };

enum class StepEnd : std::uint8_t { Changed, Unchanged, Cut, Failed };

/// One path of an instance that was not dropped: a view of a label, which is one word, and the state after
/// it.
class Step {
 public:
  // The label, from its lowest bit: the end, whether a fault was injected, the site or else the
  // marks, and the instance.
  static constexpr ir::Word end_mask = 3;
  static constexpr ir::Word injected_bit = 4;
  static constexpr unsigned site_shift = 3;
  static constexpr unsigned instance_shift = 32;

  static constexpr ir::Word label(ir::InstanceId instance, StepEnd end, bool injected, ir::SiteId site) {
    return ir::Word{instance} << instance_shift | ir::Word{site} << site_shift |
           (injected ? injected_bit : 0) | static_cast<ir::Word>(end);
  }

  explicit Step(ir::Word* record) : record_(record) {}

  /// The clock appears as the instance of its action.
  [[nodiscard]] ir::InstanceId instance() const {
    return static_cast<ir::InstanceId>(*record_ >> instance_shift);
  }
  [[nodiscard]] StepEnd end() const { return static_cast<StepEnd>(*record_ & end_mask); }
  [[nodiscard]] bool injected() const { return (*record_ & injected_bit) != 0; }
  /// Where it was cut or failed.
  [[nodiscard]] ir::SiteId site() const { return static_cast<std::uint32_t>(*record_) >> site_shift; }
  /// For Changed and Unchanged.
  [[nodiscard]] ir::Marks marks() const { return static_cast<ir::Marks>(site()); }
  /// For Changed and Unchanged: the raw successor. Whoever receives the step may overwrite it.
  [[nodiscard]] ir::Word* successor() const { return record_ + 1; }
  /// Whether this step shows that its instance is ready: it injects no fault, and changes the state, is cut
  /// or fails.
  [[nodiscard]] bool makes_ready() const { return !injected() && end() != StepEnd::Unchanged; }

 private:
  ir::Word* record_;
};

/// Steps that lie side by side.
class Steps {
 public:
  class Iterator {
   public:
    Iterator(ir::Word* record, std::size_t stride) : record_(record), stride_(stride) {}

    Step operator*() const { return Step(record_); }
    void operator++() { record_ += stride_; }
    bool operator==(const Iterator& other) const { return record_ == other.record_; }

   private:
    ir::Word* record_;
    std::size_t stride_;
  };

  Steps(ir::Word* begin, ir::Word* end, std::size_t stride) : begin_(begin), end_(end), stride_(stride) {}

  [[nodiscard]] Iterator begin() const { return {begin_, stride_}; }
  [[nodiscard]] Iterator end() const { return {end_, stride_}; }

 private:
  ir::Word* begin_;
  ir::Word* end_;
  std::size_t stride_;
};

/// Whether engines write the steps that change nothing; only a `step` property can tell them from none.
inline bool observes_unchanged_steps(const ir::Program& program) {
  return std::ranges::any_of(program.properties, [](const ir::Property& property) {
    return property.kind == ir::PropertyKind::Step;
  });
}

/// Whether `step` keeps `state` from being quiescent. A state is quiescent if none does and no timer runs.
inline bool prevents_quiescence(const ir::Program& program, Step step, const ir::Word* state) {
  return step.makes_ready() && !program.starts_optional(step.instance(), state);
}

}  // namespace trawl::checker
