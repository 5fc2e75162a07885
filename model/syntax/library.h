// The Kubernetes library's text.
#pragma once

#include <span>
#include <string_view>

namespace trawl::syntax {

struct LibraryFile {
  /// "kubernetes/api.trawl".
  std::string_view path;
  std::string_view text;
};

/// The files of model/kubernetes/, which the build puts into the binary.
std::span<const LibraryFile> library_files();

}  // namespace trawl::syntax
