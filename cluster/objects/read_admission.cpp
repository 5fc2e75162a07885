// The kinds by which the API server changes or refuses a pod.

#include "cluster/objects/kinds.h"
#include "cluster/objects/parsing.h"

namespace trawl::cluster {
namespace {

int read_standards_version(const YamlField& label) {
  constexpr int latest = INT32_MAX - 1;
  constexpr std::string_view prefix = "v1.";
  const std::string text = label.name("latest");
  if (text == "latest") {
    return latest;
  }
  const int minor = text.starts_with(prefix) ? parsed<int>(text.substr(prefix.size())).value_or(-1) : -1;
  if (minor < 0) {
    label.reject("must be 'latest' or a version such as v1.34");
  }
  return std::min(minor, latest);
}

}  // namespace

Namespace read_namespace(const YamlField& object, Metadata meta) {
  using enum SecurityLevel;
  const YamlField labels = object["metadata"]["labels"];
  const std::string level =
      labels["pod-security.kubernetes.io/enforce"].word({"privileged", "baseline", "restricted"});
  const SecurityLevel unless_restricted = level == "baseline" ? Baseline : Privileged;
  return {std::move(meta), level == "restricted" ? Restricted : unless_restricted,
          read_standards_version(labels["pod-security.kubernetes.io/enforce-version"])};
}

LimitRange read_limit_range(const YamlField& object, Metadata meta) {
  const YamlField spec = expect_whole(object["spec"]);
  note_unknown_fields(meta, spec, "limits");
  LimitRange range{std::move(meta)};
  for (const YamlField& field : spec["limits"].items()) {
    note_unknown_fields(range.meta, field, "type min max maxLimitRequestRatio default defaultRequest");
    const YamlField type = field["type"].required();
    // A type with a prefix belongs to some extension.
    if (type.name().find('/') != std::string::npos) {
      continue;
    }
    LimitItem item{.type = type.word({"Container", "Pod", "PersistentVolumeClaim"}),
                   .min = field["min"].resources(),
                   .max = field["max"].resources(),
                   .max_ratio = field["maxLimitRequestRatio"].resources()};
    if (item.type == "Container") {
      item.default_limits = field["default"].resources();
      item.default_limits.insert(item.max.begin(), item.max.end());
      item.default_requests = field["defaultRequest"].resources();
      item.default_requests.insert(item.default_limits.begin(), item.default_limits.end());
      item.default_requests.insert(item.min.begin(), item.min.end());
    }
    range.items.push_back(std::move(item));
  }
  return range;
}

RuntimeClass read_runtime_class(const YamlField& object, Metadata meta) {
  RuntimeClass runtime{.meta = std::move(meta),
                       .overhead = object["overhead"]["podFixed"].resources(),
                       .node_selector = read_label_map(object["scheduling"]["nodeSelector"])};
  for (const YamlField& toleration : object["scheduling"]["tolerations"].items()) {
    runtime.tolerations.push_back(read_toleration(toleration, runtime.meta));
  }
  return runtime;
}

PriorityClass read_priority_class(const YamlField& object, Metadata meta) {
  return {.meta = std::move(meta),
          .value = object["value"].integer(0),
          .preempts = object["preemptionPolicy"].word({"PreemptLowerPriority", "Never"}) != "Never",
          .is_default = object["globalDefault"].flag()};
}

}  // namespace trawl::cluster
