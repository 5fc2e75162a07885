#pragma once

#include <string>

#include "counterexamples/narrate/trace.h"

namespace trawl::counterexamples {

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

/// The story of a trace, ready to paste into a bug report.
std::string trace_text(const Trace& trace, const Colours& colours = {});

}  // namespace trawl::counterexamples
