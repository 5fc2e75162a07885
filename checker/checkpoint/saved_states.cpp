// States that are numbered close together are close kin, so a general compressor finds most of each in those
// before it.
#include "checker/checkpoint/saved_states.h"

#include <zstd.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <new>

#include "checker/checkpoint/bytes.h"

namespace trawl::checker {
namespace {

/// Part of the format.
constexpr std::size_t block_bytes = std::size_t{1} << 20;
/// The first level that weighs several matches, which saves a fifth. Higher ones only keep the search
/// waiting.
constexpr int compression_level = 5;
constexpr const char* wrong_count = "it does not hold as many states as it says";

std::size_t bytes_of_state(std::uint64_t state_bits) {
  return std::max<std::size_t>((state_bits + CHAR_BIT - 1) / CHAR_BIT, 1);
}

std::uint64_t states_in_block(std::uint64_t state_bits) {
  return std::max<std::size_t>(block_bytes / bytes_of_state(state_bits), 1);
}

}  // namespace

void write_states(std::uint64_t state_bits, std::uint64_t count, const StateSource& state_at,
                  const std::function<void(std::string_view)>& write) {
  const std::size_t state_bytes = bytes_of_state(state_bits);
  const std::uint64_t at_a_time = states_in_block(state_bits);
  std::string plain;
  std::string frame;
  for (std::uint64_t first = 0; first < count; first += at_a_time) {
    plain.clear();
    for (std::uint64_t number = first; number < std::min(first + at_a_time, count); ++number) {
      plain.append(reinterpret_cast<const char*>(state_at(number)), state_bytes);
    }
    frame.resize(ZSTD_compressBound(plain.size()));
    const std::size_t size =
        ZSTD_compress(frame.data(), frame.size(), plain.data(), plain.size(), compression_level);
    // With room for the worst case, it can fail only to allocate.
    if (ZSTD_isError(size) != 0) {
      throw std::bad_alloc();
    }
    ByteWriter block;
    block.text({frame.data(), size});
    write(block.bytes());
  }
}

SavedStates::SavedStates(std::string_view bytes, bool is_compressed, std::uint64_t state_bits,
                         std::uint64_t count)
    : state_bits_(state_bits), count_(count) {
  if (!is_compressed) {
    const std::size_t state_bytes = bytes_of_state(state_bits);
    require_intact(bytes.size() % state_bytes == 0 && bytes.size() / state_bytes == count, wrong_count);
    plain_ = bytes;
    return;
  }
  for (ByteReader reader(bytes); !reader.rest().empty();) {
    blocks_.push_back(reader.text());
  }
  require_intact(blocks_.size() == (count == 0 ? 0 : (count - 1) / states_in_block(state_bits) + 1),
                 wrong_count);
}

void SavedStates::unpack(std::uint64_t number, model::Word* state) {
  std::string_view states = plain_;
  if (!blocks_.empty()) {
    const std::uint64_t at_a_time = states_in_block(state_bits_);
    states = open_block(number / at_a_time);
    number %= at_a_time;
  }
  const std::size_t size = bytes_of_state(state_bits_);
  const std::size_t last = model::words_for(state_bits_) - 1;
  state[last] = 0;
  std::memcpy(state, &states[number * size], size);
  state[last] &= model::low_mask(state_bits_ - last * model::word_bits);
}

std::string_view SavedStates::open_block(std::uint64_t index) {
  if (open_.empty() || open_index_ != index) {
    const std::uint64_t at_a_time = states_in_block(state_bits_);
    open_.resize(std::min(at_a_time, count_ - index * at_a_time) * bytes_of_state(state_bits_));
    open_index_ = index;
    const std::string_view frame = blocks_[index];
    if (ZSTD_decompress(open_.data(), open_.size(), frame.data(), frame.size()) != open_.size()) {
      open_.clear();
    }
    require_intact(!open_.empty(), wrong_count);
  }
  return open_;
}

}  // namespace trawl::checker
