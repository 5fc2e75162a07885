// Intersects each node's assignments with those of its location's remarks, and gathers the results by
// property. A counterexample is made for the smallest assignment that fails.
#include "checker/symbolic/safety.h"

#include <algorithm>

#include "checker/symbolic/parallel.h"

namespace trawl::checker::symbolic {

SafetyChecker::SafetyChecker(ZoneSpace& space)
    : space_(space),
      context_(space.automaton().context()),
      violations_(context_.program.properties.size()),
      cuts_(context_.program.sites.size()) {
  const Symmetry& symmetry = space.automaton().symmetry();
  for (const ir::Property& property : context_.program.properties) {
    const ir::Parameters& parameters = property.parameters;
    const std::size_t count = property.kind == ir::PropertyKind::Reachable ? parameters.binding_count() : 0;
    witnesses_.emplace_back(count);
    std::vector<std::size_t>& firsts = first_of_orbit_.emplace_back();
    for (std::size_t number = 0; number < count; ++number) {
      firsts.push_back(symmetry.first_of_orbit(parameters, number));
    }
  }
}

void SafetyChecker::inspect_beginning() {
  for (const Remark& remark : space_.automaton().beginning().remarks) {
    record({.remark = &remark, .where = remark.where});
  }
}

void SafetyChecker::inspect_frontier() {
  Automaton& automaton = space_.automaton();
  const std::vector<const ZoneNode*>& frontier = space_.graph().frontier();
  std::vector<std::vector<Sighting>> batches(batch_count(frontier.size()));
  in_batches(frontier.size(), [&](std::size_t batch, std::size_t position) {
    context_.poll();
    const ZoneNode* node = frontier[position];
    const auto look_at = [&](const std::vector<Remark>& remarks, const Zone* zone,
                             const Transition* passage) {
      for (const Remark& remark : remarks) {
        if (const Constraint* where = context_.constraints.intersect(zone->values, remark.where)) {
          batches[batch].push_back({node, passage, &remark, where});
        }
      }
    };
    look_at(automaton.behaviour(node->location).remarks, node->zone, nullptr);
    if (node->can_wait) {
      for (const Tick& tick : context_.zones.ticks(node->zone)) {
        const Passage& passage = automaton.passage(node->location, tick.expiring);
        look_at(passage.remarks, tick.zone, &passage.edge);
      }
    }
  });
  for (const std::vector<Sighting>& sightings : batches) {
    context_.poll();
    for (const Sighting& sighting : sightings) {
      record(sighting);
    }
  }
}

void SafetyChecker::record(const Sighting& sighting) {
  Constraints& constraints = context_.constraints;
  const Remark& remark = *sighting.remark;
  switch (remark.kind) {
    case RemarkKind::Violation:
    case RemarkKind::Error: {
      Failures& failures = remark.kind == RemarkKind::Error ? errors_ : violations_[remark.subject];
      // The sighting goes in first, so that every failing assignment has one even if the memory runs out.
      failures.sightings.push_back(sighting);
      if (!constraints.add(failures.where, sighting.where)) {
        failures.sightings.pop_back();
      }
      has_violation_ = true;
      break;
    }
    case RemarkKind::Witness:
      constraints.add(witnesses_[remark.subject][first_of_orbit_[remark.subject][remark.binding]],
                      sighting.where);
      break;
    case RemarkKind::Cut:
      ++cuts_[remark.subject];
      constraints.add(
          context_.program.sites[remark.subject].allowed ? meets_allowed_cut_ : meets_unallowed_cut_,
          sighting.where);
      break;
    case RemarkKind::ActionRan:
    case RemarkKind::PremiseHeld:
      space_.automaton().mark(remark);
      break;
  }
}

RegionFinding SafetyChecker::judge(std::size_t property) {
  const bool is_reachable = context_.program.properties[property].kind == ir::PropertyKind::Reachable;
  return is_reachable ? judge_reachable(property) : judge(violations_[property]);
}

RegionFinding SafetyChecker::judge(const Failures& failures) {
  RegionFinding decision{.failing = failures.where, .is_exact = space_.is_complete()};
  if (failures.where.empty()) {
    decision.finding.status = space_.is_complete() ? Status::NoCounterexample : Status::Open;
    return decision;
  }
  const Assignment values = context_.constraints.smallest(failures.where);
  const Sighting& earliest = *std::ranges::find_if(
      failures.sightings, [&](const Sighting& sighting) { return sighting.where->contains(values); });
  decision.finding = refutation(context_, space_.automaton().symmetry(), earliest, values);
  return decision;
}

RegionFinding SafetyChecker::judge_reachable(std::size_t property) {
  RegionFinding decision{.finding = {.status = Status::Witnessed}, .is_exact = true};
  for (std::size_t binding = 0; binding < witnesses_[property].size(); ++binding) {
    if (first_of_orbit_[property][binding] != binding) {
      continue;
    }
    const Union lacking = context_.constraints.subtract(context_.domain, witnesses_[property][binding]);
    if (lacking.empty()) {
      continue;
    }
    if (!space_.is_complete()) {
      return {};
    }
    for (const Constraint* piece : lacking) {
      context_.constraints.add(decision.failing, piece);
    }
    choose_unwitnessed(context_.program.properties[property].parameters.binding(binding), lacking,
                       decision.finding);
  }
  return decision;
}

/// Keeps the binding and the assignment that meet the mildest cuts.
void SafetyChecker::choose_unwitnessed(const ir::Arguments& binding, const Union& lacking,
                                       PropertyFinding& finding) {
  Constraints& constraints = context_.constraints;
  const Union within_bounds = constraints.subtract(lacking, meets_unallowed_cut_);
  const Union uncut = constraints.subtract(within_bounds, meets_allowed_cut_);
  PropertyFinding candidate{.status = Status::Unwitnessed, .binding = binding};
  if (!uncut.empty()) {
    candidate.values = constraints.smallest(uncut);
  } else if (!within_bounds.empty()) {
    candidate.values = constraints.smallest(within_bounds);
    candidate.cuts_met = CutsMet::Allowed;
  } else {
    candidate.values = constraints.smallest(lacking);
    candidate.cuts_met = CutsMet::Unallowed;
  }
  if (finding.status != Status::Unwitnessed || candidate.cuts_met < finding.cuts_met) {
    finding = std::move(candidate);
  }
}

}  // namespace trawl::checker::symbolic
