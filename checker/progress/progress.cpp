// A binding names identities, which symmetry must then leave alone. So bindings are grouped by the identities
// that they pin, and each group gets a state space and a graph of its own.
#include "checker/progress/progress.h"

#include <algorithm>
#include <cassert>
#include <new>
#include <utility>
#include <vector>

#include "checker/explore/explorer.h"
#include "checker/progress/judgement.h"
#include "checker/progress/resting.h"

namespace trawl::checker::progress {
namespace {

/// A property with one binding.
struct BoundProperty {
  std::size_t property = 0;
  ir::Arguments binding;
};

/// The questions that one graph answers, because their bindings name the same identities.
struct PinnedBatch {
  std::vector<Identity> pinned;
  std::vector<BoundProperty> questions;
};

bool same_identities(const std::vector<Identity>& left, const std::vector<Identity>& right) {
  return std::ranges::is_permutation(left, right, [](Identity one, Identity other) {
    return one.type == other.type && one.value == other.value;
  });
}

class ProgressSearch {
 public:
  ProgressSearch(StateSpace& space, SearchResult& result, std::vector<RestQuestion> rest_questions)
      : space_(space),
        context_(space.context),
        result_(result),
        rest_questions_(std::move(rest_questions)),
        unanswered_(result.findings.size()) {
    if (!rest_questions_.empty()) {
      batches_.emplace_back();
    }
    for (std::size_t index = 0; index < context_.program.properties.size(); ++index) {
      if (context_.program.properties[index].kind == ir::PropertyKind::Progress) {
        ask_about(index);
      }
    }
    // Fewer pins give a smaller graph.
    std::ranges::stable_sort(batches_, {}, [](const PinnedBatch& batch) { return batch.pinned.size(); });
  }

  void run() {
    try {
      for (const PinnedBatch& batch : batches_) {
        answer(batch);
      }
    } catch (const std::bad_alloc&) {
      context_.watchdog.stop(Stop::MemoryLimit);
    } catch (const Stopped&) {  // NOLINT(bugprone-empty-catch): the watchdog has the reason.
    }

    for (std::size_t index = 0; index < unanswered_.size(); ++index) {
      if (unanswered_[index] != 0 && !is_refuted(index)) {
        result_.findings[index] = {};
        result_.stop = context_.watchdog.reason().value_or(result_.stop);
      }
    }
    if (std::ranges::any_of(rest_questions_,
                            [](RestQuestion asked) { return asked.finding->status == Status::Open; })) {
      result_.stop = context_.watchdog.reason().value_or(result_.stop);
    }
  }

 private:
  void ask_about(std::size_t property) {
    const ir::Parameters& parameters = context_.program.properties[property].parameters;
    for (ir::Arguments& binding : context_.symmetry.representative_bindings(parameters)) {
      std::vector<Identity> pinned = context_.symmetry.identities_in(parameters, binding);
      auto batch = std::ranges::find_if(
          batches_, [&](const PinnedBatch& known) { return same_identities(known.pinned, pinned); });
      if (batch == batches_.end()) {
        batch = batches_.insert(batch, {.pinned = std::move(pinned)});
      }
      batch->questions.push_back({property, std::move(binding)});
      ++unanswered_[property];
    }
  }

  [[nodiscard]] bool is_refuted(std::size_t property) const {
    return result_.findings[property].status == Status::Refuted;
  }

  void answer(const PinnedBatch& batch) {
    if (!batch.pinned.empty() && std::ranges::all_of(batch.questions, [&](const BoundProperty& asked) {
          return is_refuted(asked.property);
        })) {
      return;
    }
    if (batch.pinned.empty()) {
      answer_in(space_, result_.stop == Stop::Exhausted, batch);
    } else if (!context_.watchdog.stopped()) {
      StateSpace pinned(context_, batch.pinned);
      const bool is_complete = explore(pinned);
      answer_in(pinned, is_complete, batch);
    }
  }

  void answer_in(StateSpace& space, bool is_complete, const PinnedBatch& batch) {
    if (is_complete) {
      StateGraph states(space, context_.watchdog);
      assert(states.is_closed());
      judge_all(states, batch, true);
    } else if (context_.watchdog.reason() == Stop::StateLimit) {
      // The search's own watchdog has stopped for good, and the other limits still hold.
      SearchOptions options{.limits = context_.options.limits};
      options.limits.states.reset();
      Watchdog watchdog(options);
      StateGraph states(space, watchdog);
      judge_all(states, batch, false);
    }
  }

  void judge_all(StateGraph& states, const PinnedBatch& batch, bool is_complete) {
    for (const auto& [property, binding] : batch.questions) {
      if (is_refuted(property)) {
        continue;
      }
      PropertyFinding finding = judge_progress(states, context_.program.properties[property], binding);
      PropertyFinding& so_far = result_.findings[property];
      if (finding.status == Status::Refuted || so_far.status != Status::Undecided) {
        so_far = std::move(finding);
      }
      unanswered_[property] -= is_complete ? 1 : 0;
    }
    if (batch.pinned.empty()) {
      judge_resting(states, rest_questions_, result_.errors);
      for (const RestQuestion& asked : rest_questions_) {
        if (is_complete && asked.finding->status == Status::Open) {
          asked.finding->status = Status::NoCounterexample;
        }
      }
    }
    for (unsigned worker = 0; worker < context_.workers.count(); ++worker) {
      states.successors(worker).expander().mark_premises_held(result_.premises_held);
    }
  }

  StateSpace& space_;
  SearchContext& context_;
  SearchResult& result_;
  std::vector<RestQuestion> rest_questions_;
  std::vector<PinnedBatch> batches_;
  /// For each property, how many of its questions no complete graph has answered.
  std::vector<std::size_t> unanswered_;
};

}  // namespace
}  // namespace trawl::checker::progress

namespace trawl::checker {

void decide_progress(StateSpace& space, SearchResult& result) {
  std::vector<RestQuestion> rest_questions = open_rest_questions(space.context.program, result);
  if (result.stop == Stop::Exhausted || result.stop == Stop::StateLimit) {
    progress::ProgressSearch(space, result, std::move(rest_questions)).run();
  }
}

}  // namespace trawl::checker
