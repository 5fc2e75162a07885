#include "live/test/manifests.h"

#include <fmt/format.h>

#include "cluster/objects/input.h"
#include "live/objects/documents.h"
#include "support/quantities.h"

namespace trawl::live {
namespace {

namespace fs = std::filesystem;
using cluster::YamlField;

/// Where Chainsaw would evaluate something. Taken as plain text, it would make every `error` pass.
void refuse_expressions(const YamlField& object) {
  const auto is_expression = [](std::string_view key) {
    return (key.starts_with('(') && key.ends_with(')')) || key.starts_with("~.");
  };
  for (const YamlField& field : object.find_all(is_expression)) {
    field.reject("is an expression of Chainsaw's, which Trawl does not evaluate",
                 "compare plain values here, or write an invariant in jq");
  }
}

}  // namespace

Manifest read_manifest(const YamlField& object, TestStep::Kind use) {
  using enum TestStep::Kind;
  for (const char* key : {"apiVersion", "kind"}) {
    if (object[key].required().name().empty()) {
      object[key].reject("may not be empty");
    }
  }
  const YamlField metadata = object["metadata"];
  std::ignore = metadata["namespace"].name();
  std::ignore = metadata["labels"].labels();
  const bool is_named = !metadata["name"].name().empty() || (use == Apply && metadata["generateName"]);
  if (!is_named && (use == Apply || use == Patch)) {
    metadata["name"].reject("is missing");
  }
  refuse_expressions(object);
  return {json_of(object), place_of(object)};
}

Manifest read_reference(const YamlField& reference) {
  expect_only(reference, {"apiVersion", "kind", "name", "namespace", "labels"});
  Json metadata = {{"labels", reference["labels"].labels()}};
  for (const char* key : {"name", "namespace"}) {
    if (reference[key]) {
      metadata[key] = reference[key].name();
    }
  }
  return {{{"apiVersion", reference["apiVersion"].required().name()},
           {"kind", reference["kind"].required().name()},
           {"metadata", metadata}},
          place_of(reference)};
}

std::vector<Manifest> read_manifests(const std::string& path, TestStep::Kind use, Test& test) {
  std::vector<Manifest> manifests;
  for (const cluster::InputFile& file : cluster::input_files({path})) {
    if (file.is_from_folder && fs::path(file.path).filename().string().starts_with("kustomiz")) {
      continue;
    }
    test.files.push_back(file.path);
    read_each_document(file.path,
                       [&](const YamlField& object) { manifests.push_back(read_manifest(object, use)); });
  }
  return manifests;
}

std::vector<Manifest> read_manifests_in(const YamlField& paths, TestStep::Kind use, Test& test,
                                        std::string_view kinds) {
  std::vector<Manifest> manifests;
  for (const YamlField& field : one_or_more(paths)) {
    const std::size_t before = manifests.size();
    for (Manifest& manifest : read_manifests(path_in(field), use, test)) {
      if (text_at(manifest.object, "kind").ends_with(kinds)) {
        manifests.push_back(std::move(manifest));
      }
    }
    if (manifests.size() == before) {
      field.reject(
          fmt::format("names '{}', which has no {}", field.name(), kinds.empty() ? "object" : kinds));
    }
  }
  return manifests;
}

ShellCommand read_command(const YamlField& field) {
  ShellCommand command{.folder = fs::absolute(field.place().file).parent_path(), .place = place_of(field)};
  if (field.is_list()) {
    for (const YamlField& argument : field.items()) {
      command.arguments.push_back(argument.is_map() || argument.is_list() ? argument.text()
                                                                          : argument.scalar());
    }
  } else if (const std::string line = field.is_map() ? field.text() : field.scalar(); !line.empty()) {
    command.arguments = {"/bin/sh", "-c", line};
  }
  if (field && command.arguments.empty()) {
    field.reject("may not be empty");
  }
  return command;
}

Duration read_duration(const YamlField& field) {
  const std::optional<std::chrono::nanoseconds> duration = parse_duration(field.scalar());
  if (!duration || *duration < std::chrono::milliseconds(100) || *duration > std::chrono::hours(24)) {
    field.reject("must be a time from 100ms to 24h, such as 30s");
  }
  return *duration;
}

}  // namespace trawl::live
