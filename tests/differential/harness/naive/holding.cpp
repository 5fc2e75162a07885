#include "tests/differential/harness/naive/holding.h"

#include <algorithm>
#include <set>

namespace harness::naive {
namespace {

/// What the paths through some text do first with a local: one reads it, all overwrite it or leave, or
/// neither.
enum class Use : std::uint8_t { Reads, Ends, Passes };

Use first_use(const Node& node, std::size_t slot, std::size_t first_child = 0);

Use in_sequence(const Node& node, std::size_t slot, std::size_t from, std::size_t to) {
  for (std::size_t i = from; i < to; ++i) {
    const Use use = first_use(node.children[i], slot);
    if (use != Use::Passes) {
      return use;
    }
  }
  return Use::Passes;
}

Use in_branches(const Node& node, std::size_t slot, std::size_t from) {
  Use merged = Use::Ends;
  for (std::size_t i = from; i < node.children.size(); ++i) {
    const Use use = first_use(node.children[i], slot);
    if (use == Use::Reads) {
      return use;
    }
    merged = use == Use::Passes ? use : merged;
  }
  return merged;
}

Use then(Use first, Use second) {
  return first == Use::Passes ? second : first;
}

Use first_use(const Node& node, std::size_t slot, std::size_t first_child) {
  const std::size_t count = node.children.size();
  switch (node.op) {
    case Op::Local:
      return node.index() == slot ? Use::Reads : in_sequence(node, slot, first_child, count);
    case Op::Let:
    case Op::Var:
    case Op::Assign:
    case Op::Update: {
      const Node& target = node.children[0];
      if (target.op == Op::Local && target.index() == slot && target.children.empty()) {
        return then(in_sequence(node, slot, std::max<std::size_t>(first_child, 1), count), Use::Ends);
      }
      return in_sequence(node, slot, first_child, count);
    }
    case Op::If:
      return then(in_sequence(node, slot, first_child, 1), in_branches(node, slot, 1));
    case Op::Either:
      return in_branches(node, slot, 0);
    case Op::All:
    case Op::Any:
    case Op::Count:
    case Op::Sum:
    case Op::For:
    case Op::Choose:
    case Op::FairChoose: {
      if (node.index() == slot) {
        return Use::Ends;
      }
      // However far a loop has come, the text lets it go round once more, or not at all.
      const bool body_reads = first_use(node.children[1], slot) == Use::Reads;
      return then(in_sequence(node, slot, first_child, 1), body_reads ? Use::Reads : Use::Passes);
    }
    case Op::Return:
    case Op::Restart:
    case Op::Bound:
      return then(in_sequence(node, slot, first_child, count), Use::Ends);
    default:
      return in_sequence(node, slot, first_child, count);
  }
}

bool is_live(const Frame& frame, std::size_t slot) {
  Use use = Use::Passes;
  for (auto task = frame.tasks.rbegin(); task != frame.tasks.rend() && use == Use::Passes; ++task) {
    use = first_use(*task->node, slot, task->operands.size() + 1);
  }
  return use == Use::Reads;
}

/// Collects the identities of one type that are held.
class Holdings {
 public:
  explicit Holdings(const Type& wanted) : wanted_(wanted) {}

  [[nodiscard]] bool contains(const Value& identity) const { return held_.contains(identity.number); }

  void add(const Value& value, const Type& type) {
    if (type.name == wanted_.name) {
      held_.insert(value.number);
    }
    for (std::size_t i = 0; i < value.items.size(); ++i) {
      const Value& item = value.items[i];
      if (type.kind == Kind::Array && item != default_value(*type.element)) {
        add({type.key->lo + static_cast<std::int64_t>(i)}, *type.key);
      }
      if (type.kind == Kind::Struct) {
        add(item, *type.fields[i]);
      } else {
        add(item, type.kind == Kind::Set ? *type.key : *type.element);
      }
    }
  }

  void add(const Thread& thread) {
    for (const Frame& frame : thread.frames) {
      for (std::size_t slot = 0; slot < frame.locals.size(); ++slot) {
        if (is_live(frame, slot)) {
          add(frame.locals[slot], *frame.routine->locals[slot]);
        }
      }
      for (const Task& task : frame.tasks) {
        add_operands(*task.node, task.operands);
      }
    }
  }

 private:
  void add_operands(const Node& node, const Values& operands) {
    for (std::size_t i = 0; i < std::min(operands.size(), node.children.size()); ++i) {
      const Node& child = node.children[i];
      if (child.op == Op::Variable || child.op == Op::Local) {
        add_operands(child, operands[i].items);
      } else if (child.type) {
        add(operands[i], *child.type);
      }
    }
  }

  const Type& wanted_;
  std::set<std::int64_t> held_;
};

}  // namespace

void forget_dead_locals(Thread& thread) {
  for (Frame& frame : thread.frames) {
    for (std::size_t slot = 0; slot < frame.locals.size(); ++slot) {
      if (frame.locals[slot] != Value{} && !is_live(frame, slot)) {
        frame.locals[slot] = {};
      }
    }
  }
}

Values free_identities(const Model& model, const State& state, const Thread& running, const Type& type) {
  Holdings holdings(type);
  for (std::size_t i = 0; i < model.variables.size(); ++i) {
    holdings.add(state.variables[i], *model.variables[i].type);
  }
  for (const auto& [instance, thread] : state.unfinished) {
    holdings.add(thread);
  }
  holdings.add(running);

  Values identities = numbers_between(type.lo, type.hi);
  std::erase_if(identities, [&](const Value& identity) { return holdings.contains(identity); });
  return identities;
}

}  // namespace harness::naive
