#include "model/types/explanation.h"

#include <algorithm>
#include <utility>

#include "model/types/nodes.h"

namespace trawl::typed {
namespace {

/// Follows only the operands that decide a condition, so it evaluates nothing that the condition did not.
class Explainer {
 public:
  explicit Explainer(model::TypeTable& types) : types_(types) {}

  Block explain(const ExprPtr& condition, bool truth) {
    const std::vector<ExprPtr>& operands = condition->operands;
    switch (condition->kind) {
      case ExprKind::Constant:
        return {};
      case ExprKind::Not:
        return explain(operands[0], !truth);
      case ExprKind::And:
        return explain_pair(operands[0], false, operands[1], truth, truth);
      case ExprKind::Or:
        return explain_pair(operands[0], true, operands[1], truth, !truth);
      case ExprKind::Implies:
        return explain_pair(operands[0], false, operands[1], truth, !truth);
      case ExprKind::Binary:
        return concatenated(show(operands[0]), show(operands[1]));
      case ExprKind::Quantifier:
        if (truth == (condition->quantifier == Quantifier::Any)) {
          return for_bindings(*condition, truth, "for ", explain(operands[0], truth));
        }
        return show(condition);
      case ExprKind::Call:
        return explain_call(condition, truth);
      default:
        return show(condition);
    }
  }

 private:
  static Block concatenated(Block first, Block second) {
    std::ranges::move(second, std::back_inserter(first));
    return first;
  }

  /// Explains an operator that short-circuits: `left` decides the result when it equals `decisive`, and else
  /// `right` does.
  Block explain_pair(const ExprPtr& left, bool decisive, const ExprPtr& right, bool truth, bool needs_both) {
    if (needs_both) {
      return concatenated(explain(left, !decisive), explain(right, truth));
    }
    return {make_if(having(left, decisive), explain(left, decisive), explain(right, truth))};
  }

  Block explain_call(const ExprPtr& call, bool truth) {
    const Block& body = call->function->body;
    const bool is_one_expression = body.size() == 1 && body.front().kind == StmtKind::Return;
    // One level is enough to be useful, and keeps the explanation as small as the text.
    if (!is_one_expression || in_call_) {
      return show(call);
    }
    Block result = show(call);
    for (std::size_t argument = 0; argument < call->operands.size(); ++argument) {
      result.push_back(
          make_let(call->function->parameters[call->positions[argument]], call->operands[argument]));
    }
    in_call_ = true;
    result = concatenated(std::move(result), explain(body.front().operands.front(), truth));
    in_call_ = false;
    return result;
  }

  Block show(const ExprPtr& value) {
    const Expr* plain = value.get();
    while (plain->kind == ExprKind::Wrap || plain->kind == ExprKind::Narrow) {
      plain = plain->operands.front().get();
    }
    if (plain->kind == ExprKind::Constant || plain->kind == ExprKind::Local ||
        plain->kind == ExprKind::Construct || plain->kind == ExprKind::SetOf) {
      return {};
    }
    Block notes = {{.kind = StmtKind::Note, .span = value->span, .operands = {value}}};
    notes.front().texts = {value->span.excerpt() + " is ", ""};
    const bool counts = plain->kind == ExprKind::Quantifier && plain->quantifier == Quantifier::Count;
    return counts ? concatenated(std::move(notes), for_bindings(*plain, true, "it counts ", {})) : notes;
  }

  /// Names each binding for which the quantifier's body has this truth, and then runs `details`.
  Block for_bindings(const Expr& quantifier, bool truth, std::string lead, Block details) {
    Stmt note{.kind = StmtKind::Note, .span = quantifier.span};
    for (const Binder& binder : quantifier.binders) {
      note.texts.push_back(std::exchange(lead, ", ") + binder.local->name + " = ");
      note.operands.push_back(make_local(binder.local, quantifier.span));
    }
    note.texts.emplace_back(details.empty() ? "" : ":");
    Block loops = {
        make_if(having(quantifier.operands.front(), truth), concatenated({note}, std::move(details)))};
    for (auto binder = quantifier.binders.rbegin(); binder != quantifier.binders.rend(); ++binder) {
      loops = {
          {.kind = StmtKind::For, .span = quantifier.span, .blocks = {std::move(loops)}, .binder = *binder}};
    }
    return loops;
  }

  ExprPtr having(const ExprPtr& condition, bool truth) {
    return truth ? condition : make(ExprKind::Not, types_.boolean(), condition->span, {condition});
  }

  model::TypeTable& types_;
  bool in_call_ = false;
};

}  // namespace

Block explain_falsehood(model::TypeTable& types, const ExprPtr& condition) {
  return Explainer(types).explain(condition, false);
}

}  // namespace trawl::typed
