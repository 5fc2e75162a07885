// Paths in URIs.
#pragma once

#include <fmt/format.h>

#include <cctype>
#include <filesystem>
#include <string>

namespace trawl {

/// A `file:` URI for an absolute path, and a relative reference for any other.
inline std::string file_uri(const std::filesystem::path& path) {
  std::string uri = path.is_absolute() ? "file://" : "";
  for (const unsigned char byte : path.string()) {
    const bool is_plain =
        std::isalnum(byte) != 0 || std::string_view("/-._~").find(byte) != std::string::npos;
    uri += is_plain ? std::string(1, byte) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

}  // namespace trawl
