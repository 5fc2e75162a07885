// Holds back the steps from a state until all are known, and then passes on those of a stubborn set. Cuts and
// errors are always passed on.
#include "checker/partial_order/reduction.h"

#include <algorithm>
#include <array>
#include <span>

#include "checker/partial_order/stubborn_sets.h"
#include "checker/symmetry/canonicaliser.h"

namespace trawl::checker::partial_order {
namespace {

/// A state whose steps take more room than this keeps them all.
constexpr std::size_t most_held_words = std::size_t{1} << 20;

}  // namespace

class Reduction::StepFilter final : public Reducer {
 public:
  explicit StepFilter(Reduction& reduction)
      : reduction_(reduction),
        context_(reduction.space_.context),
        words_(context_.program.state_words()),
        canonicaliser_(context_.symmetry, reduction.space_.pinned),
        sets_(context_.program, reduction.dependence_, context_.watchdog.flag(),
              [this](const ir::Word* successor) { return is_new(successor); }),
        stutterer_(context_.engine, context_.watchdog.flag()) {}

  bool expand(Expander& expander, const ir::Word* state, const std::function<void(Steps)>& receive) override {
    check_stuttering(state);
    held_.clear();
    bool has_all = true;
    const bool finished = expander.expand(state, [&](Steps steps) {
      for (const Step step : steps) {
        hold(step);
        if (held_.size() > most_held_words) {
          has_all = false;
          receive(held_steps());
          held_.clear();
        }
      }
    });
    if (finished && has_all && sets_.find(state, held_steps())) {
      drop_steps_outside_set();
    }
    receive(held_steps());
    return finished;
  }

 private:
  void hold(Step step) {
    const ir::Word* label = step.successor() - 1;
    held_.insert(held_.end(), label, label + 1 + words_);
  }

  Steps held_steps() { return {held_.data(), held_.data() + held_.size(), words_ + 1}; }

  void drop_steps_outside_set() {
    std::size_t kept = 0;
    for (const Step step : held_steps()) {
      if (step.end() != StepEnd::Changed || sets_.has(step.instance())) {
        const ir::Word* label = step.successor() - 1;
        for (std::size_t word = 0; word <= words_; ++word) {
          held_[kept++] = label[word];
        }
      }
    }
    held_.resize(kept);
  }

  bool is_new(const ir::Word* successor) {
    representative_.assign(successor, successor + words_);
    canonicaliser_.canonicalise(representative_.data());
    return !reduction_.is_closed(representative_.data());
  }

  void check_stuttering(const ir::Word* state) {
    for (const Checklist::Entry& entry : reduction_.checklist_.on_every_step) {
      for (std::size_t binding = 0; binding < entry.binding_count; ++binding) {
        const std::span arguments(entry.arguments.data() + binding * entry.parameter_count,
                                  entry.parameter_count);
        const Truth truth = stutterer_.evaluate(entry.condition, arguments, state, state);
        if (truth == Truth::False || truth == Truth::Failed) {
          reduction_.stuttering_matters_ = true;
        }
      }
    }
  }

  Reduction& reduction_;
  SearchContext& context_;
  std::size_t words_;
  Canonicaliser canonicaliser_;
  StubbornSets sets_;
  /// Evaluates `step` properties on standing still. It is separate, so that premises which hold there are not
  /// counted.
  Expander stutterer_;
  ir::Bits held_;
  ir::Bits representative_;
};

Reduction::Reduction(StateSpace& space, const Dependence& dependence)
    : space_(space),
      dependence_(dependence),
      checklist_(space.context.program),
      closed_(space.context.watchdog.memory(), model::word_bits, Thrift::Memory) {}

std::unique_ptr<Reducer> Reduction::new_reducer() {
  return std::make_unique<StepFilter>(*this);
}

bool Reduction::begin_level() {
  if (stuttering_matters_) {
    return false;
  }
  Workers& workers = space_.context.workers;
  std::vector<std::unique_ptr<StateCodec>> codecs(workers.count());
  const std::size_t depth = space_.level_ends.size() - 1;
  workers.share(space_.level_begin(depth), space_.level_ends[depth],
                [&](unsigned worker, std::uint64_t begin, std::uint64_t end) {
                  if (!codecs[worker]) {
                    codecs[worker] = std::make_unique<StateCodec>(space_.store.nodes());
                  }
                  remember(begin, end, *codecs[worker]);
                  return !space_.context.watchdog.stopped();
                });
  return !space_.context.watchdog.stopped();
}

void Reduction::remember(std::uint64_t begin, std::uint64_t end, StateCodec& codec) {
  SlotTable::Handle handle(closed_);
  std::array<model::Word, 64> batch{};
  for (std::uint64_t first = begin; first < end; first += batch.size()) {
    const std::span prints(batch.data(), std::min<std::uint64_t>(batch.size(), end - first));
    for (std::size_t position = 0; position < prints.size(); ++position) {
      prints[position] = fingerprint(codec.decode(space_.store.key(first + position)));
      handle.prefetch(prints[position]);
    }
    const SlotTable::Visit visit(handle, prints.size());
    for (const model::Word print : prints) {
      visit.count_added(visit.slots().insert(print) ? 1 : 0);
    }
  }
}

/// Never 0.
model::Word Reduction::fingerprint(const ir::Word* state) const {
  model::Word print = 1;
  for (const model::Word word : std::span(state, space_.context.program.state_words())) {
    print = scramble(print + word);
    print ^= print >> 29;
  }
  return print | 1;
}

bool Reduction::is_closed(const ir::Word* representative) const {
  const model::Word print = fingerprint(representative);
  const Slots& slots = closed_.slots();
  std::size_t slot = slots.home(print);
  while (slots.at(slot) != print && slots.at(slot) != 0) {
    slot = slots.after(slot);
  }
  return slots.at(slot) == print;
}

}  // namespace trawl::checker::partial_order
