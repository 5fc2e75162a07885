// The budgets of faults, and the record of which faults happen.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "model/lower/builder.h"
#include "model/types/tree.h"

namespace trawl::lower {

class ProgramContext;

class FaultLowering {
 public:
  explicit FaultLowering(ProgramContext& context) : context_(context) {}

  Lvalue lay_out(const typed::Variable& fault);
  /// After all faults, and before any code.
  void lay_out_shared();

  /// The budgets from which injecting this fault takes one: its own, the shared total, or both.
  [[nodiscard]] std::vector<Lvalue> budgets_of(const typed::Variable& fault) const;

  // A path may be dropped after its `inject`, so a fault's premise is covered only where the step ends.
  void begin_step(Builder& builder) const;
  void inject(Builder& builder, const typed::Variable& fault) const;
  void end_step(Builder& builder) const;

 private:
  struct Fault {
    std::uint32_t number = 0;
    /// Nothing if the shared total is no larger, so that this kind needs no counter of its own.
    std::optional<Lvalue> budget;
    /// Nothing if it has no budget.
    std::optional<std::int64_t> premise;
  };

  ProgramContext& context_;
  std::map<const typed::Variable*, Fault> faults_;
  std::optional<Lvalue> total_;
  /// The scratch set of the premises of the faults that the step in hand has injected.
  std::optional<Lvalue> injected_;
  /// The function that marks those premises as covered.
  ir::FunctionId cover_ = 0;
};

}  // namespace trawl::lower
