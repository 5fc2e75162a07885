#include "checker/explore/engine.h"

namespace trawl::checker {

class Compilation {};

Engine::Engine(const ir::Program& program, EngineChoice /*choice*/, const Watchdog& /*watchdog*/)
    : program_(program) {}

Engine::~Engine() = default;

}  // namespace trawl::checker
