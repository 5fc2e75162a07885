// A binding names identities, which symmetry must then leave alone. So bindings are grouped by the identities
// that they pin, and each group gets a state space and a graph of its own.
#include "checker/progress/progress.h"

#include <algorithm>
#include <cassert>
#include <new>
#include <utility>
#include <vector>

#include "checker/explore/explorer.h"
#include "checker/explore/interlude.h"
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

/// Ends an exploration with the level that takes it to some size.
class SizeLimit : public Interlude {
 public:
  SizeLimit(const StateSpace& space, std::uint64_t size) : space_(space), size_(size) {}

  [[nodiscard]] bool is_due() const override { return space_.store.size() >= size_; }
  bool run(const Tally& /*tally*/) override { return false; }

 private:
  const StateSpace& space_;
  std::uint64_t size_;
};

class ProgressSearch {
 public:
  ProgressSearch(StateSpace& space, SearchResult& result, std::vector<RestQuestion> rest_questions)
      : space_(space),
        context_(space.context),
        result_(result),
        rest_questions_(std::move(rest_questions)),
        unanswered_(result.findings.size()) {
    std::erase_if(rest_questions_, [&](RestQuestion asked) { return is_excused(*asked.property); });
    if (!rest_questions_.empty()) {
      batches_.emplace_back();
    }
    for (std::size_t index = 0; index < context_.program.properties.size(); ++index) {
      const ir::Property& property = context_.program.properties[index];
      if (property.kind == ir::PropertyKind::Progress && !is_refuted(index) && !is_excused(property)) {
        ask_about(index);
      }
    }
    // Fewer pins give a smaller graph.
    std::ranges::stable_sort(batches_, {}, [](const PinnedBatch& batch) { return batch.pinned.size(); });
  }

  /// Each space that pins identities is explored about as far as the paused one.
  void run_early() {
    for (const PinnedBatch& batch : batches_) {
      if (batch.pinned.empty()) {
        judge_unfinished(space_, context_.watchdog, batch);
      } else if (!is_refuted(batch) && has_room_to_pin()) {
        StateSpace pinned(context_, batch.pinned);
        SizeLimit limit(pinned, space_.store.size());
        explore(pinned, &limit);
        judge_unfinished(pinned, context_.watchdog, batch);
      }
    }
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
    if (!rest_questions_.empty() && !has_judged_rest_) {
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

  [[nodiscard]] bool is_refuted(const PinnedBatch& batch) const {
    return std::ranges::all_of(batch.questions,
                               [&](const BoundProperty& asked) { return is_refuted(asked.property); });
  }

  [[nodiscard]] bool is_excused(const ir::Property& property) const {
    return std::ranges::count(context_.options.excused, property.name) != 0;
  }

  /// A pinned space passes its size by up to a level, which must not take the search to its limit of states.
  [[nodiscard]] bool has_room_to_pin() const {
    constexpr std::uint64_t widest_level = 8;
    const std::optional<std::uint64_t>& limit = context_.options.limits.states;
    return !limit || space_.store.size() <= *limit / widest_level;
  }

  void answer(const PinnedBatch& batch) {
    if (!batch.pinned.empty() && is_refuted(batch)) {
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
      judge_unfinished(space, watchdog, batch);
    }
  }

  void judge_unfinished(StateSpace& space, Watchdog& watchdog, const PinnedBatch& batch) {
    if (!watchdog.stopped()) {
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
      has_judged_rest_ = is_complete;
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
  bool has_judged_rest_ = false;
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

void refute_progress_early(StateSpace& space, SearchResult& so_far) {
  // Generous for a graph and its labels, so that looking early is not what takes a search to its limit.
  constexpr std::uint64_t bytes_per_state = 512;
  const MemoryBudget& memory = space.context.watchdog.memory();
  if (memory.used() + space.store.size() * bytes_per_state > memory.limit()) {
    return;
  }
  try {
    progress::ProgressSearch(space, so_far, open_rest_questions(space.context.program, so_far)).run_early();
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the search itself may still fit.
  } catch (const Stopped&) {         // NOLINT(bugprone-empty-catch): the watchdog has the reason.
  }
}

}  // namespace trawl::checker
