// What the reports in Markdown share.
#pragma once

#include <string>
#include <vector>

#include "counterexamples/narrate/trace.h"

namespace trawl::cli {

/// Folded traces, as many as there is room for.
class Appendix {
 public:
  void add(const std::string& title, const counterexamples::Trace& trace);
  [[nodiscard]] std::string after(std::string text) const;

 private:
  std::vector<std::string> sections_;
};

/// The cells are Markdown already.
std::string row(const std::vector<std::string>& cells);
std::string table_head(const std::vector<std::string>& cells);
/// From plain text.
std::string cell(const std::string& text, bool is_alarming);

}  // namespace trawl::cli
