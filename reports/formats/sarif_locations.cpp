#include "reports/formats/sarif_locations.h"

#include <algorithm>
#include <filesystem>

#include "cluster/objects/input.h"
#include "support/diagnostic.h"
#include "support/repository.h"
#include "support/uri.h"

namespace trawl::reports {

SarifLocations::File SarifLocations::file_at(const std::string& path) {
  namespace fs = std::filesystem;
  File file{file_uri(fs::path(path).lexically_normal())};
  if (std::error_code error; !fs::is_regular_file(path, error)) {
    return file;
  }
  if (const fs::path inner = path_within(repository_root("."), path); !inner.empty()) {
    file.uri = file_uri(inner);
  }
  try {
    file.source = cluster::read_text(path);
  } catch (const InputError&) {
    file.source = nullptr;
  }
  return file;
}

Json SarifLocations::location_of(const counterexamples::SourceLine& place) {
  if (!files_.contains(place.file)) {
    files_[place.file] = file_at(place.file);
  }
  const auto& [uri, source] = files_.at(place.file);
  const bool has_line = source != nullptr && place.line <= source->line_of(source->text().size());
  std::string_view text = has_line ? source->line_text(place.line) : "";
  text = text.substr(0, text.find_last_not_of(" \t") + 1);
  const Json region = {{"startLine", place.line},
                       {"startColumn", std::min(text.find_first_not_of(" \t"), text.size()) + 1},
                       {"endLine", place.line},
                       {"endColumn", character_count(text) + 1}};
  return {{"physicalLocation", {{"artifactLocation", {{"uri", uri}}}, {"region", region}}}};
}

}  // namespace trawl::reports
