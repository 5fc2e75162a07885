#include "checker/symbolic/budget.h"

#include <fmt/core.h>

#include <algorithm>

#include "checker/symbolic/values/undecidable.h"

namespace trawl::checker::symbolic {
namespace {

constexpr std::uint64_t base_zones = 40'000;
constexpr std::uint64_t zones_per_location = 100;
constexpr std::uint64_t base_comparisons = 30'000'000;
constexpr std::uint64_t comparisons_per_location = 100'000;

/// Without indices: the timers of an array go by one name.
std::string name_of_timer(const ir::Program& program, std::size_t offset) {
  const ir::Variable& variable = *std::ranges::find_if(program.variables, [&](const ir::Variable& candidate) {
    return candidate.offset <= offset && offset < candidate.offset + candidate.type->bits;
  });
  std::string name = variable.component.empty() ? variable.name : variable.component + "." + variable.name;
  if (variable.role == ir::VariableRole::Frame) {
    return "a sleep in " + name;
  }
  offset -= variable.offset;
  for (const ir::Type* type = variable.type; type->kind != model::TypeKind::Timer;) {
    if (type->kind == model::TypeKind::Array) {
      type = type->element;
      offset %= type->bits;
      continue;
    }
    const auto field = std::ranges::find_if(
        type->fields, [&](const model::Field& next) { return offset < next.offset + next.type->bits; });
    if (field == type->fields.end()) {
      break;
    }
    name += "." + field->name;
    offset -= field->offset;
    type = field->type;
  }
  return name;
}

}  // namespace

bool is_within_budget(const Work& work) {
  return work.distinct_zones <= base_zones + zones_per_location * work.locations &&
         work.comparisons <= base_comparisons + comparisons_per_location * work.locations;
}

void give_up_on(const ir::Program& program, const Timers& timers, std::uint64_t states) {
  const std::string spent = fmt::format("the symbolic search used up its budget after {} states", states);
  if (timers.empty()) {
    throw Undecidable(spent + ": the symbolic values split into too many cases");
  }
  std::vector<std::string> names;
  std::string list;
  for (const TimerId timer : timers) {
    std::string name = name_of_timer(program, program.timers[timer]);
    if (std::ranges::count(names, name) == 0) {
      list += (names.empty() ? "" : ", ") + name;
      names.push_back(std::move(name));
    }
  }
  throw Undecidable(
      fmt::format("{}: the timers ({}) keep lining up in new ways; narrow the ranges so that fewer periods "
                  "fit in a deadline",
                  spent, list));
}

}  // namespace trawl::checker::symbolic
