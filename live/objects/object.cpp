#include "live/objects/object.h"

#include <fmt/format.h>

#include <boost/beast/core/detail/base64.hpp>
#include <cctype>

#include "support/json_extent.h"

namespace trawl::live {

namespace base64 = boost::beast::detail::base64;

std::string ObjectId::text() const {
  return fmt::format("{}{}{}{}{}", kind, name.empty() ? "" : " ", name.empty() ? "" : name_space,
                     name.empty() || name_space.empty() ? "" : "/", name);
}

ObjectId id_of(const Json& object) {
  return {text_at(object, "kind"), text_at(object, "metadata/namespace"), text_at(object, "metadata/name")};
}

const Json& at(const Json& value, std::string_view path) {
  static const Json absent;
  const std::size_t slash = path.find('/');
  const auto member = value.find(path.substr(0, slash));
  if (member == value.end()) {
    return absent;
  }
  return slash == std::string_view::npos ? *member : at(*member, path.substr(slash + 1));
}

std::string text_at(const Json& value, std::string_view path) {
  const Json& found = at(value, path);
  return found.is_string() ? found.get<std::string>() : "";
}

Json parse_or_null(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  if ((text.starts_with('{') || text.starts_with('[')) && !measure_json(text).is_whole) {
    return {};
  }
  Json value = Json::parse(text, nullptr, false);
  return value.is_discarded() ? Json() : value;
}

std::string json_text(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string to_base64(std::string_view bytes) {
  std::string text(base64::encoded_size(bytes.size()), '\0');
  base64::encode(text.data(), bytes.data(), bytes.size());
  return text;
}

std::string from_base64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  bytes.resize(base64::decode(bytes.data(), text.data(), text.size()).first);
  return bytes;
}

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (const unsigned char byte : text) {
    const bool is_plain = std::isalnum(byte) != 0 || byte == '-' || byte == '.' || byte == '_' || byte == '~';
    encoded += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

std::string seconds_text(Duration duration) {
  return fmt::format("{:.3g} s", std::chrono::duration<double>(duration).count());
}

}  // namespace trawl::live
