#include "live/processes/process_table.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <string>

namespace trawl::live {
namespace {

struct TaskStatus {
  char state = 'X';
  pid_t parent = 0;
};

std::vector<pid_t> numbers_in(const std::string& folder) {
  std::vector<pid_t> numbers;
  if (DIR* listing = opendir(folder.c_str())) {
    while (const dirent* entry = readdir(listing)) {
      if (const pid_t number = std::atoi(entry->d_name); number > 0) {
        numbers.push_back(number);
      }
    }
    closedir(listing);
  }
  return numbers;
}

/// The file starts "12 (name) S 1 ", and the name may hold anything.
TaskStatus status_of(pid_t process, pid_t thread) {
  std::array<char, 128> start{};
  const int file = open(fmt::format("/proc/{}/task/{}/stat", process, thread).c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) {
    return {};
  }
  const bool is_read = read(file, start.data(), start.size() - 1) > 0;
  close(file);
  const char* name_end = is_read ? std::strrchr(start.data(), ')') : nullptr;
  return name_end == nullptr ? TaskStatus() : TaskStatus{name_end[2], std::atoi(name_end + 3)};
}

bool is_working(pid_t process) {
  return std::ranges::any_of(numbers_in(fmt::format("/proc/{}/task", process)), [&](pid_t thread) {
    const char state = status_of(process, thread).state;
    return state == 'R' || state == 'D';
  });
}

}  // namespace

std::vector<pid_t> all_processes() {
  return numbers_in("/proc");
}

pid_t parent_of(pid_t process) {
  return status_of(process, process).parent;
}

bool WorkDetector::is_any_working(const std::vector<pid_t>& ancestors) {
  std::map<pid_t, pid_t> parents;
  for (const pid_t process : all_processes()) {
    const auto known = parents_.find(process);
    // An orphan has a new parent.
    const bool is_current =
        known != parents_.end() && (known->second == 0 || parents_.contains(known->second));
    parents[process] = is_current ? known->second : parent_of(process);
  }
  parents_ = std::move(parents);
  std::vector<pid_t> family = ancestors;
  for (std::size_t next = 0; next < family.size() && next < parents_.size(); ++next) {
    if (is_working(family[next])) {
      return true;
    }
    for (const auto& [process, parent] : parents_) {
      if (parent == family[next]) {
        family.push_back(process);
      }
    }
  }
  return false;
}

}  // namespace trawl::live
