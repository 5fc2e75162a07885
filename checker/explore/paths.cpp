// First backwards: a state's parent is the least state of the level above that has it as a successor. That
// gives a chain of stored states. Then forwards, undoing each canonicalisation, so that identities stay what
// they are.
#include "checker/explore/paths.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>

#include "checker/checkpoint/checkpoints.h"
#include "checker/distributed/ranks.h"
#include "checker/explore/expander.h"
#include "checker/symmetry/canonicaliser.h"

namespace trawl::checker {
namespace {

/// Stored states, one for each depth.
using Chain = std::vector<ir::Bits>;

bool holds(const ir::Bits& state, const ir::Word* words) {
  return std::equal(state.begin(), state.end(), words);
}

/// Whether `state` is less than `best`, which is empty until there is a candidate.
bool improves_on(const ir::Bits& best, const ir::Word* state) {
  return best.empty() || std::ranges::lexicographical_compare(std::span(state, best.size()), best);
}

void keep_least(ir::Bits& best, const ir::Bits& found) {
  if (!found.empty() && improves_on(best, found.data())) {
    best = found;
  }
}

/// One thread's share of the search for parents.
struct alignas(cache_line_bytes) ParentFinder {
  explicit ParentFinder(StateSpace& space)
      : expander(space.context.engine, nullptr),
        codec(space.store.nodes()),
        canonicaliser(space.context.symmetry, space.pinned) {}

  void consider(StateKey key, const std::vector<const ir::Bits*>& children) {
    const ir::Word* state = codec.decode(key);
    if (std::ranges::none_of(parents, [&](const ir::Bits& parent) { return improves_on(parent, state); })) {
      return;
    }
    expander.expand(state, [&](Steps steps) {
      for (const Step step : steps) {
        if (step.end() == StepEnd::Changed) {
          match(state, step.successor(), children);
        }
      }
    });
  }

  void match(const ir::Word* state, ir::Word* successor, const std::vector<const ir::Bits*>& children) {
    canonicaliser.canonicalise(successor);
    for (std::size_t index = 0; index < children.size(); ++index) {
      const ir::Bits& child = *children[index];
      if (child[0] == successor[0] && holds(child, successor) && improves_on(parents[index], state)) {
        parents[index].assign(state, state + child.size());
      }
    }
  }

  Expander expander;
  StateCodec codec;
  Canonicaliser canonicaliser;
  /// The best so far, for each child.
  std::vector<ir::Bits> parents;
};

class Router {
 public:
  Router(StateSpace& space, const std::atomic<bool>* interrupt)
      : space_(space), program_(space.context.program), interrupt_(interrupt) {
    for (unsigned worker = 0; worker < space.context.workers.count(); ++worker) {
      finders_.push_back(std::make_unique<ParentFinder>(space));
    }
  }

  /// For each chain with a state at `depth`, fills in that state's parent. Returns false if interrupted.
  bool find_parents(std::vector<Chain>& chains, std::size_t depth) {
    std::vector<const ir::Bits*> children;
    std::vector<ir::Bits*> parents;
    for (Chain& chain : chains) {
      if (depth < chain.size()) {
        children.push_back(&chain[depth]);
        parents.push_back(&chain[depth - 1]);
      }
    }
    for (const auto& finder : finders_) {
      finder->parents.assign(children.size(), {});
    }
    space_.context.workers.share(space_.level_begin(depth - 1), space_.level_begin(depth),
                                 [&](unsigned worker, std::uint64_t begin, std::uint64_t end) {
                                   for (std::uint64_t number = begin; number < end; ++number) {
                                     finders_[worker]->consider(space_.store.key(number), children);
                                   }
                                   return !is_interrupted();
                                 });
    if (any_rank_is_interrupted()) {
      return false;
    }
    for (std::size_t index = 0; index < parents.size(); ++index) {
      for (const auto& finder : finders_) {
        keep_least(*parents[index], finder->parents[index]);
      }
      // Each rank has looked through its own part of the level.
      if (Ranks* ranks = space_.context.options.ranks) {
        for (const ir::Bits& found : ranks->gather(*parents[index])) {
          keep_least(*parents[index], found);
        }
      }
      if (parents[index]->empty()) {
        if (const Checkpoints* checkpoints = space_.context.options.checkpoints) {
          checkpoints->blame_resumed_states();
        }
        throw std::logic_error("a stored state has no parent");
      }
    }
    return true;
  }

  Route follow(const Chain& chain) {
    Route route = start_at(chain.front());
    for (std::size_t depth = 1; depth < chain.size(); ++depth) {
      advance(route, chain[depth - 1], chain[depth]);
    }
    return route;
  }

 private:
  [[nodiscard]] bool is_interrupted() const { return interrupt_ != nullptr && *interrupt_; }

  [[nodiscard]] bool any_rank_is_interrupted() const {
    Ranks* ranks = space_.context.options.ranks;
    if (ranks == nullptr) {
      return is_interrupted();
    }
    const ir::Bits yes = {1};
    return std::ranges::count(ranks->gather(is_interrupted() ? yes : ir::Bits()), yes) != 0;
  }

  /// If `stored` stands for `state`, the renaming from the one to the other.
  std::optional<Permutation> renaming_from(const ir::Bits& stored, const ir::Word* state) {
    ir::Bits representative(state, state + stored.size());
    Permutation used;
    finders_.front()->canonicaliser.canonicalise(representative.data(), used);
    return representative == stored ? std::optional(used.inverse()) : std::nullopt;
  }

  Route start_at(const ir::Bits& stored) {
    model::Interpreter interpreter(program_);
    model::Choices choices;
    do {
      ir::Bits state = program_.blank_state;
      if (interpreter.run(program_.init, {}, state.data(), choices).end != model::End::Done) {
        continue;
      }
      if (const std::optional<Permutation> renaming = renaming_from(stored, state.data())) {
        return {{.init_choices = choices.values()}, std::move(state), *renaming};
      }
    } while (choices.advance());
    throw std::logic_error("a stored initial state is no outcome of 'init'");
  }

  /// Extends `route`, which ends in a renaming of `parent`, to one of `child`.
  void advance(Route& route, const ir::Bits& parent, const ir::Bits& child) {
    const Symmetry& symmetry = space_.context.symmetry;
    std::optional<Permutation> to_raw;
    ir::InstanceId instance = 0;
    ir::Bits successor(child.size());
    finders_.front()->expander.expand(parent.data(), [&](Steps steps) {
      for (const Step step : steps) {
        if (to_raw || step.end() != StepEnd::Changed) {
          continue;
        }
        to_raw = renaming_from(child, step.successor());
        if (to_raw) {
          instance = symmetry.map_instance(route.renaming, step.instance());
          symmetry.apply(route.renaming, step.successor(), successor.data());
        }
      }
    });
    if (!to_raw) {
      throw std::logic_error("a stored state is no successor of its parent");
    }
    append_move(route.path, find_move_to(program_, route.state.data(), instance, successor.data()));
    route.state = std::move(successor);
    route.renaming = to_raw->then(route.renaming);
  }

  StateSpace& space_;
  const ir::Program& program_;
  const std::atomic<bool>* interrupt_;
  std::vector<std::unique_ptr<ParentFinder>> finders_;
};

}  // namespace

std::vector<Route> routes_to(StateSpace& space, std::span<const Destination> destinations,
                             const std::atomic<bool>* interrupt) {
  if (destinations.empty()) {
    return {};
  }
  std::vector<Chain> chains;
  std::size_t deepest = 0;
  for (const Destination& destination : destinations) {
    chains.emplace_back(destination.depth).push_back(destination.state);
    deepest = std::max(deepest, destination.depth);
  }
  Router router(space, interrupt);
  for (std::size_t depth = deepest; depth > 0; --depth) {
    if (!router.find_parents(chains, depth)) {
      return {};
    }
  }
  std::vector<Route> routes;
  routes.reserve(chains.size());
  for (const Chain& chain : chains) {
    routes.push_back(router.follow(chain));
  }
  return routes;
}

ir::Move find_move(const ir::Program& program, const ir::Word* state, ir::InstanceId instance,
                   const PathTest& test) {
  const ir::Action& action = program.action_of(instance);
  if (action.role == ir::ActionRole::Clock) {
    return {.instance = ir::time_passes, .units = 1};
  }
  const ir::Arguments& arguments = program.instances[instance].arguments;
  model::Interpreter interpreter(program);
  const model::Outcome guard = interpreter.evaluate(action.guard, arguments, state);
  if (guard.end == model::End::Failed && test(guard, state)) {
    return {.instance = instance};
  }
  model::Choices choices;
  ir::Bits successor;
  for (bool more = guard.end == model::End::Done; more; more = choices.advance()) {
    successor.assign(state, state + program.state_words());
    if (test(interpreter.run(action.body, arguments, successor.data(), choices), successor.data())) {
      return {.instance = instance, .choices = choices.values()};
    }
  }
  throw std::logic_error("the interpreter cannot repeat a step of " + action.full_name());
}

ir::Move find_move_to(const ir::Program& program, const ir::Word* state, ir::InstanceId instance,
                      const ir::Word* successor) {
  return find_move(program, state, instance, [&](const model::Outcome& outcome, const ir::Word* reached) {
    return outcome.end == model::End::Done && std::equal(reached, reached + program.state_words(), successor);
  });
}

void append_move(ir::Path& path, ir::Move move) {
  const bool follows_time = !path.moves.empty() && path.moves.back().instance == ir::time_passes &&
                            path.loop_start != path.moves.size();
  if (move.instance == ir::time_passes && follows_time) {
    path.moves.back().units += move.units;
  } else {
    path.moves.push_back(std::move(move));
  }
}

}  // namespace trawl::checker
