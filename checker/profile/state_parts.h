#pragma once

#include <string>
#include <vector>

#include "checker/profile/census.h"

namespace trawl::checker {

struct PartLayout {
  StatePart part;
  std::vector<const ir::Variable*> variables;
};

/// "Operator.Cache.events".
std::string path_of(const ir::Variable& variable);

/// Divides the variables of `program` into parts, which are not yet measured.
std::vector<PartLayout> parts_of(const ir::Program& program);

}  // namespace trawl::checker
