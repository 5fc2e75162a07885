// Files that may be larger than the memory that is left. Failures throw std::system_error.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace trawl::checker {

/// Closes its descriptor.
class OpenFile {
 public:
  OpenFile(const std::string& path, int flags);
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile();

  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
};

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
/// power, `path` is whole: the old contents or the new. What a killed process leaves is reused by the next.
class Replacement {
 public:
  explicit Replacement(std::string path);
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement();

  void write(std::string_view bytes);
  void commit();

 private:
  std::string path_;
  std::string draft_path_;
  OpenFile draft_;
  bool is_committed_ = false;
};

}  // namespace trawl::checker
