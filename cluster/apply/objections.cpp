#include "cluster/apply/objections.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/split.hpp>
#include <cctype>
#include <set>

#include "cluster/manifests/groups/group.h"
#include "cluster/objects/kinds.h"
#include "cluster/objects/quantity.h"

namespace trawl::cluster::apply {
namespace {

constexpr std::size_t longest_label = 63;
constexpr std::size_t longest_subdomain = 253;

bool is_lower_or_digit(unsigned char letter) {
  return std::islower(letter) != 0 || std::isdigit(letter) != 0;
}

bool is_letter_or_digit(unsigned char letter) {
  return std::isalnum(letter) != 0;
}

/// Whether it starts and ends with a plain character, and has only those and `marks` between.
bool is_word_of(std::string_view text, bool (*is_plain)(unsigned char), std::string_view marks) {
  const auto may_be_inside = [&](char letter) {
    return is_plain(letter) || marks.find(letter) != marks.npos;
  };
  return !text.empty() && is_plain(text.front()) && is_plain(text.back()) &&
         std::ranges::all_of(text, may_be_inside);
}

bool has_syntax(const std::string& text, NameSyntax syntax) {
  switch (syntax) {
    case NameSyntax::Subdomain: {
      std::vector<std::string> parts;
      boost::split(parts, text, [](char letter) { return letter == '.'; });
      return text.size() <= longest_subdomain && std::ranges::all_of(parts, [](const std::string& part) {
               return is_word_of(part, is_lower_or_digit, "-");
             });
    }
    case NameSyntax::Label:
      return text.size() <= longest_label && is_word_of(text, is_lower_or_digit, "-");
    case NameSyntax::ServiceName:
      return has_syntax(text, NameSyntax::Label) && text.front() >= 'a';
    case NameSyntax::PortName:
      return text.size() <= 15 && has_syntax(text, NameSyntax::Label) && text.find("--") == text.npos &&
             text.find_first_not_of("0123456789-") != text.npos;
    case NameSyntax::QualifiedName: {
      const std::size_t slash = text.find('/');
      return (slash == text.npos || has_syntax(text.substr(0, slash), NameSyntax::Subdomain)) &&
             has_syntax(text.substr(slash + 1), NameSyntax::LabelValue);
    }
    case NameSyntax::LabelValue:
      return text.size() <= longest_label && is_word_of(text, is_letter_or_digit, "-_.");
    case NameSyntax::DataKey:
      break;
  }
  return text.size() <= longest_subdomain && text != "." && !text.starts_with("..") &&
         is_word_of("a" + text + "a", is_letter_or_digit, "-_.");
}

/// In the order of `NameSyntax`.
constexpr std::array syntax_rules = {
    "a name has up to 253 lower-case letters, digits, dashes and dots, with a letter or digit at each end",
    "such a name has up to 63 lower-case letters, digits and dashes, with no dash at either end",
    "a Service's name has up to 63 lower-case letters, digits and dashes, and starts with a letter",
    "a port's name has up to 15 lower-case letters, digits and single dashes, and at least one letter",
    "a key has up to 63 letters, digits, dashes, underscores and dots, after an optional domain and slash",
    "a label's value has up to 63 letters, digits, dashes, underscores and dots, with no mark at either end",
    "a key has up to 253 letters, digits, dashes, underscores and dots"};

}  // namespace

Objection& Objections::add(const YamlField& field, const std::string& problem) {
  return all_.emplace_back(Objection{field.place(), fmt::format("{} {}", field.path(), problem)});
}

void Objections::forbid(const YamlField& field, const std::string& when) {
  if (is_set(field)) {
    Objection& objection = add(field, "may not be set " + when);
    objection.fix = "without " + field.key();
    objection.edits = {{name_of(document_.meta), document_.root().keys_to(field), std::nullopt}};
  }
}

void Objections::expect_one_of(const YamlField& map, std::initializer_list<std::string_view> keys,
                               bool needs_one) {
  std::vector<std::string_view> given;
  std::ranges::copy_if(keys, std::back_inserter(given),
                       [&](std::string_view key) { return is_set(map.at(key)); });
  if (given.size() > 1) {
    add(map.at(given.back()), fmt::format("may not be set together with {}", given.front()));
  } else if (given.empty() && needs_one && map.is_map()) {
    add(map, fmt::format("needs one of {}", fmt::join(keys, ", ")));
  }
}

void Objections::expect_distinct(const std::vector<YamlField>& items, std::string_view key) {
  std::set<std::string> seen;
  for (const YamlField& item : items) {
    if (const YamlField field = item.at(key); is_set(field) && !seen.insert(field.scalar()).second) {
      add(field, fmt::format("is {:.80}, which an earlier one has too", field.scalar()));
    }
  }
}

void Objections::expect_syntax(const YamlField& field, const std::string& text, NameSyntax syntax) {
  if (!text.empty() && text.find_first_of("${") == std::string::npos && !has_syntax(text, syntax)) {
    const std::string problem =
        fmt::format("has \"{:.80}\", but {}", text, syntax_rules.at(static_cast<std::size_t>(syntax)));
    add(field, problem).cause = problem;
  }
}

void Objections::expect_syntax(const YamlField& field, NameSyntax syntax) {
  expect_syntax(field, field.scalar(), syntax);
}

void Objections::expect_labels(const YamlField& map) {
  for (const YamlField& label : map.parts()) {
    expect_syntax(label, label.key(), NameSyntax::QualifiedName);
    expect_syntax(label, NameSyntax::LabelValue);
  }
}

void Objections::expect_selector(const YamlField& selector) {
  expect_labels(selector.at("matchLabels"));
  for (const YamlField& expression : selector.at("matchExpressions").parts()) {
    const std::string comparison = expression.at("operator").scalar();
    const YamlField values = expression.at("values");
    expect_syntax(expression.at("key"), NameSyntax::QualifiedName);
    if (comparison == "Exists" || comparison == "DoesNotExist") {
      forbid(values, "with the operator " + comparison);
    } else if (!is_set(values)) {
      add(values, fmt::format("may not be empty with the operator {:.20}", comparison));
    } else if ((comparison == "Gt" || comparison == "Lt") && values.parts().size() > 1) {
      add(values, "must be one value with the operator " + comparison);
    }
  }
}

void Objections::expect_at_most(const YamlField& lower, const YamlField& upper) {
  if (amount_of(upper) && amount_of(lower) > amount_of(upper)) {
    add(lower, fmt::format("is {:.40}, which is more than the {:.40} of {}", lower.scalar(), upper.scalar(),
                           upper.path()));
  }
}

std::optional<std::int64_t> amount_of(const YamlField& field) {
  const std::optional<double> number = field.number();
  return parse_quantity(number ? fmt::format("{}", *number) : field.scalar());
}

bool is_set(const YamlField& field) {
  return field.is_map() || !field.parts().empty() || !field.scalar().empty();
}

bool is_built_in(const Document& document) {
  const std::string group = document.group();
  return group.find('.') == std::string::npos ||
         (group.ends_with(".k8s.io") && !group.starts_with("gateway."));
}

YamlField pod_of(const Document& document) {
  const std::string& kind = document.meta.kind;
  const YamlField root = document.root();
  if (!is_workload_kind(kind)) {
    return root.at("");
  }
  return kind == "Pod" ? root
                       : root.at(kind == "CronJob" ? "spec.jobTemplate.spec.template" : "spec.template");
}

std::vector<YamlField> containers_of(const YamlField& pod_spec) {
  std::vector<YamlField> containers = pod_spec.at("containers").parts();
  std::ranges::move(pod_spec.at("initContainers").parts(), std::back_inserter(containers));
  return containers;
}

}  // namespace trawl::cluster::apply
