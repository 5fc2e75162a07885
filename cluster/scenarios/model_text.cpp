#include "cluster/scenarios/model_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>

namespace trawl::cluster::scenarios {
namespace {

std::string list_of(const Indices& indices, const ModelText::Cell& cell) {
  std::vector<std::string> cells(indices.size());
  std::ranges::transform(indices, cells.begin(), cell);
  return "[" + join(cells, ", ", "") + "]";
}

}  // namespace

ModelText::ModelText(const Scope& scope, bool numbers_nodes) : scope_(&scope) {
  const Indices twins = scope.first_twins();
  for (std::size_t position = 0; position < twins.size(); ++position) {
    if (numbers_nodes || twins[position] == position) {
      kinds_.push_back(examples_.size());
      examples_.push_back(scope.nodes[position]);
    } else {
      kinds_.push_back(kinds_[twins[position]]);
    }
  }
}

void ModelText::write(std::string_view pattern, Fillings fillings) {
  for (std::size_t mark = pattern.find('$'); mark != std::string_view::npos; mark = pattern.find('$')) {
    text_ += pattern.substr(0, mark);
    pattern.remove_prefix(mark + 1);
    const std::string_view name = pattern.substr(0, pattern.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
    const auto* filling =
        std::ranges::find_if(fillings, [&](const auto& each) { return each.first == name; });
    assert(filling != fillings.end());
    text_ += filling->second;
    pattern.remove_prefix(name.size());
  }
  text_ += pattern;
}

void ModelText::app_table(std::string_view name, std::string_view type, const Cell& cell) {
  text_ += fmt::format("const {}: [App]{} = {}\n", name, type, by_app(cell));
}

void ModelText::kind_table(std::string_view name, std::string_view type, const Cell& cell) {
  text_ += fmt::format("const {}: [NodeKind]{} = {}\n", name, type, by_kind(cell));
}

std::string ModelText::app(std::size_t workload) const {
  assert(contains(scope_->workloads, workload));
  return std::to_string(std::ranges::find(scope_->workloads, workload) - scope_->workloads.begin());
}

std::string ModelText::is_among(std::string_view app, const Indices& workloads) const {
  std::vector<std::string> apps;
  for (std::size_t position = 0; position < scope_->workloads.size(); ++position) {
    if (contains(workloads, scope_->workloads[position])) {
      apps.push_back(std::to_string(position));
    }
  }
  if (apps.empty()) {
    return "false";
  }
  return apps.size() == 1 ? fmt::format("{} == {}", app, apps.front())
                          : fmt::format("{} in {{{}}}", app, join(apps, ", ", ""));
}

std::string ModelText::is_app_that(std::string_view app,
                                   const std::function<bool(const Workload&)>& test) const {
  Indices passing = scope_->workloads;
  std::erase_if(passing, [&](std::size_t index) { return !test(scope_->workload(index)); });
  return is_among(app, passing);
}

std::string ModelText::by_app(const Cell& cell) const {
  return list_of(scope_->workloads, cell);
}

std::string ModelText::by_kind(const Cell& cell) const {
  return list_of(examples_, cell);
}

std::string spell(bool value) {
  return value ? "true" : "false";
}

std::string join(const std::vector<std::string>& parts, std::string_view separator,
                 std::string_view if_empty) {
  return parts.empty() ? std::string(if_empty) : fmt::format("{}", fmt::join(parts, separator));
}

}  // namespace trawl::cluster::scenarios
