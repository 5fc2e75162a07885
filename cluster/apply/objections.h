// What the API server would say against one object. Each check follows upstream's `validation.go` for its
// kind, and leaves out what a schema validator sees.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/manifests/findings/report.h"
#include "cluster/objects/field.h"

namespace trawl::cluster::apply {

struct Objection {
  enum class Certainty : std::uint8_t { Always, Sometimes, Undecided };

  Place place;
  /// Starts with the field's path.
  std::string reason;
  Certainty certainty = Certainty::Always;
  /// Whether it is the step from the old object that is refused, rather than the object itself.
  bool is_of_update = false;
  /// As in a Finding, but not yet checked.
  std::string fix;
  std::vector<FieldEdit> edits;
  std::string cause;
};

/// The kinds of name that Kubernetes has.
enum class NameSyntax : std::uint8_t {
  Subdomain,
  Label,
  ServiceName,
  PortName,
  QualifiedName,
  LabelValue,
  DataKey
};

class Objections {
 public:
  explicit Objections(const Document& document) : document_(document) {}

  [[nodiscard]] const Document& document() const { return document_; }
  [[nodiscard]] std::vector<Objection>& all() { return all_; }

  /// `problem` follows the field's path.
  Objection& add(const YamlField& field, const std::string& problem);
  /// Objects to the field if it is set, and proposes to remove it.
  void forbid(const YamlField& field, const std::string& when);
  /// Objects unless the map has one of these keys at most, or with `needs_one`, exactly one.
  void expect_one_of(const YamlField& map, std::initializer_list<std::string_view> keys, bool needs_one);
  /// Objects to each item that has the same value at `key` as an earlier one.
  void expect_distinct(const std::vector<YamlField>& items, std::string_view key);
  /// An empty text passes, as does one with a variable that has yet to be substituted.
  void expect_syntax(const YamlField& field, const std::string& text, NameSyntax syntax);
  void expect_syntax(const YamlField& field, NameSyntax syntax);
  void expect_labels(const YamlField& map);
  /// For a selector of labels, or a term of a node selector.
  void expect_selector(const YamlField& selector);
  /// Objects if both are quantities, and `lower` is the greater.
  void expect_at_most(const YamlField& lower, const YamlField& upper);

 private:
  const Document& document_;
  std::vector<Objection> all_;
};

/// In thousandths; none if it is absent or malformed.
std::optional<std::int64_t> amount_of(const YamlField& field);
/// Whether it is there, and is not an empty text or list.
bool is_set(const YamlField& field);
/// Whether Kubernetes itself serves the kind, rather than a custom resource of the same name.
bool is_built_in(const Document& document);
/// A Pod, or a workload's template; absent for other kinds.
YamlField pod_of(const Document& document);
/// With the init containers.
std::vector<YamlField> containers_of(const YamlField& pod_spec);

/// `pod` is a Pod or a template.
void validate_pod(const YamlField& pod, Objections& objections);
/// `old` is the object that it updates, if any.
void validate_object(const Document* old, Objections& objections);
/// `classes` are the StorageClasses that will be in the cluster, the newest last.
void validate_update(const Document& old, const std::vector<const Document*>& classes,
                     Objections& objections);

}  // namespace trawl::cluster::apply
