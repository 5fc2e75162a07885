// Room for the long arrays of a graph, which are read at random.
#pragma once

#include <cstddef>
#include <vector>

namespace trawl {

inline constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

/// Only advice, which the system may ignore. It covers the huge pages that lie wholly within the bytes.
void prefer_huge_pages(void* start, std::size_t bytes);

/// Huge pages spare most page faults, and most misses in the cache of addresses.
template <typename T>
void reserve_on_huge_pages(std::vector<T>& values, std::size_t count) {
  values.reserve(count);
  prefer_huge_pages(values.data(), count * sizeof(T));
}

template <typename T>
std::vector<T> filled_on_huge_pages(std::size_t count, const T& value = {}) {
  std::vector<T> values;
  reserve_on_huge_pages(values, count);
  values.resize(count, value);
  return values;
}

}  // namespace trawl
