// A loop is blind to order when no turn can leave it early and any two turns commute: they touch different
// cells, or only read, or update the same cell in the same commutative way. Model errors need no care: if the
// turns commute, one that fails in some order fails in every order.
#include "model/types/loop_order.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "model/types/nodes.h"

namespace trawl::typed {
namespace {

/// A step from a value to its part: a field's number, or one of these.
using PathStep = std::int64_t;
constexpr PathStep own_cell = -1;
constexpr PathStep any_cell = -2;

enum class Use : std::uint8_t {
  Read,
  Write,
  WriteConstant,
  WriteConverted,
  Raise,
  Lower,
  CountUpTo,
  CountDownTo
};

struct CellAccess {
  std::vector<PathStep> path;
  Use use = Use::Read;
  std::int64_t constant = 0;

  auto operator<=>(const CellAccess&) const = default;
};

/// Whether the two accesses, made by different turns, give the same in either order.
bool commute(const CellAccess& left, const CellAccess& right) {
  for (std::size_t depth = 0; depth < std::min(left.path.size(), right.path.size()); ++depth) {
    const PathStep first = left.path[depth];
    const PathStep second = right.path[depth];
    if ((first == own_cell && second == own_cell) || (first >= 0 && second >= 0 && first != second)) {
      return true;
    }
  }
  return left.use == right.use && left.use != Use::Write && left.constant == right.constant;
}

const Expr& without_conversions(const Expr& expr) {
  const bool converts =
      expr.kind == ExprKind::Narrow || expr.kind == ExprKind::Wrap || expr.kind == ExprKind::Unwrap;
  return converts ? without_conversions(*expr.operands.front()) : expr;
}

bool is_never_negative(const Expr& expr) {
  if (expr.kind == ExprKind::Constant) {
    return expr.value >= 0;
  }
  if (expr.kind == ExprKind::Choice) {
    return is_never_negative(without_conversions(*expr.operands[1])) &&
           is_never_negative(without_conversions(*expr.operands[2]));
  }
  const bool counts = expr.kind == ExprKind::Quantifier && expr.quantifier == Quantifier::Count;
  return counts || expr.kind == ExprKind::Length || (expr.type->is_number() && expr.type->lo >= 0);
}

/// Whether both are the same constant, or the same part of the same variable or local.
bool is_same_place(const Expr& left, const Expr& right) {
  const bool is_simple = is_selector(left) || left.kind == ExprKind::Variable ||
                         left.kind == ExprKind::Local ||
                         (left.kind == ExprKind::Constant && left.type->is_scalar);
  return is_simple && left.kind == right.kind && left.value == right.value && left.local == right.local &&
         left.variable == right.variable &&
         std::ranges::equal(left.operands, right.operands,
                            [](const ExprPtr& a, const ExprPtr& b) { return is_same_place(*a, *b); });
}

/// Recognises `x = min(x + 1, limit)` and `x = max(x - 1, limit)`.
std::optional<CellAccess> saturating_count(const Expr& target, const Expr& value) {
  if (value.kind != ExprKind::Binary || (value.op != Operator::Min && value.op != Operator::Max)) {
    return std::nullopt;
  }
  const bool counts_up = value.op == Operator::Min;
  const Expr& next = *value.operands[0];
  const Expr& limit = *value.operands[1];
  const bool counts = next.kind == ExprKind::Binary &&
                      next.op == (counts_up ? Operator::Add : Operator::Subtract) &&
                      is_same_place(*next.operands[0], target) &&
                      next.operands[1]->kind == ExprKind::Constant && next.operands[1]->value == 1;
  if (!counts || limit.kind != ExprKind::Constant) {
    return std::nullopt;
  }
  return CellAccess{.use = counts_up ? Use::CountUpTo : Use::CountDownTo, .constant = limit.value};
}

/// All that one turn of a loop can do.
class Turn {
 public:
  explicit Turn(const Stmt& loop) {
    // A loop over a container's values can meet one value twice, so its variable does not tell the turns
    // apart.
    if (loop.binder.domain.kind != DomainKind::Values) {
      own_.insert(loop.binder.local);
    }
    scan_block(loop.blocks.front());
  }

  [[nodiscard]] bool depends_on_order() const {
    return leaves_early_ || std::ranges::any_of(accesses_, [&](const auto& entry) {
             return !inner_locals_.contains(entry.first) && !all_commute(entry.second);
           });
  }

 private:
  static bool all_commute(const std::set<CellAccess>& accesses) {
    return std::ranges::all_of(accesses, [&](const CellAccess& left) {
      return std::ranges::all_of(accesses, [&](const CellAccess& right) { return commute(left, right); });
    });
  }

  void scan_block(const Block& block) {
    for (const Stmt& statement : block) {
      scan(statement);
    }
  }

  template <typename Node>
  void scan_children(const Node& node) {
    for_each_child(node, [&](const Stmt& child) { scan(child); }, [&](const Expr& child) { scan(child); });
  }

  void scan(const Stmt& statement) {
    inner_locals_.insert(statement.binder.local);
    if (statement.kind == StmtKind::Assign) {
      scan_assignment(*statement.operands[0], *statement.operands[1]);
      return;
    }
    if (statement.kind == StmtKind::Note) {
      return;
    }
    leaves_early_ = leaves_early_ || can_leave(statement);
    const int nests = statement.kind == StmtKind::For || statement.kind == StmtKind::While ? 1 : 0;
    loop_depth_ += nests;
    scan_children(statement);
    loop_depth_ -= nests;
  }

  [[nodiscard]] bool can_leave(const Stmt& statement) const {
    switch (statement.kind) {
      case StmtKind::Return:
        return call_depth_ == 0;
      case StmtKind::Break:
        return call_depth_ == 0 && loop_depth_ == 0;
      case StmtKind::Choose:
        return !statement.operands.empty() || can_be_empty(statement.binder.domain);
      case StmtKind::Let:
      case StmtKind::Evaluate:
      case StmtKind::If:
      case StmtKind::For:
      case StmtKind::While:
      case StmtKind::Continue:
      case StmtKind::Either:
      case StmtKind::Assert:
      case StmtKind::Mark:
        return false;
      default:
        return true;
    }
  }

  static bool can_be_empty(const Domain& domain) {
    if (domain.kind != DomainKind::Interval) {
      return domain.kind != DomainKind::Listed || domain.operands.empty();
    }
    const Expr& lo = *domain.operands[0];
    const Expr& hi = *domain.operands[1];
    return lo.kind != ExprKind::Constant || hi.kind != ExprKind::Constant || lo.value > hi.value;
  }

  void scan_assignment(const Expr& target, const Expr& assigned) {
    const Expr& value = without_conversions(assigned);
    if (const std::optional<CellAccess> count = saturating_count(target, value)) {
      record(target, *count);
      return;
    }
    const bool accumulates =
        value.kind == ExprKind::Binary && without_conversions(*value.operands[0]).kind == ExprKind::Target;
    if (accumulates && is_never_negative(*value.operands[1])) {
      // Steps in one direction cannot leave the range in one order and not in another.
      record(target, {.use = value.op == Operator::Add ? Use::Raise : Use::Lower});
    } else if (value.kind == ExprKind::Constant && target.type->is_scalar && target.type == value.type) {
      record(target, {.use = Use::WriteConstant, .constant = value.value});
    } else if (value.kind == ExprKind::Constant && value.type->is_scalar && value.type->element == nullptr) {
      // Kept apart from WriteConstant, since a plain number and an optional's code can be equal yet mean
      // different values.
      record(target, {.use = Use::WriteConverted, .constant = value.value});
    } else {
      record(target, {.use = Use::Write});
    }
    scan(value);
  }

  void scan(const Expr& expr) {
    if (expr.kind == ExprKind::Variable || expr.kind == ExprKind::Local || is_selector(expr)) {
      record(expr, {.use = Use::Read});
    } else if (expr.kind == ExprKind::Modify) {
      scan_method(expr);
    } else if (expr.kind == ExprKind::Contains && expr.binders.front().domain.kind == DomainKind::Members) {
      record(*expr.binders.front().domain.operands.front(), {.path = {selector_for(*expr.operands.front())}});
      scan(*expr.operands.front());
    } else {
      leaves_early_ = leaves_early_ || expr.kind == ExprKind::Fresh;
      scan_children(expr);
      if (expr.kind == ExprKind::Call) {
        scan_callee(expr);
      }
    }
  }

  void scan_method(const Expr& call) {
    const Expr& receiver = *call.operands.front();
    const bool is_set = receiver.type->kind == model::TypeKind::Set;
    if (is_set && call.method != Method::Clear) {
      const std::int64_t member = call.method == Method::Add ? 1 : 0;
      record(receiver, {{selector_for(*call.operands[1])}, Use::WriteConstant, member});
    } else {
      record(receiver, {.use = Use::Write});
    }
    const bool can_cut = call.method == Method::Push || (call.method == Method::Add && !is_set);
    const bool can_drop = call.method == Method::Start && call.operands.size() == 3;
    leaves_early_ = leaves_early_ || can_cut || can_drop;
    std::for_each(call.operands.begin() + 1, call.operands.end(),
                  [&](const ExprPtr& operand) { scan(*operand); });
  }

  void scan_callee(const Expr& call) {
    std::set<const Local*> own_parameters;
    for (std::size_t argument = 0; argument < call.operands.size(); ++argument) {
      const Local* parameter = call.function->parameters[call.positions[argument]];
      if (parameter->is_mutable) {
        // A `var` parameter is private to the call: the copies in and out are statements of the caller, and
        // are seen there.
        inner_locals_.insert(parameter);
      } else if (selector_for(*call.operands[argument]) == own_cell) {
        own_parameters.insert(parameter);
      }
    }
    if (scanned_calls_.emplace(call.function, own_parameters).second) {
      own_.swap(own_parameters);
      ++call_depth_;
      scan_block(call.function->body);
      --call_depth_;
      own_.swap(own_parameters);
    }
  }

  [[nodiscard]] PathStep selector_for(const Expr& key) const {
    return key.kind == ExprKind::Local && own_.contains(key.local) ? own_cell : any_cell;
  }

  /// `access.path` starts with what is selected from `place`.
  void record(const Expr& place, CellAccess access) {
    const Expr* part = &place;
    for (; is_selector(*part); part = part->operands.front().get()) {
      if (part->kind == ExprKind::Field) {
        access.path.insert(access.path.begin(), part->value);
      } else if (part->kind == ExprKind::Index) {
        access.path.insert(access.path.begin(), selector_for(*part->operands[1]));
        scan(*part->operands[1]);
      }
    }
    if (part->kind == ExprKind::Variable) {
      accesses_[part->variable].insert(std::move(access));
    } else if (part->kind == ExprKind::Local) {
      accesses_[part->local].insert(std::move(access));
    } else {
      scan(*part);
    }
  }

  /// The locals that equal the loop's variable in the function being scanned.
  std::set<const Local*> own_;
  std::set<const void*> inner_locals_;
  /// By variable or local.
  std::map<const void*, std::set<CellAccess>> accesses_;
  std::set<std::pair<const Function*, std::set<const Local*>>> scanned_calls_;
  int call_depth_ = 0;
  int loop_depth_ = 0;
  bool leaves_early_ = false;
};

/// Reports each loop that some code can run, and whose order could matter, with its symmetric type.
class LoopFinder {
 public:
  using Report = std::function<void(const Type*, Span)>;

  explicit LoopFinder(Report report) : report_(std::move(report)) {}

  void visit(const Block& block) {
    for (const Stmt& statement : block) {
      visit(statement);
    }
  }

  void visit(const ExprPtr& expr) {
    if (expr) {
      visit(*expr);
    }
  }

  void visit(const Expr& expr) {
    visit_children(expr);
    if (expr.function != nullptr && visited_.insert(expr.function).second) {
      visit(expr.function->body);
    }
  }

 private:
  template <typename Node>
  void visit_children(const Node& node) {
    for_each_child(node, [&](const Stmt& child) { visit(child); }, [&](const Expr& child) { visit(child); });
  }

  void visit(const Stmt& statement) {
    if (statement.kind == StmtKind::For) {
      const Domain& domain = statement.binder.domain;
      const Type* ordering =
          domain.kind == DomainKind::Values ? domain.operands.front()->type->key : domain.element;
      if (ordering != nullptr && ordering->kind == model::TypeKind::Symmetric &&
          Turn(statement).depends_on_order()) {
        report_(ordering, statement.span);
      }
    }
    visit_children(statement);
  }

  Report report_;
  std::set<const Function*> visited_;
};

}  // namespace

std::optional<Span> find_order_dependent_loop(const Expr& expr) {
  std::optional<Span> found;
  LoopFinder([&](const Type* /*type*/, Span loop) { found = found.value_or(loop); }).visit(expr);
  return found;
}

void find_order_dependent_loops(Model& model) {
  LoopFinder finder([&](const Type* type, Span loop) {
    for (ir::SymmetricType& symmetric : model.symmetric_types) {
      if (symmetric.type == type && !symmetric.ordered_by) {
        symmetric.ordered_by = loop;
      }
    }
  });
  for (const Init& init : model.inits) {
    finder.visit(init.body);
  }
  for (const Action& action : model.actions) {
    finder.visit(action.guard);
    finder.visit(action.body);
  }
  for (const Property& property : model.properties) {
    finder.visit(property.condition);
    finder.visit(property.trigger);
    finder.visit(property.deadline);
    finder.visit(property.rate ? property.rate->window : nullptr);
  }
}

}  // namespace trawl::typed
