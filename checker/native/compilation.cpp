// The compiler's thread is detached and owns its job, so a search that ends early never waits for LLVM.
#include "checker/native/compilation.h"

#include <chrono>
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

/// A search that ends sooner never loads the compiler.
constexpr std::chrono::milliseconds least_head_start{10};
constexpr std::chrono::nanoseconds head_start_for_each_instruction{500};

// In IR instructions.
constexpr std::size_t least_compiled_twice = 600;
constexpr std::size_t most_compiled_well = 300'000;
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
  Job(const ir::Program& program, Options options, std::atomic<const NativeCode*>& best)
      : options_(options), program_(program), best_(best) {}

  void run() {
    try {
      compile_in_stages();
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

  void compile_in_stages() {
    std::unique_lock lock(mutex_);
    if (!rest(lock, options_.gives_head_start ? least_head_start : Clock::duration())) {
      return;
    }
    const std::size_t size = Plan(program_, Effort::Quick, options_.steps_singly).plain_size;
    if (options_.gives_head_start &&
        !rest(lock, static_cast<std::int64_t>(size) * head_start_for_each_instruction - least_head_start)) {
      return;
    }
    if (size >= least_compiled_twice) {
      const Clock::time_point start = Clock::now();
      compile(lock, Effort::Quick);
      // Good code takes several times as long, so it is made only for a search that goes on.
      if (!rest(lock, Clock::now() - start)) {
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
    const Plan plan(program_, effort, options_.steps_singly);
    const std::string assembly = emit_module(program_, plan);
    lock.unlock();
    Version& version = versions_.emplace_back(effort);
    if (!cancelled_ && version.jit.add(assembly, cancelled_)) {
      if (plan.steps_singly) {
        version.code.steps = version.jit.find<const NativeCode::StepOne*>("steps");
      } else {
        version.code.expand = version.jit.find<NativeCode::Expand>("expand");
      }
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

  Options options_;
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

NativeCompilation::NativeCompilation(const ir::Program& program, Options options,
                                     std::atomic<const NativeCode*>& best)
    : job_(std::make_shared<Job>(program, options, best)) {
  ++running_jobs;
  try {
    std::thread([job = job_]() mutable {
      job->run();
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
