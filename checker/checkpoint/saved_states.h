// The part of a checkpoint that holds its states: plain in format 1, and since then in compressed blocks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "model/base/bits.h"

namespace trawl::checker {

/// Gives the state that has a number. It need keep it only until it is called again.
using StateSource = std::function<const model::Word*(std::uint64_t number)>;

/// Passes `write` the bytes of `count` states, a block at a time. Throws std::bad_alloc.
void write_states(std::uint64_t state_bits, std::uint64_t count, const StateSource& state_at,
                  const std::function<void(std::string_view)>& write);

/// Reads states from `bytes`, which must outlive it. Everything here throws BadBytes.
class SavedStates {
 public:
  SavedStates() = default;
  SavedStates(std::string_view bytes, bool is_compressed, std::uint64_t state_bits, std::uint64_t count);

  /// Writes the state numbered `number` to its words. It is quick if the numbers rise.
  void unpack(std::uint64_t number, model::Word* state);

 private:
  std::string_view open_block(std::uint64_t index);

  std::uint64_t state_bits_ = 0;
  std::uint64_t count_ = 0;
  /// All the states, unless there are blocks.
  std::string_view plain_;
  std::vector<std::string_view> blocks_;
  /// The contents of block `open_index_`, unless it is empty.
  std::string open_;
  std::uint64_t open_index_ = 0;
};

}  // namespace trawl::checker
