#include "reports/commands/review_conclusion.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "counterexamples/story/clauses.h"
#include "reports/commands/search_section.h"

namespace trawl::reports {
namespace {

using counterexamples::listed;
using verify::Design;
using verify::Verdict;
using verify::VerdictChange;

struct ChangeWords {
  VerdictChange change;
  /// Goes before the names of properties.
  const char* verb;
  /// Go after the name of one design, and of several, of which this is the worst change.
  const char* of_one;
  const char* of_many;
};

/// From the best to the worst.
constexpr std::array<ChangeWords, 6> change_words = {{
    {VerdictChange::Fixed, "fixes", "fixes every violation", "fix every violation"},
    {VerdictChange::Removed, "drops", "drops a property", "drop a property"},
    {VerdictChange::Unknown, "leaves undecided", "is undecided", "are undecided"},
    {VerdictChange::StillFailing, "still violates", "still fails", "still fail"},
    {VerdictChange::Fails, "violates", "fails", "fail"},
    {VerdictChange::NewlyBroken, "breaks", "breaks a property", "break a property"},
}};

std::vector<std::string> properties_with(VerdictChange change, const Design& design) {
  std::vector<std::string> names;
  for (const verify::PropertyChange& each : design.changes) {
    if (each.change == change) {
      names.push_back(each.property);
    }
  }
  return names;
}

/// Null if no verdict changes or stays bad.
const ChangeWords* worst_change(const Design& design) {
  const ChangeWords* worst = nullptr;
  for (const ChangeWords& words : change_words) {
    worst = properties_with(words.change, design).empty() ? worst : &words;
  }
  return worst;
}

std::string about_one(const Design& design) {
  std::vector<std::string> clauses;
  for (const ChangeWords& words : change_words) {
    if (const std::vector<std::string> names = properties_with(words.change, design); !names.empty()) {
      clauses.push_back(fmt::format("{} {}", words.verb, listed(names)));
    }
  }
  return fmt::format(
      "{} {}", design.variant.name,
      clauses.empty() ? "fixes nothing and breaks nothing" : fmt::format("{}", fmt::join(clauses, "; it ")));
}

std::string about_many(std::span<const Design> designs) {
  std::vector<std::string> clauses;
  const auto add = [&](const ChangeWords* worst, const char* of_one, const char* of_many) {
    std::vector<std::string> names;
    for (const Design& design : designs) {
      if (worst_change(design) == worst) {
        names.push_back(design.variant.name);
      }
    }
    if (!names.empty()) {
      clauses.push_back(fmt::format("{} {}", listed(names), names.size() == 1 ? of_one : of_many));
    }
  };
  for (const ChangeWords& words : change_words) {
    add(&words, words.of_one, words.of_many);
  }
  add(nullptr, "breaks nothing", "break nothing");
  return fmt::format("{}", fmt::join(clauses, "; "));
}

std::string findings_text(const verify::ReviewReport& review) {
  const verify::VariantReport& baseline = review.designs.front().variant;
  if (review.designs.size() == 1) {
    const Verdict verdict = baseline.check.verdict;
    return fmt::format("Variant {} {}", baseline.name,
                       verdict == Verdict::Holds      ? "holds"
                       : verdict == Verdict::Violated ? "fails"
                                                      : "is undecided");
  }
  const auto others = std::span(review.designs).subspan(1);
  return fmt::format("Against {}, {}", baseline.name,
                     others.size() == 1 ? about_one(others.front()) : about_many(others));
}

}  // namespace

std::string review_conclusion(const verify::ReviewReport& review, bool judges_baseline) {
  const auto judged = std::span(review.designs).subspan(judges_baseline ? 0 : 1);
  const std::string findings = findings_text(review);
  if (review.verdict == Verdict::Unknown) {
    return findings + ". Not everything was decided.";
  }
  std::vector<std::string> surprises;
  bool rests_on_cut = false;
  bool has_faults = false;
  for (const Design& design : judged) {
    const verify::CheckReport& check = design.variant.check;
    if (design.variant.outcome == verify::TestOutcome::Unmet) {
      surprises.push_back(design.variant.name);
    }
    rests_on_cut = rests_on_cut || (check.verdict == Verdict::Holds && !check.cuts.empty());
    has_faults = has_faults || !has_no_faults(check);
  }
  if (review.verdict == Verdict::Violated) {
    return findings +
           (surprises.empty() ? "." : fmt::format(". The model expects otherwise of {}.", listed(surprises)));
  }
  return fmt::format("{}. {}{}{}.", findings,
                     review.compares_files ? "Every property holds there" : "That is what the model expects",
                     rests_on_cut ? ", within bounds" : "", has_faults ? "" : ", with no faults");
}

}  // namespace trawl::reports
