// Runs the reduced search, rejects its result where the reduction could have hidden something, and looks for
// shorter traces without it.
#include "checker/partial_order/search.h"

#include <algorithm>
#include <new>
#include <utility>

#include "checker/explore/explorer.h"
#include "checker/partial_order/reduction.h"

namespace trawl::checker::partial_order {
namespace {

// The search for shorter traces may store this many states, or this many for each of the reduced search's.
constexpr std::uint64_t least_states_to_shorten = 2'000'000;
constexpr std::uint64_t states_to_shorten_per_state = 4;

/// Takes every step, down to a depth and while the states are few enough.
class Shortening final : public Guide {
 public:
  Shortening(const StateSpace& space, std::size_t deepest, std::uint64_t most_states)
      : space_(space), deepest_(deepest), most_states_(most_states) {}

  std::unique_ptr<Reducer> new_reducer() override { return nullptr; }

  bool begin_level() override {
    return space_.level_ends.size() - 1 <= deepest_ && space_.level_ends.back() <= most_states_;
  }

 private:
  const StateSpace& space_;
  std::size_t deepest_;
  std::uint64_t most_states_;
};

std::size_t length_of(const ir::Path& path) {
  std::size_t length = 0;
  for (const ir::Move& move : path.moves) {
    length += move.instance == ir::time_passes ? static_cast<std::size_t>(move.units) : 1;
  }
  return length;
}

std::vector<PropertyFinding*> findings_of(SearchResult& result) {
  std::vector<PropertyFinding*> findings = {&result.errors};
  for (PropertyFinding& finding : result.findings) {
    findings.push_back(&finding);
  }
  return findings;
}

/// Nothing if a limit ends it, since it may then have seen only a part of a level.
std::optional<SearchResult> search_unreduced(SearchContext& context, std::size_t deepest,
                                             std::uint64_t most_states) {
  try {
    StateSpace space(context);
    Shortening shortening(space, deepest, most_states);
    SearchResult result = explore_and_judge(space, &shortening);
    return context.watchdog.stopped() ? std::nullopt : std::optional(std::move(result));
  } catch (const std::bad_alloc&) {
    return std::nullopt;
  }
}

/// A reduced search takes steps that have nothing to do with a violation on its way there.
void shorten_traces(SearchContext& context, SearchResult& result) {
  const std::vector<PropertyFinding*> findings = findings_of(result);
  std::optional<std::size_t> deepest;
  for (PropertyFinding* finding : findings) {
    if (finding->status == Status::Refuted) {
      finding->may_not_be_shortest = true;
      deepest = std::max(deepest.value_or(0), length_of(finding->path));
    }
  }
  if (!deepest || context.watchdog.stopped()) {
    return;
  }
  const std::uint64_t most_states =
      std::max(least_states_to_shorten, states_to_shorten_per_state * result.states);
  std::optional<SearchResult> unreduced = search_unreduced(context, *deepest, most_states);
  if (!unreduced) {
    return;
  }
  const std::vector<PropertyFinding*> shortest = findings_of(*unreduced);
  if (!context.options.keep_going && !context.options.regions && unreduced->stop != Stop::StateLimit) {
    // It may have met another violation first.
    result = std::move(*unreduced);
    return;
  }
  for (std::size_t number = 0; number < findings.size(); ++number) {
    if (findings[number]->status == Status::Refuted && shortest[number]->status == Status::Refuted) {
      *findings[number] = std::move(*shortest[number]);
    }
  }
}

/// Whether the premise of a `step` property never held. It might hold in an order that the reduction left
/// out.
bool doubts_a_premise(const ir::Program& program, const SearchResult& result) {
  for (std::size_t number = 0; number < program.premises.size(); ++number) {
    if (!result.premises_held[number] && !program.premises[number].fault &&
        program.properties[program.premises[number].property].kind == ir::PropertyKind::Step) {
      return result.stop == Stop::Exhausted;
    }
  }
  return false;
}

std::optional<SearchResult> search_reduced(SearchContext& context, std::string& obstacle) {
  const Dependence dependence(context.program, *context.watchdog.flag());
  StateSpace space(context);
  Reduction reduction(space, dependence);
  SearchResult result = explore_and_judge(space, &reduction);
  if (reduction.stuttering_matters() && !context.watchdog.stopped()) {
    obstacle = "a step property does not allow a step that changes nothing";
    return std::nullopt;
  }
  if (doubts_a_premise(context.program, result)) {
    obstacle = "the premise of a step property never held in the reduced search";
    return std::nullopt;
  }
  result.reduced_orders = true;
  return result;
}

}  // namespace

std::optional<SearchResult> search(SearchContext& context, std::string& obstacle) {
  const ir::Program& program = context.program;
  const auto progress =
      std::ranges::find(program.properties, ir::PropertyKind::Progress, &ir::Property::kind);
  if (progress != program.properties.end()) {
    obstacle = progress->name + " is a progress property; --property picks the others";
    return std::nullopt;
  }
  try {
    std::optional<SearchResult> result = search_reduced(context, obstacle);
    if (result) {
      shorten_traces(context, *result);
    }
    return result;
  } catch (const TooCostly&) {
    obstacle = context.watchdog.stopped() ? "the search ended before the model was analysed"
                                          : "the model is too large to analyse";
    return std::nullopt;
  }
}

}  // namespace trawl::checker::partial_order
