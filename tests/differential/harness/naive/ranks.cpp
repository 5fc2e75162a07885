#include "tests/differential/harness/naive/ranks.h"

#include <algorithm>
#include <set>

#include "tests/differential/harness/naive/holding.h"

namespace harness::naive {
namespace {

/// Finds every place that holds a rank.
struct RankHolders {
  std::vector<Value*> places;
  std::set<std::int64_t> ranks;

  RankHolders(const Model& model, State& state) {
    for (std::size_t i = 0; i < model.variables.size(); ++i) {
      add(state.variables[i], *model.variables[i].type);
    }
    for (auto& [instance, thread] : state.unfinished) {
      add(thread);
    }
  }

  void add(Value& value, const Type& type) {
    if (type.kind == Kind::Ordered && value.number != 0) {
      places.push_back(&value);
      ranks.insert(value.number);
    }
    for (std::size_t i = 0; i < value.items.size() && type.kind != Kind::Set; ++i) {
      add(value.items[i], type.kind == Kind::Struct ? *type.fields[i] : *type.element);
    }
  }

  /// Its dead locals must have been forgotten.
  void add(Thread& thread) {
    for (Frame& frame : thread.frames) {
      for (std::size_t slot = 0; slot < frame.locals.size(); ++slot) {
        add(frame.locals[slot], *frame.routine->locals[slot]);
      }
      for (Task& task : frame.tasks) {
        for (std::size_t i = 0; i < std::min(task.operands.size(), task.node->children.size()); ++i) {
          const Node& child = task.node->children[i];
          if (child.type && child.op != Op::Variable && child.op != Op::Local) {
            add(task.operands[i], *child.type);
          }
        }
      }
    }
  }
};

}  // namespace

Values next_rank(const Model& model, State state, Thread running, const Type& type) {
  RankHolders holders(model, state);
  forget_dead_locals(running);
  holders.add(running);
  const std::int64_t highest = holders.ranks.empty() ? 0 : *holders.ranks.rbegin();
  return highest < type.hi ? Values{{highest + 1}} : Values();
}

void renumber_ranks(const Model& model, State& state) {
  if (std::ranges::count(model.types, Kind::Ordered, &Type::kind) == 0) {
    return;
  }
  const RankHolders holders(model, state);
  for (Value* place : holders.places) {
    place->number = 1 + std::distance(holders.ranks.begin(), holders.ranks.find(place->number));
  }
}

}  // namespace harness::naive
