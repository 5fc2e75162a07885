#include "support/huge_pages.h"

#include <sys/mman.h>

#include <memory>

namespace trawl {

void prefer_huge_pages(void* start, std::size_t bytes) {
  if (std::align(huge_page_bytes, huge_page_bytes, start, bytes) != nullptr) {
    madvise(start, bytes - bytes % huge_page_bytes, MADV_HUGEPAGE);
  }
}

}  // namespace trawl
