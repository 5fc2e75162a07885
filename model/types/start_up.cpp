#include "model/types/start_up.h"

#include <algorithm>

#include "model/types/nodes.h"

namespace trawl::typed {

void add_start_up(Model& model, const std::vector<Action*>& starts) {
  const Type* boolean = model.types->boolean();
  for (Action* start : starts) {
    const Span span = start->header.span;
    const Local* index = start->component->index;
    Variable& started = model.variable_storage.emplace_back(Variable{.owner = start->component});
    started.layout = {.name = started_variable,
                      .component = start->component->name,
                      .per_instance = index != nullptr,
                      .type = index == nullptr ? boolean : model.types->array(index->type, boolean),
                      .span = span,
                      .is_shown = false};
    started.initial.resize(model::words_for(started.layout.type->bits));
    model.variables.push_back(&started);
    const auto has_started = [&](const Action& action) {
      const Local* own_index = action.component->index;
      return make_variable(&started, own_index == nullptr ? nullptr : make_local(own_index, span), span);
    };

    // The block becomes a function, so that a `return` in it still counts as having started.
    Function& body = model.function_storage.emplace_back(Function{.parameters = start->parameters});
    body.body = std::move(start->body);
    body.effects = {.writes_state = true, .needs_caller = true};
    Expr call{.kind = ExprKind::Call, .span = span, .function = &body, .is_impure = true};
    if (index != nullptr) {
      call.operands = {make_local(index, span)};
      call.positions = {0};
    }
    start->body = {make_evaluate(make(std::move(call))),
                   make_assign(has_started(*start), make_constant(boolean, span, 1))};
    start->guard = make(ExprKind::Not, boolean, span, {has_started(*start)});

    for (Action& action : model.actions) {
      const bool is_related =
          action.component != nullptr && action.component->whole == start->component->whole;
      if (is_related && std::ranges::find(starts, &action) == starts.end()) {
        const ExprPtr ready = has_started(action);
        action.guard =
            action.guard ? make(ExprKind::And, boolean, action.guard->span, {ready, action.guard}) : ready;
      }
    }
  }
}

}  // namespace trawl::typed
