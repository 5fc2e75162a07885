#include "support/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <memory>
#include <optional>
#include <random>
#include <system_error>
#include <tuple>
#include <utility>

#include "support/diagnostic.h"

namespace trawl {
namespace {

namespace fs = std::filesystem;

constexpr mode_t for_everyone = 0666;

[[noreturn]] void refuse_to_write(const std::string& path, const std::string& reason) {
  throw InputError({{}, fmt::format("cannot write '{}': {}", printable(path), reason)});
}

[[noreturn]] void refuse_to_read(const std::string& path, const std::string& reason) {
  throw InputError({{}, fmt::format("cannot read {}: {}", path, reason)});
}

std::string last_error() {
  return std::generic_category().message(errno);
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

void require(bool succeeded) {
  if (!succeeded) {
    throw std::system_error(errno, std::generic_category());
  }
}

struct stat status_of(const OpenFile& file) {
  struct stat status{};
  require(fstat(file.descriptor(), &status) == 0);
  return status;
}

/// Whether no other process is writing `file`, or has renamed it since it was opened.
bool claim(const OpenFile& file, const std::string& path) {
  // Some network file systems have no locks; that is no reason not to save.
  if (flock(file.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    return false;
  }
  struct stat named{};
  return lstat(path.c_str(), &named) == 0 && named.st_ino == status_of(file).st_ino;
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

std::string read_file(std::FILE* file, const std::string& name, SizeLimit limit) {
  std::string text;
  std::array<char, 65536> buffer{};
  while (std::feof(file) == 0) {
    text.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), file));
    if (std::ferror(file) != 0) {
      refuse_to_read(name, last_error());
    }
    if (text.size() > limit.bytes) {
      refuse_to_read(
          name, fmt::format("it is over the limit: {} may have at most {} MiB", limit.of, limit.bytes >> 20));
    }
  }
  return text;
}

std::string read_file(const std::string& path, SizeLimit limit) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) {
    refuse_to_read(path, last_error());
  }
  return read_file(file.get(), path, limit);
}

void check_writable(const std::string& path) {
  const fs::path place = destination(path);
  std::error_code error;
  const fs::file_status status = fs::status(place, error);
  if (error && status.type() != fs::file_type::not_found) {
    refuse_to_write(path, error.message());
  }
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    refuse_to_write(path, fs::is_directory(status) ? "it is a folder" : "it is not a regular file");
  }
  if (::access((place.parent_path() / ".").c_str(), W_OK | X_OK) != 0) {
    refuse_to_write(path, errno == ENOENT ? "its folder does not exist" : last_error());
  }
}

void write_whole(const std::string& path, std::string_view text) {
  check_writable(path);
  const fs::path place = destination(path);
  const fs::path draft = place.parent_path() / fmt::format(".trawl-{:08x}.tmp", std::random_device()());
  try {
    Replacement file(place, draft);
    copy_owner_and_mode(place, file.draft().descriptor());
    file.write(text);
    file.commit();
  } catch (const std::system_error& error) {
    refuse_to_write(path, error.code().message());
  }
}

void write_new(const std::string& path, std::string_view text) {
  std::optional<OpenFile> file;
  try {
    file.emplace(path, O_WRONLY | O_CREAT | O_EXCL);
    file->write(text);
    require(fsync(file->descriptor()) == 0);
  } catch (const std::system_error& error) {
    if (file) {
      unlink(path.c_str());
    }
    refuse_to_write(path,
                    error.code() == std::errc::file_exists ? "it exists already" : error.code().message());
  }
}

OpenFile::OpenFile(const std::string& path, int flags)
    : descriptor_(open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK, for_everyone)) {
  require(descriptor_ >= 0);
}

OpenFile::~OpenFile() {
  close(descriptor_);
}

void OpenFile::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    require(written >= 0 || errno == EINTR);
    bytes.remove_prefix(written < 0 ? 0 : static_cast<std::size_t>(written));
  }
}

MappedFile::MappedFile(const std::string& path) {
  const OpenFile file(path, O_RDONLY);
  size_ = static_cast<std::size_t>(status_of(file).st_size);
  if (size_ != 0) {
    start_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
    require(start_ != MAP_FAILED);
  }
}

MappedFile::~MappedFile() {
  if (size_ != 0) {
    munmap(start_, size_);
  }
}

void MappedFile::release() const {
  madvise(start_, size_, MADV_DONTNEED);
}

Replacement::Replacement(const std::string& path)
    : path_(path), draft_path_(path_ + ".partial"), draft_(draft_path_, O_WRONLY | O_CREAT | O_NOFOLLOW) {
  if (!claim(draft_, draft_path_)) {
    throw std::system_error(std::make_error_code(std::errc::device_or_resource_busy),
                            "another run is saving there");
  }
  require(ftruncate(draft_.descriptor(), 0) == 0);
}

Replacement::Replacement(std::string path, std::string draft_path)
    : path_(std::move(path)),
      draft_path_(std::move(draft_path)),
      draft_(draft_path_, O_WRONLY | O_CREAT | O_EXCL) {}

Replacement::~Replacement() {
  if (!is_committed_) {
    unlink(draft_path_.c_str());
  }
}

void Replacement::commit() {
  require(fsync(draft_.descriptor()) == 0);
  require(std::rename(draft_path_.c_str(), path_.c_str()) == 0);
  is_committed_ = true;
  // If this fails, a loss of power may bring back the old file, which is whole too.
  const std::size_t slash = path_.rfind('/');
  const std::string folder = slash == std::string::npos ? "." : path_.substr(0, slash + 1);
  if (const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC); descriptor >= 0) {
    fsync(descriptor);
    close(descriptor);
  }
}

}  // namespace trawl
