#include "checker/search.h"

#include <new>
#include <utility>

#include "checker/checkpoint/checkpoints.h"
#include "checker/distributed/shared_search.h"
#include "checker/explore/explorer.h"
#include "checker/profile/stored_states.h"
#include "checker/progress/early_answers.h"
#include "checker/progress/progress.h"
#include "checker/progress/rest_questions.h"
#include "checker/symbolic/search.h"

namespace trawl::checker {
namespace {

/// A `final` that was not judged between rounds might fail to evaluate there, so `no_errors` is as undecided.
void doubt_errors(const ir::Program& program, SearchResult& result) {
  for (std::size_t number = 0; number < program.properties.size(); ++number) {
    const ir::Property& property = program.properties[number];
    const PropertyFinding& finding = result.findings[number];
    if (property.kind == ir::PropertyKind::Final && program.functions[property.condition].effects.fails &&
        (finding.status == Status::Open || finding.status == Status::Undecided) &&
        result.errors.status == Status::NoCounterexample) {
      result.errors = finding;
    }
  }
}

SearchResult search_on_ranks(const ir::Program& program, const SearchOptions& options) {
  SearchResult result = search_together(program, options);
  for (const auto& [property, finding] : open_rest_questions(program, result)) {
    // A `final` that is already refuted is listed only for the sake of `no_errors`.
    (finding->status == Status::Refuted ? result.errors : *finding) = {
        .status = Status::Undecided,
        .reason = "it needs all the states in one process; run without MPI, or waive it"};
  }
  doubt_errors(program, result);
  return result;
}

SearchResult search_explicitly(const ir::Program& program, const SearchOptions& options) {
  SearchContext context(program, options);
  StateSpace space(context);
  EarlyAnswers early(space);
  SearchResult result = explore_and_judge(space, &early);
  early.add_to(result);
  decide_progress(space, result);
  if (options.checkpoints != nullptr) {
    options.checkpoints->save_last(space, result.stop);
  }
  result.census = census_if_wanted(space, space.level_ends, result.stop);
  return result;
}

/// For a limit so tight that the search could not even keep its results.
SearchResult out_of_memory(const ir::Program& program) {
  return {.stop = Stop::MemoryLimit,
          .findings = std::vector<PropertyFinding>(program.properties.size()),
          .built_ins = std::vector<PropertyFinding>(program.built_ins.size()),
          .cuts = std::vector<std::uint64_t>(program.sites.size()),
          .actions_ran = std::vector<bool>(program.actions.size()),
          .premises_held = std::vector<bool>(program.premises.size())};
}

}  // namespace

SearchResult search(const ir::Program& program, const SearchOptions& options) {
  if (options.ranks != nullptr) {
    return search_on_ranks(program, options);
  }
  try {
    if (program.needs_constraints()) {
      return symbolic::search(program, options);
    }
    SearchResult result = search_explicitly(program, options);
    doubt_errors(program, result);
    return result;
  } catch (const std::bad_alloc&) {
    return out_of_memory(program);
  }
}

}  // namespace trawl::checker
