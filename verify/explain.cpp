// A larger budget only adds runs, so the budgets that violate a property are closed upwards. The search keeps
// the largest budgets that are above no known cause. One that violates the property is lowered until it is
// minimal, and splits the others; when none does, the causes are all known.
#include "verify/explain.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "verify/saved_values.h"

namespace trawl::verify {
namespace {

/// How many faults to try when the user gave no budget. Each multiplies the states, and few incidents took
/// three.
constexpr std::int64_t most_unasked_faults = 2;
constexpr std::uint64_t most_unasked_states = 20'000;

using Budget = std::vector<std::int64_t>;

bool is_within(const Budget& budget, const Budget& other) {
  return std::ranges::equal(budget, other, std::less_equal());
}

class CauseSearch {
 public:
  CauseSearch(const CheckRequest& request, const CheckReport& report, const PropertyReport& property)
      : request_(request), property_(property) {
    for (const model::Bound& bound : report.bounds) {
      if (bound.kind == model::BoundKind::FaultBudget && bound.value != "0") {
        faults_.push_back(bound.name);
        full_.push_back(std::stoll(bound.value));
      }
    }
    violating_.emplace(full_, property);
  }

  Explanation run() {
    // A `reachable` without a witness has none with fewer faults either, so its cause is the empty budget.
    if (!property_.trace) {
      return {property_.name, {Cause{.violation = property_}}};
    }
    std::vector<Budget> causes;
    for (std::vector<Budget> tops = {full_}; !tops.empty();) {
      if (violates(tops.back())) {
        causes.push_back(lowered(tops.back()));
        tops = not_above(causes.back(), tops);
      } else {
        tops.pop_back();
      }
    }
    std::ranges::sort(causes, [](const Budget& left, const Budget& right) {
      const auto total = [](const Budget& budget) { return std::reduce(budget.begin(), budget.end()); };
      return total(left) != total(right) ? total(left) < total(right) : left > right;
    });
    Explanation explanation{.property = property_.name, .doubt = doubt_};
    for (const Budget& budget : causes) {
      explanation.causes.push_back(cause_of(violating_.at(budget), request_.search));
    }
    return explanation;
  }

 private:
  static std::vector<Budget> not_above(const Budget& cause, const std::vector<Budget>& tops) {
    std::vector<Budget> result;
    const auto add = [&](const Budget& top) {
      if (std::ranges::none_of(result, [&](const Budget& other) { return is_within(top, other); })) {
        std::erase_if(result, [&](const Budget& other) { return is_within(other, top); });
        result.push_back(top);
      }
    };
    for (const Budget& top : tops) {
      for (std::size_t fault = 0; fault < cause.size(); ++fault) {
        Budget lower = top;
        lower[fault] = std::min(top[fault], cause[fault] - 1);
        if (lower[fault] >= 0) {
          add(lower);
        }
      }
    }
    return result;
  }

  Budget lowered(Budget budget) {
    for (std::size_t fault = 0; fault < budget.size(); ++fault) {
      while (true) {
        if (const Budget spent = spent_by(violating_.at(budget));
            is_within(spent, budget) && violates(spent)) {
          budget = spent;
        }
        Budget lower = budget;
        if (lower[fault]-- == 0 || !violates(lower)) {
          break;
        }
        budget = lower;
      }
    }
    return budget;
  }

  [[nodiscard]] Budget spent_by(const PropertyReport& property) const {
    Budget spent;
    for (const std::string& fault : faults_) {
      spent.push_back(times_injected(property.saved.value().run, fault));
    }
    return spent;
  }

  bool violates(const Budget& budget) {
    if (violating_.contains(budget)) {
      return true;
    }
    if (std::ranges::any_of(harmless_, [&](const Budget& other) { return is_within(budget, other); })) {
      return false;
    }
    PropertyReport property = check_with(budget);
    if (property.verdict == Verdict::Violated) {
      violating_.emplace(budget, std::move(property));
      return true;
    }
    if (property.verdict == Verdict::Holds) {
      harmless_.push_back(budget);
    } else {
      doubt_ = property.reason;
    }
    return false;
  }

  [[nodiscard]] PropertyReport check_with(const Budget& budget) const {
    CheckRequest request = request_;
    for (std::size_t fault = 0; fault < faults_.size(); ++fault) {
      request.settings.definitions.push_back({faults_[fault], std::to_string(budget[fault])});
    }
    // A model error may arise in evaluating any property, so `no_errors` keeps them all.
    if (property_.name != "no_errors") {
      request.settings.properties = {property_.name};
    }
    return check_one(std::move(request), property_.name);
  }

  const CheckRequest& request_;
  const PropertyReport& property_;
  std::vector<std::string> faults_;
  Budget full_;
  std::map<Budget, PropertyReport> violating_;
  std::vector<Budget> harmless_;
  std::string doubt_;
};

bool has_fault_budget(const model::Model& model) {
  return std::ranges::any_of(model.bounds, [](const model::Bound& bound) {
    return bound.kind == model::BoundKind::FaultTotal ||
           (bound.kind == model::BoundKind::FaultBudget && bound.value != "0");
  });
}

/// With no budget, a model that holds would leave nothing to explain, so this tries more and more faults
/// until something fails. Leaves in `request` the budget of the report.
CheckReport check_with_faults(CheckRequest& request, const model::Model& model) {
  if (CheckReport calm = check(request, model); calm.verdict == Verdict::Violated) {
    // There is something to explain already, which must not wait for a far larger search.
    CheckRequest faulty = request;
    faulty.settings.faults = 1;
    faulty.search.limits.states = request.search.limits.states.value_or(most_unasked_states);
    CheckReport report = check(faulty);
    if (!report.is_exhaustive) {
      return calm;
    }
    request.settings.faults = 1;
    return report;
  }
  for (request.settings.faults = 1;; ++*request.settings.faults) {
    CheckReport report = check(request);
    if (report.verdict != Verdict::Holds || request.settings.faults == most_unasked_faults) {
      return report;
    }
  }
}

}  // namespace

ExplainReport explain(CheckRequest request, bool looks_further) {
  request.search.keep_going = true;
  const model::Model model = model::compile(request.source, request.settings, {request.time});
  const bool picks_faults = !model.program.faults.empty() && !has_fault_budget(model);
  ExplainReport report{picks_faults ? check_with_faults(request, model) : check(request, model)};
  report.spares_faults = picks_faults && !request.settings.faults;
  CheckRequest further = request;
  if (report.spares_faults) {
    further.settings.faults = 1;
  }
  for (const PropertyReport& property : report.check.properties) {
    if (property.verdict != Verdict::Violated) {
      continue;
    }
    Explanation& explanation =
        report.explanations.emplace_back(CauseSearch(request, report.check, property).run());
    if (looks_further && property.trace) {
      explanation.further = further_causes(further, property, explanation.causes);
      if (explanation.further->doubt.empty() && has_open_value(report.check)) {
        explanation.further->doubt = "only the symbolic values of one counterexample were tried";
      }
    }
  }
  return report;
}

}  // namespace trawl::verify
