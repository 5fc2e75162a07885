#include "tests/differential/harness/tree/printer.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "tests/differential/harness/tree/code_printer.h"

namespace harness {
namespace {

std::string type_declaration(const Type& type) {
  if (type.kind == Kind::Symmetric || type.kind == Kind::Ordered) {
    return fmt::format("{} {}[{}]\n", type.kind == Kind::Ordered ? "ordered" : "symmetric", type.name,
                       type.hi);
  }
  std::string parts;
  if (type.kind == Kind::Enum) {
    for (std::int64_t member = 0; member <= type.hi; ++member) {
      parts += member_name(type, member) + ", ";
    }
    return fmt::format("enum {} {{ {}}}\n", type.name, parts);
  }
  for (std::size_t i = 0; i < type.fields.size(); ++i) {
    parts += fmt::format("m{}: {}, ", i, type.fields[i]->name);
  }
  return fmt::format("struct {} {{ {}}}\n", type.name, parts);
}

std::string parameters(const Model& model, const Routine& code) {
  std::string text;
  for (std::size_t slot = model.index_of(code.component) ? 1 : 0; slot < code.parameter_count; ++slot) {
    text += fmt::format("{}l{}: {}", text.empty() ? "" : ", ", slot, code.locals[slot]->name);
  }
  return text;
}

std::string optional_parameters(const Model& model, const Routine& code) {
  const std::string text = parameters(model, code);
  return text.empty() ? "" : "(" + text + ")";
}

std::string variable_declaration(const Model& model, std::size_t number) {
  const Variable& variable = model.variables[number];
  const TypePtr& type = model.index_of(variable.component) ? variable.type->element : variable.type;
  std::string text = fmt::format("{} v{}: {}", variable.is_constant ? "const" : "var", number, type->name);
  if (variable.initialiser.body.op != Op::Default) {
    text += " = " + CodePrinter(model, variable.component).expression(variable.initialiser.body);
  }
  return text;
}

std::string function_declaration(const Model& model, std::size_t number, const std::string& indent) {
  const Function& function = model.functions[number];
  return fmt::format("fn f{}({}){} {}", number, parameters(model, function.code),
                     function.result ? " -> " + function.result->name : "",
                     CodePrinter(model, function.code.component).block(function.code.body, indent));
}

std::string action_declaration(const Model& model, const Action& action, const std::string& indent) {
  const CodePrinter printer(model, action.code.component);
  const std::string guard = printer.expression(action.guard);
  return fmt::format("{}{}{}{}action {}{}{} {}", action.is_periodic ? "periodic " : "",
                     action.is_urgent ? "urgent " : "", action.is_strong ? "strong " : "",
                     action.is_optional ? "optional " : "", action.name,
                     optional_parameters(model, action.code), guard == "true" ? "" : " when " + guard,
                     printer.block(action.code.body, indent));
}

/// What stands in one component, or at the top level.
std::string members(const Model& model, std::optional<std::size_t> component) {
  const std::string indent = component ? "  " : "";
  std::string text;
  for (std::size_t i = 0; i < model.variables.size(); ++i) {
    if (model.variables[i].component == component) {
      text += indent + variable_declaration(model, i) + "\n";
    }
  }
  for (std::size_t i = 0; i < model.functions.size(); ++i) {
    if (model.functions[i].code.component == component) {
      text += indent + function_declaration(model, i, indent) + "\n";
    }
  }
  for (const Action& action : model.actions) {
    if (action.code.component == component) {
      text += indent + action_declaration(model, action, indent) + "\n";
    }
  }
  return text;
}

std::string full_name(const Model& model, const std::string& action) {
  const auto component = std::ranges::find(model.actions, action, &Action::name)->code.component;
  return component ? component_path(model, *component) + "." + action : action;
}

std::string property_declaration(const Model& model, const Property& property) {
  const CodePrinter printer(model, std::nullopt);
  const std::string head = property.name + optional_parameters(model, property.code);
  const std::string condition = printer.expression(property.code.body);
  switch (property.claim) {
    case Claim::Invariant:
      return fmt::format("invariant {}: {}", head, condition);
    case Claim::Reachable:
      return fmt::format("reachable {}: {}", head, condition);
    case Claim::Step:
      return fmt::format("step {}: {}", head, condition);
    case Claim::Final:
      return fmt::format("final {}: {}", head, condition);
    case Claim::Eventually:
      return fmt::format("progress {}: eventually {}", head, condition);
    case Claim::AlwaysEventually:
      return fmt::format("progress {}: always eventually {}", head, condition);
    case Claim::EventuallyAlways:
      return fmt::format("progress {}: eventually always {}", head, condition);
    case Claim::LeadsTo:
      return fmt::format("progress {}: {} leadsto {}", head, printer.expression(property.trigger), condition);
    case Claim::Within:
      return fmt::format("progress {}: {} leadsto {} within {}", head, printer.expression(property.trigger),
                         condition, printer.expression(property.duration));
    case Claim::Stops:
      return fmt::format("progress {}: stops {}", head, full_name(model, property.action));
    case Claim::Rate:
      return fmt::format("rate {}: at most {} {} per {}", head, property.limit,
                         full_name(model, property.action), printer.expression(property.duration));
  }
  throw std::logic_error("unknown claim");
}

std::string preamble(const Model& model) {
  std::string text;
  for (const TypePtr& type : model.types) {
    text += type_declaration(*type);
  }
  for (std::size_t i = 0; i < model.constants.size(); ++i) {
    text +=
        fmt::format("const {} = {}\n", constant_name(i), model.constants[i].layers.at(Layer::Declaration));
  }
  for (std::size_t i = 0; i < model.symbols.size(); ++i) {
    text += fmt::format("symbolic {}: {}\n", symbol_name(i), model.symbols[i]->name);
  }
  for (const Routine& assumption : model.assumptions) {
    text += "assume " + CodePrinter(model, std::nullopt).expression(assumption.body) + "\n";
  }
  for (std::size_t i = 0; i < model.fault_budgets.size(); ++i) {
    text += fmt::format("fault fault{} = {}\n", i, model.fault_budgets[i].layers.at(Layer::Declaration));
  }
  for (const std::string& reason : model.allowed_cuts) {
    text += fmt::format("allow cut \"{}\"\n", reason);
  }
  return text;
}

void add_item(std::string& list, const std::string& item) {
  list += (list.empty() ? "" : ", ") + item;
}

/// The modules around the text of a component, and their instance.
std::string wrapped(const Component& component, std::size_t number, const std::string& text) {
  std::string inner_parameters;
  std::string inner_arguments;
  std::string outer_parameters;
  std::string outer_arguments;
  const bool is_embedded = component.wrapping == Wrapping::Embedded;
  for (std::size_t i = 0; i < component.parameters.size(); ++i) {
    const auto& [setting, offset] = component.parameters[i];
    const std::string name = parameter_name(i);
    const std::string declaration = fmt::format("{}: int = {}", name, setting.layers.at(Layer::Declaration));
    add_item(inner_parameters, declaration);
    if (offset) {
      add_item(outer_parameters, declaration);
      add_item(inner_arguments,
               fmt::format("{0}: {0}{1}", name, offset == 0 ? "" : fmt::format(" + {}", *offset)));
    }
    if (setting.layers.contains(Layer::Argument)) {
      add_item(is_embedded && !offset ? inner_arguments : outer_arguments,
               fmt::format("{}: {}", name, setting.layers.at(Layer::Argument)));
    }
  }
  std::string modules = fmt::format("module M{}({}) {{\n{}}}\n", number, inner_parameters, text);
  if (is_embedded) {
    modules +=
        fmt::format("module N{0}({1}) {{ embed M{0}({2}) }}\n", number, outer_parameters, inner_arguments);
  }
  return fmt::format("{0}component I{1} = {2}{1}({3})\n", modules, number, is_embedded ? "N" : "M",
                     outer_arguments);
}

std::string component_declaration(const Model& model, std::size_t number) {
  const Component& component = model.components[number];
  const std::string text =
      fmt::format("component C{}{} {{\n{}}}\n", number,
                  component.index ? "[l0: " + component.index->name + "]" : "", members(model, number));
  return component.wrapping == Wrapping::None ? text : wrapped(component, number, text);
}

/// One that is not chosen stands on each side of the one that is.
std::string variants(const Model& model) {
  std::map<Layer, std::string> lines;
  std::string others;
  for (const auto& [name, setting] : settings_of(model)) {
    for (const auto& [layer, value] : setting.layers) {
      lines[layer] += fmt::format(" {} = {};", name, value);
    }
    others += fmt::format(" {} = {};", name, setting.value() + 1);
  }
  for (const auto& [layer, total] : model.fault_total.layers) {
    lines[layer] += fmt::format(" faults {};", total);
  }
  return fmt::format(
      "variant base {{{1} }}\nvariant before extends base {{{3} }}\n"
      "variant {0} extends base {{{2} }}\nvariant after extends {0} {{{3} }}\n"
      "// Check it with --variant {0}, and on the command line:{4}\n",
      chosen_variant, lines[Layer::BaseVariant], lines[Layer::Variant], others, lines[Layer::CommandLine]);
}

}  // namespace

std::map<std::string, Setting> settings_of(const Model& model) {
  std::map<std::string, Setting> settings;
  for (std::size_t i = 0; i < model.constants.size(); ++i) {
    settings[constant_name(i)] = model.constants[i];
  }
  for (std::size_t i = 0; i < model.fault_budgets.size(); ++i) {
    settings[fault_name(i)] = model.fault_budgets[i];
  }
  for (std::size_t owner = 0; owner < model.components.size(); ++owner) {
    const std::vector<Parameter>& parameters = model.components[owner].parameters;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      settings[numbered("I", owner) + "." + parameter_name(i)] = parameters[i].setting;
    }
  }
  return settings;
}

std::map<std::string, std::int64_t> values_of(const Model& model) {
  std::map<std::string, std::int64_t> values;
  for (const auto& [name, setting] : settings_of(model)) {
    values[name] = setting.value();
  }
  for (std::size_t i = 0; i < model.fault_budgets.size(); ++i) {
    values[fault_name(i)] = model.budget_of(i);
  }
  return values;
}

std::string fault_name(std::size_t fault) {
  return numbered("fault", fault);
}

std::string parameter_name(std::size_t parameter) {
  return numbered("k", parameter);
}

std::string symbol_name(std::size_t symbol) {
  return numbered("s", symbol);
}

std::string constant_name(std::size_t constant) {
  return numbered("c", constant);
}

std::string print(const Model& model) {
  std::string text = preamble(model) + members(model, std::nullopt);
  for (std::size_t i = 0; i < model.components.size(); ++i) {
    text += component_declaration(model, i);
  }
  if (!model.init.body.children.empty()) {
    text += "init " + CodePrinter(model, std::nullopt).block(model.init.body, "") + "\n";
  }
  for (const Property& property : model.properties) {
    text += property_declaration(model, property) + "\n";
  }
  // These are compared in a run of their own.
  return text + "waive comes_to_rest\nwaive no_timelock\n" + variants(model);
}

}  // namespace harness
