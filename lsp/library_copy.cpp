#include "lsp/library_copy.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "model/base/read_source.h"
#include "model/syntax/library.h"
#include "support/diagnostic.h"
#include "support/files.h"

namespace trawl::lsp {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view folder_prefix = "trawl-library-";

/// The name has a hash of the library, so that two releases do not overwrite each other's.
std::string folder_name() {
  std::string whole;
  for (const syntax::LibraryFile& file : syntax::library_files()) {
    whole += file.text;
  }
  return fmt::format("{}{:016x}", folder_prefix, std::hash<std::string>()(whole));
}

fs::path user_cache() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && fs::path(cache).is_absolute()) {
    return cache;
  }
  const char* home = std::getenv("HOME");
  return home == nullptr ? fs::path() : fs::path(home) / ".cache";
}

fs::path make_folder() {
  std::error_code error;
  if (const fs::path cache = user_cache(); cache.is_absolute()) {
    fs::path folder = cache / "trawl" / folder_name();
    fs::create_directories(folder, error);
    if (!error && ::access(folder.c_str(), W_OK) == 0) {
      return folder;
    }
  }
  std::string temporary = fs::temp_directory_path(error) / (std::string(folder_prefix) + "XXXXXX");
  if (error || ::mkdtemp(temporary.data()) == nullptr) {
    throw InputError(
        {{}, "there is no folder to write the library to", "set XDG_CACHE_HOME to one that can be written"});
  }
  return temporary;
}

}  // namespace

std::string library_copy(const Source& part) {
  static const fs::path folder = make_folder();
  const fs::path path = folder / part.path();
  std::error_code error;
  if (!fs::is_regular_file(path, error) || read_file(path, model::largest_model) != part.text()) {
    fs::create_directories(path.parent_path(), error);
    write_whole(path, part.text());
    fs::permissions(path, fs::perms::owner_read | fs::perms::group_read | fs::perms::others_read, error);
  }
  return path;
}

std::optional<std::string> library_name_of(const std::string& path) {
  const fs::path folder = fs::path(path).parent_path().parent_path();
  if (!folder.filename().string().starts_with(folder_prefix)) {
    return std::nullopt;
  }
  return fs::path(path).lexically_relative(folder);
}

}  // namespace trawl::lsp
