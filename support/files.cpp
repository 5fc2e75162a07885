#include "support/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <random>
#include <tuple>

#include "model/diagnostic.h"

namespace trawl::counterexamples {
namespace {

namespace fs = std::filesystem;

constexpr mode_t for_everyone = 0666;

[[noreturn]] void refuse(const std::string& path, const std::string& reason) {
  throw model::InputError({{}, fmt::format("cannot write '{}': {}", model::printable(path), reason)});
}

std::error_code last_error() {
  return {errno, std::generic_category()};
}

/// Where the links that start at `path` end, whether or not a file is there.
fs::path destination(const std::string& path) {
  constexpr int most_links = 40;
  fs::path place = path;
  std::error_code error;
  for (int links = 0; links < most_links && fs::is_symlink(place, error); ++links) {
    place = place.parent_path() / fs::read_symlink(place, error);
  }
  return place;
}

std::error_code write_and_close(int file, std::string_view text) {
  std::error_code error;
  while (!text.empty() && !error) {
    const ssize_t written = ::write(file, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EINTR) {
      error = last_error();
    }
  }
  if (!error && ::fsync(file) != 0) {
    error = last_error();
  }
  if (::close(file) != 0 && !error) {
    error = last_error();
  }
  return error;
}

/// Only root can give a file away, and some file systems have no modes, so neither failure is an error.
void copy_owner_and_mode(const fs::path& original, int file) {
  struct stat status{};
  if (::stat(original.c_str(), &status) == 0) {
    std::ignore = ::fchown(file, status.st_uid, status.st_gid);
    std::ignore = ::fchmod(file, status.st_mode & ACCESSPERMS);
  }
}

}  // namespace

void check_writable(const std::string& path) {
  const fs::path place = destination(path);
  std::error_code error;
  const fs::file_status status = fs::status(place, error);
  if (error && status.type() != fs::file_type::not_found) {
    refuse(path, error.message());
  }
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    refuse(path, fs::is_directory(status) ? "it is a folder" : "it is not a regular file");
  }
  if (::access((place.parent_path() / ".").c_str(), W_OK | X_OK) != 0) {
    refuse(path, errno == ENOENT ? "its folder does not exist" : last_error().message());
  }
}

void write_whole(const std::string& path, std::string_view text) {
  check_writable(path);
  const fs::path place = destination(path);
  const fs::path draft = place.parent_path() / fmt::format(".trawl-{:08x}.tmp", std::random_device()());
  const int file = ::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, for_everyone);
  if (file < 0) {
    refuse(path, last_error().message());
  }
  copy_owner_and_mode(place, file);
  std::error_code error = write_and_close(file, text);
  if (!error) {
    fs::rename(draft, place, error);
  }
  if (error) {
    ::unlink(draft.c_str());
    refuse(path, error.message());
  }
}

void write_new(const std::string& path, std::string_view text) {
  const int file = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, for_everyone);
  if (file < 0) {
    refuse(path, errno == EEXIST ? "it exists already" : last_error().message());
  }
  if (const std::error_code error = write_and_close(file, text)) {
    ::unlink(path.c_str());
    refuse(path, error.message());
  }
}

}  // namespace trawl::counterexamples
