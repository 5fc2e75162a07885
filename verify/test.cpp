#include "verify/test.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "checker/symbolic/assignments.h"
#include "checker/symbolic/automaton/domain.h"
#include "model/base/read_source.h"
#include "model/interpreter/interpreter.h"
#include "model/syntax/files.h"
#include "support/diagnostic.h"
#include "support/folders.h"

namespace trawl::verify {
namespace {

namespace fs = std::filesystem;

struct ExpectationResult {
  TestOutcome outcome = TestOutcome::Met;
  std::string found;
};

ExpectationResult compare(const PropertyReport& property, bool expects_violation) {
  if (property.verdict == Verdict::Unknown) {
    return {TestOutcome::Incomplete, "it is unknown: " + property.reason};
  }
  if ((property.verdict == Verdict::Violated) == expects_violation) {
    return {};
  }
  return {TestOutcome::Unmet, expects_violation ? "it holds" : "it is violated"};
}

class VariantTest {
 public:
  explicit VariantTest(CheckRequest request)
      : request_(std::move(request)),
        model_(model::compile(request_.source, request_.settings, {request_.time})) {}

  VariantReport run() {
    CheckRequest whole = request_;
    whole.search.keep_going = true;
    whole.search.regions =
        request_.search.regions ||
        std::ranges::any_of(model_.expectations, [](const auto& each) { return each.region.has_value(); });
    if (whole.search.regions || !may_end_early()) {
      whole.search.ends_when_answered_past.reset();
    }
    VariantReport report{.name = request_.settings.variant.value_or(""),
                         .description = model_.description,
                         .check = check(whole, model_)};
    for (const PropertyReport& property : report.check.properties) {
      const auto stated =
          std::ranges::find(model_.expectations, property.name, &model::Expectation::property);
      report.expectations.push_back(
          judge(property, stated == model_.expectations.end() ? model::Expectation() : *stated));
      if (whole.search.ends_when_answered_past && report.check.ended_by_choice &&
          property.verdict == Verdict::Unknown && !is_declared(property.name)) {
        report.expectations.back().outcome = TestOutcome::Skipped;
      }
      report.outcome = std::max(report.outcome, report.expectations.back().outcome);
    }
    return report;
  }

 private:
  [[nodiscard]] bool is_declared(const std::string& property) const {
    return std::ranges::count(model_.program.properties, property, &ir::Property::name) != 0;
  }

  [[nodiscard]] bool may_end_early() const {
    return std::ranges::any_of(model_.expectations, &model::Expectation::is_violated) &&
           std::ranges::all_of(model_.expectations,
                               [&](const model::Expectation& each) { return is_declared(each.property); });
  }

  ExpectationReport judge(const PropertyReport& property, const model::Expectation& expectation) {
    std::string expected = expectation.is_violated ? "violated" : "holds";
    ExpectationResult result = compare(property, expectation.is_violated);
    if (expectation.region) {
      expected += " when " + expectation.region->text;
      result = compare_region(property, expectation.region->condition);
    } else if (expectation.causes) {
      expected += fmt::format(" by {{{}}}", fmt::join(*expectation.causes, ", "));
      result =
          result.outcome == TestOutcome::Met ? compare_causes(property.name, *expectation.causes) : result;
    }
    return {property.name, expected, result.outcome, result.found};
  }

  ExpectationResult compare_region(const PropertyReport& property, ir::FunctionId condition) const try {
    const ir::Program& program = model_.program;
    if (program.unknowns.empty()) {
      const model::Outcome outcome =
          model::Interpreter(program).evaluate(condition, {}, program.blank_state.data());
      return compare(property, outcome.end != model::End::Done || outcome.value == 0);
    }
    if (!property.holds_when) {
      return {TestOutcome::Incomplete, "the region in which it holds could not be decided"};
    }
    const auto disagreement = checker::symbolic::find_disagreement(program, *property.holds_when, condition);
    if (!disagreement) {
      return {};
    }
    return {TestOutcome::Unmet, fmt::format("it holds when {}, so it {} with {}", property.holds_when->text,
                                            disagreement->in_region ? "also holds" : "is violated",
                                            checker::symbolic::describe(program, disagreement->values))};
  } catch (const checker::symbolic::Undecidable& undecidable) {
    return {TestOutcome::Incomplete, undecidable.what()};
  }

  /// These faults must be enough, and each of them needed.
  ExpectationResult compare_causes(const std::string& property,
                                   const std::vector<std::string>& causes) const {
    ExpectationResult enough = compare_with_only(property, causes, true);
    if (enough.outcome == TestOutcome::Unmet) {
      enough.found = "it takes some other fault";
    }
    for (std::size_t spared = 0; spared < causes.size() && enough.outcome == TestOutcome::Met; ++spared) {
      std::vector<std::string> others = causes;
      std::erase(others, causes[spared]);
      enough = compare_with_only(property, others, false);
      if (enough.outcome == TestOutcome::Unmet) {
        enough.found = fmt::format("it is violated without {} too", causes[spared]);
      }
    }
    return enough;
  }

  ExpectationResult compare_with_only(const std::string& property, const std::vector<std::string>& faults,
                                      bool expects_violation) const {
    CheckRequest request = request_;
    request.settings.properties = {property};
    for (const model::Bound& bound : model_.bounds) {
      if (bound.kind == model::BoundKind::FaultBudget && bound.value != "0" &&
          std::ranges::find(faults, bound.name) == faults.end()) {
        request.settings.definitions.push_back({bound.name, "0"});
      }
    }
    // With every budget left as it was, the main search has already given the answer.
    if (request.settings.definitions.size() == request_.settings.definitions.size()) {
      return compare({.verdict = Verdict::Violated}, expects_violation);
    }
    return compare(check_one(std::move(request), property), expects_violation);
  }

  CheckRequest request_;
  model::Model model_;
};

}  // namespace

std::size_t TestReport::count(TestOutcome outcome) const {
  return static_cast<std::size_t>(std::ranges::count(variants, outcome, &VariantReport::outcome));
}

Verdict TestReport::verdict() const {
  Conjunction whole;
  for (const VariantReport& variant : variants) {
    whole.add(variant.outcome == TestOutcome::Unmet ? by_counterexample(true)
                                                    : by_proof(variant.outcome == TestOutcome::Met));
  }
  return both(whole.verdict(), by_proof(rejected.empty()));
}

std::vector<std::string> find_models(const std::vector<std::string>& paths) {
  std::vector<std::string> models;
  for (const std::string& path : paths) {
    std::error_code ignored;
    std::ranges::move(fs::is_directory(path, ignored) ? files_below(path, {{".trawl"}}) : std::vector{path},
                      std::back_inserter(models));
  }
  return models;
}

std::vector<std::string> files_imported_by(const std::vector<std::string>& models) {
  std::vector<std::string> files;
  for (const std::string& path : models) {
    try {
      const syntax::Files parsed(model::read_source(path));
      for (const SourcePtr& source : parsed.imported_sources()) {
        if (!source->is_library()) {
          files.push_back(source->path());
        }
      }
    } catch (const InputError&) {
      continue;
    }
  }
  return files;
}

std::vector<std::string> variants_to_test(const CheckRequest& request) {
  if (request.settings.variant) {
    return {*request.settings.variant};
  }
  const std::vector<std::string> declared = model::variant_names(request.source);
  return declared.empty() ? std::vector<std::string>{"default"} : declared;
}

VariantReport test_variant(CheckRequest request, const std::string& variant) {
  request.settings.variant = variant;
  return VariantTest(std::move(request)).run();
}

}  // namespace trawl::verify
