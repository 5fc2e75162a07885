#include "cluster/objects/directives.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>

namespace trawl::cluster {
namespace {

constexpr std::string_view directive_prefix = "trawl/";

const std::vector<std::string>& directive_keys() {
  static const std::vector<std::string> keys = {"trawl/singleton", "trawl/ignore", "trawl/ignore-reason"};
  return keys;
}

/// Whether it is "trawl" with a domain, with its letters swapped, or with one of them lost or doubled.
bool is_near_trawl(std::string prefix) {
  constexpr std::string_view letters = "alrtw";
  prefix.resize(std::min(prefix.find('.'), prefix.size()));
  std::ranges::sort(prefix);
  prefix.erase(std::ranges::unique(prefix).begin(), prefix.end());
  return prefix.size() + 1 >= letters.size() && std::ranges::includes(letters, prefix);
}

/// The directive that a key is, or seems to be meant as; else empty.
std::string directive_meant_by(std::string_view written) {
  constexpr std::size_t longest = 40;
  const std::size_t separator = std::min(written.find('/'), written.find_first_of("-_:"));
  const std::size_t end = separator == std::string_view::npos ? written.find('.') : separator;
  if (written.size() > longest || end == std::string_view::npos) {
    return "";
  }
  const std::string key = boost::to_lower_copy(std::string(written));
  if (!is_near_trawl(key.substr(0, end))) {
    return "";
  }
  const std::string plain = std::string(directive_prefix) + key.substr(end + 1);
  const auto is_near = [&](const std::string& known) {
    return key.starts_with(directive_prefix) &&
           !did_you_mean(key.substr(end + 1), {known.substr(end + 1)}).empty();
  };
  auto found = std::ranges::find(directive_keys(), plain);
  if (found == directive_keys().end()) {
    found = std::ranges::find_if(directive_keys(), is_near);
  }
  return found == directive_keys().end() ? "" : *found;
}

bool is_directive(std::string_view key) {
  return boost::istarts_with(key, directive_prefix) || !directive_meant_by(key).empty();
}

bool is_annotation_in(const YamlField& field, std::string_view holder) {
  return field.path() == fmt::format("{}metadata.annotations.{}", holder, field.key());
}

/// The directive's proper name. Throws InputError unless the key is that, in any letter case.
std::string checked_name(const YamlField& field) {
  std::string name = directive_meant_by(field.key());
  if (name.empty()) {
    field.reject("is not an annotation that Trawl knows",
                 fmt::format("they are {}", fmt::join(directive_keys(), ", ")));
  }
  if (!boost::iequals(name, field.key())) {
    field.reject("is not an annotation that Trawl knows", fmt::format("did you mean '{}'?", name));
  }
  return name;
}

bool read_switch(const YamlField& field) {
  static const std::map<std::string, bool> words = {{"true", true}, {"yes", true},    {"on", true},
                                                    {"1", true},    {"false", false}, {"no", false},
                                                    {"off", false}, {"0", false}};
  const auto word = words.find(boost::to_lower_copy(boost::trim_copy(field.text())));
  if (word == words.end()) {
    field.reject(R"(must be "true" or "false")");
  }
  return word->second;
}

std::vector<std::string> read_rule_names(const YamlField& field) {
  std::vector<std::string> names;
  boost::split(names, boost::to_lower_copy(field.text()), boost::is_any_of(", \t\n"));
  std::erase(names, "");
  if (names.empty()) {
    field.reject("names no rule", "list the rules to ignore, or remove it");
  }
  return names;
}

}  // namespace

Directives DirectiveReader::read(const YamlField& object, bool is_workload) {
  Directives directives;
  std::optional<bool> is_singleton;
  for (const YamlField& field : object.find_all(is_directive)) {
    const bool is_placed_well = is_annotation_in(field, "") ||
                                (is_workload && (is_annotation_in(field, "spec.template.") ||
                                                 is_annotation_in(field, "spec.jobTemplate.") ||
                                                 is_annotation_in(field, "spec.jobTemplate.spec.template.")));
    if (!is_placed_well) {
      // A label such as trawl/team is the user's own.
      if (const std::string name = directive_meant_by(field.key()); !name.empty()) {
        field.reject("has no effect here",
                     fmt::format("put {} in the workload's metadata.annotations", name));
      }
      continue;
    }
    const std::string name = checked_name(field);
    if (name == "trawl/singleton") {
      const bool value = read_switch(field);
      if (is_singleton.value_or(value) != value) {
        field.reject("contradicts another trawl/singleton of this object");
      }
      is_singleton = directives.is_singleton = value;
    } else if (name == "trawl/ignore") {
      std::ranges::move(read_rule_names(field), std::back_inserter(directives.ignored_rules));
    } else {
      directives.ignore_reason = field.text();
    }
    // Any object that Trawl reads can be left unchecked, and can accept that.
    const bool suits_any_object =
        name == "trawl/ignore-reason" ||
        (name == "trawl/ignore" && directives.ignored_rules == std::vector<std::string>{"unchecked"});
    if (is_workload) {
      on_workloads_.emplace(name, field.text());
    } else if (!suits_any_object) {
      note_stray(field, name);
    }
  }
  return directives;
}

void DirectiveReader::note_strays(const YamlField& metadata) {
  for (const YamlField& field : metadata.find_all(is_directive)) {
    if (const std::string name = directive_meant_by(field.key()); !name.empty()) {
      note_stray(field, name);
    }
  }
}

void DirectiveReader::note_stray(const YamlField& field, const std::string& name) {
  const Setting setting{name, field.is_text() ? field.text() : ""};
  if (on_workloads_.contains(setting)) {
    return;
  }
  // The error quotes its line, so it is made while the document lives.
  try {
    field.reject("has no effect on this kind of object",
                 fmt::format("put {} in the metadata.annotations of the workload that it is about", name));
  } catch (const InputError& error) {
    strays_.emplace_back(setting, error);
  }
}

void DirectiveReader::check_strays() const {
  for (const auto& [setting, error] : strays_) {
    if (!on_workloads_.contains(setting)) {
      throw InputError(error);
    }
  }
}

}  // namespace trawl::cluster
