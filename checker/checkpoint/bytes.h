// Numbers, texts and lists as bytes, the same on every machine. A number is 8 bytes, the lowest first; a text
// or a list is its length and then its parts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace trawl::checker {

inline constexpr std::size_t number_bytes = 8;

/// CRC-64/XZ. To go on from earlier bytes, pass their checksum.
std::uint64_t checksum(std::string_view bytes, std::uint64_t so_far = 0);

class ByteWriter {
 public:
  void number(std::uint64_t value);
  void text(std::string_view value);
  void numbers(std::span<const std::uint64_t> values);
  /// One byte each.
  void flags(const std::vector<bool>& values);

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

/// `what()` says why, in words that can follow "cannot resume from FILE: ".
class BadBytes : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws BadBytes unless `condition` holds.
void require_intact(bool condition, const char* otherwise);

/// Throws BadBytes rather than read past the end, or make room for more than the bytes could hold.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::uint64_t number();
  /// The length of a list whose parts take at least `least_bytes` each.
  std::size_t length(std::size_t least_bytes);
  std::string_view text();
  std::vector<std::uint64_t> numbers();
  std::vector<bool> flags();

  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::string_view take(std::size_t count);

  std::string_view rest_;
};

}  // namespace trawl::checker
