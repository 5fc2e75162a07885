#include <cstdio>
#include <cstdlib>
#include <iostream>

#include "checker/native/compilation.h"
#include "cli/command_line.h"

int main(int argc, char** argv) {
  const int status = static_cast<int>(trawl::cli::run(argc, argv));
  // An ordinary exit would wait for native code that nothing needs any more.
  if (trawl::checker::compiler_is_running()) {
    std::cout.flush();
    std::fflush(nullptr);
    std::quick_exit(status);
  }
  return status;
}
