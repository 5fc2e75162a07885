#include "cluster/objects/directives.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <map>

#include "cluster/objects/identity.h"
#include "cluster/objects/parsing.h"

namespace trawl::cluster {
namespace {

constexpr std::string_view directive_prefix = "trawl/";

const std::vector<std::string>& directive_keys() {
  static const std::vector<std::string> keys = {"trawl/singleton", "trawl/min-available", "trawl/ready-needs",
                                                "trawl/ignore", "trawl/ignore-reason"};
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

/// Why a key or a value cannot be taken, to follow the key in a message.
struct Objection {
  std::string problem;
  std::string hint{};
};

/// The directive's proper name. Throws Objection unless the key is that, in any letter case.
std::string checked_name(const std::string& key) {
  std::string name = directive_meant_by(key);
  if (!boost::iequals(name, key)) {
    throw Objection{"is not an annotation that Trawl knows",
                    name.empty() ? fmt::format("they are {}", fmt::join(directive_keys(), ", "))
                                 : fmt::format("did you mean '{}'?", name)};
  }
  return name;
}

bool switch_in(const std::string& word) {
  static const std::map<std::string, bool> words = {{"true", true}, {"yes", true},    {"on", true},
                                                    {"1", true},    {"false", false}, {"no", false},
                                                    {"off", false}, {"0", false}};
  if (!words.contains(word)) {
    throw Objection{R"(must be "true" or "false")"};
  }
  return words.at(word);
}

PodCount count_in(const std::string& word, const Place& place) {
  if (word == "majority") {
    return {.is_majority = true, .place = place};
  }
  const int pods = parsed<int>(word).value_or(-1);
  if (pods < 0) {
    throw Objection{R"(must be "majority", or a number of pods such as "2")"};
  }
  return {.pods = pods, .place = place};
}

std::vector<std::string> rule_names_in(const std::string& text) {
  std::vector<std::string> names;
  boost::split(names, text, boost::is_any_of(", \t\n"));
  std::erase(names, "");
  if (names.empty()) {
    throw Objection{"names no rule", "list the rules to ignore, or remove it"};
  }
  return names;
}

/// Returns the value in a standard form, if the directive can have only one. Throws Objection.
std::string set_directive(const std::string& name, const std::string& value, const Place& place,
                          Directives& directives) {
  const std::string word = boost::to_lower_copy(boost::trim_copy(value));
  if (name == "trawl/singleton") {
    directives.is_singleton = switch_in(word);
    return fmt::format("{}", directives.is_singleton);
  }
  if (name == "trawl/ignore") {
    std::ranges::move(rule_names_in(word), std::back_inserter(directives.ignored_rules));
  } else if (name == "trawl/ignore-reason") {
    directives.ignore_reason = value;
  } else {
    PodCount& count = name == "trawl/min-available" ? directives.min_available : directives.ready_needs;
    count = count_in(word, place);
    return count.text();
  }
  return "";
}

/// A Job's pods are meant to finish, and so no number of them stays ready.
bool is_lost_on(const std::string& kind, const std::string& name) {
  return (kind == "Job" || kind == "CronJob") &&
         (name == "trawl/min-available" || name == "trawl/ready-needs");
}

}  // namespace

Directives DirectiveReader::read(const YamlField& object, bool is_workload) {
  Directives directives;
  std::map<std::string, std::string> values;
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
    std::string name;
    try {
      name = checked_name(field.key());
      const std::string value = set_directive(name, field.text(), field.place(), directives);
      if (values.try_emplace(name, value).first->second != value) {
        throw Objection{fmt::format("contradicts another {} of this object", name)};
      }
    } catch (const Objection& objection) {
      field.reject(objection.problem, objection.hint);
    }
    // Any object that Trawl reads can be left unchecked, be refused or hold an install up, and can accept
    // that.
    const auto is_of_any_object = [](const std::string& rule) {
      return rule == "unchecked" || rule.ends_with("apply-refused") || rule.ends_with("install-stuck");
    };
    const bool suits_any_object =
        name == "trawl/ignore-reason" ||
        (name == "trawl/ignore" && std::ranges::all_of(directives.ignored_rules, is_of_any_object));
    if (is_workload && !is_lost_on(object["kind"].scalar(), name)) {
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

bool annotate(Objects& objects, const std::string& target, const std::string& key, const std::string& value) {
  bool has_matched = false;
  try {
    const std::string name = checked_name(key);
    // The value is checked even if nothing matches.
    Directives unused;
    set_directive(name, value, {}, unused);
    const auto annotate_if_named = [&](Metadata& meta) {
      if (!is_named(meta, target)) {
        return;
      }
      if (is_lost_on(meta.kind, name)) {
        throw Objection{"has no effect on this kind of object"};
      }
      set_directive(name, value, meta.place, meta.directives);
      has_matched = true;
    };
    std::ranges::for_each(objects.workloads, annotate_if_named, &Workload::meta);
    std::ranges::for_each(objects.unusable, annotate_if_named, &Unusable::meta);
  } catch (const Objection& objection) {
    throw InputError({{}, fmt::format("{} of {} {}", key, target, objection.problem), objection.hint});
  }
  return has_matched;
}

}  // namespace trawl::cluster
