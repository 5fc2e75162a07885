#include "model/ir/program.h"

#include <algorithm>

namespace trawl::ir {

std::size_t Parameters::binding_count() const {
  std::size_t count = 1;
  for (const Type* type : types) {
    count *= type->count();
  }
  return count;
}

Arguments Parameters::binding(std::size_t number) const {
  Arguments arguments(types.size());
  for (std::size_t position = types.size(); position-- > 0;) {
    const Type* type = types[position];
    arguments[position] = type->lo + static_cast<std::int64_t>(number % type->count());
    number /= type->count();
  }
  return arguments;
}

std::size_t Parameters::number_of(std::span<const std::int64_t> arguments) const {
  std::size_t number = 0;
  for (std::size_t position = 0; position < types.size(); ++position) {
    const Type* type = types[position];
    number = number * type->count() + static_cast<std::size_t>(arguments[position] - type->lo);
  }
  return number;
}

bool Property::is_about(const Action& action) const {
  return actor.empty() || (action.component + ".").starts_with(actor + ".") ||
         std::ranges::count(helpers, action.component) != 0;
}

bool Property::must_stop(const Action& action, Marks marks) const {
  return (marks & mark) != 0 && is_about(action);
}

std::string Site::describe(std::int64_t value) const {
  return value_type == nullptr ? text : std::to_string(value) + " " + text;
}

std::string Action::full_name() const {
  return component.empty() ? name : component + "." + name;
}

const Action& Program::action_of(InstanceId instance) const {
  return actions[instances[instance].action];
}

std::size_t Program::pause_of(InstanceId instance, const Word* state) const {
  const Action& action = action_of(instance);
  const std::size_t frame = action.frame_offset + (instance - action.first_instance) * action.frame_bits;
  return model::read_bits(state, frame, action.pause_bits);
}

bool Program::any_timer_runs(const Word* state) const {
  return std::ranges::any_of(timers, [&](std::size_t offset) {
    return model::read_bits(state, offset, types->timer()->bits) >= model::timer_running;
  });
}

}  // namespace trawl::ir
