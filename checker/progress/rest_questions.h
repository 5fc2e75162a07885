// The questions that single states cannot answer, though no fairness enters into them.
#pragma once

#include <vector>

#include "checker/interface/results.h"

namespace trawl::checker {

struct RestQuestion {
  const ir::Property* property = nullptr;
  Finding* finding = nullptr;
};

/// The built-in properties and, if a periodic action ran, each `final` that is not yet refuted. Leaves their
/// findings in `result` open, but for those that need no more search, which it leaves out.
std::vector<RestQuestion> open_rest_questions(const ir::Program& program, SearchResult& result);

}  // namespace trawl::checker
