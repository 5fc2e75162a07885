#include "model/syntax/files.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "model/base/limits.h"
#include "model/base/read_source.h"
#include "model/syntax/library.h"
#include "support/diagnostic.h"

namespace trawl::syntax {
namespace {

/// The same for every spelling of a path.
std::string identity_of(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::weakly_canonical(path, ignored).string();
}

struct ParsedLibrary {
  std::vector<SourcePtr> sources;
  File file;
};

ParsedLibrary parse_library() {
  ParsedLibrary library;
  for (const LibraryFile& part : library_files()) {
    library.sources.push_back(std::make_shared<Source>(std::string(part.path), std::string(part.text), true));
    std::ranges::move(parse_file(library.sources.back()).declarations,
                      std::back_inserter(library.file.declarations));
  }
  return library;
}

}  // namespace

Files::Files(const SourcePtr& source, std::vector<SourcePtr> stand_ins)
    : root_(parse_file(source)), stand_ins_(std::move(stand_ins)) {
  std::vector<std::string> chain = {identity_of(source->path())};
  follow_imports(root_, chain);
}

void Files::follow_imports(const File& file, std::vector<std::string>& chain) {
  for (const Decl& decl : file.declarations) {
    if (decl.kind != DeclKind::Import) {
      continue;
    }
    if (!decl.name.text.empty() && decl.name.text != "kubernetes") {
      throw InputError({decl.name.span, fmt::format("there is no library '{}'", decl.name.text),
                        "import 'kubernetes', or a file by its path in quotes"});
    }
    targets_[&decl] = decl.name.text.empty() ? &load_file(decl, chain) : &load_library();
  }
}

const File& Files::load_library() {
  // One process may compile hundreds of models, and nothing changes a syntax tree.
  static const ParsedLibrary library = parse_library();
  if (!std::exchange(has_library_, true)) {
    sources_.insert(sources_.end(), library.sources.begin(), library.sources.end());
  }
  return library.file;
}

const File& Files::load_file(const Decl& import, std::vector<std::string>& chain) {
  const Span span = import.name.span;
  const auto written = std::filesystem::path(span.source->path()).parent_path() / import.text;
  const auto tidy = written.lexically_normal();
  const auto stand_in = std::ranges::find_if(
      stand_ins_, [&](const SourcePtr& source) { return source->path() == tidy.string(); });
  // Through a linked folder, `link/../x` is not `x`.
  const auto path =
      stand_in != stand_ins_.end() || identity_of(tidy) == identity_of(written) ? tidy : written;
  std::error_code ignored;
  if (stand_in == stand_ins_.end() && !std::filesystem::is_regular_file(path, ignored)) {
    throw InputError({span, fmt::format("there is no file {}", path.string()),
                      "paths are relative to the importing file"});
  }
  const std::string identity = identity_of(path);
  if (std::ranges::find(chain, identity) != chain.end()) {
    throw InputError({span, fmt::format("{} is imported in a cycle", path.string()), ""});
  }
  if (chain.size() >= model::limits::nesting) {
    throw InputError({span, fmt::format("imports nest more than {} deep", model::limits::nesting), ""});
  }
  const auto [entry, is_new] = by_path_.try_emplace(identity);
  if (is_new) {
    sources_.push_back(stand_in == stand_ins_.end() ? model::read_source(path.string()) : *stand_in);
    entry->second = parse_file(sources_.back());
    chain.push_back(identity);
    follow_imports(entry->second, chain);
    chain.pop_back();
  }
  return entry->second;
}

}  // namespace trawl::syntax
