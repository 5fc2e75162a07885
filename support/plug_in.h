// Where the plug-ins are: beside the program in a build, and in ../lib/trawl once it is installed.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace trawl {

inline std::optional<std::string> find_plug_in(const std::string& name) {
  std::error_code unknown;
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe", unknown).parent_path();
  for (const std::filesystem::path& path : {folder / name, folder / "../lib/trawl" / name}) {
    if (path.is_absolute() && std::filesystem::exists(path, unknown)) {
      return path;
    }
  }
  return std::nullopt;
}

}  // namespace trawl
