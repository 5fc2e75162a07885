// The library's variables mean nothing to a model's author, and tend to follow from one another, so they are
// taken together by component.
#include "checker/profile/state_parts.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>

namespace trawl::checker {
namespace {

std::string without_last_name(const std::string& path) {
  const std::size_t dot = path.rfind('.');
  return dot == std::string::npos ? path : path.substr(0, dot);
}

/// The instance of a module that declares it, either directly or in an indexed component.
std::string module_of(const ir::Variable& variable) {
  return variable.per_instance ? without_last_name(variable.component) : variable.component;
}

StatePart part_for(const ir::Variable& variable, const std::set<std::string>& caches) {
  if (variable.role == ir::VariableRole::Budget) {
    return {PartKind::Fault, path_of(variable)};
  }
  if (variable.role == ir::VariableRole::Frame) {
    return {variable.type->has_timer ? PartKind::Timer : PartKind::Action, path_of(variable)};
  }
  if (variable.span.in_library()) {
    const std::string name = module_of(variable);
    return {caches.contains(name) ? PartKind::Cache : PartKind::Component, name};
  }
  return {variable.type->has_timer ? PartKind::Timer : PartKind::Variable, path_of(variable)};
}

}  // namespace

std::string path_of(const ir::Variable& variable) {
  return variable.component.empty() ? variable.name : variable.component + "." + variable.name;
}

std::vector<PartLayout> parts_of(const ir::Program& program) {
  std::set<std::string> caches;
  for (const ir::Variable& variable : program.variables) {
    if (variable.mirrors && variable.span.in_library()) {
      caches.insert(module_of(variable));
    }
  }
  std::vector<PartLayout> layouts;
  std::map<std::pair<PartKind, std::string>, std::size_t> positions;
  for (const ir::Variable& variable : program.variables) {
    if (variable.type->bits == 0) {
      continue;
    }
    StatePart part = part_for(variable, caches);
    const auto [position, is_new] = positions.try_emplace({part.kind, part.name}, layouts.size());
    PartLayout& layout =
        is_new ? layouts.emplace_back(PartLayout{std::move(part)}) : layouts[position->second];
    layout.part.variables.push_back(path_of(variable));
    layout.variables.push_back(&variable);
  }
  return layouts;
}

}  // namespace trawl::checker
