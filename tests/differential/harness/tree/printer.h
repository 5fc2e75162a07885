#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "tests/differential/harness/tree/tree.h"

namespace harness {

/// The model as Trawl text, with no more parentheses than precedence needs.
std::string print(const Model& model);

/// The variant to check the text with.
inline constexpr const char* chosen_variant = "chosen";

/// Every constant, parameter and budget, by the name that sets it.
std::map<std::string, Setting> settings_of(const Model& model);

/// The same, with the values that they end up with.
std::map<std::string, std::int64_t> values_of(const Model& model);

std::string fault_name(std::size_t fault);
std::string parameter_name(std::size_t parameter);
std::string symbol_name(std::size_t symbol);
std::string constant_name(std::size_t constant);

}  // namespace harness
