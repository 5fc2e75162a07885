#include <fmt/format.h>

#include "cluster/manifests/findings/report.h"
#include "cluster/reproduce/shell.h"
#include "support/text.h"

namespace trawl::cluster::reproduce {

std::string shell_word(const std::string& text) {
  std::string word;
  bool has_escapes = false;
  for (const char byte : text) {
    const bool is_plain =
        byte >= ' ' && byte <= '~' && std::string_view("'\\$`").find(byte) == std::string::npos;
    word += is_plain ? std::string(1, byte) : fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    has_escapes |= !is_plain;
  }
  return fmt::format("{}'{}'", has_escapes ? "$" : "", word);
}

/// JSON has no line that could end the here-document.
std::string function_printing(const char* name, const std::string& json) {
  return fmt::format("\n{}() {{\n  cat <<'END'\n{}\nEND\n}}\n", name, json);
}

std::string script_title(const Finding& finding) {
  return printable(fmt::format("{} ({}) for {} {}/{}", finding.rule, finding.always ? "always" : "sometimes",
                               finding.workload.kind, finding.workload.name_space, finding.workload.name));
}

}  // namespace trawl::cluster::reproduce
