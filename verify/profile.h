// What makes a search large, and what to do about it. It bears on no verdict.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "checker/profile/census.h"
#include "verify/check.h"

namespace trawl::verify {

struct Profile {
  checker::Census census;
  /// How many times the size of the one before each of the last levels is; 1 if there are too few to say.
  double growth = 1;
  /// The few changes that would help most, the best first. Each is a sentence.
  std::vector<std::string> advice;
};

/// Null if the search took no census. `model` is what the request compiles to with `options`.
std::shared_ptr<const Profile> profile_of(const CheckRequest& request, const model::CompileOptions& options,
                                          const model::Model& model, const checker::SearchResult& result);

}  // namespace trawl::verify
