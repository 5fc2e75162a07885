#include "checker/explore/engine.h"

#include <chrono>

#include "checker/native/compilation.h"

namespace trawl::checker {
namespace {

/// A search that ends sooner never loads the compiler.
constexpr std::chrono::milliseconds head_start{10};

}  // namespace

Engine::Engine(const ir::Program& program, EngineChoice choice, const Watchdog& watchdog)
    : program_(program) {
  if (choice == EngineChoice::Automatic) {
    compilation_ = std::make_unique<NativeCompilation>(program, head_start, native_);
  } else if (choice == EngineChoice::Native) {
    compilation_ = std::make_unique<NativeCompilation>(program, std::chrono::milliseconds(0), native_);
    compilation_->wait(*watchdog.flag());
  }
}

Engine::~Engine() = default;

}  // namespace trawl::checker
