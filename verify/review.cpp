#include "verify/review.h"

#include <algorithm>

#include "verify/saved_values.h"

namespace trawl::verify {
namespace {

VerdictChange change_of(const PropertyReport* before, const PropertyReport* after) {
  // A report leaves out the built-in properties that hold.
  if (after == nullptr) {
    return before->kind == "built-in" ? VerdictChange::Fixed : VerdictChange::Removed;
  }
  if (after->verdict == Verdict::Unknown) {
    return VerdictChange::Unknown;
  }
  const bool holds = after->verdict == Verdict::Holds;
  if (before == nullptr || before->verdict == Verdict::Unknown) {
    return holds ? VerdictChange::Holds : VerdictChange::Fails;
  }
  if (before->verdict == Verdict::Holds) {
    return holds ? VerdictChange::StillHolds : VerdictChange::NewlyBroken;
  }
  return holds ? VerdictChange::Fixed : VerdictChange::StillFailing;
}

std::vector<PropertyChange> changes_between(const CheckReport& baseline, const CheckReport& report) {
  std::vector<PropertyChange> changes;
  for (const CheckReport* side : {&baseline, &report}) {
    for (const PropertyReport& property : side->properties) {
      const std::string& name = property.name;
      if (side == &baseline || baseline.find(name) == nullptr) {
        changes.push_back({name, change_of(baseline.find(name), report.find(name))});
      }
    }
  }
  return changes;
}

/// "Holds when true" says nothing where no value is open.
void drop_trivial_regions(CheckReport& report) {
  for (PropertyReport& property : report.properties) {
    if (!has_open_value(report)) {
      property.holds_when.reset();
    }
  }
}

OldTrace old_trace_on(const CheckRequest& request, const SourceEdits& edits, const SavedTrace& saved) {
  OldTrace old{saved.property, replay_on(saved, request)};
  if (old.replay && (old.replay->fate == Fate::Blocked || old.replay->fate == Fate::Passes)) {
    old.stopped_by = lines_that_stop(saved, *old.replay, edits);
  }
  return old;
}

void add_design(ReviewReport& review, VariantReport variant, const CheckRequest& request,
                const SourceEdits& edits) {
  drop_trivial_regions(variant.check);
  Design& design = review.designs.emplace_back(Design{std::move(variant), edits.list()});
  const CheckReport& baseline = review.designs.front().variant.check;
  const bool is_baseline = review.designs.size() == 1;
  if (!is_baseline) {
    design.changes = changes_between(baseline, design.variant.check);
  }
  for (const PropertyReport& property : baseline.properties) {
    if (!property.saved) {
      continue;
    }
    const ReplayReport as_found{.fate = Fate::Fails, .step = property.saved->run.steps.size()};
    design.old_traces.push_back(is_baseline ? OldTrace{property.name, as_found}
                                            : old_trace_on(request, edits, *property.saved));
  }
}

}  // namespace

ReviewReport review_variants(CheckRequest request) {
  request.search.regions = true;
  const std::vector<std::string> judged = variants_to_test(request);
  request.settings.variant.reset();
  std::vector<std::string> variants = judged;
  if (const std::string first = variants_to_test(request).front(); first != judged.front()) {
    variants.insert(variants.begin(), first);
  }
  ReviewReport review;
  TestOutcome worst = TestOutcome::Met;
  for (const std::string& variant : variants) {
    request.settings.variant = variant;
    // Only a variant that compiles is known to have ancestors that exist, and do not extend themselves.
    VariantReport report = test_variant(request, variant);
    add_design(review, std::move(report), request, SourceEdits::between_variants(request, variants.front()));
    if (std::ranges::find(judged, variant) != judged.end()) {
      worst = std::max(worst, review.designs.back().variant.outcome);
    }
  }
  review.verdict = worst == TestOutcome::Met     ? Verdict::Holds
                   : worst == TestOutcome::Unmet ? Verdict::Violated
                                                 : Verdict::Unknown;
  return review;
}

ReviewReport review_files(CheckRequest request, const SourcePtr& other) {
  request.search.regions = true;
  request.search.keep_going = true;
  // Both are compiled first, so that an error in the second does not wait for a search of the first.
  const std::vector<model::Model> models = {model::compile(request.source, request.settings, {request.time}),
                                            model::compile(other, request.settings, {request.time})};
  ReviewReport review{.compares_files = true};
  for (const model::Model& model : models) {
    request.source = model.program.source;
    add_design(review, {request.source->path(), model.description, check(request, model)}, request,
               SourceEdits::between_files(request, model.program, models.front().program));
  }
  review.verdict = review.designs.back().variant.check.verdict;
  return review;
}

}  // namespace trawl::verify
