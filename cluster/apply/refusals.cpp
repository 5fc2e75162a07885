// `apply-refused`: one finding for each object that the API server objects to.
#include <fmt/format.h>

#include <algorithm>

#include "cluster/apply/apply.h"
#include "cluster/apply/objections.h"
#include "cluster/manifests/groups/group.h"
#include "support/diagnostic.h"

namespace trawl::cluster::apply {
namespace {

using Certainty = Objection::Certainty;

const std::string& refusal_rule() {
  return description_of(scenarios::Rule::ApplyRefused).name;
}

std::string manual_step_for(const Metadata& meta) {
  if (meta.kind == "PersistentVolumeClaim" || meta.kind == "PersistentVolume") {
    return "to make this change, move the data to an object of a new name";
  }
  const bool can_orphan = meta.kind == "StatefulSet" || meta.kind == "Deployment" || meta.kind == "DaemonSet";
  return fmt::format(
      "to make this change, delete the {} before the upgrade{}", meta.kind,
      can_orphan ? "; with --cascade=orphan its pods keep running" : ", or give it a new name");
}

/// A script has to create the old object first.
std::string why_no_script_for(const Document& document, const Objection& objection) {
  if (document.meta.name_space.empty()) {
    return "the old object would have to be created outside the script's own namespace";
  }
  if (document.meta.kind == "Service" && document.root().at("spec.type").scalar() == "LoadBalancer") {
    return "the old object would order a load balancer";
  }
  return objection.reason.ends_with("grow") ? "the old claim would have to be bound, in its own class" : "";
}

Finding finding_for(const Document& document, std::vector<Objection> objections, Installer installer) {
  std::ranges::stable_sort(objections, {}, &Objection::certainty);
  const Objection& first = objections.front();
  const std::string name = lower_case(document.meta.kind) + "/" + document.meta.name;
  Finding finding{.rule = refusal_rule(),
                  .workload = name_of(document.meta),
                  .always = first.certainty == Certainty::Always};
  set_place(finding, first.place);
  finding.message =
      fmt::format("the API server refuses {}: {}", first.is_of_update ? "the update" : "it", first.reason);
  if (objections.size() > 1) {
    finding.message += fmt::format("; and {} more", objections.size() - 1);
  }
  finding.cause = objections.size() == 1 ? first.cause : "";
  finding.trace.steps = {{.action = "apply", .instance = actor_of(installer), .notes = {"applies " + name}},
                         {.action = "refuse", .instance = "api-server"}};
  std::vector<std::string> fixes;
  for (const Objection& objection : objections) {
    finding.trace.steps.back().notes.push_back("refuses the request: " + objection.reason);
    fixes.push_back(objection.fix);
    std::ranges::copy(objection.edits, std::back_inserter(finding.edits));
  }
  if (std::ranges::count(fixes, "") == 0) {
    finding.fix = fmt::format("{} this passes", fmt::join(fixes, " and "));
  } else {
    finding.edits.clear();
  }
  finding.trace.failure.summary = name + " is not applied";
  if (std::ranges::any_of(objections, &Objection::is_of_update)) {
    finding.trace.initial_notes = {name + " exists, from the old release"};
    finding.why_no_script = first.is_of_update ? why_no_script_for(document, first) : "";
    finding.trace.remarks = {manual_step_for(document.meta)};
  }
  return finding;
}

/// The old object may be gone by the time of the upgrade.
void allow_for_removal(const Release& release, const Document& old, Objections& objections,
                       ManifestReport& report) {
  constexpr double soon_seconds = 3600;
  const Metadata& meta = objections.document().meta;
  const std::optional<double> time_to_live = old.root().at("spec.ttlSecondsAfterFinished").number();
  std::vector<Objection>& all = objections.all();
  if (std::ranges::none_of(all, &Objection::is_of_update)) {
    return;
  }
  const Document* remover = release.remover_of(objections.document());
  if (remover != nullptr || (time_to_live && *time_to_live <= soon_seconds)) {
    std::erase_if(all, [](const Objection& each) { return each.is_of_update; });
    report.notices.push_back({fmt::format(
        "{} cannot be updated like this, and is taken to be gone by then, since {}", title_of(meta),
        remover == nullptr ? "its ttlSecondsAfterFinished is an hour at most"
                           : fmt::format("the hook {} deletes it", title_of(remover->meta)))});
    set_place(report.notices.back(), meta.place);
  }
  for (Objection& each : all) {
    each.certainty = time_to_live && each.is_of_update ? Certainty::Sometimes : each.certainty;
  }
}

/// A server-side apply keeps the `rollingUpdate` that the API server filled in. Other kinds of apply drop it.
void warn_of_leftover_pace(const Document& old, Objections& objections, ManifestReport& report) {
  const Metadata& meta = objections.document().meta;
  const YamlField type = objections.document().root().at("spec.strategy.type");
  const YamlField before = old.root().at("spec.strategy");
  if (meta.kind != "Deployment" || type.scalar() != "Recreate" || before.at("type").scalar() == "Recreate" ||
      (before.at("rollingUpdate.maxSurge") && before.at("rollingUpdate.maxUnavailable"))) {
    return;
  }
  constexpr const char* problem =
      "changes to Recreate, but a server-side apply keeps the default rollingUpdate, which is then refused; "
      "switch once with 'kubectl patch' or a client-side apply";
  if (listed_in(meta, "argocd.argoproj.io/sync-options").contains("serversideapply=true")) {
    objections.add(type, problem).is_of_update = true;
    return;
  }
  report.notices.push_back(
      {fmt::format("the strategy of {} {}. Helm 4 and Flux apply on the server", title_of(meta), problem)});
  set_place(report.notices.back(), type.place());
  report.notices.back().is_urgent = true;
}

void judge_object(const Release& release, const Document& document, ManifestReport& report) {
  const Document* old = release.updated_by(document);
  Objections objections(document);
  validate_object(old, objections);
  if (old != nullptr) {
    validate_update(*old, release.classes(), objections);
    warn_of_leftover_pace(*old, objections, report);
    allow_for_removal(release, *old, objections, report);
  }
  std::vector<Objection> certain;
  for (Objection& objection : objections.all()) {
    if (objection.certainty == Certainty::Undecided) {
      report.not_checked.push_back(not_checked(document.meta, objection.reason, objection.place));
      report.not_checked.back().rule = refusal_rule();
    } else {
      certain.push_back(std::move(objection));
    }
  }
  if (!certain.empty() ||
      (old != nullptr && is_built_in(document) && old->root().digest() != document.root().digest())) {
    report.checked.push_back(name_of(document.meta));
  }
  if (!certain.empty()) {
    report.findings.push_back(finding_for(document, std::move(certain), release.installer()));
  }
}

}  // namespace

void judge_refusals(const Release& release, ManifestReport& report) {
  for (const Document* document : release.documents()) {
    if (release.stages(*document).empty() &&
        !listed_in(document->meta, "helm.sh/hook").contains("pre-upgrade") &&
        !listed_in(document->meta, "helm.sh/hook").contains("post-upgrade")) {
      continue;
    }
    try {
      judge_object(release, *document, report);
    } catch (const InputError& error) {
      report.not_checked.push_back(not_checked(document->meta, error.problems().front().message));
      report.not_checked.back().rule = refusal_rule();
    }
  }
}

}  // namespace trawl::cluster::apply
