// Random operators on the library, small enough to search without any reduction.
#pragma once

#include <cstdint>
#include <string>

namespace operators {

/// The text of a model. What its reconciler reads ends up in its variables, so a lost read shows in its
/// states.
std::string random_operator(std::uint64_t seed);

}  // namespace operators
