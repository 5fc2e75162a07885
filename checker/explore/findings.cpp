// A property without a violation gets NoCounterexample only if the search was exhausted. A violation is found
// in a stored representative, so its path and binding are renamed to actual identities.
#include "checker/explore/findings.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "checker/explore/paths.h"

namespace trawl::checker {
namespace {

/// A finding that still needs its path.
struct Refutation {
  const ViolationSite* violation;
  /// Null for `no_errors`.
  const ir::Property* property;
  PropertyFinding* finding;
};

ir::Move last_move(const SearchContext& context, const ViolationSite& violation, ir::InstanceId instance,
                   const Route& route) {
  const ir::InstanceId actual = context.symmetry.map_instance(route.renaming, instance);
  if (violation.successor.empty()) {
    return find_move(
        context.program, route.state.data(), actual,
        [](const model::Outcome& outcome, const ir::Word*) { return outcome.end == model::End::Failed; });
  }
  ir::Bits successor(violation.successor.size());
  context.symmetry.apply(route.renaming, violation.successor.data(), successor.data());
  return find_move_to(context.program, route.state.data(), actual, successor.data());
}

void refute(StateSpace& space, const std::vector<Refutation>& refutations, Stop& stop) {
  std::vector<Destination> destinations;
  destinations.reserve(refutations.size());
  for (const Refutation& refutation : refutations) {
    destinations.push_back({refutation.violation->depth, refutation.violation->state});
  }
  // If an interrupt ended the search, its flag is still set, but the user wants the traces found so far.
  const std::atomic<bool>* interrupt =
      stop == Stop::Interrupted ? nullptr : space.context.options.limits.interrupt;
  std::vector<Route> routes = routes_to(space, destinations, interrupt);
  if (routes.size() != refutations.size()) {
    stop = Stop::Interrupted;
    space.context.watchdog.stop(stop);
    for (const Refutation& refutation : refutations) {
      *refutation.finding = {.status = Status::Undecided,
                             .reason = "a counterexample was found, but tracing it was interrupted"};
    }
  }
  for (std::size_t index = 0; index < routes.size(); ++index) {
    const auto& [violation, property, finding] = refutations[index];
    Route& route = routes[index];
    if (violation->instance) {
      append_move(route.path, last_move(space.context, *violation, *violation->instance, route));
    }
    assert(route.path.moves.size() <= violation->length());
    if (property != nullptr) {
      finding->binding = space.context.symmetry.map_binding(route.renaming, property->parameters,
                                                            property->parameters.binding(violation->binding));
    }
    finding->path = std::move(route.path);
    finding->status = Status::Refuted;
  }
}

/// A witness for one binding is, renamed, a witness for every other in its orbit.
std::optional<ir::Arguments> first_without_witness(const Symmetry& symmetry, const ir::Parameters& parameters,
                                                   const std::vector<bool>& witnessed) {
  std::vector<bool> orbit_witnessed(witnessed.size());
  for (std::size_t number = 0; number < witnessed.size(); ++number) {
    if (witnessed[number]) {
      orbit_witnessed[symmetry.first_of_orbit(parameters, number)] = true;
    }
  }
  for (const ir::Arguments& binding : symmetry.representative_bindings(parameters)) {
    if (!orbit_witnessed[parameters.number_of(binding)]) {
      return binding;
    }
  }
  return std::nullopt;
}

CutsMet cuts_met(const ir::Program& program, const std::vector<std::uint64_t>& cuts) {
  CutsMet met = CutsMet::None;
  for (std::size_t site = 0; site < cuts.size(); ++site) {
    if (cuts[site] != 0) {
      met = std::max(met, program.sites[site].allowed ? CutsMet::Allowed : CutsMet::Unallowed);
    }
  }
  return met;
}

PropertyFinding reachability(const SearchContext& context, std::size_t property, const Tally& tally,
                             bool exhausted) {
  const std::optional<ir::Arguments> missing = first_without_witness(
      context.symmetry, context.program.properties[property].parameters, tally.witnessed[property]);
  if (!missing) {
    return {.status = Status::Witnessed};
  }
  if (!exhausted) {
    return {};
  }
  return {
      .status = Status::Unwitnessed, .binding = *missing, .cuts_met = cuts_met(context.program, tally.cuts)};
}

/// If `result` already has an error, from `init`, that one is kept.
void draw_findings(StateSpace& space, const Tally& tally, SearchResult& result) {
  const std::vector<ir::Property>& properties = space.context.program.properties;
  const bool exhausted = result.stop == Stop::Exhausted;
  std::vector<Refutation> refutations;
  const auto decide = [&](const std::optional<ViolationSite>& violation, const ir::Property* property,
                          PropertyFinding& finding) {
    if (violation) {
      refutations.push_back({&*violation, property, &finding});
    } else if (exhausted) {
      finding.status = Status::NoCounterexample;
    }
  };
  result.findings.resize(properties.size());
  for (std::size_t index = 0; index < properties.size(); ++index) {
    if (properties[index].kind == ir::PropertyKind::Reachable) {
      result.findings[index] = reachability(space.context, index, tally, exhausted);
    } else if (properties[index].kind != ir::PropertyKind::Progress) {
      decide(tally.violations[index], &properties[index], result.findings[index]);
    }
  }
  if (result.errors.status != Status::Refuted) {
    decide(tally.error, nullptr, result.errors);
  }
  refute(space, refutations, result.stop);
}

void measure(const Tally& tally, Extent extent, const Limits& limits, SearchResult& result) {
  if (result.stop == Stop::Violation) {
    // The level after a violating state's was stored, but nothing in it was judged.
    result.depth = tally.shortest_violation().value_or(0);
    result.states = extent.level_ends[result.depth];
    return;
  }
  result.depth = std::max<std::size_t>(extent.level_ends.size(), 1) - 1;
  // Threads run a little past the limit before they notice it.
  result.states = std::min(extent.stored, limits.states.value_or(extent.stored));
}

}  // namespace

bool is_witnessed(const SearchContext& context, std::size_t property, const Tally& tally) {
  return reachability(context, property, tally, false).status == Status::Witnessed;
}

SearchResult conclude(StateSpace& space, Stop stop, const InitRun& init_run, Tally tally, Extent extent) {
  for (std::size_t premise = 0; premise < init_run.premises_held.size(); ++premise) {
    tally.premises_held[premise] = tally.premises_held[premise] || init_run.premises_held[premise] != 0;
  }
  for (std::size_t site = 0; site < init_run.cuts.size(); ++site) {
    tally.cuts[site] += init_run.cuts[site];
  }
  SearchResult result{.stop = stop,
                      .errors = init_run.error,
                      .cuts = tally.cuts,
                      .actions_ran = tally.actions_ran,
                      .premises_held = tally.premises_held,
                      .reduced_types = space.context.symmetry.reduced_types()};
  measure(tally, extent, space.context.options.limits, result);
  draw_findings(space, tally, result);
  return result;
}

}  // namespace trawl::checker
