// Kubernetes objects as JSON, of any kind.
#pragma once

#include <chrono>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace trawl::live {

using Json = nlohmann::json;
using Object = std::shared_ptr<const Json>;

using Clock = std::chrono::steady_clock;
using Duration = Clock::duration;

struct ObjectId {
  std::string kind;
  std::string name_space;
  std::string name;

  auto operator<=>(const ObjectId&) const = default;
  /// "Pod default/web-0".
  [[nodiscard]] std::string text() const;
};

ObjectId id_of(const Json& object);

/// The value at a path such as "metadata/name", or null.
const Json& at(const Json& value, std::string_view path);
/// Empty unless there is a string at the path.
std::string text_at(const Json& value, std::string_view path);

/// Null for what is not JSON, or is nested too deeply to walk.
Json parse_or_null(std::string_view text);
/// On one line, with bytes that are not UTF-8 replaced.
std::string json_text(const Json& value);

std::string to_base64(std::string_view bytes);
std::string from_base64(std::string_view text);
/// For a path's segment or a query's value.
std::string percent_encoded(std::string_view text);

/// "1.5 s".
std::string seconds_text(Duration duration);

}  // namespace trawl::live
