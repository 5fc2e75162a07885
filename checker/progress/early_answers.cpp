// A bad cycle among the states stored so far is one of the whole graph. Each round builds the graph of those
// states anew, when they have tripled, so all rounds together cost at most one and a half times the last.
#include "checker/progress/early_answers.h"

#include <algorithm>
#include <utility>

#include "checker/explore/findings.h"
#include "checker/progress/progress.h"

namespace trawl::checker {
namespace {

constexpr std::uint64_t growth_between_rounds = 3;
/// An inquiry is cheap, and is made whenever the states have grown by one part in this many.
constexpr std::uint64_t parts_between_inquiries = 8;

bool is_refuted(const PropertyFinding& finding) {
  return finding.status == Status::Refuted;
}

void adopt(PropertyFinding& early, PropertyFinding& finding) {
  if (is_refuted(early) && !is_refuted(finding)) {
    finding = std::move(early);
  }
}

/// Whether the levels shrink so fast that, at that rate, the search would end before its states had doubled.
bool is_near_its_end(const StateSpace& space) {
  const std::size_t levels = space.level_ends.size();
  if (levels < 2) {
    return false;
  }
  const auto last = static_cast<double>(space.level_begin(levels) - space.level_begin(levels - 1));
  const auto before = static_cast<double>(space.level_begin(levels - 1) - space.level_begin(levels - 2));
  return last * last < (before - last) * static_cast<double>(space.store.size());
}

}  // namespace

EarlyAnswers::EarlyAnswers(StateSpace& space)
    : space_(space),
      options_(space.context.options),
      found_{.findings = std::vector<PropertyFinding>(space.context.program.properties.size()),
             .premises_held = std::vector<bool>(space.context.program.premises.size())},
      next_round_(options_.early_cycles_from),
      next_inquiry_(options_.ends_when_answered_past) {}

bool EarlyAnswers::is_round_due() const {
  return next_round_ && space_.store.size() >= *next_round_ && !is_near_its_end(space_);
}

bool EarlyAnswers::is_due() const {
  return is_round_due() || (next_inquiry_ && space_.store.size() >= *next_inquiry_);
}

bool EarlyAnswers::run(const Tally& tally) {
  const std::uint64_t size = space_.store.size();
  if (is_round_due()) {
    next_round_ = size * growth_between_rounds;
    found_.actions_ran = tally.actions_ran;
    refute_progress_early(space_, found_);
    has_ended_search_ = !options_.keep_going && !options_.regions && has_counterexample();
  }
  if (next_inquiry_ && size >= *options_.ends_when_answered_past) {
    next_inquiry_ = size + size / parts_between_inquiries;
    has_ended_search_ = has_ended_search_ || is_everything_answered(tally);
  }
  return !has_ended_search_;
}

bool EarlyAnswers::has_counterexample() const {
  return std::ranges::any_of(found_.findings, is_refuted) ||
         std::ranges::any_of(found_.built_ins, is_refuted) || is_refuted(found_.errors);
}

bool EarlyAnswers::is_everything_answered(const Tally& tally) const {
  const std::vector<ir::Property>& properties = space_.context.program.properties;
  for (std::size_t number = 0; number < properties.size(); ++number) {
    const bool is_answered = properties[number].kind == ir::PropertyKind::Reachable
                                 ? is_witnessed(space_.context, number, tally)
                                 : tally.violations[number] || is_refuted(found_.findings[number]);
    if (!is_answered) {
      return false;
    }
  }
  return true;
}

void EarlyAnswers::add_to(SearchResult& result) {
  for (std::size_t number = 0; number < found_.findings.size(); ++number) {
    adopt(found_.findings[number], result.findings[number]);
  }
  result.built_ins.resize(space_.context.program.built_ins.size());
  for (std::size_t number = 0; number < found_.built_ins.size(); ++number) {
    adopt(found_.built_ins[number], result.built_ins[number]);
  }
  adopt(found_.errors, result.errors);
  for (std::size_t number = 0; number < found_.premises_held.size(); ++number) {
    result.premises_held[number] = result.premises_held[number] || found_.premises_held[number];
  }
  if (has_ended_search_) {
    result.states = space_.store.size();
    result.depth = space_.level_ends.size() - 1;
  }
}

}  // namespace trawl::checker
