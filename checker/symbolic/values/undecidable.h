#pragma once

#include <stdexcept>

namespace trawl::checker::symbolic {

/// The solver gave up, a number grew too large or a budget ran out. `what()` names the cause for the user.
class Undecidable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace trawl::checker::symbolic
