// `try`, `else` after a value or a call, and `match`, each spelled out in plainer statements.
#include <fmt/format.h>

#include "model/check/body_checker.h"
#include "model/check/conversions.h"
#include "model/check/indexer.h"
#include "model/types/nodes.h"

namespace trawl::check {

using typed::Block;

namespace {

/// The optional error in what a call gave.
ExprPtr error_in(const ExprPtr& outcome, Span span) {
  const Type& type = *outcome->type;
  if (type.form == TypeForm::Fallible) {
    return typed::make_field(outcome, 0, span);
  }
  if (type.kind != TypeKind::Optional || type.element->tag() == nullptr) {
    reject_type(*outcome, "a call that can fail", "such a function returns 'T or Error', or '?Error'");
  }
  return outcome;
}

}  // namespace

ExprPtr BodyChecker::hold(const ExprPtr& value, Block& out) {
  const typed::Local* local = new_local({.name = value->span.excerpt(), .type = value->type});
  out.push_back(typed::make_let(local, value));
  return typed::make_local(local, value->span);
}

ExprPtr BodyChecker::try_expression(const syntax::Expr& text) {
  if (!pure_user_.empty()) {
    reject(text.span, fmt::format("{} cannot use 'try'", pure_user_));
  }
  return leave_on_error(operand(text.operands.front()), text.span);
}

ExprPtr BodyChecker::leave_on_error(const ExprPtr& call, Span span) {
  Block statements;
  const ExprPtr outcome = hold(call, statements);
  const bool has_value = outcome->type->form == TypeForm::Fallible;
  const ExprPtr error = error_in(outcome, span);
  typed::Stmt leave{.kind = typed::StmtKind::Return, .span = span};
  if (in_init_) {
    // Leaving `init` early would give a half-built initial state, of which properties might hold by accident.
    leave = {.kind = typed::StmtKind::Assert,
             .span = span,
             .operands = {typed::make_constant(types_.boolean(), span, 0)},
             .texts = {"this call gave an error, so 'init' cannot finish"}};
  } else if (function_ != nullptr && function_->result != nullptr) {
    leave.operands = {convert_error(types_, typed::make_unwrap(error), function_->result)};
    if (!leave.operands.front()) {
      reject(span,
             fmt::format("'try' cannot return {} from a function that returns {}", error->type->element->name,
                         function_->result->name),
             "handle the error here, with 'let … else'");
    }
  }
  statements.push_back(typed::make_if(typed::make_is_present(types_, error), {leave}));
  const ExprPtr value = has_value ? typed::make_field(outcome, 1, span) : nullptr;
  return typed::make_sequence(std::move(statements), value, span, true);
}

ExprPtr BodyChecker::returned(const syntax::Expr& text) {
  const Type* result = function_->result;
  if (text.kind == syntax::ExprKind::Conditional) {
    const Node node(*this, text.span);
    return typed::make(typed::ExprKind::Choice, result, text.span,
                       {condition(text.operands[0]), returned(text.operands[1]), returned(text.operands[2])});
  }
  const ExprPtr value = operand(text, result);
  const Type* type = value->type;
  const auto can_pass_on = [&](const Type* error) {
    return type != result && error->tag() != nullptr &&
           convert_error(types_, typed::make_default(error, {}), result);
  };
  // Another call's outcome is passed on whole: its error as an error, and its success as a success.
  if (type->form == TypeForm::Fallible && result->form == TypeForm::Fallible &&
      can_pass_on(type->fields.front().type->element)) {
    return convert(types_, leave_on_error(value, text.span), result);
  }
  if (type->kind == TypeKind::Optional && result->kind == TypeKind::Optional && can_pass_on(type->element)) {
    return typed::make_sequence({typed::make_evaluate(leave_on_error(value, text.span))},
                                typed::make_default(result, text.span), text.span, true);
  }
  return convert_result(types_, value, result);
}

void BodyChecker::handle_error(const syntax::Stmt& text, Block& out) {
  const syntax::Expr& call = text.operands.front();
  const ExprPtr tested = error_in(hold(operand(call), out), call.span);
  const Region region(*this);
  Block otherwise;
  if (!text.error_name.text.empty()) {
    const ExprPtr error = typed::make_unwrap(tested);
    otherwise.push_back(typed::make_let(declare(text.error_name, {.type = error->type}), error));
  }
  std::ranges::move(block(text.blocks.front()), std::back_inserter(otherwise));
  out.push_back(typed::make_if(typed::make_is_present(types_, tested), std::move(otherwise)));
}

ExprPtr BodyChecker::unwrap_or_leave(const syntax::Stmt& text, Block& out) {
  const ExprPtr outcome = hold(operand(text.operands.front()), out);
  const Span span = outcome->span;
  const bool is_fallible = outcome->type->form == TypeForm::Fallible;
  if (!is_fallible && outcome->type->kind != TypeKind::Optional) {
    reject_type(*outcome, "an optional, or a value that can be an error");
  }
  const Region region(*this);
  Block otherwise;
  const ExprPtr tested = is_fallible ? typed::make_field(outcome, 0, span) : outcome;
  if (!text.error_name.text.empty()) {
    if (!is_fallible) {
      reject(text.error_name.span, "an optional has no error to name",
             "if the call gives only an error, leave out the 'let': call() else error { … }");
    }
    const ExprPtr error = typed::make_unwrap(tested);
    otherwise.push_back(typed::make_let(declare(text.error_name, {.type = error->type}), error));
  }
  std::ranges::move(block(text.blocks.front()), std::back_inserter(otherwise));
  if (!always_leaves(otherwise) && !had_error_) {
    reject(text.span, "the 'else' of a declaration must leave",
           "end it with 'return', 'continue' or 'break'");
  }
  const ExprPtr is_present = typed::make_is_present(types_, tested);
  out.push_back(is_fallible ? typed::make_if(is_present, std::move(otherwise))
                            : typed::make_if(is_present, {}, std::move(otherwise)));
  return is_fallible ? typed::make_field(outcome, 1, span) : typed::make_unwrap(outcome);
}

void BodyChecker::match(const syntax::Stmt& text, Block& out) {
  const ExprPtr subject = hold(unwrapped(operand(text.operands.front())), out);
  const Type* type = subject->type;
  const Type* tag_type = type->tag();
  if (tag_type == nullptr) {
    reject_type(*subject, "an enum");
  }
  const bool is_tagged = type->form == TypeForm::Tagged;
  const ExprPtr tag = is_tagged ? typed::make_field(subject, 0, subject->span) : subject;
  std::vector<std::string> missing = tag_type->members;
  // Each arm goes into the `else` of the one before it, and the last needs no test.
  Block* rest = &out;
  for (std::size_t position = 0; position < text.arms.size(); ++position) {
    const syntax::MatchArm& arm = text.arms[position];
    const Region region(*this);
    const bool is_last = position + 1 == text.arms.size();
    typed::Domain members{typed::DomainKind::Listed, tag_type};
    for (const syntax::Name& name : arm.members) {
      const std::optional<Meaning> member = find_enum_member(type, name.text);
      if (!member) {
        reject(name.span, fmt::format("{} has no '{}'", type->name, name.text),
               did_you_mean(name.text, tag_type->members));
      }
      resolver_.indexer().use_member(tag_type, name);
      if (std::erase(missing, name.text) == 0) {
        reject(name.span, fmt::format("'{}' is matched twice", name.text));
      }
      members.operands.push_back(
          typed::make_constant(tag_type, name.span, static_cast<std::int64_t>(member->member)));
    }
    if (arm.members.empty()) {
      if (!is_last) {
        reject(text.span, "'else' must be the last arm of a 'match'");
      }
      missing.clear();
    }
    Block body = arm.bindings.empty() ? Block() : bind_payload(subject, members.operands.front()->value, arm);
    std::ranges::move(block(text.blocks[position]), std::back_inserter(body));
    if (is_last) {
      std::ranges::move(body, std::back_inserter(*rest));
      break;
    }
    const ExprPtr test = typed::make({.kind = typed::ExprKind::Contains,
                                      .type = types_.boolean(),
                                      .span = subject->span,
                                      .operands = {tag},
                                      .binders = {{nullptr, std::move(members)}}});
    rest = &rest->emplace_back(typed::make_if(test, std::move(body))).blocks.back();
  }
  if (!missing.empty()) {
    reject(subject->span, fmt::format("this 'match' leaves out {}", fmt::join(missing, ", ")),
           "add an arm, or 'else'");
  }
}

Block BodyChecker::bind_payload(const ExprPtr& subject, std::int64_t member, const syntax::MatchArm& arm) {
  const syntax::Name& name = arm.members.front();
  const auto field = static_cast<std::size_t>(member) + 1;
  const bool is_tagged = subject->type->form == TypeForm::Tagged;
  const std::size_t count = is_tagged ? subject->type->fields[field].type->fields.size() : 0;
  if (arm.bindings.size() != count) {
    reject(name.span,
           fmt::format("expected {} names for '{}', found {}", count, name.text, arm.bindings.size()));
  }
  const ExprPtr payload = typed::make_field(subject, field, name.span);
  Block lets;
  for (std::size_t position = 0; position < count; ++position) {
    const ExprPtr value = typed::make_field(payload, position, arm.bindings[position].span);
    lets.push_back(typed::make_let(declare(arm.bindings[position], {.type = value->type}), value));
  }
  return lets;
}

}  // namespace trawl::check
