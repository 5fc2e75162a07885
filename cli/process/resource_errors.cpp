// When memory runs out, Trawl's own code gets std::bad_alloc. LLVM aborts instead, Z3 may follow a null
// pointer, TBB throws on threads where nothing catches, and a stack that cannot grow is a fault. Such a crash
// is told from a bug by trying to map more memory: if that fails too, the run is reported as incomplete.
#include "cli/process/resource_errors.h"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <system_error>
#include <tuple>

#include "cli/flags/exit_code.h"
#include "support/terminal.h"

namespace trawl::cli {
namespace {

constexpr const char* no_memory = "trawl: incomplete: out of memory\n";
constexpr const char* no_threads =
    "trawl: incomplete: out of memory or of threads: a thread could not be started\n";

/// The size of the trial mapping: more than the largest single need, which is to load LLVM.
constexpr std::size_t ample_bytes = std::size_t{256} << 20;
constexpr std::size_t signal_stack_bytes = std::size_t{64} << 10;

struct sigaction earlier_on_abort{};
struct sigaction earlier_on_fault{};
std::terminate_handler earlier_on_terminate = nullptr;

bool memory_is_short() {
  void* trial = mmap(nullptr, ample_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (trial == MAP_FAILED) {
    return true;
  }
  munmap(trial, ample_bytes);
  return false;
}

/// Safe in a signal handler, and on several threads at once.
[[noreturn]] void give_up(const char* message) {
  static std::atomic_flag is_ending;
  while (is_ending.test_and_set()) {
    pause();
  }
  std::ignore = write(STDERR_FILENO, message, std::strlen(message));
  std::_Exit(static_cast<int>(ExitCode::Incomplete));
}

void on_crash(int signal) {
  if (memory_is_short()) {
    give_up(no_memory);
  }
  sigaction(signal, signal == SIGABRT ? &earlier_on_abort : &earlier_on_fault, nullptr);
  std::raise(signal);
}

void on_terminate() {
  if (const std::exception_ptr thrown = std::current_exception()) {
    try {
      std::rethrow_exception(thrown);
    } catch (const std::exception& error) {
      if (const char* message = resource_error_message(error)) {
        give_up(message);
      }
    }
  }
  earlier_on_terminate();
}

void catch_crashes() {
  static std::array<char, signal_stack_bytes> signal_stack;
  const stack_t stack{.ss_sp = signal_stack.data(), .ss_size = signal_stack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = on_crash;
  action.sa_flags = SA_ONSTACK;
  sigaction(SIGABRT, &action, &earlier_on_abort);
  sigaction(SIGSEGV, &action, &earlier_on_fault);
  earlier_on_terminate = std::set_terminate(on_terminate);
}

}  // namespace

void catch_resource_errors() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  catch_crashes();
}

const char* resource_error_message(const std::exception& error) {
  // TBB and Z3 give the cause only as text.
  const auto says = [&](const char* cause) { return std::strstr(error.what(), cause) != nullptr; };
  if (says("Resource temporarily unavailable")) {
    return no_threads;
  }
  const bool is_bad_alloc = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  return is_bad_alloc || says("out of memory") || memory_is_short() ? no_memory : nullptr;
}

void require_output_written() {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    throw OutputError("cannot write the report: " + std::generic_category().message(errno));
  }
}

}  // namespace trawl::cli
