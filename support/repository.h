// The Git repository that the user works in.
#pragma once

#include <filesystem>

namespace trawl {

/// The nearest folder with a `.git`, from `folder` upwards; or else `folder`. It is absolute, with no links.
inline std::filesystem::path repository_root(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::path start = std::filesystem::canonical(folder, error);
  for (std::filesystem::path above = start; above.has_relative_path(); above = above.parent_path()) {
    if (std::filesystem::exists(above / ".git", error)) {
      return above;
    }
  }
  return start;
}

/// `path` from `root` on, with its links resolved; empty if it is not below.
inline std::filesystem::path path_within(const std::filesystem::path& root,
                                         const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::path inner =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error)
          .lexically_relative(root);
  return inner.empty() || *inner.begin() == ".." ? "" : inner;
}

}  // namespace trawl
