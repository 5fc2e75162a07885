// Tables that threads share. Nothing is ever removed from them, so references into them stay valid.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "checker/interface/results.h"

namespace trawl::checker::symbolic {

inline std::size_t mix(std::size_t hash, std::uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
  return hash ^ (hash >> 29U);
}

inline std::size_t mix(std::size_t hash, const void* address) {
  return mix(hash, reinterpret_cast<std::uintptr_t>(address));
}

template <class T>
auto mix(std::size_t hash, const T& value) -> decltype(value.hash()) {
  return mix(hash, value.hash());
}

template <class T>
std::size_t mix(std::size_t hash, const std::vector<T>& values) {
  for (const T& value : values) {
    hash = mix(hash, value);
  }
  return mix(hash, values.size());
}

/// A hash of numbers, addresses, things with a `hash()`, and vectors of those.
template <class... Parts>
std::size_t hash_of_parts(const Parts&... parts) {
  std::size_t hash = 1;
  ((hash = mix(hash, parts)), ...);
  return hash;
}

struct HashByMember {
  template <class T>
  std::size_t operator()(const T& value) const {
    return value.hash();
  }
};

inline constexpr std::size_t shard_count = 32;

/// Keeps one copy of each value, so that equal values have equal addresses. `T` has `==` and `hash()`.
template <class T>
class Interner {
 public:
  const T* intern(T value) {
    Shard& shard = shards_[(value.hash() >> 32U) % shard_count];
    const std::lock_guard lock(shard.mutex);
    return &*shard.values.insert(std::move(value)).first;
  }

 private:
  struct alignas(64) Shard {
    std::mutex mutex;
    std::unordered_set<T, HashByMember> values;
  };

  std::array<Shard, shard_count> shards_;
};

/// The arguments of an operation: interned values, by address, and a number.
struct MemoKey {
  const void* first = nullptr;
  const void* second = nullptr;
  std::int64_t number = 0;

  bool operator==(const MemoKey&) const = default;
  [[nodiscard]] std::size_t hash() const { return hash_of_parts(first, second, number); }
};

/// Remembers the answers of one operation. Two threads may both compute an answer; the first is kept.
template <class Answer>
class Memo {
 public:
  template <class Compute>
  const Answer& get(const MemoKey& question, const Compute& compute) {
    Shard& shard = shards_[(question.hash() >> 32U) % shard_count];
    {
      const std::lock_guard lock(shard.mutex);
      if (const auto found = shard.answers.find(question); found != shard.answers.end()) {
        ++shard.hits;
        return found->second;
      }
    }
    Answer answer = compute();
    const std::lock_guard lock(shard.mutex);
    return shard.answers.try_emplace(question, std::move(answer)).first->second;
  }

  /// Only while no thread is asking.
  void add_to(SolverStatistics& statistics) const {
    for (const Shard& shard : shards_) {
      statistics.cache_hits += shard.hits;
      statistics.cache_misses += shard.answers.size();
    }
  }

 private:
  struct alignas(64) Shard {
    std::mutex mutex;
    std::unordered_map<MemoKey, Answer, HashByMember> answers;
    std::uint64_t hits = 0;
  };

  std::array<Shard, shard_count> shards_;
};

}  // namespace trawl::checker::symbolic
