#include "cli/manifests/ignoring.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "cluster/objects/field.h"
#include "cluster/objects/input.h"
#include "model/diagnostic.h"

namespace trawl::cli {
namespace {

using cluster::Field;
using Key = std::pair<std::string, cluster::ObjectName>;

constexpr int ignore_format = 1;

/// A hint if `rule` is not a rule; else nothing.
std::string hint_for_unknown(const std::string& rule) {
  std::vector<std::string> names;
  std::ranges::transform(cluster::rule_descriptions(), std::back_inserter(names),
                         &cluster::RuleDescription::name);
  return std::ranges::count(names, rule) != 0 ? "" : fmt::format("the rules are {}", fmt::join(names, ", "));
}

void expect_only(const Field& map, const std::vector<std::string>& keys) {
  for (const Field& field : map.fields()) {
    if (std::ranges::count(keys, field.key()) == 0) {
      field.reject("is not a field of an ignore file", model::did_you_mean(field.key(), keys));
    }
  }
}

std::string filled(const Field& field) {
  std::string text = field.required().text();
  if (text.empty()) {
    field.reject("may not be empty");
  }
  return text;
}

Excuse read_excuse(const Field& entry) {
  expect_only(entry, {"rule", "kind", "namespace", "name", "reason"});
  const std::string rule = filled(entry["rule"]);
  if (const std::string hint = hint_for_unknown(rule); !hint.empty()) {
    entry["rule"].reject("names no rule", hint);
  }
  return {rule,
          {filled(entry["kind"]), entry["namespace"].text("default"), filled(entry["name"])},
          filled(entry["reason"]),
          entry.place()};
}

void check_format(const Field& document) {
  const Field format = document["format"];
  if (!format) {
    format.reject("is missing, so this is not an ignore file", "one starts with 'format: 1'");
  }
  if (const int number = format.count(0, 1); number > ignore_format) {
    format.reject(
        fmt::format("is {}, which a newer Trawl wrote; this one reads format {}", number, ignore_format),
        "upgrade Trawl");
  }
}

std::string in_quotes(const std::string& text) {
  std::string result = "\"";
  for (const char byte : text) {
    if (static_cast<unsigned char>(byte) < 0x20 || byte == 0x7F) {
      result += fmt::format("\\u{:04x}", static_cast<int>(byte));
    } else {
      result += (byte == '"' || byte == '\\' ? "\\" : "") + std::string(1, byte);
    }
  }
  return result + "\"";
}

std::vector<std::string> listed_words(std::string_view text) {
  constexpr std::string_view separators = ", \t\n";
  std::vector<std::string> words;
  for (std::size_t at = text.find_first_not_of(separators); at != std::string_view::npos;
       at = text.find_first_not_of(separators, at + words.back().size())) {
    words.emplace_back(text.substr(at, text.find_first_of(separators, at) - at));
  }
  return words;
}

}  // namespace

std::vector<Excuse> read_ignore_file(const std::string& path) {
  const model::SourcePtr source = cluster::read_text(path);
  std::vector<Excuse> excuses;
  bool has_document = false;
  cluster::yaml::read_documents(*source, [&](const cluster::yaml::Value& value) {
    if (const Field document(value); document) {
      has_document = true;
      check_format(document);
      expect_only(document, {"format", "ignore"});
      std::ranges::transform(document["ignore"].required().items(), std::back_inserter(excuses), read_excuse);
    }
  });
  if (!has_document) {
    throw model::InputError(
        {{}, fmt::format("the ignore file {} is empty", path), "one starts with 'format: 1'"});
  }
  return excuses;
}

std::string ignore_file_text(const std::vector<Excuse>& excuses) {
  std::string text =
      fmt::format("# Findings that `trawl manifests --ignore` lets pass.\nformat: {}\nignore:{}\n",
                  ignore_format, excuses.empty() ? " []" : "");
  for (const Excuse& excuse : excuses) {
    text += fmt::format("  - rule: {}\n    kind: {}\n    namespace: {}\n    name: {}\n    reason: {}\n",
                        excuse.rule, in_quotes(excuse.workload.kind), in_quotes(excuse.workload.name_space),
                        in_quotes(excuse.workload.name), in_quotes(excuse.reason));
  }
  return text;
}

std::vector<Excuse> annotated_excuses(const cluster::Objects& objects) {
  std::vector<Excuse> excuses;
  for (const cluster::Workload& workload : objects.workloads) {
    const cluster::Metadata& meta = workload.meta;
    const auto annotation = [&meta](const char* key, const char* otherwise) {
      return meta.annotations.contains(key) ? meta.annotations.at(key) : otherwise;
    };
    for (const std::string& rule : listed_words(annotation("trawl/ignore", ""))) {
      if (const std::string hint = hint_for_unknown(rule); !hint.empty()) {
        throw model::InputError({{},
                                 fmt::format("trawl/ignore on the {} at {}:{} names '{}', which is no rule",
                                             meta.kind, meta.place.file, meta.place.line, rule),
                                 hint});
      }
      excuses.push_back({rule,
                         {meta.kind, meta.name_space, meta.name},
                         annotation("trawl/ignore-reason", "by the annotation trawl/ignore"),
                         meta.place});
    }
  }
  return excuses;
}

void apply_excuses(const std::vector<Excuse>& excuses, ManifestsResult& result) {
  std::map<Key, std::string> reasons;
  for (const Excuse& excuse : excuses) {
    reasons.try_emplace({excuse.rule, excuse.workload}, excuse.reason);
  }
  for (cluster::Finding& finding : std::exchange(result.report.findings, {})) {
    if (const auto reason = reasons.find({finding.rule, finding.workload}); reason != reasons.end()) {
      result.ignored.push_back({std::move(finding), reason->second});
    } else {
      result.report.findings.push_back(std::move(finding));
    }
  }
  for (cluster::NotChecked& entry : result.report.not_checked) {
    entry.is_over_budget = entry.is_over_budget && !reasons.contains({entry.rule, entry.object});
  }
}

void notice_needless(const std::vector<Excuse>& excuses, const std::vector<std::string>& rules,
                     ManifestsResult& result) {
  std::set<Key> needed;
  for (const IgnoredFinding& entry : result.ignored) {
    needed.insert({entry.finding.rule, entry.finding.workload});
  }
  for (const cluster::NotChecked& entry : result.report.not_checked) {
    needed.insert({entry.rule, entry.object});
  }
  const std::set checked(result.report.checked.begin(), result.report.checked.end());
  for (const Excuse& excuse : excuses) {
    const bool was_run =
        checked.contains(excuse.workload) && (rules.empty() || std::ranges::count(rules, excuse.rule) != 0);
    if (was_run && needed.insert({excuse.rule, excuse.workload}).second) {
      result.report.notices.push_back(
          {fmt::format("{} has no {} finding to ignore", object_text(excuse.workload), excuse.rule),
           excuse.place.file, static_cast<std::size_t>(excuse.place.line)});
    }
  }
}

}  // namespace trawl::cli
