// What a state of a model and a state of its reduced form can have in common.
#pragma once

#include <cstddef>
#include <vector>

#include "model/ir/program.h"

namespace trawl::verify {

/// The API objects, the fault budgets and the model's own variables, without their ranks. What the library's
/// processes have in memory is no part of it.
class Appearance {
 public:
  /// For the states of `program`, to be compared with those of `other`.
  Appearance(const ir::Program& program, const ir::Program& other);

  [[nodiscard]] ir::Bits of(const ir::Word* state) const;

 private:
  struct Field {
    std::size_t offset = 0;
    std::size_t width = 0;
  };

  void add_fields(const ir::Type& type, std::size_t offset);

  std::vector<Field> fields_;
  std::size_t bits_ = 0;
};

}  // namespace trawl::verify
