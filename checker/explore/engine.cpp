#include "checker/explore/engine.h"

#include "checker/explore/guard_index.h"
#include "checker/native/compilation.h"

namespace trawl::checker {

Engine::Engine(const ir::Program& program, EngineChoice choice, const Watchdog& watchdog, bool indexes_guards)
    : program_(program) {
  if (indexes_guards && program.instances.size() >= GuardIndex::least_instances) {
    guard_index_ = std::make_unique<GuardIndex>(program);
  }
  if (choice == EngineChoice::Interpreter) {
    return;
  }
  const NativeCompilation::Options options{.gives_head_start = choice == EngineChoice::Automatic,
                                           .steps_singly = guard_index_ && guard_index_->is_selective()};
  compilation_ = std::make_unique<NativeCompilation>(program, options, native_);
  if (choice == EngineChoice::Native) {
    compilation_->wait(*watchdog.flag());
  }
}

Engine::~Engine() = default;

}  // namespace trawl::checker
