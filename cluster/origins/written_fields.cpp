#include "cluster/origins/written_fields.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "cluster/charts/render.h"
#include "cluster/objects/kinds.h"
#include "support/diagnostic.h"

namespace trawl::cluster {
namespace {

namespace fs = std::filesystem;

/// A file that is not YAML, or not there, only means that no place is found in it.
void skim(const std::string& file, const std::function<void(const YamlField&, const SourcePtr&)>& take) {
  constexpr std::uintmax_t most_bytes = 1 << 20;
  if (std::error_code error; fs::file_size(file, error) > most_bytes) {
    return;
  }
  try {
    const SourcePtr source = read_text(file);
    yaml::read_documents(
        *source, [&](const yaml::Value& document) { take(YamlField(document), source); },
        [](auto&, auto&) {});
  } catch (const InputError&) {
    return;
  }
}

void add_files(const std::string& folder, std::set<fs::path>& seen, std::vector<std::string>& files) {
  if (std::error_code error; !seen.insert(fs::canonical(folder, error)).second) {
    return;
  }
  skim(kustomization_in(folder), [&](const YamlField& root, const SourcePtr&) {
    for (const char* list : {"patches", "patchesStrategicMerge", "components", "resources", "bases"}) {
      std::vector<YamlField> entries = root.at(list).parts();
      // A later patch wins.
      for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
        const std::string path =
            (fs::path(folder) / entry->at("path").scalar(entry->scalar())).lexically_normal().string();
        if (kustomization_in(path).empty()) {
          files.push_back(path);
        } else {
          add_files(path, seen, files);
        }
      }
    }
  });
}

/// Adds the fields that lead to the outermost one on the line.
bool descend_to(const YamlField& from, int line, std::vector<YamlField>& way) {
  for (const YamlField& part : from.parts()) {
    way.push_back(part);
    if (part.place().line == line || descend_to(part, line, way)) {
      return true;
    }
    way.pop_back();
  }
  return false;
}

/// A patch names the items of a list that it changes. Those with no name can only be told by their values.
YamlField counterpart(const YamlField& field, const YamlField& holder) {
  for (const YamlField& part : holder.parts()) {
    const YamlField name = field.at("name");
    const bool is_same_item =
        name ? part.at("name").scalar() == name.scalar() : part.digest() == field.digest();
    if (holder.is_map() ? part.key() == field.key() : is_same_item) {
      return part;
    }
  }
  return holder.at("");
}

}  // namespace

std::vector<std::string> files_of_kustomization(const std::string& folder) {
  std::set<fs::path> seen;
  std::vector<std::string> files;
  add_files(folder, seen, files);
  return files;
}

std::vector<Document> skim_documents(const std::vector<std::string>& files) {
  std::vector<Document> documents;
  for (const std::string& file : files) {
    skim(file, [&](const YamlField& root, const SourcePtr& source) {
      if (root.at("kind") && root.at("metadata.name")) {
        documents.push_back({skim_metadata(root, root.at("kind").scalar()), root.at("apiVersion").scalar(),
                             yaml::kept(*root.value(), source, {"openAPIV3Schema"})});
      }
    });
  }
  return documents;
}

std::vector<Place> places_of_field(const Document& built, int line, const std::vector<Document>& written) {
  std::vector<YamlField> way;
  if (!descend_to(built.root(), line, way)) {
    return {};
  }
  const auto likeness = [&](const Document& each) {
    const bool is_alike =
        each.meta.kind == built.meta.kind && built.meta.name.find(each.meta.name) != std::string::npos;
    return is_alike ? each.meta.name.size() : 0;
  };
  std::size_t best = 1;
  for (const Document& each : written) {
    best = std::max(best, likeness(each));
  }
  std::vector<Place> equal;
  std::vector<Place> merged;
  for (const Document& each : written) {
    if (likeness(each) != best) {
      continue;
    }
    YamlField field = each.root();
    for (const YamlField& step : way) {
      field = counterpart(step, field);
    }
    if (field && field.digest() == way.back().digest()) {
      equal.push_back(field.place());
    } else if (field.is_map()) {
      merged.insert(merged.begin(), field.place());
    }
  }
  // A map that is put together from several files is the base's. So is the line of the kind.
  if (way.back().key() == "kind") {
    std::ranges::reverse(equal);
  }
  return equal.empty() ? merged : equal;
}

}  // namespace trawl::cluster
