#include "support/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <system_error>

namespace trawl {
namespace {

std::atomic<bool> interrupted = false;

void on_interrupt(int /*signal*/) {
  interrupted.store(true);
}

}  // namespace

bool is_terminal(int descriptor) {
  const char* kind = std::getenv("TERM");
  return isatty(descriptor) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

void print_result(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw OutputError("cannot write the report: " + std::generic_category().message(errno));
  }
}

void print_error(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stderr);
}

Colours output_colours() {
  const bool wants_colour = is_terminal(STDOUT_FILENO) && std::getenv("NO_COLOR") == nullptr;
  return wants_colour ? Colours::for_terminal() : Colours();
}

std::size_t output_width() {
  constexpr std::size_t readable = 120;
  winsize size{};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? std::min<std::size_t>(size.ws_col, readable) : 0;
}

const std::atomic<bool>& catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = on_interrupt;
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // `nohup` asks for a run that outlives its terminal. A hang-up often comes twice: from the shell and the
  // kernel.
  if (std::signal(SIGHUP, on_interrupt) == SIG_IGN) {
    std::signal(SIGHUP, SIG_IGN);
  }
  return interrupted;
}

}  // namespace trawl
