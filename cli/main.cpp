#include "cli/command_line.h"

int main(int argc, char** argv) {
  return static_cast<int>(trawl::cli::run(argc, argv));
}
