#include "tests/harness/tree/printer.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "tests/harness/tree/code_printer.h"

namespace harness {
namespace {

std::string type_declaration(const Type& type) {
  if (type.kind == Kind::Symmetric) {
    return fmt::format("symmetric {}[{}]\n", type.name, type.hi);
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
  return fmt::format("{}{}{}action {}{}{} {}", action.is_urgent ? "urgent " : "",
                     action.is_strong ? "strong " : "", action.is_optional ? "optional " : "", action.name,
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
  return component ? numbered("C", *component) + "." + action : action;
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
    text += fmt::format("const {} = {}\n", constant_name(i), model.constants[i]);
  }
  for (std::size_t i = 0; i < model.symbols.size(); ++i) {
    text += fmt::format("symbolic {}: {}\n", symbol_name(i), model.symbols[i]->name);
  }
  for (const Routine& assumption : model.assumptions) {
    text += "assume " + CodePrinter(model, std::nullopt).expression(assumption.body) + "\n";
  }
  for (std::size_t i = 0; i < model.fault_budgets.size(); ++i) {
    text += fmt::format("fault fault{} = {}\n", i, model.fault_budgets[i]);
  }
  for (const std::string& reason : model.allowed_cuts) {
    text += fmt::format("allow cut \"{}\"\n", reason);
  }
  return text;
}

}  // namespace

std::string symbol_name(std::size_t symbol) {
  return numbered("s", symbol);
}

std::string constant_name(std::size_t constant) {
  return numbered("c", constant);
}

std::string print(const Model& model) {
  std::string text = preamble(model) + members(model, std::nullopt);
  for (std::size_t i = 0; i < model.components.size(); ++i) {
    const TypePtr& index = model.components[i].index;
    text += fmt::format("component C{}{} {{\n{}}}\n", i, index ? "[l0: " + index->name + "]" : "",
                        members(model, i));
  }
  if (!model.init.body.children.empty()) {
    text += "init " + CodePrinter(model, std::nullopt).block(model.init.body, "") + "\n";
  }
  for (const Property& property : model.properties) {
    text += property_declaration(model, property) + "\n";
  }
  // These are compared in a run of their own.
  return text + "waive comes_to_rest\nwaive no_timelock\n";
}

}  // namespace harness
