#include "checker/store/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <memory>
#include <new>
#include <string>

#include "support/huge_pages.h"

namespace trawl::checker {
namespace {

constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

std::uint64_t page_bytes() {
  return static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

/// The tightest limit in `file` of the control group `group` and of those above it.
std::uint64_t tightest_limit(const std::string& mount, std::string group, const std::string& file) {
  std::uint64_t tightest = unlimited;
  while (true) {
    std::uint64_t limit = 0;
    if (std::ifstream(mount + group + file) >> limit) {
      tightest = std::min(tightest, limit);
    }
    const std::size_t slash = group.rfind('/');
    if (slash == std::string::npos) {
      return tightest;
    }
    group.erase(slash);
  }
}

std::uint64_t cgroup_limit() {
  std::uint64_t limit = unlimited;
  std::ifstream groups("/proc/self/cgroup");
  // Each line is "number:controllers:group"; version 2 names no controllers.
  for (std::string line; std::getline(groups, line);) {
    const std::string group = line.substr(line.find(':', line.find(':') + 1) + 1);
    if (line.starts_with("0::")) {
      limit = std::min(limit, tightest_limit("/sys/fs/cgroup", group, "/memory.max"));
    } else if (line.find(":memory:") != std::string::npos) {
      limit = std::min(limit, tightest_limit("/sys/fs/cgroup/memory", group, "/memory.limit_in_bytes"));
    }
  }
  return limit;
}

}  // namespace

std::uint64_t default_memory_limit() {
  static const std::uint64_t allowed =
      std::min(cgroup_limit(), static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * page_bytes());
  return allowed / 5 * 4;
}

std::uint64_t resident_bytes() {
  std::uint64_t mapped = 0;
  std::uint64_t resident = 0;
  std::uint64_t from_files = 0;
  if (!(std::ifstream("/proc/self/statm") >> mapped >> resident >> from_files) || from_files > resident) {
    return 0;
  }
  return (resident - from_files) * page_bytes();
}

void MemoryBudget::charge(std::uint64_t bytes) {
  std::uint64_t before = used_;
  do {
    if (bytes > limit_ - before) {
      throw std::bad_alloc();
    }
  } while (!used_.compare_exchange_weak(before, before + bytes));
}

Pages::Pages(std::size_t bytes) {
  const bool is_huge = bytes >= huge_page_bytes;
  // A huge page must be aligned, so there is one to spare.
  const std::size_t size = is_huge ? bytes + huge_page_bytes : std::max<std::size_t>(bytes, 1);
  void* mapping = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) {
    throw std::bad_alloc();
  }
  mapping_ = {mapping, Unmap{size}};
  start_ = mapping;
  if (is_huge) {
    std::size_t room = size;
    std::align(huge_page_bytes, bytes, start_, room);
    prefer_huge_pages(start_, bytes);
  }
}

void Pages::Unmap::operator()(void* mapping) const {
  munmap(mapping, bytes);
}

void Pages::discard(std::size_t offset, std::size_t bytes) const {
  madvise(as<char>() + offset, bytes, MADV_DONTNEED);
}

}  // namespace trawl::checker
