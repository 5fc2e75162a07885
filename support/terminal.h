// Standard output, standard error and Ctrl-C.
#pragma once

#include <atomic>
#include <stdexcept>
#include <string>
#include <string_view>

namespace trawl {

/// Escape sequences around the parts of a report; all empty for plain text.
struct Colours {
  std::string strong;
  std::string faint;
  std::string good;
  std::string bad;
  std::string unsure;
  std::string reset;

  static Colours for_terminal() {
    return {"\x1b[1m", "\x1b[2m", "\x1b[32m", "\x1b[31m", "\x1b[33m", "\x1b[0m"};
  }
};

class OutputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Whether a person is watching `descriptor`, on a terminal that understands escape sequences.
bool is_terminal(int descriptor);
/// Throws OutputError if the text cannot be written, so that a lost report is never a pass.
void print_result(std::string_view text);
void print_error(std::string_view text);
/// None unless standard output is a terminal.
Colours output_colours();
/// The columns to break prose at; 0 unless standard output is a terminal.
std::size_t output_width();

/// From now on the first SIGINT or SIGTERM sets the flag, and a second ends the process. SIGHUP only sets it.
const std::atomic<bool>& catch_interrupts();

}  // namespace trawl
