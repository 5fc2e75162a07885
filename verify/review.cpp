#include "verify/review.h"

#include <algorithm>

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
  const bool has_open_value = std::ranges::any_of(report.bounds, [](const model::Bound& bound) {
    return bound.kind == model::BoundKind::Symbolic && bound.value.find("..") != std::string::npos;
  });
  for (PropertyReport& property : report.properties) {
    if (!has_open_value) {
      property.holds_when.reset();
    }
  }
}

void add_design(ReviewReport& review, VariantReport variant, const CheckRequest& request) {
  drop_trivial_regions(variant.check);
  Design& design = review.designs.emplace_back(Design{std::move(variant)});
  const CheckReport& baseline = review.designs.front().variant.check;
  if (review.designs.size() > 1) {
    design.changes = changes_between(baseline, design.variant.check);
  }
  for (const PropertyReport& property : baseline.properties) {
    if (!property.saved) {
      continue;
    }
    const ReplayReport as_found{.fate = Fate::Fails, .step = property.saved->run.steps.size()};
    design.old_traces.push_back(
        {property.name, review.designs.size() == 1 ? as_found : replay_on(*property.saved, request)});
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
    add_design(review, test_variant(request, variant), request);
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
    add_design(review, {request.source->path(), model.description, check(request, model)}, request);
  }
  review.verdict = review.designs.back().variant.check.verdict;
  return review;
}

}  // namespace trawl::verify
