#include "tests/differential/harness/tree/code_printer.h"

#include <fmt/core.h>

#include <map>
#include <stdexcept>

namespace harness {
namespace {

struct Infix {
  const char* text;
  Precedence own;
  Precedence left;
  Precedence right;
};

const Infix* find_infix(Op op) {
  using enum Precedence;
  static const std::map<Op, Infix> operators = {
      {Op::Implies, {"implies", Implies, Or, Implies}},
      {Op::Or, {"||", Or, Or, And}},
      {Op::And, {"&&", And, And, Comparison}},
      {Op::Equal, {"==", Comparison, Sum, Sum}},
      {Op::NotEqual, {"!=", Comparison, Sum, Sum}},
      {Op::Less, {"<", Comparison, Sum, Sum}},
      {Op::LessEqual, {"<=", Comparison, Sum, Sum}},
      {Op::Greater, {">", Comparison, Sum, Sum}},
      {Op::GreaterEqual, {">=", Comparison, Sum, Sum}},
      {Op::In, {"in", Comparison, Sum, Sum}},
      {Op::Add, {"+", Sum, Sum, Product}},
      {Op::Subtract, {"-", Sum, Sum, Product}},
      {Op::Multiply, {"*", Product, Product, Unary}},
      {Op::Divide, {"/", Product, Product, Unary}},
      {Op::Remainder, {"%", Product, Product, Unary}},
  };
  const auto found = operators.find(op);
  return found == operators.end() ? nullptr : &found->second;
}

std::string literal(const Node& node) {
  if (!node.text.empty()) {
    return node.text;
  }
  if (node.type->kind == Kind::Bool) {
    return node.number != 0 ? "true" : "false";
  }
  return node.type->kind == Kind::Enum ? member_name(*node.type, node.number) : std::to_string(node.number);
}

}  // namespace

std::string numbered(const std::string& prefix, std::size_t number) {
  return prefix + std::to_string(number);
}

std::string component_path(const Model& model, std::size_t component) {
  const bool is_wrapped = model.components[component].wrapping != Wrapping::None;
  return (is_wrapped ? numbered("I", component) + "." : "") + numbered("C", component);
}

std::string member_name(const Type& enumeration, std::int64_t member) {
  return enumeration.name + static_cast<char>('a' + member);
}

std::string CodePrinter::expression(const Node& node, Precedence least) const {
  const auto enclose = [&](Precedence own, const std::string& text) {
    return own < least ? "(" + text + ")" : text;
  };
  const std::vector<Node>& parts = node.children;
  if (const Infix* infix = find_infix(node.op)) {
    return enclose(infix->own, fmt::format("{} {} {}", expression(parts[0], infix->left), infix->text,
                                           expression(parts[1], infix->right)));
  }
  switch (node.op) {
    case Op::Check:
    case Op::Some:
    case Op::Unwrap:
    case Op::Fill:
    case Op::Read:
      return expression(parts[0], least);
    case Op::Literal:
      return enclose(node.number < 0 ? Precedence::Unary : Precedence::Postfix, literal(node));
    case Op::Not:
      return enclose(Precedence::Unary, "!" + operand(node, 0));
    case Op::Negate:
      return enclose(Precedence::Unary, "-" + operand(node, 0));
    case Op::Conditional:
      return enclose(Precedence::Conditional,
                     fmt::format("{} ? {} : {}", expression(parts[0], Precedence::Implies),
                                 expression(parts[1]), expression(parts[2])));
    default:
      return primary(node);
  }
}

std::string CodePrinter::operand(const Node& node, std::size_t child) const {
  return expression(node.children[child], Precedence::Postfix);
}

std::string CodePrinter::list(std::span<const Node> nodes) const {
  std::string text;
  for (const Node& node : nodes) {
    text += (text.empty() ? "" : ", ") + expression(node);
  }
  return text;
}

std::string CodePrinter::primary(const Node& node) const {
  const std::span<const Node> parts = node.children;
  switch (node.op) {
    case Op::Symbol:
      return numbered("s", node.index());
    case Op::Default:
      return "none";
    case Op::Record:
      return record(node);
    case Op::SetOf:
      return "{" + list(parts) + "}";
    case Op::List:
      return "[" + list(parts) + "]";
    case Op::Variable:
    case Op::Local:
      return place(node);
    case Op::Field:
      return operand(node, 0) + numbered(".m", node.index());
    case Op::Min:
      return "min(" + list(parts) + ")";
    case Op::Max:
      return "max(" + list(parts) + ")";
    case Op::Length:
      return operand(node, 0) + ".len";
    case Op::First:
      return operand(node, 0) + ".first";
    case Op::Stopped:
      return operand(node, 0) + ".stopped";
    case Op::Running:
      return operand(node, 0) + ".running";
    case Op::Expired:
      return operand(node, 0) + ".expired";
    case Op::Old:
      return "old(" + list(parts) + ")";
    case Op::Call: {
      const bool passes_index = model_.index_of(model_.functions[node.index()].code.component) != nullptr;
      return numbered("f", node.index()) + "(" + list(parts.subspan(passes_index ? 1 : 0)) + ")";
    }
    case Op::Fresh:
      return "fresh(" + node.type->name + ")";
    case Op::WholeType:
      return node.type->key->name;
    case Op::Between:
      return expression(parts[0], Precedence::Sum) + ".." + expression(parts[1], Precedence::Sum);
    case Op::All:
      return quantifier(node, "all");
    case Op::Any:
      return quantifier(node, "any");
    case Op::Count:
      return quantifier(node, "count");
    case Op::Sum:
      return quantifier(node, "sum");
    default:
      throw std::logic_error("not an expression");
  }
}

std::string CodePrinter::place(const Node& node) const {
  std::string text = numbered(node.op == Op::Local ? "l" : "v", node.index());
  std::span<const Node> selectors = node.children;
  const auto owner = node.op == Op::Variable ? model_.variables[node.index()].component : std::nullopt;
  if (owner) {
    std::string instance;
    if (model_.index_of(owner)) {
      instance = "[" + expression(selectors.front()) + "]";
      selectors = selectors.subspan(1);
    }
    const bool is_own = owner == component_ && (instance.empty() || instance == "[l0]");
    const std::string path = owner == component_ ? numbered("C", *owner) : component_path(model_, *owner);
    text = is_own ? text : path + instance + "." + text;
  }
  for (const Node& selector : selectors) {
    text +=
        selector.op == Op::FieldName ? numbered(".m", selector.index()) : "[" + expression(selector) + "]";
  }
  return text;
}

std::string CodePrinter::record(const Node& node) const {
  std::string fields;
  for (std::size_t i = 0; i < node.children.size(); ++i) {
    if (node.children[i].op != Op::Default) {
      fields += fmt::format("{}m{}: {}", fields.empty() ? "" : ", ", i, expression(node.children[i]));
    }
  }
  return node.type->name + "(" + fields + ")";
}

std::string CodePrinter::binder(const Node& node) const {
  return numbered("l", node.index()) + " in " + expression(node.children[0]);
}

std::string CodePrinter::quantifier(const Node& node, const std::string& word) const {
  std::string binders = binder(node);
  const Node* body = &node.children[1];
  while (body->op == node.op) {
    binders += ", " + binder(*body);
    body = &body->children[1];
  }
  return fmt::format("{}({}: {})", word, binders, expression(*body));
}

std::string CodePrinter::block(const Node& node, const std::string& indent) const {
  const std::string inner = indent + "  ";
  std::string text = "{\n";
  for (const Node& child : node.children) {
    text += inner + statement(child, inner) + "\n";
  }
  return text + indent + "}";
}

std::string CodePrinter::statement(const Node& node, const std::string& indent) const {
  const std::vector<Node>& parts = node.children;
  const auto part = [&](std::size_t child) { return expression(parts[child]); };
  switch (node.op) {
    case Op::Let:
      return fmt::format("let {} = {}", part(0), part(1));
    case Op::Var:
      return fmt::format("var {}: {} = {}", part(0), parts[0].type->name, part(1));
    case Op::Assign:
      return fmt::format("{} = {}", part(0), part(1));
    case Op::Update: {
      const Node& sum = parts[1].children[0];
      return fmt::format("{} {}= {}", part(0), sum.op == Op::Add ? "+" : "-", expression(sum.children[1]));
    }
    case Op::Insert:
      return fmt::format("{}.add({})", part(0), part(1));
    case Op::Remove:
      return fmt::format("{}.remove({})", part(0), part(1));
    case Op::Push:
      return fmt::format("{}.push({})", part(0), part(1));
    case Op::Pop:
      return part(0) + ".pop()";
    case Op::Clear:
      return part(0) + ".clear()";
    case Op::If:
    case Op::Either:
      return branches(node, indent);
    case Op::For:
      return fmt::format("for {} {}", binder(node), block(parts[1], indent));
    case Op::Choose:
    case Op::FairChoose: {
      const std::string filter = expression(parts[1].children[0]);
      return (node.op == Op::Choose ? "choose " : "fair choose ") + binder(node) +
             (filter == "true" ? "" : " where " + filter);
    }
    case Op::Return:
      return parts.empty() ? "return;" : "return " + part(0);
    case Op::Require:
      return "require " + part(0);
    case Op::Assert:
      return "assert " + part(0);
    case Op::Yield:
      return "yield";
    case Op::Await:
      return "await " + expression(parts[1].children[0]);
    case Op::Inject:
      return numbered("inject fault", node.index());
    case Op::Restart:
      return "restart";
    case Op::Note:
      return note(node);
    case Op::Bound:
      return fmt::format("bound \"{}\"", node.text);
    case Op::Start:
      if (parts.size() == 2) {
        return fmt::format("{}.start({})", part(0), part(1));
      }
      return fmt::format("{}.start({}..{})", part(0), expression(parts[1], Precedence::Sum),
                         expression(parts[2], Precedence::Sum));
    case Op::Stop:
      return part(0) + ".stop()";
    case Op::Sleep:
      return "sleep " + expression(parts[0].children[0]);
    default:
      return expression(node);
  }
}

std::string CodePrinter::branches(const Node& node, const std::string& indent) const {
  if (node.op == Op::Either) {
    std::string text;
    for (const Node& branch : node.children) {
      text += (text.empty() ? "either " : " or ") + block(branch, indent);
    }
    return text;
  }
  std::string text = fmt::format("if {} {}", expression(node.children[0]), block(node.children[1], indent));
  const Node& otherwise = node.children[2];
  if (otherwise.children.size() == 1 && otherwise.children[0].op == Op::If) {
    return text + " else " + branches(otherwise.children[0], indent);
  }
  return otherwise.children.empty() ? text : text + " else " + block(otherwise, indent);
}

std::string CodePrinter::note(const Node& node) const {
  std::string text = "note \"sees";
  for (const Node& hole : node.children) {
    text += " {" + expression(hole) + "}";
  }
  return text + "\"";
}

}  // namespace harness
