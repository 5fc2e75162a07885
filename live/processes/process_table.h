// What /proc says of processes.
#pragma once

#include <sys/types.h>

#include <map>
#include <vector>

namespace trawl::live {

std::vector<pid_t> all_processes();
/// 0 for a process that is gone.
pid_t parent_of(pid_t process);

/// Tells a program that has nothing to do from one that is only waiting for a processor or the disk. Silence
/// alone cannot, on a busy machine.
class WorkDetector {
 public:
  /// Whether any thread of a descendant of these processes is running, or would if it could.
  bool is_any_working(const std::vector<pid_t>& ancestors);

 private:
  /// As each was when first seen.
  std::map<pid_t, pid_t> parents_;
};

}  // namespace trawl::live
