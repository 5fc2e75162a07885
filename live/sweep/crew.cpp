#include "live/sweep/crew.h"

#include <future>
#include <mutex>
#include <vector>

namespace trawl::live {

void work_together(std::size_t jobs, Workspace& workspace, const std::function<void(std::size_t job)>& work,
                   const std::function<void()>& watch) {
  std::mutex mutex;
  std::exception_ptr first_error;
  const auto guarded = [&](std::size_t job) {
    try {
      work(job);
    } catch (...) {
      const std::scoped_lock lock(mutex);
      if (!workspace.is_abandoned()) {
        first_error = std::current_exception();
        workspace.abandon();
      }
    }
  };
  std::vector<std::future<void>> running;
  running.reserve(jobs);
  for (std::size_t job = 0; job < jobs; ++job) {
    running.push_back(std::async(std::launch::async, guarded, job));
  }
  for (const std::future<void>& job : running) {
    do {
      watch();
    } while (job.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout);
  }
  if (first_error) {
    std::rethrow_exception(first_error);
  }
}

}  // namespace trawl::live
