#include "live/objects/documents.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>

#include "cluster/objects/input.h"
#include "support/diagnostic.h"

namespace trawl::live {
namespace {

namespace fs = std::filesystem;
namespace yaml = cluster::yaml;
using cluster::YamlField;

Json scalar_json(const yaml::Value& value) {
  constexpr std::array falsehoods = {"false", "False", "FALSE", "no",  "No", "NO",
                                     "n",     "N",     "off",   "Off", "OFF"};
  constexpr double exact_limit = 1e15;
  const YamlField field(value);
  if (!field) {
    return {};
  }
  if (value.is_plain && (field.is_true() || std::ranges::count(falsehoods, value.text) != 0)) {
    return field.is_true();
  }
  const std::optional<double> number = field.number();
  if (!number) {
    return value.text;
  }
  if (std::abs(*number) < exact_limit) {
    return *number == std::floor(*number) ? Json(static_cast<std::int64_t>(*number)) : Json(*number);
  }
  const Json exact = parse_or_null(value.text);
  return exact.is_number() ? exact : Json(*number);
}

Json tree_json(const yaml::Value& value) {
  if (value.kind == yaml::Value::Kind::Scalar) {
    return scalar_json(value);
  }
  Json json = value.kind == yaml::Value::Kind::Map ? Json::object() : Json::array();
  for (const yaml::Entry& entry : value.entries) {
    (entry.key == nullptr ? json.emplace_back() : json[entry.key->text]) = tree_json(*entry.value);
  }
  return json;
}

}  // namespace

void read_each_document(const std::string& path, const TakeField& take) {
  const SourcePtr source = cluster::read_text(path);
  yaml::read_documents(*source, [&](const yaml::Value& value) {
    const YamlField document(value);
    if (document.at("kind").scalar().ends_with("List") && document.at("items").is_list()) {
      std::ranges::for_each(document["items"].items(), take);
    } else if (document) {
      take(document);
    }
  });
}

void read_one_document(const std::string& path, const std::string& what, const TakeField& take) {
  bool has_one = false;
  read_each_document(path, [&](const YamlField& document) {
    if (std::exchange(has_one, true)) {
      document.reject(fmt::format("is a second one, and {} has only one", what));
    }
    take(document);
  });
  if (!has_one) {
    throw InputError({{}, fmt::format("{} is empty, and should hold {}", path, what)});
  }
}

Json json_of(const YamlField& field) {
  return field ? tree_json(*field.value()) : Json();
}

Place place_of(const YamlField& field) {
  return {field.place().file, static_cast<std::size_t>(field.place().line)};
}

void expect_only(const YamlField& map, const std::vector<std::string>& keys) {
  for (const YamlField& field : map.fields()) {
    if (std::ranges::count(keys, field.key()) == 0) {
      const std::string hint = did_you_mean(field.key(), keys);
      field.reject("is not a known field",
                   hint.empty() ? fmt::format("use {}", fmt::join(keys, ", ")) : hint);
    }
  }
}

void check_version(const YamlField& version, int latest) {
  if (const int number = version.required().count(0, 1); number > latest) {
    version.reject(fmt::format("is {}, which is for a newer Trawl; this one reads {}", number, latest),
                   "upgrade Trawl");
  }
}

std::vector<YamlField> one_or_more(const YamlField& field) {
  return !field || field.is_list() ? field.items() : std::vector{field};
}

std::string path_in(const YamlField& field) {
  const std::string name = field.required().name();
  const fs::path path = fs::path(field.place().file).parent_path() / name;
  if (std::error_code error; name.empty() || !fs::exists(path, error)) {
    field.reject(fmt::format("names '{}', which does not exist", path.string()),
                 "a path starts from the folder of the file that has it");
  }
  return path == "-" ? "./-" : path;
}

}  // namespace trawl::live
