// The properties that depend on which states a run can still reach. They need the state graph, but no
// fairness.
#pragma once

#include <vector>

#include "checker/interface/results.h"

namespace trawl::checker {

struct RestQuestion {
  const ir::Property* property = nullptr;
  PropertyFinding* finding = nullptr;
};

/// The built-in properties and, if a periodic action ran, each `final`. Leaves their findings in `result`
/// open, but for those that need no more search, which it leaves out. A refuted `final` stays so, and is
/// listed only if it might still fail to evaluate.
std::vector<RestQuestion> open_rest_questions(const ir::Program& program, SearchResult& result);

}  // namespace trawl::checker
