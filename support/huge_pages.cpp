#include "support/huge_pages.h"

#include <sys/mman.h>

#include <memory>

namespace trawl {

void prefer_huge_pages(void* start, std::size_t bytes) {
  constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;
  if (std::align(huge_page_bytes, huge_page_bytes, start, bytes) != nullptr) {
    madvise(start, bytes - bytes % huge_page_bytes, MADV_HUGEPAGE);
  }
}

}  // namespace trawl
