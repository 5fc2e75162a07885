#include "cluster/origins/template_lines.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <charconv>
#include <optional>
#include <string>
#include <vector>

namespace trawl::cluster {
namespace {

/// Stands for whatever an action prints.
constexpr char wildcard = '\1';
constexpr std::size_t not_found = std::string_view::npos;

/// A line of YAML, or of a template.
struct OutlineLine {
  std::size_t number = 0;
  std::string text;
  /// The `if`, `with` and `range` blocks around it, the outermost first. Each branch has its own number.
  std::vector<int> branches;
  /// Where the lines start that its action prints, if the action says.
  std::optional<std::size_t> printed_indent;
  /// Which `---` it follows.
  int document = 0;
  /// The indices of the lines that it is nested in, and its own.
  std::vector<std::size_t> chain;

  [[nodiscard]] std::size_t indent() const { return text.find_first_not_of(' '); }
  /// Whether it may print any lines at all.
  [[nodiscard]] bool is_opaque() const { return text[indent()] == wildcard; }
};
using Outline = std::vector<OutlineLine>;

bool fits(std::string_view pattern, std::string_view text) {
  const std::size_t gap = pattern.find(wildcard);
  if (gap == not_found) {
    return pattern == text;
  }
  const std::string_view head = pattern.substr(0, gap);
  const std::string_view tail = pattern.substr(pattern.rfind(wildcard) + 1);
  return (text.size() >= head.size() + tail.size() && text.starts_with(head) && text.ends_with(tail)) ||
         (tail.empty() && text == boost::trim_right_copy(std::string(head)));
}

/// Drops blank lines and comments, and fills in `document` and `chain`.
Outline nested(Outline lines) {
  Outline outline;
  std::vector<std::size_t> open;
  int document = 0;
  // The items of a list may be as far left as its key.
  const auto depth_of = [](const OutlineLine& line) {
    return line.indent() + (line.text[line.indent()] == '-' ? 1 : 0);
  };
  for (OutlineLine& line : lines) {
    boost::trim_right(line.text);
    document += line.text.starts_with("---") ? 1 : 0;
    if (line.text.empty() || line.text.starts_with("---") || line.text[line.indent()] == '#') {
      continue;
    }
    const std::size_t depth = line.is_opaque() ? line.printed_indent.value_or(line.indent()) : depth_of(line);
    line.document = document;
    std::ranges::copy_if(open, std::back_inserter(line.chain),
                         [&](std::size_t index) { return depth_of(outline[index]) < depth; });
    line.chain.push_back(outline.size());
    if (!line.is_opaque()) {
      open = line.chain;
    }
    outline.push_back(std::move(line));
  }
  return outline;
}

class TemplateScanner {
 public:
  explicit TemplateScanner(const Source& source) : source_(source) {}

  Outline scan() && {
    const std::string_view text = source_.text();
    start_line(0);
    for (std::size_t at = 0; at < text.size();) {
      if (text.substr(at).starts_with("{{")) {
        const bool is_comment =
            text.substr(std::min(text.find_first_not_of("{- ", at), text.size())).starts_with("/*");
        const std::size_t end = std::min(text.find("}}", is_comment ? text.find("*/", at) : at), text.size());
        take_action(boost::trim_copy_if(std::string(text.substr(at, end - at)), boost::is_any_of("{- \t\n")));
        at = end + 2;
      } else if (text[at++] == '\n') {
        start_line(at);
      } else if (!is_cut_) {
        lines_.back().text += text[at - 1];
      }
    }
    return nested(std::move(lines_));
  }

 private:
  void start_line(std::size_t offset) {
    lines_.push_back({.number = source_.line_of(offset), .branches = branches_});
    // A named template is printed elsewhere, by an action.
    is_cut_ = std::ranges::count(branches_, definition) != 0;
  }

  void take_action(const std::string& action) {
    const std::string word = action.substr(0, action.find_first_of(" \t\n("));
    OutlineLine& line = lines_.back();
    if (word == "if" || word == "with" || word == "range" || word == "block" || word == "define") {
      branches_.push_back(word == "define" ? definition : ++branch_count_);
    } else if (word == "else" && !branches_.empty()) {
      branches_.back() = ++branch_count_;
    } else if (word == "end" && !branches_.empty()) {
      branches_.pop_back();
    } else {
      const std::size_t next = action.find_first_not_of(' ', word.size());
      const bool is_silent = word.starts_with("/*") || (word.starts_with('$') && next != not_found &&
                                                        (action[next] == ':' || action[next] == '='));
      if (!is_silent && !is_cut_) {
        line.text += wildcard;
        line.printed_indent = indent_in(action);
      }
      return;
    }
    // What follows on this line is printed only sometimes.
    if (line.indent() == not_found) {
      line.branches = branches_;
    } else if (!is_cut_) {
      line.text += wildcard;
      is_cut_ = true;
    }
  }

  static std::optional<std::size_t> indent_in(std::string_view action) {
    constexpr std::string_view function = "indent ";
    const std::size_t at = action.rfind(function);
    std::size_t indent = 0;
    if (at == not_found ||
        std::from_chars(action.begin() + at + function.size(), action.end(), indent).ec != std::errc()) {
      return std::nullopt;
    }
    return indent;
  }

  static constexpr int definition = -1;

  const Source& source_;
  Outline lines_;
  std::vector<int> branches_;
  int branch_count_ = 0;
  bool is_cut_ = false;
};

class Alignment {
 public:
  Alignment(Outline patterns, Outline rendered)
      : patterns_(std::move(patterns)), rendered_(std::move(rendered)) {}

  [[nodiscard]] std::size_t origin_of(std::size_t number) const {
    const auto wanted = std::ranges::find(rendered_, number, &OutlineLine::number);
    std::vector<const OutlineLine*> candidates;
    for (const OutlineLine& pattern : patterns_) {
      if (wanted != rendered_.end() && could_print(pattern, *wanted) && is_of_same_object(pattern)) {
        candidates.push_back(&pattern);
      }
    }
    if (candidates.size() != 1) {
      return 0;
    }
    const auto is_rival = [&](const OutlineLine& other) {
      return could_stand_in(other, *candidates.front(), *wanted);
    };
    return std::ranges::any_of(patterns_, is_rival) ? 0 : candidates.front()->number;
  }

 private:
  /// Whether the outermost `levels` lines around each fit.
  [[nodiscard]] bool agree(const OutlineLine& pattern, const OutlineLine& line, std::size_t levels) const {
    for (std::size_t level = 0; level < levels; ++level) {
      if (!fits(patterns_[pattern.chain[level]].text, rendered_[line.chain[level]].text)) {
        return false;
      }
    }
    return true;
  }

  [[nodiscard]] bool could_print(const OutlineLine& pattern, const OutlineLine& line) const {
    return !pattern.is_opaque() && pattern.chain.size() == line.chain.size() &&
           agree(pattern, line, line.chain.size());
  }

  [[nodiscard]] const OutlineLine* kind_beside(const OutlineLine& pattern) const {
    const auto found = std::ranges::find_if(patterns_, [&](const OutlineLine& other) {
      return other.document == pattern.document && other.text.starts_with("kind:") &&
             std::ranges::any_of(rendered_,
                                 [&](const OutlineLine& line) { return could_print(other, line); });
    });
    return found == patterns_.end() ? nullptr : &*found;
  }

  [[nodiscard]] bool is_of_same_object(const OutlineLine& pattern) const {
    return kind_beside(pattern) != nullptr;
  }

  /// Whether an action could have printed the line, or something around it, in place of the candidate.
  [[nodiscard]] bool could_stand_in(const OutlineLine& action, const OutlineLine& candidate,
                                    const OutlineLine& line) const {
    const std::size_t level = action.chain.size() - (action.is_opaque() ? 1 : 0);
    if ((!action.is_opaque() && !action.printed_indent) || level >= line.chain.size() ||
        !agree(action, line, level)) {
      return false;
    }
    const OutlineLine& literal = patterns_[candidate.chain[level]];
    const OutlineLine& printed = rendered_[line.chain[level]];
    if (action.document != candidate.document ||
        action.printed_indent.value_or(printed.indent()) != printed.indent()) {
      return false;
    }
    const auto is_printed_with = [&](const OutlineLine& other) {
      return std::ranges::mismatch(literal.branches, other.branches).in1 == literal.branches.end();
    };
    const bool is_sure = is_printed_with(action) || is_printed_with(*kind_beside(candidate));
    return !is_sure || std::ranges::count_if(rendered_, [&](const OutlineLine& each) {
                         return could_print(literal, each);
                       }) > 1;
  }

  Outline patterns_;
  Outline rendered_;
};

}  // namespace

std::size_t template_line_of(const Source& rendered, LineRange document, std::size_t line,
                             const Source& template_file) {
  // The comparison takes time in the product of the two.
  constexpr std::size_t most_lines = 5000;
  if (document.last - document.first > most_lines ||
      template_file.line_of(template_file.text().size()) > most_lines) {
    return 0;
  }
  Outline lines;
  for (std::size_t number = document.first; number <= document.last; ++number) {
    lines.push_back({number, std::string(rendered.line_text(number))});
  }
  return Alignment(TemplateScanner(template_file).scan(), nested(std::move(lines))).origin_of(line);
}

}  // namespace trawl::cluster
