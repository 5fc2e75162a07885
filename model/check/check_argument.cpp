// The arguments of a call. One for a `var` parameter is copied in after all are evaluated, and copied back
// when the function returns. Whatever could tell that from passing a pointer is refused.
#include <fmt/format.h>

#include <algorithm>

#include "model/check/body_checker.h"
#include "model/check/conversions.h"
#include "model/check/indexer.h"
#include "model/types/nodes.h"

namespace trawl::check {
namespace {

using typed::ExprKind;

bool is_fixed(const typed::Expr& value) {
  return value.kind == ExprKind::Constant || (value.kind == ExprKind::Local && !value.local->is_mutable);
}

/// The fields and cells that lead to a place, outermost first. A cell that is not constant has no number.
std::vector<std::optional<std::int64_t>> steps_to(const typed::Expr& place) {
  if (!typed::is_selector(place)) {
    return {};
  }
  std::vector<std::optional<std::int64_t>> steps = steps_to(*place.operands.front());
  if (place.kind == ExprKind::Field) {
    steps.emplace_back(place.value);
  } else if (place.kind == ExprKind::Index) {
    const typed::Expr& key = *place.operands.back();
    const typed::Expr& plain = key.kind == ExprKind::Narrow ? *key.operands.front() : key;
    steps.push_back(plain.kind == ExprKind::Constant ? std::optional(plain.value) : std::nullopt);
  }
  return steps;
}

bool may_overlap(const typed::Expr& left, const typed::Expr& right) {
  const typed::Expr& left_root = typed::root_of(left);
  const typed::Expr& right_root = typed::root_of(right);
  if (left_root.local != right_root.local || left_root.variable != right_root.variable) {
    return false;
  }
  const auto left_steps = steps_to(left);
  const auto right_steps = steps_to(right);
  const auto [left_end, right_end] = std::ranges::mismatch(
      left_steps, right_steps, [](const auto& a, const auto& b) { return !a || !b || a == b; });
  return left_end == left_steps.end() || right_end == right_steps.end();
}

/// Finds whether code can read, change or reset a variable, however indirectly.
class VariableSearch {
 public:
  explicit VariableSearch(const typed::Variable& variable) : variable_(variable) {}

  bool is_used_by(const typed::Function& function) {
    if (visited_.insert(&function).second) {
      for (const typed::Stmt& statement : function.body) {
        visit(statement);
      }
    }
    return is_found_;
  }

 private:
  void visit(const typed::Stmt& statement) {
    is_found_ = is_found_ || statement.kind == typed::StmtKind::Restart;
    visit_children(statement);
  }

  void visit(const typed::Expr& expr) {
    is_found_ = is_found_ || expr.variable == &variable_;
    visit_children(expr);
    if (expr.function != nullptr) {
      is_used_by(*expr.function);
    }
  }

  template <typename Node>
  void visit_children(const Node& node) {
    typed::for_each_child(
        node, [&](const typed::Stmt& child) { visit(child); },
        [&](const typed::Expr& child) { visit(child); });
  }

  const typed::Variable& variable_;
  std::set<const typed::Function*> visited_;
  bool is_found_ = false;
};

void require_unshared(const typed::Expr& place, const typed::Function& callee) {
  const typed::Variable* variable = typed::root_of(place).variable;
  if (variable == nullptr) {
    return;
  }
  const std::string hint = "pass a 'var' local, and store it afterwards";
  if (callee.effects.yields) {
    reject(place.span,
           fmt::format("'{}' yields, so it cannot take the state for a 'var' parameter", callee.name), hint);
  }
  if (VariableSearch(*variable).is_used_by(callee)) {
    reject(place.span,
           fmt::format("'{}' can reach '{}' by itself, so it cannot also take it for a 'var' parameter",
                       callee.name, variable->layout.name),
           hint);
  }
}

}  // namespace

ExprPtr BodyChecker::call_function(const Meaning& callee, const syntax::Expr& text) try {
  const std::vector<syntax::Parameter>& written = callee.routine->declaration->parameters;
  std::vector<ParameterShape> shapes;
  shapes.reserve(written.size());
  for (const syntax::Parameter& parameter : written) {
    shapes.push_back({parameter.name.text, parameter.default_value.has_value()});
  }
  const std::vector<std::size_t> positions = match_arguments(text, shapes, callee.routine->function->name);
  Routine& routine =
      callee.routine->is_generic ? specialise(*callee.routine, text, positions) : *callee.routine;
  const std::vector<const typed::Local*>& parameters = routine.function->parameters;
  typed::Expr call{.kind = ExprKind::Call, .span = text.span};
  const auto pass = [&](std::size_t position, ExprPtr argument) {
    call.positions.push_back(position);
    call.operands.push_back(std::move(argument));
  };
  const std::size_t first = callee.value ? 1 : 0;
  if (callee.value) {
    require_not_constant(text.operands.front().span, "belongs to an instance");
    pass(0, callee.value);
  }
  for (std::size_t argument = 0; argument < positions.size(); ++argument) {
    const syntax::Parameter& parameter = written[positions[argument]];
    if (routine.bindings.contains(&parameter)) {
      continue;
    }
    const auto bound_before =
        std::distance(routine.bindings.begin(), routine.bindings.lower_bound(&parameter));
    const std::size_t position = first + positions[argument] - static_cast<std::size_t>(bound_before);
    resolver_.indexer().use_local(text.labels[argument].span, parameter.name, *parameters[position]);
    const syntax::Expr& given = text.operands[argument + 1];
    const Type* type = parameters[position]->type;
    pass(position, parameter.is_changeable ? operand(given, type) : value_as(given, type));
  }
  for (std::size_t position = first; position < parameters.size(); ++position) {
    if (std::ranges::find(call.positions, position) == call.positions.end()) {
      pass(position, routine.defaults[position]);
    }
  }
  return std::ranges::any_of(parameters, &typed::Local::is_mutable) ? call_changing(routine, std::move(call))
                                                                    : finish_call(routine, std::move(call));
} catch (CheckError& error) {
  if (error.argument.span.source == nullptr) {
    error.argument = callee.argument;
  }
  throw;
}

ExprPtr BodyChecker::call_changing(Routine& routine, typed::Expr call) {
  const Span span = call.span;
  if (!pure_user_.empty()) {
    reject(span, fmt::format("{} cannot call '{}', which can change an argument", pure_user_,
                             routine.function->name));
  }
  typed::Block statements;
  typed::Block copies_in;
  typed::Block copies_out;
  std::vector<ExprPtr> places;
  const bool has_order = std::ranges::any_of(call.operands, &typed::Expr::is_impure);
  for (std::size_t operand = 0; operand < call.operands.size(); ++operand) {
    ExprPtr& argument = call.operands[operand];
    const typed::Local& parameter = *routine.function->parameters[call.positions[operand]];
    if (!parameter.is_mutable) {
      argument = has_order && !is_fixed(*argument) ? hold(argument, statements) : argument;
      continue;
    }
    do_store(*argument);
    for (const ExprPtr& other : places) {
      if (may_overlap(*other, *argument)) {
        reject(argument->span,
               fmt::format("this may overlap '{}', and the call can change both", other->span.excerpt()),
               "pass a copy in a 'var' local for one of them");
      }
    }
    places.push_back(argument);
    const ExprPtr place = pinned(argument, statements);
    const ExprPtr copy =
        typed::make_local(new_local({place->span.excerpt(), parameter.type, true}), place->span);
    copies_in.push_back(typed::make_let(copy->local, convert(types_, place, parameter.type)));
    copies_out.push_back(typed::make_assign(place, convert(types_, copy, place->type)));
    if (const typed::Local* lent = typed::root_of(*place).local) {
      resolver_.model().lent_locals.insert(lent);
    }
    argument = copy;
  }
  std::ranges::move(copies_in, std::back_inserter(statements));
  const ExprPtr called = finish_call(routine, std::move(call));
  for (const ExprPtr& place : places) {
    require_unshared(*place, *routine.function);
  }
  ExprPtr result;
  if (called->type == nullptr) {
    statements.push_back(typed::make_evaluate(called));
  } else {
    result = hold(called, statements);
  }
  std::ranges::move(copies_out, std::back_inserter(statements));
  return typed::make_sequence(std::move(statements), result, span, true);
}

ExprPtr BodyChecker::pinned(const ExprPtr& place, typed::Block& out) {
  if (!typed::is_selector(*place)) {
    return place;
  }
  typed::Expr part = *place;
  part.is_impure = false;
  part.operands.front() = pinned(part.operands.front(), out);
  if (part.kind == ExprKind::Index && !is_fixed(*part.operands.back())) {
    part.operands.back() = hold(part.operands.back(), out);
  }
  return typed::make(std::move(part));
}

}  // namespace trawl::check
