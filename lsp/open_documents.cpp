#include "lsp/open_documents.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "lsp/library_copy.h"
#include "model/base/limits.h"
#include "model/syntax/lexer.h"

namespace trawl::lsp {
namespace {

/// The quoted paths that a text imports, found without parsing it.
std::vector<syntax::Token> imports_of(const Source& source) {
  std::vector<Diagnostic> ignored;
  const auto tokens =
      syntax::tokenise({&source, 0, static_cast<std::uint32_t>(source.text().size())}, ignored);
  std::vector<syntax::Token> paths;
  for (std::size_t position = 1; position < tokens.size(); ++position) {
    if (tokens[position - 1].text == "import" && tokens[position].kind == syntax::TokenKind::String) {
      paths.push_back(tokens[position]);
    }
  }
  return paths;
}

/// The import that names `path`, or else the first, since it may be imported by way of another file.
TextRange import_leading_to(const std::string& path, const Source& source) {
  const std::vector<syntax::Token> imports = imports_of(source);
  if (imports.empty()) {
    return {};
  }
  const std::filesystem::path folder = std::filesystem::path(source.path()).parent_path();
  const auto direct = std::ranges::find_if(imports, [&](const syntax::Token& quoted) {
    return (folder / quoted.text.substr(1, quoted.text.size() - 2)).lexically_normal() == path;
  });
  const Span span = (direct == imports.end() ? imports.front() : *direct).span;
  return range_of(source, span.begin, span.end);
}

model::Analysis analysis_of(const SourcePtr& source, const std::vector<SourcePtr>& open) {
  // A part of the library makes sense only with the rest.
  if (library_name_of(source->path())) {
    return {};
  }
  if (source->text().size() > model::limits::source_bytes) {
    return {.problems = {{.message = fmt::format("a model may have at most {} MiB",
                                                 model::limits::source_bytes >> 20)}}};
  }
  try {
    return model::analyse(source, open);
  } catch (const std::exception& error) {
    return {.problems = {{.message = fmt::format("internal error: {}", error.what())}}};
  }
}

/// The name at `offset` of `current`, looked up in its earlier text `analysed`. It is found only if the two
/// texts are the same from the start to the name, or from the name to the end.
std::optional<Occurrence> occurrence_in(const check::NameIndex& names, const Source& analysed,
                                        const Source& current, std::size_t offset) {
  const std::string& before = analysed.text();
  const std::string& now = current.text();
  const auto same_start = static_cast<std::size_t>(std::ranges::mismatch(now, before).in1 - now.begin());
  const auto same_end = static_cast<std::size_t>(
      std::mismatch(now.rbegin(), now.rend(), before.rbegin(), before.rend()).first - now.rbegin());
  const bool is_in_start = offset <= same_start;
  if (!is_in_start && now.size() - offset > same_end) {
    return std::nullopt;
  }
  const std::size_t old_offset = is_in_start ? offset : before.size() - (now.size() - offset);
  const check::NameUse* mention = names.find(analysed, old_offset);
  if (mention == nullptr) {
    return std::nullopt;
  }
  const Span use = mention->use;
  if (is_in_start ? use.end > same_start : before.size() - use.begin > same_end) {
    return std::nullopt;
  }
  const std::size_t begin = offset - (old_offset - use.begin);
  return Occurrence{range_of(current, begin, begin + (use.end - use.begin)), &mention->entity};
}

}  // namespace

void OpenDocuments::set_text(const std::string& uri, std::string text) {
  const std::string path = path_of(uri);
  Document& document = documents_[path];
  document.uri = uri;
  document.source = make_source(path, std::move(text));
  document.is_outdated = true;
  outdate_importers();
}

void OpenDocuments::close(const std::string& uri) {
  documents_.erase(path_of(uri));
  outdate_importers();
}

void OpenDocuments::outdate_importers() {
  for (auto& [path, document] : documents_) {
    document.is_outdated = document.is_outdated || !imports_of(*document.source).empty();
  }
}

const Source* OpenDocuments::source(const std::string& uri) const {
  const auto found = documents_.find(path_of(uri));
  return found == documents_.end() ? nullptr : found->second.source.get();
}

std::vector<Complaints> OpenDocuments::refresh() {
  std::vector<SourcePtr> open;
  for (const auto& [path, document] : documents_) {
    open.push_back(document.source);
  }
  std::vector<Complaints> all;
  for (auto& [path, document] : documents_) {
    if (!std::exchange(document.is_outdated, false)) {
      continue;
    }
    model::Analysis analysis = analysis_of(document.source, open);
    Complaints& complaints = all.emplace_back(Complaints{document.uri});
    for (const LocatedError& problem : analysis.problems) {
      complaints.errors.push_back(complaint_about(problem, *document.source));
    }
    if (!analysis.sources.empty()) {
      document.analysis = std::move(analysis);
    }
  }
  return all;
}

Complaint OpenDocuments::complaint_about(const LocatedError& problem, const Source& source) const {
  const std::string message = problem.message + (problem.hint.empty() ? "" : "\nhint: " + problem.hint);
  if (problem.path == source.path()) {
    return {range_of(source, problem.begin, problem.end), message};
  }
  if (problem.path.empty()) {
    return {{}, message};
  }
  const std::string name = std::filesystem::path(problem.path).filename();
  Complaint complaint{import_leading_to(problem.path, source),
                      fmt::format("{}:{}:{}: {}", name, problem.line, problem.column, message)};
  // The library's own paths are relative.
  if (std::filesystem::path(problem.path).is_absolute()) {
    complaint.cause = {uri_for(problem.path), {{problem.line - 1, 0}, {problem.line, 0}}};
  }
  return complaint;
}

std::optional<Occurrence> OpenDocuments::name_at(const std::string& uri, TextPosition position) const {
  const auto own = documents_.find(path_of(uri));
  if (own == documents_.end()) {
    return std::nullopt;
  }
  const Source& current = *own->second.source;
  const std::size_t offset = offset_of(current, position);
  const std::string path = library_name_of(current.path()).value_or(current.path());
  const auto look_in = [&](const Document& document) -> std::optional<Occurrence> {
    const model::Analysis& analysis = document.analysis;
    const auto analysed = std::ranges::find(analysis.sources, path, &Source::path);
    return analysed == analysis.sources.end() ? std::nullopt
                                              : occurrence_in(analysis.names, **analysed, current, offset);
  };
  // The names in a module mean something only in the models that use it.
  std::optional<Occurrence> found = look_in(own->second);
  for (auto other = documents_.begin(); !found && other != documents_.end(); ++other) {
    found = look_in(other->second);
  }
  return found;
}

DocumentRange OpenDocuments::location_of(Span span) const {
  const Source& analysed = *span.source;
  if (analysed.is_library()) {
    return {uri_of(library_copy(analysed)), range_of(analysed, span.begin, span.end)};
  }
  const auto open = documents_.find(analysed.path());
  const Source& current = open == documents_.end() ? analysed : *open->second.source;
  // What comes after an edit that does not parse yet has moved by its length.
  const std::string_view rest = std::string_view(analysed.text()).substr(span.begin);
  if (current.text().ends_with(rest)) {
    const std::size_t begin = current.text().size() - rest.size();
    return {uri_for(analysed.path()), range_of(current, begin, begin + (span.end - span.begin))};
  }
  return {uri_for(analysed.path()), range_of(analysed, span.begin, span.end)};
}

std::string OpenDocuments::uri_for(const std::string& path) const {
  const auto open = documents_.find(path);
  return open == documents_.end() ? uri_of(path) : open->second.uri;
}

}  // namespace trawl::lsp
