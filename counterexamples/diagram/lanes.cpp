#include "counterexamples/diagram/lanes.h"

namespace trawl::counterexamples {
namespace {

/// An instance keeps its lane when its identity is handed out again.
std::string lane_name(const std::string& component, const std::optional<SlotKey>& owner) {
  IdentityNames first_names;
  return owner_text(component, owner, first_names);
}

}  // namespace

Lanes::Lanes(const ir::Program& program) : program_(program) {
  for (const ir::Variable& variable : program.variables) {
    if (variable.per_instance) {
      indexed_[variable.component].index = variable.type->key;
    }
  }
  for (const ir::Action& action : program.actions) {
    if (action.per_instance) {
      indexed_[action.component] = {action.parameters.types.front(), true};
    }
  }
}

std::string Lanes::of(ir::InstanceId instance) const {
  const ir::Action& action = program_.action_of(instance);
  if (action.component.empty()) {
    return "Model";
  }
  const ir::Arguments& arguments = program_.instances[instance].arguments;
  // A module's own action, such as Operator.crash(Id1), belongs to the process that it takes first.
  if (arguments.empty() || !is_process(action.component, action.parameters.types.front())) {
    return action.component;
  }
  const SlotKey owner{action.parameters.types.front(), arguments.front()};
  return lane_name(process_of(action.component, owner.type), owner);
}

std::string Lanes::of(const StateSlot& slot) const {
  const std::string& component = slot.variable->component;
  if (!slot.owner) {
    return component.empty() ? "Shared state" : component;
  }
  return lane_name(process_of(component, slot.owner->type), slot.owner);
}

bool Lanes::is_process(const std::string& name, const ir::Type* index) const {
  if (const auto itself = indexed_.find(name); itself != indexed_.end()) {
    return itself->second.index == index;
  }
  const std::string prefix = name + ".";
  std::size_t children = 0;
  std::size_t acting = 0;
  for (auto part = indexed_.lower_bound(prefix); part != indexed_.end() && part->first.starts_with(prefix);
       ++part) {
    if (part->first.find('.', prefix.size()) == std::string::npos) {
      children += part->second.index == index ? 1 : 0;
      acting += part->second.acts ? 1 : 0;
    }
  }
  return children > 0 && acting <= 1;
}

std::string Lanes::process_of(const std::string& component, const ir::Type* index) const {
  for (std::size_t dot = component.find('.'); dot != std::string::npos; dot = component.find('.', dot + 1)) {
    if (is_process(component.substr(0, dot), index)) {
      return component.substr(0, dot);
    }
  }
  return component;
}

}  // namespace trawl::counterexamples
