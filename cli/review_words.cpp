#include "cli/review_words.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "cli/report_text.h"

namespace trawl::cli {
namespace {

using verify::Change;
using verify::Fate;
using verify::Verdict;

/// What a verdict must not be read without.
std::string qualification(const verify::PropertyReport& property) {
  std::string text = property.within_bounds ? " within bounds" : "";
  if (!property.reason.empty()) {
    text += ": " + property.reason;
  }
  if (property.verdict == Verdict::Violated && property.holds_when) {
    text += property.holds_when->smt2 == "false" ? "; no values are safe"
                                                 : "; safe when " + property.holds_when->text;
  }
  return text;
}

}  // namespace

const char* fate_name(Fate fate) {
  constexpr std::array names = {"still fails", "blocked", "holds along it", "unknown"};
  return names.at(static_cast<std::size_t>(fate));
}

const char* role_name(counterexamples::StepRole role) {
  constexpr std::array names = {"fault", "race", "needed", "fairness", "incidental", "unknown"};
  return names.at(static_cast<std::size_t>(role));
}

const char* change_name(Change change) {
  constexpr std::array names = {"still holds", "fixed",    "still failing", "newly broken",
                                "holds",       "violated", "unknown",       "removed"};
  return names.at(static_cast<std::size_t>(change));
}

const char* old_trace_outcome(const verify::OldTrace& old) {
  return !old.replay || old.replay->fate == Fate::Passes ? "no longer applies" : fate_name(old.replay->fate);
}

std::string design_summary(const verify::Design& design) {
  std::vector<std::string> parts;
  for (const Change change : {Change::Fixed, Change::StillFailing, Change::NewlyBroken, Change::Fails,
                              Change::Unknown, Change::Removed}) {
    if (const auto count = std::ranges::count(design.changes, change, &verify::PropertyChange::change)) {
      parts.push_back(fmt::format("{} {}", count, change_name(change)));
    }
  }
  return parts.empty() ? "nothing fixed, nothing broken" : fmt::format("{}", fmt::join(parts, ", "));
}

std::string change_text(const verify::Design& design, const verify::PropertyChange& change) {
  const verify::PropertyReport* property = design.variant.check.find(change.property);
  return change_name(change.change) + (property == nullptr ? "" : qualification(*property));
}

std::string standing_text(const verify::PropertyReport& property) {
  return verdict_name(property.verdict) + qualification(property);
}

std::string old_trace_text(const verify::OldTrace& old) {
  if (!old.replay) {
    return "no longer applies: the property is gone";
  }
  const counterexamples::SourceLine& place = old.replay->place;
  const std::string file = std::filesystem::path(place.file).filename().string();
  return (old.replay->fate == Fate::Passes ? "no longer applies: " + old.replay->reason
                                           : old.replay->summary()) +
         (place.line == 0 ? "" : fmt::format(" ({}:{})", file, place.line));
}

std::string review_conclusion(const verify::ReviewReport& report) {
  if (report.verdict == Verdict::Unknown) {
    return "Not everything was decided.";
  }
  const bool is_good = report.verdict == Verdict::Holds;
  const auto is_untried = [](const verify::Design& design) { return has_no_faults(design.variant.check); };
  const auto judged = std::span(report.designs).subspan(report.compares_files ? 1 : 0);
  const char* limit = is_good && std::ranges::all_of(judged, is_untried) ? ", with no faults" : "";
  if (!report.compares_files) {
    return fmt::format("{}{}.", is_good ? "Every expectation is met" : "Some expectation is not met", limit);
  }
  return fmt::format("{} in {}{}.", is_good ? "Every property holds" : "Some property is violated",
                     report.designs.back().variant.name, limit);
}

}  // namespace trawl::cli
