// The compiler's thread is detached and owns its job, so a search that ends early never waits for LLVM.
#include "checker/native/compilation.h"

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <string>
#include <thread>

#include "checker/native/entry_points.h"
#include "checker/native/jit.h"
#include "checker/native/plan.h"

namespace trawl::checker {
namespace {

using Clock = std::chrono::steady_clock;

// In IR instructions.
constexpr std::size_t least_compiled_twice = 600;
constexpr std::size_t most_compiled_well = 300'000;
/// Good code takes some ten times as long as quick code, so it is made only for a search that has lasted a
/// while.
constexpr int patience = 2;
/// Once a search has run this long on its final code, the compiler's memory is given back for it to use.
constexpr std::chrono::milliseconds long_search{200};
constexpr std::chrono::milliseconds poll_interval{5};

std::atomic<int> running_jobs = 0;

struct ExitGuard {
  ~ExitGuard() {
    while (running_jobs != 0) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
};

/// Makes `std::exit` wait for the jobs before LLVM's static objects go: thread-local objects are destroyed
/// first.
bool guard_exit() noexcept {
  static thread_local const ExitGuard guard;
  return true;
}

[[maybe_unused]] const bool exit_is_guarded = guard_exit();

}  // namespace

class NativeCompilation::Job {
 public:
  Job(const ir::Program& program, std::atomic<const NativeCode*>& best) : program_(program), best_(best) {}

  void run(std::chrono::milliseconds delay) {
    try {
      compile_in_stages(delay);
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      failure_ = std::current_exception();
      changed_.notify_all();
    }
  }

  void cancel() {
    const std::scoped_lock lock(mutex_);
    cancelled_ = true;
    changed_.notify_all();
  }

  void wait(const std::atomic<bool>& stop) {
    std::unique_lock lock(mutex_);
    while (best_ == nullptr && !stop) {
      if (failure_) {
        std::rethrow_exception(failure_);
      }
      changed_.wait_for(lock, poll_interval);
    }
  }

 private:
  struct Version {
    explicit Version(Effort effort) : jit(effort) {}

    Jit jit;
    NativeCode code;
  };

  void compile_in_stages(std::chrono::milliseconds delay) {
    std::unique_lock lock(mutex_);
    if (!rest(lock, delay)) {
      return;
    }
    const std::size_t size = Plan(program_, Effort::Quick).plain_size;
    if (size >= least_compiled_twice) {
      const Clock::time_point start = Clock::now();
      compile(lock, Effort::Quick);
      if (!rest(lock, patience * (Clock::now() - start))) {
        return;
      }
    }
    if (size <= most_compiled_well) {
      compile(lock, Effort::Thorough);
    }
    if (rest(lock, long_search)) {
      lock.unlock();
      release_compiler_memory();
    }
  }

  /// Returns false if the job is cancelled.
  bool rest(std::unique_lock<std::mutex>& lock, Clock::duration duration) {
    return !changed_.wait_for(lock, duration, [this] { return cancelled_.load(); });
  }

  void compile(std::unique_lock<std::mutex>& lock, Effort effort) {
    const Plan plan(program_, effort);
    const std::string assembly = emit_module(program_, plan);
    lock.unlock();
    Version& version = versions_.emplace_back(effort);
    if (!cancelled_ && version.jit.add(assembly, cancelled_)) {
      version.code.expand = version.jit.find<NativeCode::Expand>("expand");
      version.code.tick = version.jit.find<NativeCode::Expand>("tick");
      version.code.evaluate.resize(plan.functions.size());
      for (const ir::FunctionId id : plan.conditions) {
        version.code.evaluate[id] = version.jit.find<NativeCode::Evaluate>("evaluate" + std::to_string(id));
      }
    }
    lock.lock();
    if (!cancelled_) {
      best_ = &version.code;
      changed_.notify_all();
    }
  }

  /// These two belong to the search: touch them only with the mutex held, and only until the job is
  /// cancelled.
  const ir::Program& program_;
  std::atomic<const NativeCode*>& best_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<bool> cancelled_ = false;
  std::exception_ptr failure_;
  std::deque<Version> versions_;
};

NativeCompilation::NativeCompilation(const ir::Program& program, std::chrono::milliseconds delay,
                                     std::atomic<const NativeCode*>& best)
    : job_(std::make_shared<Job>(program, best)) {
  ++running_jobs;
  try {
    std::thread([job = job_, delay]() mutable {
      job->run(delay);
      job.reset();
      --running_jobs;
    }).detach();
  } catch (...) {
    --running_jobs;
    throw;
  }
}

NativeCompilation::~NativeCompilation() {
  job_->cancel();
}

void NativeCompilation::wait(const std::atomic<bool>& stop) const {
  job_->wait(stop);
}

bool compiler_is_running() {
  return running_jobs != 0;
}

}  // namespace trawl::checker
