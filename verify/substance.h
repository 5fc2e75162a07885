// Whether a model gives a search anything to check.
#pragma once

#include <string>
#include <vector>

#include "support/diagnostic.h"
#include "verify/check.h"

namespace trawl::verify {

/// The model lacks actions or properties, so a pass would mean nothing. It may still be a good file to
/// import.
class NothingToCheck : public InputError {
 public:
  using InputError::InputError;
};

/// Throws NothingToCheck.
void require_substance(const ir::Program& program);

/// The library's Controllers that are known to reconcile in no run.
std::vector<std::string> idle_controllers(const ir::Program& program, const checker::SearchResult& result);

/// One for each module of the model's own file that has actions or properties, and no instance.
std::vector<Warning> warnings_of_idle_modules(const ir::Program& program);

}  // namespace trawl::verify
