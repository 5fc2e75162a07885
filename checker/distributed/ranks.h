// The processes that share a search. See docs/internals/ranks.md.
#pragma once

#include <cstddef>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "checker/distributed/mpi/transport.h"
#include "model/base/bits.h"

namespace trawl::checker {

/// Another rank has given up, so this one must too.
class RankLeft : public std::runtime_error {
 public:
  RankLeft() : std::runtime_error("a rank left in the middle of the search") {}
};

/// Every rank makes the same calls in the same order, from one thread, and each call waits for all of them.
/// The exception is `leave`, which any rank may call at any point: the others' next call throws RankLeft.
class Ranks {
 public:
  explicit Ranks(const Transport& transport) : transport_(transport) {}

  [[nodiscard]] std::size_t own() const { return static_cast<std::size_t>(transport_.rank); }
  [[nodiscard]] std::size_t count() const { return static_cast<std::size_t>(transport_.count); }

  /// Sends each rank its entry of `outgoing`, and puts what arrives end to end in `incoming`.
  void exchange(std::span<const model::Bits> outgoing, model::Bits& incoming);
  /// What each rank gave, by rank.
  std::vector<model::Bits> gather(const model::Bits& words);
  std::vector<std::string> gather(std::string_view bytes);

  /// Waits for all the others to leave too, and returns the last words of each.
  std::vector<std::string> leave(std::string_view last_words);
  /// After `leave`. No rank returns from it before all have called it.
  void disband();

 private:
  /// Returns how many words came from each rank.
  std::vector<std::int64_t> swap(std::span<const std::span<const model::Word>> outgoing,
                                 model::Bits& incoming);

  Transport transport_;
  bool knows_of_leaving_ = false;
};

}  // namespace trawl::checker
