#include "checker/explore/tally.h"

#include <algorithm>
#include <cassert>
#include <functional>
#include <span>
#include <utility>

namespace trawl::checker {
namespace {

void set_also(std::vector<bool>& flags, const std::vector<bool>& others) {
  std::transform(flags.begin(), flags.end(), others.begin(), flags.begin(), std::logical_or());
}

void keep_better(std::optional<ViolationSite>& best, const std::optional<ViolationSite>& other) {
  if (other && beats(other->length(), other->depth, other->state.data(), best)) {
    best = other;
  }
}

}  // namespace

bool beats(std::size_t length, std::size_t depth, const ir::Word* state,
           const std::optional<ViolationSite>& best) {
  if (!best) {
    return true;
  }
  if (length != best->length() || depth != best->depth) {
    return std::pair(length, depth) < std::pair(best->length(), best->depth);
  }
  return std::ranges::lexicographical_compare(std::span(state, best->state.size()), best->state);
}

Tally::Tally(const ir::Program& program)
    : violations(program.properties.size()),
      cuts(program.sites.size()),
      actions_ran(program.actions.size()),
      premises_held(program.premises.size()) {
  for (const ir::Property& property : program.properties) {
    witnessed.emplace_back(property.kind == ir::PropertyKind::Reachable ? property.parameters.binding_count()
                                                                        : 0);
  }
}

void Tally::merge(const Tally& other) {
  assert(violations.size() == other.violations.size() && cuts.size() == other.cuts.size());
  for (std::size_t property = 0; property < violations.size(); ++property) {
    keep_better(violations[property], other.violations[property]);
    set_also(witnessed[property], other.witnessed[property]);
  }
  keep_better(error, other.error);
  std::ranges::transform(cuts, other.cuts, cuts.begin(), std::plus());
  set_also(actions_ran, other.actions_ran);
  set_also(premises_held, other.premises_held);
}

std::optional<std::size_t> Tally::shortest_violation() const {
  std::optional<ViolationSite> shortest = error;
  for (const std::optional<ViolationSite>& violation : violations) {
    keep_better(shortest, violation);
  }
  return shortest ? std::optional(shortest->length()) : std::nullopt;
}

}  // namespace trawl::checker
