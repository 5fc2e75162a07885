#include "model/types/built_ins.h"

#include <algorithm>
#include <optional>

namespace trawl::typed {
namespace {

/// Where the model gives a reason to check it, if anywhere.
std::optional<Span> reason_to_check(const Model& model, ir::PropertyKind built_in) {
  if (built_in == ir::PropertyKind::NoTimelock) {
    const auto urgent = std::ranges::find_if(model.actions, [](const Action& action) {
      return action.header.role == ir::ActionRole::Declared && (action.header.is_urgent || action.urgency);
    });
    return urgent == model.actions.end() ? std::nullopt : std::optional(urgent->header.span);
  }
  // `final p: false` asks that the model never rests.
  const auto needs_rest = std::ranges::find_if(model.properties, [](const Property& property) {
    return property.header.kind == ir::PropertyKind::Final &&
           !(property.condition->kind == ExprKind::Constant && property.condition->value == 0);
  });
  return needs_rest == model.properties.end() ? std::nullopt : std::optional(needs_rest->header.span);
}

}  // namespace

void add_built_ins(Model& model) {
  model.built_ins = {{.name = "comes_to_rest",
                      .description = "The model can always come to rest, where 'final' is judged",
                      .kind = ir::PropertyKind::ComesToRest},
                     {.name = "no_timelock",
                      .description = "Urgent actions never stop time for good",
                      .kind = ir::PropertyKind::NoTimelock}};
  for (ir::Property& built_in : model.built_ins) {
    while (std::ranges::any_of(model.properties,
                               [&](const Property& own) { return own.header.name == built_in.name; })) {
      built_in.name += "_";
    }
  }
}

void drop_needless_built_ins(Model& model, const std::vector<std::string>& wanted) {
  for (ir::Property& built_in : model.built_ins) {
    built_in.span = reason_to_check(model, built_in.kind).value_or(Span());
  }
  std::erase_if(model.built_ins, [&](const ir::Property& built_in) {
    return built_in.span.source == nullptr && std::ranges::count(wanted, built_in.name) == 0;
  });
}

}  // namespace trawl::typed
