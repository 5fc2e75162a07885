// Every exchange starts by swapping sizes, and a rank that leaves sends a negative one. So whatever goes
// wrong on one rank, the others hear of it and none waits for ever.
#include "checker/distributed/ranks.h"

#include <algorithm>
#include <new>
#include <numeric>

namespace trawl::checker {
namespace {

constexpr std::int64_t leaving = -1;
constexpr int exit_incomplete = 3;

}  // namespace

std::vector<std::int64_t> Ranks::swap(std::span<const std::span<const model::Word>> outgoing,
                                      model::Bits& incoming) {
  std::vector<const model::Word*> starts;
  std::vector<std::int64_t> sent_sizes;
  for (const std::span<const model::Word> words : outgoing) {
    starts.push_back(words.data());
    sent_sizes.push_back(std::ssize(words));
  }
  std::vector<std::int64_t> sizes(count());
  transport_.swap_numbers(sent_sizes.data(), sizes.data());
  if (std::ranges::count(sizes, leaving) != 0) {
    knows_of_leaving_ = true;
    throw RankLeft();
  }
  try {
    incoming.resize(static_cast<std::size_t>(std::accumulate(sizes.begin(), sizes.end(), std::int64_t{0})));
    transport_.swap_words(starts.data(), sent_sizes.data(), incoming.data(), sizes.data());
  } catch (const std::bad_alloc&) {
    // The others are already sending, and cannot be told.
    transport_.abort(exit_incomplete);
    throw;
  }
  return sizes;
}

void Ranks::exchange(std::span<const model::Bits> outgoing, model::Bits& incoming) {
  swap(std::vector<std::span<const model::Word>>(outgoing.begin(), outgoing.end()), incoming);
}

std::vector<model::Bits> Ranks::gather(const model::Bits& words) {
  model::Bits incoming;
  const std::vector<std::int64_t> sizes = swap(std::vector(count(), std::span(words)), incoming);
  std::vector<model::Bits> gathered;
  auto next = incoming.begin();
  for (const std::int64_t size : sizes) {
    gathered.emplace_back(next, next + size);
    next += size;
  }
  return gathered;
}

std::vector<std::string> Ranks::gather(std::string_view bytes) {
  // The bytes, padded to whole words, and then their number.
  model::Bits words(bytes.size() / sizeof(model::Word) + 1);
  std::ranges::copy(bytes, reinterpret_cast<char*>(words.data()));
  words.push_back(bytes.size());
  std::vector<std::string> gathered;
  for (const model::Bits& theirs : gather(words)) {
    gathered.emplace_back(reinterpret_cast<const char*>(theirs.data()), theirs.back());
  }
  return gathered;
}

std::vector<std::string> Ranks::leave(std::string_view last_words) {
  if (!knows_of_leaving_) {
    std::vector<std::int64_t> ignored(count());
    transport_.swap_numbers(std::vector(count(), leaving).data(), ignored.data());
  }
  return gather(last_words);
}

void Ranks::disband() {
  gather(model::Bits());
  transport_.finish();
}

}  // namespace trawl::checker
