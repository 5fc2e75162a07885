// What many kinds share: metadata and selectors.
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>

#include "cluster/objects/kinds.h"
#include "support/diagnostic.h"

namespace trawl::cluster {
namespace {

Selector read_expressions(const YamlField& list) {
  Selector selector{.place = list.place()};
  for (const YamlField& expression : list.items()) {
    selector.requirements.push_back(read_requirement(expression));
  }
  return selector;
}

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  return boost::split(words, text, boost::is_space());
}

/// The API server drops a field that it does not know, so one matters only if it was meant as another.
void note_unknown_field(Metadata& meta, const YamlField& field, const std::vector<std::string>& known) {
  static const std::vector<std::string> modelled = words_of(
      "affinity containers hostNetwork hostPort initContainers labelSelector limits matchExpressions "
      "matchLabels "
      "maxSurge maxUnavailable minAvailable nodeAffinity nodeName nodeSelector podAffinity podAntiAffinity "
      "podManagementPolicy replicas requests requiredDuringSchedulingIgnoredDuringExecution resources "
      "rollingUpdate schedulerName storageClassName strategy terminationGracePeriodSeconds tolerations "
      "topologyKey topologySpreadConstraints updateStrategy volumeClaimTemplates volumes cpu memory");
  const bool is_empty =
      (field.is_map() && field.fields().empty()) || (field.is_list() && field.items().empty());
  const std::string guess = did_you_mean(field.key(), known);
  const bool is_misplaced = std::ranges::count(modelled, field.key()) != 0;
  const std::string reason = is_misplaced
                                 ? "it does not belong here; check the indentation"
                                 : "Trawl does not know this field" + (guess.empty() ? "" : "; " + guess);
  using enum UnmodelledField::Weight;
  note_unmodelled(meta, field, reason, !is_empty && (is_misplaced || !guess.empty()) ? Doubtful : Harmless);
}

bool has_no_namespace(const std::string& kind) {
  static const std::vector<std::string> kinds = words_of(
      "APIService CSIDriver ClusterRole ClusterRoleBinding CustomResourceDefinition IngressClass "
      "MutatingWebhookConfiguration Namespace Node PersistentVolume PriorityClass RuntimeClass StorageClass "
      "ValidatingWebhookConfiguration VolumeAttributesClass");
  return std::ranges::count(kinds, kind) != 0;
}

}  // namespace

YamlField expect_whole(const YamlField& field) {
  if (!field) {
    throw UnusableObject{fmt::format(
        "it has no {}, so it is a patch fragment or a base that has yet to be built", field.path())};
  }
  return field;
}

void note_unmodelled(Metadata& meta, const YamlField& field, const std::string& reason,
                     UnmodelledField::Weight weight) {
  meta.unmodelled.push_back({field.path(), reason, field.place(), weight});
}

void note_unknown_fields(Metadata& meta, const YamlField& map, std::string_view known) {
  const std::vector<std::string> names = words_of(known);
  for (const YamlField& field : map.fields()) {
    if (field.key().starts_with('$')) {
      throw UnusableObject{fmt::format("{} makes it a patch fragment", field.path())};
    }
    // By custom, a key that starts with "x-" only holds an anchor.
    if (field && !field.key().starts_with("x-") && std::ranges::find(names, field.key()) == names.end()) {
      note_unknown_field(meta, field, names);
    }
  }
}

Metadata read_metadata(const YamlField& object, const std::string& kind) {
  const YamlField metadata = object["metadata"];
  const bool is_cluster_wide = has_no_namespace(kind);
  Metadata meta{.kind = kind,
                .name_space = is_cluster_wide ? "" : metadata["namespace"].name("default"),
                .name = metadata["name"].name(metadata["generateName"].name()),
                .labels = metadata["labels"].labels(),
                .place = object["kind"].place(),
                .omits_namespace = !is_cluster_wide && metadata["namespace"].name().empty()};
  for (const YamlField& annotation : metadata["annotations"].fields()) {
    meta.annotations[annotation.key()] = annotation.text();
  }
  for (const YamlField& owner : metadata["ownerReferences"].items()) {
    if (owner["controller"].flag()) {
      meta.owner_kind = owner["kind"].name();
      meta.owner_name = owner["name"].name();
    }
  }
  return meta;
}

Metadata skim_metadata(const YamlField& object, const std::string& kind) {
  const YamlField name_space = object.at("metadata.namespace");
  Metadata meta{.kind = kind,
                .name_space = has_no_namespace(kind) ? "" : name_space.scalar("default"),
                .name = object.at("metadata.name").scalar(object.at("metadata.generateName").scalar()),
                .place = object["kind"].place(),
                .omits_namespace = !has_no_namespace(kind) && name_space.scalar().empty()};
  for (const YamlField& annotation : object.at("metadata.annotations").parts()) {
    meta.annotations[annotation.key()] = annotation.scalar();
  }
  return meta;
}

Selector read_label_map(const YamlField& map) {
  Selector selector{.place = map.place()};
  for (const YamlField& label : map.fields()) {
    selector.requirements.push_back({label.key(), Requirement::Operator::In, {label.name()}, label.place()});
  }
  return selector;
}

std::optional<Selector> read_selector(const YamlField& selector) {
  if (!selector) {
    return std::nullopt;
  }
  // Ignoring such a field would leave a selector that matches every pod.
  for (const YamlField& field : selector.fields()) {
    if (field.key().starts_with('$')) {
      throw UnusableObject{fmt::format("{} makes it a patch fragment", field.path())};
    }
    if (field.key() != "matchLabels" && field.key() != "matchExpressions") {
      field.reject("is not a field of a selector", "labels go under matchLabels");
    }
  }
  Selector result = read_label_map(selector["matchLabels"]);
  result.place = selector.place();
  std::ranges::move(read_expressions(selector["matchExpressions"]).requirements,
                    std::back_inserter(result.requirements));
  return result;
}

Requirement read_requirement(const YamlField& expression, std::string_view key_field) {
  using enum Requirement::Operator;
  static const std::map<std::string, Requirement::Operator> operators = {
      {"In", In},      {"NotIn", NotIn}, {"Exists", Exists}, {"DoesNotExist", DoesNotExist},
      {"Gt", Greater}, {"Lt", Less}};
  const std::string word =
      expression["operator"].required().word({"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"});
  return {expression[key_field].required().name(), operators.at(word), expression["values"].names(),
          expression.place()};
}

std::optional<std::vector<NodeTerm>> read_node_terms(const YamlField& required) {
  if (!required) {
    return std::nullopt;
  }
  std::vector<NodeTerm> terms;
  for (const YamlField& term : required["nodeSelectorTerms"].items()) {
    terms.push_back({read_expressions(term["matchExpressions"]), read_expressions(term["matchFields"])});
  }
  if (terms.empty()) {
    required["nodeSelectorTerms"].reject("must have at least one term");
  }
  return terms;
}

TaintEffect read_taint_effect(const YamlField& effect) {
  const std::string word = effect.required().word({"NoSchedule", "PreferNoSchedule", "NoExecute"});
  if (word == "NoSchedule") {
    return TaintEffect::NoSchedule;
  }
  return word == "NoExecute" ? TaintEffect::NoExecute : TaintEffect::PreferNoSchedule;
}

}  // namespace trawl::cluster
