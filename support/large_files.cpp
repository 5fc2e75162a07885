#include "support/large_files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

namespace trawl::checker {
namespace {

constexpr mode_t ordinary_permissions = 0666;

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

}  // namespace

OpenFile::OpenFile(const std::string& path, int flags)
    : descriptor_(open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK, ordinary_permissions)) {
  require(descriptor_ >= 0);
}

OpenFile::~OpenFile() {
  close(descriptor_);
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

Replacement::Replacement(std::string path)
    : path_(std::move(path)),
      draft_path_(path_ + ".partial"),
      draft_(draft_path_, O_WRONLY | O_CREAT | O_NOFOLLOW) {
  if (!claim(draft_, draft_path_)) {
    throw std::system_error(std::make_error_code(std::errc::device_or_resource_busy),
                            "another run is saving there");
  }
  require(ftruncate(draft_.descriptor(), 0) == 0);
}

Replacement::~Replacement() {
  if (!is_committed_) {
    unlink(draft_path_.c_str());
  }
}

void Replacement::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(draft_.descriptor(), bytes.data(), bytes.size());
    require(written >= 0 || errno == EINTR);
    bytes.remove_prefix(written < 0 ? 0 : static_cast<std::size_t>(written));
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

}  // namespace trawl::checker
