#include "model/types/monitor.h"

#include "model/types/nodes.h"

namespace trawl::typed {
namespace {

class Monitor {
 public:
  Monitor(Model& model, const Property& timed)
      : model_(model),
        types_(*model.types),
        timed_(timed),
        span_(timed.header.span),
        clock_(add_variable("clock", types_.timer())) {}

  /// The observer of `within`: after the trigger holds, `deadline + 1` units must not pass unless the goal is
  /// met.
  ExprPtr watch_deadline() {
    Block open;
    Block close = {stop_clock()};
    Block recall_binding;
    for (const Local* parameter : timed_.parameters) {
      const Type* optional = types_.optional(parameter->type);
      const ExprPtr watched = add_variable(parameter->name, optional);
      open.push_back(
          make_assign(watched, make(ExprKind::Wrap, optional, span_, {make_local(parameter, span_)})));
      close.push_back(make_assign(watched, make_default(optional, span_)));
      recall_binding.push_back(make_let(parameter, make_unwrap(watched)));
    }
    open.push_back(
        start_clock(make_binary(Operator::Add, types_.integer(), span_, timed_.deadline, number(1))));
    const ExprPtr is_idle = clock_is(model::timer_stopped);
    add_action("open", both(both(is_idle, timed_.trigger), negated(timed_.condition)), open).parameters =
        timed_.parameters;

    // Once the goal is met nothing may move but the observer, which therefore cannot miss it.
    const ExprPtr is_met =
        both(negated(is_idle), make_sequence(recall_binding, timed_.condition, span_, false));
    add_action("close", is_met, close);
    model_.gate = negated(is_met);
    return negated(clock_is(model::timer_expired));
  }

  ExprPtr watch_rate(const Rate& rate) {
    const ExprPtr seen = add_variable("seen", types_.range(0, rate.most + 1));
    const ExprPtr within_rate =
        make_binary(Operator::LessEqual, types_.boolean(), span_, seen, number(rate.most));
    const ExprPtr one_more = make_binary(Operator::Add, types_.integer(), span_, seen, number(1));
    const Stmt count = make_assign(seen, make(ExprKind::Narrow, seen->type, span_, {one_more}));
    rate.counted->insert(rate.counted->begin(),
                         make_if(both(clock_is(model::timer_running), within_rate), {count}));

    add_action("open", clock_is(model::timer_stopped), {start_clock(rate.window)});
    add_action("close", clock_is(model::timer_expired),
               {stop_clock(), make_assign(seen, make_default(seen->type, span_))});
    return within_rate;
  }

 private:
  ExprPtr add_variable(const std::string& name, const Type* type) {
    Variable& variable = model_.variable_storage.emplace_back();
    variable.layout = {
        .name = name, .role = ir::VariableRole::Monitor, .type = type, .span = span_, .is_shown = false};
    variable.initial.resize(model::words_for(type->bits));
    model_.variables.push_back(&variable);
    return make_variable(&variable, nullptr, span_);
  }

  /// Opening a window is optional, and closing one is urgent.
  Action& add_action(const std::string& name, ExprPtr guard, Block body) {
    const bool opens = name == "open";
    const ir::Action header{.name = name,
                            .role = ir::ActionRole::Monitor,
                            .is_optional = opens,
                            .is_urgent = !opens,
                            .span = span_};
    return model_.actions.emplace_back(
        Action{.header = header, .guard = std::move(guard), .body = std::move(body)});
  }

  [[nodiscard]] ExprPtr number(std::int64_t value) const {
    return make_constant(types_.integer(), span_, value);
  }

  [[nodiscard]] ExprPtr clock_is(std::int64_t status) const {
    return make_timer_is(types_, clock_, status, span_);
  }

  [[nodiscard]] ExprPtr negated(const ExprPtr& condition) const {
    return make(ExprKind::Not, types_.boolean(), span_, {condition});
  }

  [[nodiscard]] ExprPtr both(const ExprPtr& left, const ExprPtr& right) const {
    return make(ExprKind::And, types_.boolean(), span_, {left, right});
  }

  [[nodiscard]] Stmt start_clock(const ExprPtr& duration) const {
    const ExprPtr never_negative = make_binary(Operator::Max, types_.integer(), span_, duration, number(0));
    return make_evaluate(make_modify(Method::Start, span_, {clock_, never_negative}));
  }

  [[nodiscard]] Stmt stop_clock() const { return make_evaluate(make_modify(Method::Stop, span_, {clock_})); }

  Model& model_;
  model::TypeTable& types_;
  const Property& timed_;
  Span span_;
  ExprPtr clock_;
};

}  // namespace

Property add_monitor(Model& model, const Property& timed) {
  model.has_monitor = true;
  Monitor monitor(model, timed);
  Property invariant{.header = timed.header};
  invariant.header.kind = ir::PropertyKind::Invariant;
  invariant.condition = timed.rate ? monitor.watch_rate(*timed.rate) : monitor.watch_deadline();
  return invariant;
}

}  // namespace trawl::typed
