#include "checker/checkpoint/bytes.h"

#include <algorithm>
#include <bit>
#include <boost/crc.hpp>
#include <cstring>

namespace trawl::checker {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers and states are copied as they lie");

constexpr std::uint64_t ecma_182 = 0x42F0E1EBA9EA3693;
constexpr std::uint64_t all_ones = ~std::uint64_t{0};

std::uint64_t mirrored(std::uint64_t value) {
  std::uint64_t result = 0;
  for (int bit = 0; bit < 64; ++bit) {
    result = result << 1 | (value >> bit & 1);
  }
  return result;
}

}  // namespace

std::uint64_t checksum(std::string_view bytes, std::uint64_t so_far) {
  // Boost resumes from the raw remainder, so undo the inversion and the reflection that end a checksum.
  boost::crc_optimal<64, ecma_182, all_ones, all_ones, true, true> crc(mirrored(~so_far));
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum();
}

void ByteWriter::number(std::uint64_t value) {
  bytes_.resize(bytes_.size() + number_bytes);
  std::memcpy(&bytes_[bytes_.size() - number_bytes], &value, number_bytes);
}

void ByteWriter::text(std::string_view value) {
  number(value.size());
  bytes_ += value;
}

void ByteWriter::numbers(std::span<const std::uint64_t> values) {
  number(values.size());
  for (const std::uint64_t value : values) {
    number(value);
  }
}

void ByteWriter::flags(const std::vector<bool>& values) {
  number(values.size());
  for (const bool value : values) {
    bytes_ += value ? '\1' : '\0';
  }
}

void require_intact(bool condition, const char* otherwise) {
  if (!condition) {
    throw BadBytes(std::string("it is damaged: ") + otherwise);
  }
}

std::uint64_t ByteReader::number() {
  std::uint64_t value = 0;
  std::memcpy(&value, take(number_bytes).data(), number_bytes);
  return value;
}

std::size_t ByteReader::length(std::size_t least_bytes) {
  const std::uint64_t count = number();
  require_intact(count <= rest_.size() / least_bytes, "a list runs past its end");
  return count;
}

std::string_view ByteReader::text() {
  return take(length(1));
}

std::vector<std::uint64_t> ByteReader::numbers() {
  std::vector<std::uint64_t> values(length(number_bytes));
  std::ranges::generate(values, [this] { return number(); });
  return values;
}

std::vector<bool> ByteReader::flags() {
  const std::string_view values = text();
  std::vector<bool> read(values.begin(), values.end());
  return read;
}

std::string_view ByteReader::take(std::size_t count) {
  require_intact(count <= rest_.size(), "it ends too soon");
  const std::string_view taken = rest_.substr(0, count);
  rest_.remove_prefix(count);
  return taken;
}

}  // namespace trawl::checker
