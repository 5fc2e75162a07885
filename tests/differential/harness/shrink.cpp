#include "tests/differential/harness/shrink.h"

#include <algorithm>
#include <utility>

#include "tests/differential/harness/generator/nodes.h"

namespace harness {
namespace {

bool mentions_local(const Node& node, std::int64_t slot) {
  return (node.op == Op::Local && node.number == slot) ||
         std::ranges::any_of(node.children, [&](const Node& child) { return mentions_local(child, slot); });
}

/// Whether the block is still well formed without this statement.
bool is_needless(const std::vector<Node>& block, std::size_t position) {
  const Node& node = block[position];
  const bool chooses = node.op == Op::Choose || node.op == Op::FairChoose;
  if (node.op != Op::Let && node.op != Op::Var && !chooses) {
    const bool assigns_identity = node.op == Op::Assign && node.children[0].type->kind == Kind::Symmetric;
    return !assigns_identity && (node.op != Op::Return || node.children.empty());
  }
  const std::int64_t slot = chooses ? node.number : node.children[0].number;
  return std::none_of(block.begin() + static_cast<std::ptrdiff_t>(position) + 1, block.end(),
                      [&](const Node& later) { return mentions_local(later, slot); });
}

class Shrinker {
 public:
  explicit Shrinker(const std::function<bool()>& still_fails) : still_fails_(still_fails) {}

  /// Whether it took anything out.
  bool pass(Model& model) {
    progressed_ = false;
    erase_each(model.properties, [](std::size_t) { return true; });
    erase_each(model.actions, [&](std::size_t i) {
      return std::ranges::count(model.properties, model.actions[i].name, &Property::action) == 0;
    });
    for (Action& action : model.actions) {
      simplify(action.guard);
      simplify(action.code.body);
    }
    for (Function& function : model.functions) {
      simplify(function.code.body);
    }
    simplify(model.init.body);
    for (Property& property : model.properties) {
      simplify(property.code.body);
      simplify(property.trigger);
    }
    return progressed_;
  }

 private:
  template <typename T>
  bool try_instead(T& part, T smaller) {
    std::swap(part, smaller);
    if (!still_fails_()) {
      std::swap(part, smaller);
      return false;
    }
    progressed_ = true;
    return true;
  }

  template <typename T, typename MayGo>
  void erase_each(std::vector<T>& items, const MayGo& may_go) {
    for (std::size_t i = items.size(); i-- > 0;) {
      if (may_go(i)) {
        std::vector<T> fewer = items;
        fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
        try_instead(items, std::move(fewer));
      }
    }
  }

  void simplify(Node& node) {
    if (node.op == Op::Block) {
      erase_each(node.children, [&](std::size_t i) { return is_needless(node.children, i); });
    }
    const bool is_place = node.op == Op::Variable || node.op == Op::Local;
    const bool is_condition = node.type && node.type->kind == Kind::Bool && !is_place &&
                              node.op != Op::Literal && node.op != Op::Default && node.op != Op::Check;
    if (is_condition && !try_instead(node, always())) {
      try_instead(node, literal(bool_type(), 0));
    }
    if (node.op == Op::And || node.op == Op::Or || node.op == Op::Implies) {
      if (!try_instead(node, node.children[0])) {
        try_instead(node, node.children[1]);
      }
    }
    for (Node& child : node.children) {
      // An Update spells its place once but holds it twice.
      if (node.op != Op::Update) {
        simplify(child);
      }
    }
  }

  const std::function<bool()>& still_fails_;
  bool progressed_ = false;
};

}  // namespace

void shrink(Model& model, const std::function<bool()>& still_fails) {
  Shrinker shrinker(still_fails);
  while (shrinker.pass(model)) {
  }
}

}  // namespace harness
