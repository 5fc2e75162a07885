// A state's hash is the sum of those of its parts, so taking one away gives the hash of the state without
// that part. Counting the different results says how many states would be left.
#include "checker/profile/census.h"

#include <algorithm>
#include <new>
#include <numeric>
#include <tuple>
#include <unordered_set>

#include "checker/profile/state_parts.h"

namespace trawl::checker {
namespace {

using ir::Word;

/// In hashes of one word or of one part.
constexpr std::uint64_t most_work = std::uint64_t{1} << 24U;
constexpr std::uint64_t most_examined = 500'000;
/// The rest are measured as one, and not listed.
constexpr std::size_t most_parts = 128;
/// A smaller factor may be an error of the estimates.
constexpr double least_factor = 1.1;

/// The finaliser of SplitMix64.
Word mixed(Word word) {
  word = (word ^ (word >> 30U)) * 0xBF58476D1CE4E5B9;
  word = (word ^ (word >> 27U)) * 0x94D049BB133111EB;
  return word ^ (word >> 31U);
}

Word hash_of(const std::vector<const ir::Variable*>& variables, const Word* state) {
  constexpr std::size_t word_bits = 64;
  Word hash = 0;
  for (const ir::Variable* variable : variables) {
    hash += mixed(variable->offset + 1);
    for (std::size_t done = 0; done < variable->type->bits; done += word_bits) {
      const std::size_t width = std::min(word_bits, variable->type->bits - done);
      hash = mixed(hash ^ model::read_bits(state, variable->offset + done, width));
    }
  }
  return hash;
}

/// Wegman's adaptive sampling: it keeps the hashes below a bound, which it halves when they grow too many.
/// The count does not depend on their order.
class DistinctCounter {
 public:
  void add(Word hash) {
    if (is_sampled(hash) && kept_.insert(hash).second) {
      while (kept_.size() > most_kept) {
        ++halvings_;
        std::erase_if(kept_, [this](Word kept) { return !is_sampled(kept); });
      }
    }
  }

  [[nodiscard]] std::uint64_t count() const { return kept_.size() << halvings_; }

 private:
  static constexpr std::size_t most_kept = 4096;

  [[nodiscard]] bool is_sampled(Word hash) const { return hash <= ~Word{0} >> halvings_; }

  std::unordered_set<Word> kept_;
  unsigned halvings_ = 0;
};

struct PartCounter {
  PartLayout layout;
  /// Of its value before any step.
  Word initial_hash = 0;
  Word latest_hash = 0;
  std::uint64_t untouched = 0;
  DistinctCounter values;
  DistinctCounter others;
};

std::size_t width_of(const PartLayout& layout) {
  return std::transform_reduce(layout.variables.begin(), layout.variables.end(), std::size_t{0}, std::plus(),
                               [](const ir::Variable* variable) { return variable->type->bits; });
}

double ratio(std::uint64_t whole, std::uint64_t part) {
  return std::max(1.0, static_cast<double>(whole) / static_cast<double>(std::max<std::uint64_t>(part, 1)));
}

class CensusTaker {
 public:
  explicit CensusTaker(const ir::Program& program) : program_(program) {
    std::vector<PartLayout> layouts = parts_of(program);
    std::ranges::stable_sort(layouts, std::greater(), width_of);
    for (PartLayout& layout : layouts) {
      if (counters_.size() < most_parts) {
        const Word initial_hash = hash_of(layout.variables, program.blank_state.data());
        counters_.push_back({std::move(layout), initial_hash});
      } else {
        unlisted_.insert(unlisted_.end(), layout.variables.begin(), layout.variables.end());
      }
    }
  }

  Census run(const StateList& states) {
    Census census{.level_sizes = {states.level_ends.begin(), states.level_ends.end()},
                  .examined = examined_of(states)};
    std::adjacent_difference(census.level_sizes.begin(), census.level_sizes.end(),
                             census.level_sizes.begin());
    for (std::uint64_t number = 0; number < census.examined; ++number) {
      count(states.state(number));
    }
    const std::uint64_t different = program_.needs_constraints() ? wholes_.count() : census.examined;
    if (program_.needs_constraints()) {
      census.parts.push_back({.kind = PartKind::Zones, .factor = ratio(census.examined, different)});
    }
    for (PartCounter& counter : counters_) {
      StatePart& part = counter.layout.part;
      part.values = std::min(counter.values.count(), census.examined);
      part.factor = part.kind == PartKind::Fault ? ratio(census.examined, counter.untouched)
                                                 : ratio(different, counter.others.count());
      part.factor = part.factor < least_factor ? 1 : part.factor;
      if (part.values > 1) {
        census.parts.push_back(std::move(part));
      }
    }
    std::ranges::stable_sort(census.parts, std::greater(),
                             [](const StatePart& part) { return std::tuple(part.factor, part.values); });
    return census;
  }

 private:
  /// Whole levels are the same on any number of threads, so it takes those unless they are far too few.
  [[nodiscard]] std::uint64_t examined_of(const StateList& states) const {
    const std::uint64_t work = 1 + counters_.size() + program_.variables.size() + program_.state_words();
    const std::uint64_t most = std::min({states.count, most_examined, most_work / work});
    const auto beyond = std::ranges::upper_bound(states.level_ends, most);
    return beyond != states.level_ends.begin() && *(beyond - 1) > most / 4 ? *(beyond - 1) : most;
  }

  void count(const Word* state) {
    Word whole = hash_of(unlisted_, state);
    for (PartCounter& counter : counters_) {
      const Word hash = hash_of(counter.layout.variables, state);
      if (hash != counter.latest_hash || counter.values.count() == 0) {
        counter.values.add(hash);
      }
      counter.untouched += hash == counter.initial_hash ? 1 : 0;
      counter.latest_hash = hash;
      whole += hash;
    }
    wholes_.add(mixed(whole));
    for (PartCounter& counter : counters_) {
      counter.others.add(mixed(whole - counter.latest_hash));
    }
  }

  const ir::Program& program_;
  std::vector<PartCounter> counters_;
  std::vector<const ir::Variable*> unlisted_;
  DistinctCounter wholes_;
};

}  // namespace

bool wants_census(Profiling profiling, Stop stop) {
  return profiling == Profiling::Always ||
         (profiling == Profiling::AtALimit && stop != Stop::Exhausted && stop != Stop::Violation);
}

std::shared_ptr<const Census> take_census(const ir::Program& program, const StateList& states) try {
  return std::make_shared<const Census>(CensusTaker(program).run(states));
} catch (const std::bad_alloc&) {
  return nullptr;
}

}  // namespace trawl::checker
