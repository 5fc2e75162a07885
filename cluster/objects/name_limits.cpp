// Controllers make labels and host names from a workload's name, and those may have only 63 characters.
#include <fmt/format.h>

#include "cluster/objects/kinds.h"

namespace trawl::cluster {
namespace {

constexpr std::size_t label_length = 63;
constexpr std::size_t subdomain_length = 253;
/// A dash and ten characters: a revision's hash, or room for the time of a CronJob's run.
constexpr std::size_t suffix_length = 11;

std::optional<Refusal> unless_within(const YamlField& field, std::size_t limit, const std::string& title,
                                     const std::string& why = "") {
  const std::size_t length = field.is_text() ? field.text().size() : 0;
  if (length <= limit) {
    return std::nullopt;
  }
  return Refusal{"api-server",
                 fmt::format("{} has {} characters, and may have {}{}", title, length, limit, why),
                 field.place()};
}

std::optional<Refusal> overlong_job_name(const YamlField& name, const YamlField& spec, const JobSpec& job) {
  if (spec["completionMode"].name() == "Indexed" && job.completions > 0) {
    return unless_within(name, label_length - 1 - std::to_string(*job.completions - 1).size(), "its name",
                         ", since each pod's host name is the name and an index");
  }
  if (spec["manualSelector"].flag()) {
    return unless_within(name, subdomain_length, "its name");
  }
  return unless_within(name, label_length, "its name", ", since its pods' label job-name holds it");
}

std::optional<Refusal> overlong_own_name(const YamlField& object, const Workload& workload) {
  const YamlField name = object["metadata"]["name"];
  switch (workload.kind) {
    case WorkloadKind::StatefulSet: {
      std::optional<Refusal> refusal = unless_within(
          name, label_length - suffix_length, "its name",
          ", since its pods' label controller-revision-hash is the name and a hash of up to 10 characters");
      // About one hash in four is shorter, and one in forty by two characters.
      if (refusal && workload.meta.name.size() <= label_length - suffix_length + 2) {
        refusal->is_certain = false;
      }
      return refusal;
    }
    case WorkloadKind::CronJob:
      return unless_within(name, label_length - suffix_length, "its name",
                           ", since the name of each Job is the name and a time");
    case WorkloadKind::Job:
      return overlong_job_name(name, object["spec"], workload.job);
    default:
      return unless_within(name, subdomain_length, "its name");
  }
}

/// The other fields that become a label's value or a DNS label, each with its title.
std::vector<std::pair<YamlField, std::string>> label_sized_fields(const YamlField& object,
                                                                  const YamlField& holder) {
  const YamlField spec = holder["spec"];
  std::vector<std::pair<YamlField, std::string>> fields = {{object["spec"]["serviceName"], "its serviceName"},
                                                           {spec["hostname"], "its hostname"},
                                                           {spec["subdomain"], "its subdomain"}};
  for (const YamlField& labelled : {object, holder}) {
    for (const YamlField& label : labelled["metadata"]["labels"].fields()) {
      fields.emplace_back(label, "the value of its label " + label.key());
    }
  }
  for (const YamlField& list : {spec["containers"], spec["initContainers"], spec["volumes"]}) {
    for (const YamlField& item : list.items()) {
      fields.emplace_back(item["name"], "a name among its " + list.key());
    }
  }
  for (const YamlField& claim : object["spec"]["volumeClaimTemplates"].items()) {
    fields.emplace_back(claim["metadata"]["name"], "the name of a claim template");
  }
  return fields;
}

}  // namespace

std::optional<Refusal> find_overlong_name(const YamlField& object, const YamlField& holder,
                                          const Workload& workload) {
  for (const auto& [field, title] : label_sized_fields(object, holder)) {
    if (std::optional<Refusal> refusal = unless_within(field, label_length, title)) {
      return refusal;
    }
  }
  return overlong_own_name(object, workload);
}

}  // namespace trawl::cluster
