// Reading files, and writing them whole or not at all.
#pragma once

#include <cstddef>
#include <cstdio>
#include <string>
#include <string_view>

namespace trawl {

// These functions throw InputError, with a message that names the file, when the system refuses.

struct SizeLimit {
  std::size_t bytes = 0;
  /// What the file holds, for the message that refuses a larger one: "a model".
  std::string_view of;
};

std::string read_file(const std::string& path, SizeLimit limit);
/// The rest of an open file, such as `stdin`, which messages call `name`.
std::string read_file(std::FILE* file, const std::string& name, SizeLimit limit);

/// Finds out early that `write_whole` would fail. Changes nothing.
void check_writable(const std::string& path);
/// A reader sees the old file or the new one, never a part. A symbolic link is followed, and a file that
/// is replaced keeps its mode.
void write_whole(const std::string& path, std::string_view text);
/// Makes a file, and refuses if anything is at `path` already.
void write_new(const std::string& path, std::string_view text);

// These classes serve files that may be larger than the memory that is left. They throw std::system_error.

/// Closes its descriptor.
class OpenFile {
 public:
  OpenFile(const std::string& path, int flags);
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  void write(std::string_view bytes) const;

 private:
  int descriptor_;
};

/// A file that is read through memory, so that only the parts in use take room.
class MappedFile {
 public:
  explicit MappedFile(const std::string& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  [[nodiscard]] std::string_view bytes() const { return {static_cast<const char*>(start_), size_}; }
  /// Gives back the memory of what has been read. It can still be read again.
  void release() const;

 private:
  void* start_ = nullptr;
  std::size_t size_ = 0;
};

/// The next contents of `path`, written beside it. Whatever happens before `commit` returns, even a loss of
/// power, `path` is whole: the old contents or the new.
class Replacement {
 public:
  /// Writes to `path`.partial, so that the next process reuses what a killed one leaves. Throws if another
  /// process is writing there.
  explicit Replacement(const std::string& path);
  /// Writes to `draft_path`, which must not exist.
  Replacement(std::string path, std::string draft_path);
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement();

  [[nodiscard]] const OpenFile& draft() const { return draft_; }
  void write(std::string_view bytes) { draft_.write(bytes); }
  void commit();

 private:
  std::string path_;
  std::string draft_path_;
  OpenFile draft_;
  bool is_committed_ = false;
};

}  // namespace trawl
