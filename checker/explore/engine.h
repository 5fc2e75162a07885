#pragma once

#include <atomic>
#include <memory>

#include "checker/explore/watchdog.h"
#include "checker/interface/options.h"
#include "checker/native/native_code.h"

namespace trawl::checker {

class GuardIndex;
class NativeCompilation;

/// Decides what runs a program: the interpreter, until native code is ready. Threads share it freely.
class Engine {
 public:
  /// With `EngineChoice::Native` it waits for the compiler, unless `watchdog` stops the search first.
  Engine(const ir::Program& program, EngineChoice choice, const Watchdog& watchdog,
         bool indexes_guards = false);
  /// Never waits for the compiler.
  ~Engine();

  [[nodiscard]] const ir::Program& program() const { return program_; }
  /// The best code so far, or null. It stays valid as long as the engine.
  [[nodiscard]] const NativeCode* native() const { return native_.load(std::memory_order_acquire); }
  /// Null if every guard is to be run.
  [[nodiscard]] const GuardIndex* guard_index() const { return guard_index_.get(); }

 private:
  const ir::Program& program_;
  std::unique_ptr<const GuardIndex> guard_index_;
  std::atomic<const NativeCode*> native_ = nullptr;
  std::unique_ptr<NativeCompilation> compilation_;
};

}  // namespace trawl::checker
