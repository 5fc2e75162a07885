#include "verify/edits.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "model/syntax/ast.h"

namespace trawl::verify {
namespace {

using counterexamples::SourceLine;
using syntax::Decl;
using syntax::DeclKind;

std::vector<SourceLine> lines_of(const Source& source, std::size_t first_line, std::string_view text) {
  std::vector<SourceLine> lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    lines.push_back({source.path(), first_line + lines.size(),
                     std::string(line.substr(0, line.find_last_not_of(" \t\r") + 1))});
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return lines;
}

std::string text_of(const std::vector<SourceLine>& lines) {
  std::string text;
  for (const SourceLine& line : lines) {
    text += line.text + "\n";
  }
  return text;
}

std::string_view unindented(std::string_view line) {
  return line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
}

/// A member of a variant, as if it stood at the margin.
std::vector<SourceLine> lines_of(const Span& span) {
  const Source& source = *span.source;
  const std::string_view first = source.line_text(span.line());
  const std::size_t margin = first.size() - unindented(first).size();
  std::vector<SourceLine> lines = lines_of(
      source, span.line(), std::string_view(source.text()).substr(span.begin, span.end - span.begin));
  for (SourceLine& line : lines) {
    line.text.erase(0, std::min(margin, line.text.size() - unindented(line.text).size()));
  }
  return lines;
}

/// What a variant sets, overrides or adds, by a key that a later member with the same job replaces.
void gather_members(const syntax::File& file, const std::string& name, std::map<std::string, Span>& members) {
  const auto variant = std::ranges::find_if(file.declarations, [&](const Decl& decl) {
    return decl.kind == DeclKind::Variant && decl.name.text == name;
  });
  if (variant == file.declarations.end()) {
    return;
  }
  if (!variant->names.empty()) {
    gather_members(file, variant->names.front().text, members);
  }
  for (const Decl& member : variant->members) {
    const bool is_named = member.kind == DeclKind::Setting || member.kind == DeclKind::Override ||
                          member.kind == DeclKind::FaultTotal;
    if (member.kind != DeclKind::ExpectViolated && member.kind != DeclKind::ExpectHolds) {
      members[is_named ? member.name.text : member.span.excerpt()] = member.span;
    }
  }
}

/// The positions of the lines of a longest common subsequence, apart from indentation, and then the two ends.
std::vector<std::pair<std::size_t, std::size_t>> common_lines(const std::vector<SourceLine>& before,
                                                              const std::vector<SourceLine>& after) {
  // Past this, what lies between the common start and end counts as one edit.
  constexpr std::size_t largest_table = 16'000'000;
  const auto same = [&](std::size_t left, std::size_t right) {
    return unindented(before[left].text) == unindented(after[right].text);
  };
  std::vector<std::pair<std::size_t, std::size_t>> common;
  std::size_t start = 0;
  for (; start < std::min(before.size(), after.size()) && same(start, start); ++start) {
    common.emplace_back(start, start);
  }
  std::size_t rows = before.size() - start;
  std::size_t columns = after.size() - start;
  for (; rows > 0 && columns > 0 && same(start + rows - 1, start + columns - 1); --columns) {
    --rows;
  }
  if (rows * columns <= largest_table) {
    std::vector longest(rows + 1, std::vector<std::uint16_t>(columns + 1));
    for (std::size_t row = rows; row-- > 0;) {
      for (std::size_t column = columns; column-- > 0;) {
        longest[row][column] = same(start + row, start + column)
                                   ? static_cast<std::uint16_t>(longest[row + 1][column + 1] + 1)
                                   : std::max(longest[row + 1][column], longest[row][column + 1]);
      }
    }
    for (std::size_t row = 0, column = 0; row < rows && column < columns;) {
      if (same(start + row, start + column)) {
        common.emplace_back(start + row++, start + column++);
      } else {
        ++(longest[row + 1][column] >= longest[row][column + 1] ? row : column);
      }
    }
  }
  for (std::size_t past = 0; start + rows + past <= before.size(); ++past) {
    common.emplace_back(start + rows + past, start + columns + past);
  }
  return common;
}

std::vector<SourceLine> stretch(const std::vector<SourceLine>& lines, std::size_t begin, std::size_t end) {
  return {lines.begin() + static_cast<std::ptrdiff_t>(begin),
          lines.begin() + static_cast<std::ptrdiff_t>(end)};
}

std::filesystem::path path_from_model(const Source& file, const ir::Program& program) {
  const auto whole = [](const std::string& path) {
    return std::filesystem::absolute(path).lexically_normal();
  };
  return whole(file.path()).lexically_relative(whole(program.source->path()).parent_path());
}

}  // namespace

SourceEdits SourceEdits::between_variants(const CheckRequest& request, const std::string& baseline) {
  const syntax::File file = syntax::parse_file(request.source);
  std::map<std::string, Span> before;
  std::map<std::string, Span> after;
  gather_members(file, baseline, before);
  gather_members(file, request.settings.variant.value(), after);
  std::map<std::string, Span> all = after;
  all.insert(before.begin(), before.end());
  std::vector<std::pair<std::string, Span>> in_order(all.begin(), all.end());
  std::ranges::sort(in_order, {}, [](const auto& member) { return member.second.begin; });

  // A model between the two is the same text with one more variant.
  SourceEdits edits(request);
  edits.request_.settings.variant = *request.settings.variant + "_in_part_against_" + baseline;
  edits.files_.push_back({request.source->path()});
  edits.add_same(request.source->text() + "\nvariant " + *edits.request_.settings.variant + " {\n");
  for (const auto& member : in_order) {
    const auto lines_in = [&](const std::map<std::string, Span>& members) {
      return members.contains(member.first) ? lines_of(members.at(member.first)) : std::vector<SourceLine>();
    };
    const SourceEdit edit{lines_in(before), lines_in(after)};
    if (text_of(edit.removed) == text_of(edit.added)) {
      edits.add_same(text_of(edit.added));
    } else {
      edits.add_edit(edit);
    }
  }
  edits.add_same("}\n");
  return edits;
}

SourceEdits SourceEdits::between_files(const CheckRequest& request, const ir::Program& program,
                                       const ir::Program& baseline) {
  SourceEdits edits(request);
  edits.add_file(*baseline.source, *program.source);
  for (const SourcePtr& file : program.imports) {
    const auto old = std::ranges::find_if(baseline.imports, [&](const SourcePtr& other) {
      return !other->is_library() && path_from_model(*other, baseline) == path_from_model(*file, program);
    });
    if (!file->is_library() && old != baseline.imports.end()) {
      edits.add_file(**old, *file);
    }
  }
  return edits;
}

void SourceEdits::add_file(const Source& before, const Source& after) {
  const std::vector<SourceLine> old_lines = lines_of(before, 1, before.text());
  const std::vector<SourceLine> new_lines = lines_of(after, 1, after.text());
  files_.push_back({after.path()});
  std::size_t old_begin = 0;
  std::size_t new_begin = 0;
  for (const auto& [old_end, new_end] : common_lines(old_lines, new_lines)) {
    if (old_begin != old_end || new_begin != new_end) {
      add_edit({stretch(old_lines, old_begin, old_end), stretch(new_lines, new_begin, new_end)});
    }
    add_same(new_end < new_lines.size() ? new_lines[new_end].text + "\n" : "");
    old_begin = old_end + 1;
    new_begin = new_end + 1;
  }
}

void SourceEdits::add_same(std::string text) {
  files_.back().pieces.push_back({std::move(text)});
}

void SourceEdits::add_edit(SourceEdit edit) {
  files_.back().pieces.push_back({.edit = edits_.size()});
  edits_.push_back(std::move(edit));
}

CheckRequest SourceEdits::with_only(const std::vector<bool>& is_kept) const {
  CheckRequest request = request_;
  for (const File& file : files_) {
    std::string text;
    for (const auto& [same, edit] : file.pieces) {
      text += edit ? text_of(is_kept[*edit] ? edits_[*edit].added : edits_[*edit].removed) : same;
    }
    SourcePtr source = make_source(file.path, std::move(text));
    if (&file == &files_.front()) {
      request.source = std::move(source);
    } else {
      request.settings.imports.push_back(std::move(source));
    }
  }
  return request;
}

}  // namespace trawl::verify
