// What the reports in JSON share. It is slow to compile, so include it only in those.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace trawl::cli {

using Json = nlohmann::ordered_json;

constexpr int schema = 1;

inline std::string dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace trawl::cli
