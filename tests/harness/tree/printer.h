#pragma once

#include <cstddef>
#include <string>

#include "tests/harness/tree/tree.h"

namespace harness {

/// The model as Trawl text, with no more parentheses than precedence needs.
std::string print(const Model& model);

std::string symbol_name(std::size_t symbol);
std::string constant_name(std::size_t constant);

}  // namespace harness
