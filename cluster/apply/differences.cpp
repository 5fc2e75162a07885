#include "cluster/apply/differences.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/split.hpp>
#include <set>

#include "cluster/apply/objections.h"

namespace trawl::cluster::apply {
namespace {

using Keys = std::vector<std::string>;

/// By the end of the field's path. A zero value is among them where Go cannot tell it from none.
constexpr auto field_defaults = std::to_array<std::pair<std::string_view, std::string_view>>({
    {".protocol", "TCP"},
    {".terminationMessagePath", "/dev/termination-log"},
    {".terminationMessagePolicy", "File"},
    {"spec.dnsPolicy", "ClusterFirst"},
    {"spec.schedulerName", "default-scheduler"},
    {"spec.terminationGracePeriodSeconds", "30"},
    {"spec.restartPolicy", "Always"},
    {".defaultMode", "420"},
    {".expirationSeconds", "3600"},
    {"Probe.initialDelaySeconds", "0"},
    {"Probe.timeoutSeconds", "1"},
    {"Probe.periodSeconds", "10"},
    {"Probe.successThreshold", "1"},
    {"Probe.failureThreshold", "3"},
    {"httpGet.scheme", "HTTP"},
    {"httpGet.path", "/"},
    {"fieldRef.apiVersion", "v1"},
    {"resourceFieldRef.divisor", "0"},
    {".hostPort", "0"},
    {".readOnly", "false"},
    {"spec.hostNetwork", "false"},
    {"spec.hostPID", "false"},
    {"spec.hostIPC", "false"},
    {".stdin", "false"},
    {".stdinOnce", "false"},
    {".tty", "false"},
    {"spec.volumeMode", "Filesystem"},
    {"spec.podManagementPolicy", "OrderedReady"},
    {"spec.completionMode", "NonIndexed"},
    {"spec.attachRequired", "true"},
    {"roleRef.apiGroup", "rbac.authorization.k8s.io"},
    {"reclaimPolicy", "Delete"},
    {"volumeBindingMode", "Immediate"},
    {"preemptionPolicy", "PreemptLowerPriority"},
});

std::string pull_policy_for(const std::string& image) {
  const std::string name = image.substr(0, image.find('@')).substr(image.rfind('/', image.find('@')) + 1);
  const bool is_untagged = name.find(':') == std::string::npos && image.find('@') == std::string::npos;
  return is_untagged || name.ends_with(":latest") ? "Always" : "IfNotPresent";
}

std::string default_of(const YamlField& field, const YamlField& parent) {
  if (field.key() == "imagePullPolicy") {
    return pull_policy_for(parent.at("image").scalar());
  }
  if (field.key() == "serviceAccountName") {
    return parent.at("serviceAccount").scalar();
  }
  if (field.path() == "type") {
    return "Opaque";
  }
  const auto found = std::ranges::find_if(
      field_defaults, [&](const auto& each) { return field.path().ends_with(each.first); });
  return found == field_defaults.end() ? "" : std::string(found->second);
}

/// The same text for any way to write one value.
std::string stored_value(const YamlField& field, const YamlField& parent) {
  const std::string& path = field.path();
  if (!is_set(field)) {
    return default_of(field, parent);
  }
  if ((path.find("resources.") != std::string::npos || field.key() == "sizeLimit" ||
       field.key() == "divisor") &&
      amount_of(field)) {
    return std::to_string(*amount_of(field));
  }
  return field.is_text() ? field.scalar() : field.json();
}

/// Whether to write it empty differs from leaving it out.
bool matters_when_empty(const YamlField& field, const YamlField& parent) {
  static const std::set<std::string> pointers = {"storageClassName", "selector",    "affinity",
                                                 "nodeAffinity",     "podAffinity", "podAntiAffinity",
                                                 "capabilities",     "lifecycle",   "dnsConfig"};
  static const std::set<std::string> maps = {"labels", "annotations", "matchLabels", "nodeSelector",
                                             "parameters"};
  return pointers.contains(field.key()) || maps.contains(parent.key()) ||
         (field.key() == "securityContext" && parent.at("image"));
}

/// What the API server sets for itself, or derives from another field.
bool is_ignored(const std::string& key, const YamlField& parent) {
  const bool is_claim_template =
      parent.path().starts_with("spec.volumeClaimTemplates") && parent.key().empty();
  return key == "creationTimestamp" || (key == "serviceAccount" && parent.key() == "spec") ||
         (is_claim_template && (key == "apiVersion" || key == "kind" || key == "status"));
}

class Comparison {
 public:
  Comparison(const Document& old, Keys start)
      : is_live_(old.root().at("metadata.uid")), is_pod_(old.meta.kind == "Pod"), keys_(std::move(start)) {}

  std::vector<Difference> found;

  /// Compares the fields of the last key in two maps.
  void compare_field(const YamlField& old_map, const YamlField& new_map) {
    const auto field_of = [&](const YamlField& map) {
      return (map.is_map() || !map ? map : map.at(""))[keys_.back()];
    };
    compare(field_of(old_map), field_of(new_map), old_map, new_map);
  }

 private:
  void compare(const YamlField& before, const YamlField& after, const YamlField& old_parent,
               const YamlField& new_parent) {
    if (is_live_ && !after && old_parent.key() != "matchLabels" && before.key() != "volumeClaimTemplates") {
      return;
    }
    const bool is_one_missing = !before != !after;
    if (is_one_missing && matters_when_empty(before ? before : after, before ? old_parent : new_parent)) {
      found.push_back({before, after, keys_});
    } else if (before.is_list() || after.is_list()) {
      compare_lists(before, after);
    } else if (before.is_map() || after.is_map()) {
      compare_maps(before, after);
    } else if (stored_value(before, old_parent) != stored_value(after, new_parent)) {
      found.push_back({before, after, keys_});
    }
  }

  void compare_lists(const YamlField& before, const YamlField& after) {
    const std::vector<YamlField> old_items = before.parts();
    const std::vector<YamlField> new_items = after.parts();
    // Admission adds to the lists of a live Pod.
    if (is_live_ && is_pod_ ? old_items.size() < new_items.size() : old_items.size() != new_items.size()) {
      found.push_back({before, after, keys_});
      return;
    }
    for (std::size_t index = 0; index < new_items.size(); ++index) {
      keys_.push_back(std::to_string(index));
      compare(old_items[index], new_items[index], before, after);
      keys_.pop_back();
    }
  }

  void compare_maps(const YamlField& before, const YamlField& after) {
    std::set<std::string> names;
    for (const YamlField& map : {before, after}) {
      for (const YamlField& field : map.parts()) {
        names.insert(field.key() == "serviceAccount" ? "serviceAccountName" : field.key());
      }
    }
    for (const std::string& name : names) {
      if (!is_ignored(name, before ? before : after)) {
        keys_.push_back(name);
        compare_field(before, after);
        keys_.pop_back();
      }
    }
  }

  bool is_live_;
  bool is_pod_;
  Keys keys_;
};

}  // namespace

std::vector<Difference> differences_at(std::string_view path, const Document& old, const Document& fresh) {
  Keys keys;
  Comparison comparison(old, boost::split(keys, path, [](char letter) { return letter == '.'; }));
  const auto holder_in = [&](const Document& document) {
    return keys.size() == 1 ? document.root() : document.root().at(path.substr(0, path.rfind('.')));
  };
  comparison.compare_field(holder_in(old), holder_in(fresh));
  return std::move(comparison.found);
}

}  // namespace trawl::cluster::apply
