#include "tests/differential/harness/generator/modules.h"

#include <algorithm>

#include "tests/differential/harness/tree/printer.h"

namespace harness {
namespace {

constexpr std::size_t most_parameters = 3;

std::int64_t value_inside(const Parameter& parameter) {
  return parameter.setting.value() + parameter.offset.value_or(0);
}

void name_numbers(Random& random, Node& node, Component& component) {
  for (Node& child : node.children) {
    name_numbers(random, child, component);
  }
  if (node.op != Op::Literal || !node.type->is_number() || node.number > 8 || random.percent(30)) {
    return;
  }
  std::vector<Parameter>& parameters = component.parameters;
  const auto position =
      static_cast<std::size_t>(std::ranges::find(parameters, node.number, value_inside) - parameters.begin());
  if (position == most_parameters) {
    return;
  }
  if (position == parameters.size()) {
    const bool is_shadowed = component.wrapping == Wrapping::Embedded && random.percent(60);
    const std::optional<std::int64_t> offset =
        is_shadowed ? std::optional(random.between(0, 2)) : std::nullopt;
    parameters.push_back({random_setting(random, node.number - offset.value_or(0), true), offset});
  }
  node.text = parameter_name(position);
}

}  // namespace

Setting random_setting(Random& random, std::int64_t value, bool is_parameter) {
  Setting setting;
  for (const Layer layer :
       {Layer::Declaration, Layer::Argument, Layer::BaseVariant, Layer::Variant, Layer::CommandLine}) {
    if (layer == Layer::Declaration || ((is_parameter || layer != Layer::Argument) && random.percent(35))) {
      setting.layers[layer] =
          value > 0 && random.percent(50) ? value - 1 : std::max<std::int64_t>(value, 0) + 1;
    }
  }
  setting.layers.rbegin()->second = value;
  return setting;
}

void wrap_components(Draft& draft) {
  Model& model = draft.model;
  for (Component& component : model.components) {
    component.wrapping =
        draft.random.pick({Wrapping::None, Wrapping::Module, Wrapping::Embedded, Wrapping::Embedded});
  }
  const auto rename = [&](std::optional<std::size_t> owner, Node& code) {
    if (owner && model.components[*owner].wrapping != Wrapping::None) {
      name_numbers(draft.random, code, model.components[*owner]);
    }
  };
  for (Action& action : model.actions) {
    rename(action.code.component, action.guard);
    rename(action.code.component, action.code.body);
  }
  for (Variable& variable : model.variables) {
    rename(variable.component, variable.initialiser.body);
  }
  for (Function& function : model.functions) {
    rename(function.code.component, function.code.body);
  }
}

}  // namespace harness
