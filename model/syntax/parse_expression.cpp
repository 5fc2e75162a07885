#include <algorithm>
#include <charconv>
#include <list>

#include "model/base/limits.h"
#include "model/syntax/parser.h"

namespace trawl::syntax {
namespace {

/// How tightly each binary operator binds.
enum Level : std::uint8_t {
  NoOperator,
  Implication,
  Disjunction,
  Conjunction,
  Comparison,
  Interval,
  Sum,
  Product
};

void adopt(Expr& parent, Expr child) {
  parent.height = std::max(parent.height, child.height + 1);
  if (parent.height > model::limits::nesting) {
    fail_too_deep(child.span);
  }
  parent.operands.push_back(std::move(child));
}

template <typename... Operands>
Expr make_node(const Tokens& tokens, ExprKind kind, Span first, Operands&&... operands) {
  Expr node{.kind = kind, .span = tokens.since(first)};
  (adopt(node, std::forward<Operands>(operands)), ...);
  return node;
}

Name take_operator(Tokens& tokens) {
  const Token& token = tokens.next();
  return {std::string(token.text), token.span};
}

Expr parse_number(Tokens& tokens, Span first, std::string digits) {
  const Token& token = tokens.next();
  std::ranges::remove_copy(token.text, std::back_inserter(digits), '_');
  Expr number = make_node(tokens, ExprKind::Number, first);
  const auto [end, problem] = std::from_chars(digits.data(), digits.data() + digits.size(), number.number);
  if (problem != std::errc()) {
    throw SyntaxError{{token.span, "this number does not fit in 64 bits", ""}};
  }
  if (end != digits.data() + digits.size()) {
    throw SyntaxError{{token.span, "this is not a number", "numbers are decimal, and have no unit"}};
  }
  return number;
}

Expr parse_items(Tokens& tokens, ExprKind kind, std::string_view closer) {
  Expr list{.kind = kind, .span = tokens.next().span};
  while (tokens.list_continues(closer, list.operands.empty())) {
    adopt(list, parse_expression(tokens));
  }
  list.span = tokens.since(list.span);
  return list;
}

void parse_binder(Tokens& tokens, Expr& owner) {
  owner.labels.push_back(tokens.expect_name("a name"));
  tokens.expect("in");
  adopt(owner, parse_domain(tokens));
}

/// Whether the brackets that open `ahead` start with `name in` and have `marker` at their own level.
bool binds_before(const Tokens& tokens, std::size_t ahead, std::string_view marker) {
  if (!tokens.at_word(ahead + 1) || !tokens.at("in", ahead + 2)) {
    return false;
  }
  const std::size_t end = tokens.past_brackets(ahead);
  for (std::size_t at = ahead + 3; at < end && !tokens.at("?", at);) {
    if (tokens.at(marker, at)) {
      return true;
    }
    const bool opens = tokens.at("(", at) || tokens.at("[", at) || tokens.at("{", at);
    at = opens ? tokens.past_brackets(at) : at + 1;
  }
  return false;
}

Expr parse_set_filter(Tokens& tokens) {
  Expr filter{.kind = ExprKind::SetFilter, .span = tokens.next().span};
  parse_binder(tokens, filter);
  tokens.expect("where");
  adopt(filter, parse_expression(tokens));
  tokens.expect("}");
  filter.span = tokens.since(filter.span);
  return filter;
}

Expr parse_quantifier(Tokens& tokens) {
  Expr quantifier{.kind = ExprKind::Quantifier, .name = take_operator(tokens)};
  tokens.expect("(");
  // Each binder is a loop inside the one before it.
  std::list<Tokens::Nested> loops;
  while (tokens.list_continues(":", quantifier.labels.empty())) {
    loops.emplace_back(tokens);
    parse_binder(tokens, quantifier);
  }
  tokens.mark_last(TokenRole::Body);
  adopt(quantifier, parse_expression(tokens));
  tokens.accept(",");
  tokens.expect(")");
  quantifier.span = tokens.since(quantifier.name.span);
  return quantifier;
}

Expr parse_name(Tokens& tokens, std::string_view what) {
  Name name = tokens.expect_name(what);
  return {.kind = ExprKind::Name, .span = name.span, .name = std::move(name)};
}

Expr parse_member(Tokens& tokens, Expr owner) {
  Name name = tokens.expect_name("the name of a field");
  const Span first = owner.span;
  Expr member = make_node(tokens, ExprKind::Member, first, std::move(owner));
  member.name = std::move(name);
  return member;
}

Expr parse_primary(Tokens& tokens) {
  const Token& first = tokens.peek();
  if (first.kind == TokenKind::Number) {
    return parse_number(tokens, first.span, "");
  }
  if (tokens.accept("true") || tokens.accept("false")) {
    return {.kind = ExprKind::Boolean, .span = first.span, .number = first.text == "true" ? 1 : 0};
  }
  if (tokens.accept("none")) {
    return {.kind = ExprKind::None, .span = first.span};
  }
  if (tokens.at("(") || tokens.at("{") || tokens.at("[")) {
    tokens.mark(TokenRole::Operand);
  }
  if (tokens.accept("(")) {
    Expr inner = parse_expression(tokens);
    tokens.expect(")");
    inner.span = tokens.since(first.span);
    return inner;
  }
  if (tokens.at("{")) {
    return binds_before(tokens, 0, "where") ? parse_set_filter(tokens)
                                            : parse_items(tokens, ExprKind::SetLiteral, "}");
  }
  if (tokens.at("[")) {
    return parse_items(tokens, ExprKind::List, "]");
  }
  const bool may_quantify = tokens.at("all") || tokens.at("any") || tokens.at("count") || tokens.at("sum");
  if (may_quantify && tokens.at("(", 1) && binds_before(tokens, 1, ":")) {
    return parse_quantifier(tokens);
  }
  return parse_name(tokens, "an expression");
}

/// `try` is a keyword only before a call on its own line; otherwise it is a name that ends an expression.
bool at_try(const Tokens& tokens) {
  if (!tokens.at("try") || !tokens.at_word(1) || tokens.peek().span.line() != tokens.peek(1).span.line()) {
    return false;
  }
  const std::string_view word = tokens.peek(1).text;
  if (word == "in" || word == "implies" || word == "leadsto" || word == "where" || is_reserved(word)) {
    return false;
  }
  std::size_t ahead = 2;
  while (tokens.at(".", ahead) || tokens.at("[", ahead)) {
    ahead = tokens.at(".", ahead) ? ahead + 2 : tokens.past_brackets(ahead);
  }
  return tokens.at("(", ahead);
}

Expr parse_unary(Tokens& tokens) {
  const Tokens::Nested nested(tokens);
  const Span first = tokens.peek().span;
  if (tokens.at("!") || tokens.at("-")) {
    tokens.mark(TokenRole::Prefix);
  }
  if (tokens.at("-") && tokens.peek(1).kind == TokenKind::Number) {
    tokens.next();
    return parse_number(tokens, first, "-");
  }
  const bool tries = at_try(tokens);
  if (!tries && !tokens.at("!") && !tokens.at("-")) {
    return parse_postfix(tokens);
  }
  Name name = take_operator(tokens);
  Expr operand = parse_unary(tokens);
  Expr unary = make_node(tokens, tries ? ExprKind::Try : ExprKind::Unary, first, std::move(operand));
  unary.name = std::move(name);
  return unary;
}

Level operator_level(const Tokens& tokens) {
  const std::string_view text = tokens.peek().text;
  if (text == "*" || text == "/" || text == "%") {
    return Product;
  }
  if (text == "+" || text == "-") {
    return Sum;
  }
  if (text == "..") {
    return Interval;
  }
  const bool compares =
      text == "==" || text == "!=" || text == "<" || text == "<=" || text == ">" || text == ">=";
  if (compares || tokens.at_keyword("in")) {
    return Comparison;
  }
  if (text == "&&") {
    return Conjunction;
  }
  if (text == "||") {
    return Disjunction;
  }
  return tokens.at_keyword("implies") ? Implication : NoOperator;
}

Expr parse_binary(Tokens& tokens, int loosest) {
  Expr left = parse_unary(tokens);
  for (Level level = operator_level(tokens); level >= loosest; level = operator_level(tokens)) {
    const Tokens::Nested nested(tokens);
    Name name = take_operator(tokens);
    Expr right = parse_binary(tokens, level == Implication ? level : level + 1);
    const Span first = left.span;
    const ExprKind kind = level == Interval ? ExprKind::Range : ExprKind::Binary;
    left = make_node(tokens, kind, first, std::move(left), std::move(right));
    left.name = std::move(name);
  }
  return left;
}

bool at_container_type(const Tokens& tokens) {
  if (!(tokens.at("set") || tokens.at("queue") || tokens.at("bag")) || !tokens.at("[", 1)) {
    return false;
  }
  // Otherwise it is a table of that name, at the start of a range.
  const std::size_t after = tokens.past_brackets(1);
  return !tokens.at("..", after) && !tokens.at("+", after) && !tokens.at("-", after);
}

Expr parse_container_type(Tokens& tokens) {
  const Token& word = tokens.next();
  tokens.expect("[");
  Expr type{.kind = ExprKind::SetType};
  adopt(type, parse_type(tokens));
  if (word.text != "set") {
    type.kind = word.text == "queue" ? ExprKind::QueueType : ExprKind::BagType;
    tokens.expect(",");
    adopt(type, parse_expression(tokens));
  }
  tokens.accept(",");
  tokens.expect("]");
  type.span = tokens.since(word.span);
  return type;
}

Expr parse_plain_type(Tokens& tokens) {
  const Tokens::Nested nested(tokens);
  const Token& first = tokens.peek();
  if (tokens.accept("?")) {
    tokens.mark_last(TokenRole::Prefix);
    Expr element = parse_plain_type(tokens);
    return make_node(tokens, ExprKind::OptionalType, first.span, std::move(element));
  }
  if (tokens.accept("[")) {
    tokens.mark_last(TokenRole::Operand);
    Expr key = parse_type(tokens);
    tokens.expect("]");
    tokens.mark_last(TokenRole::Prefix);
    Expr element = parse_plain_type(tokens);
    return make_node(tokens, ExprKind::ArrayType, first.span, std::move(key), std::move(element));
  }
  if (at_container_type(tokens)) {
    return parse_container_type(tokens);
  }
  if (!tokens.at_word() && first.kind != TokenKind::Number && !tokens.at("-") && !tokens.at("(")) {
    tokens.fail_expected("a type");
  }
  return parse_domain(tokens);
}

}  // namespace

Expr parse_expression(Tokens& tokens) {
  Expr condition = parse_binary(tokens, Implication);
  if (!tokens.accept("?")) {
    return condition;
  }
  const Tokens::Nested nested(tokens);
  Expr if_true = parse_expression(tokens);
  tokens.expect(":");
  tokens.mark_last(TokenRole::Otherwise);
  Expr if_false = parse_expression(tokens);
  const Span first = condition.span;
  return make_node(tokens, ExprKind::Conditional, first, std::move(condition), std::move(if_true),
                   std::move(if_false));
}

Expr parse_domain(Tokens& tokens) {
  return parse_binary(tokens, Interval);
}

Expr parse_postfix(Tokens& tokens) {
  Expr result = parse_primary(tokens);
  while (true) {
    const Span first = result.span;
    if (tokens.accept(".")) {
      result = parse_member(tokens, std::move(result));
    } else if (tokens.accept("[")) {
      Expr index = parse_expression(tokens);
      tokens.expect("]");
      result = make_node(tokens, ExprKind::Index, first, std::move(result), std::move(index));
    } else if (tokens.at("(")) {
      result = parse_call(tokens, std::move(result), parse_expression);
    } else {
      return result;
    }
  }
}

Expr parse_path(Tokens& tokens) {
  Expr path = parse_name(tokens, "a name");
  while (tokens.accept(".")) {
    path = parse_member(tokens, std::move(path));
  }
  return path;
}

Expr parse_call(Tokens& tokens, Expr callee, Expr (*parse_argument)(Tokens&)) {
  Expr call{.kind = ExprKind::Call, .span = callee.span};
  adopt(call, std::move(callee));
  tokens.expect("(");
  while (tokens.list_continues(")", call.labels.empty())) {
    Name& label = call.labels.emplace_back();
    if (tokens.at_word() && tokens.at(":", 1)) {
      label = tokens.expect_name("a name");
      tokens.next();
    }
    adopt(call, parse_argument(tokens));
  }
  call.span = tokens.since(call.span);
  return call;
}

Expr parse_type(Tokens& tokens) {
  Expr type = parse_plain_type(tokens);
  if (!tokens.at_keyword("or") || !tokens.at_word(1)) {
    return type;
  }
  tokens.next();
  Expr error = parse_path(tokens);
  const Span first = type.span;
  return make_node(tokens, ExprKind::FallibleType, first, std::move(type), std::move(error));
}

Expr parse_type_or_value(Tokens& tokens) {
  const bool at_array_type =
      tokens.at("[") && !tokens.at(",", tokens.past_brackets(0)) && !tokens.at(")", tokens.past_brackets(0));
  if (tokens.at("?") || at_array_type || at_container_type(tokens)) {
    return parse_type(tokens);
  }
  return parse_expression(tokens);
}

}  // namespace trawl::syntax
