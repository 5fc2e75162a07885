#include "cluster/scenarios/searches.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "cluster/scenarios/write_model.h"
#include "verify/simulate.h"

namespace trawl::cluster::scenarios {
namespace {

using verify::Verdict;

constexpr std::int64_t most_pods = 128;
constexpr std::int64_t most_nodes = 128;
constexpr std::int64_t most_placements = 1600;
/// A model with room for no more pods than this gets the whole budget.
constexpr std::int64_t cheap_pods = 8;
constexpr std::uint64_t random_runs = 12;
constexpr std::uint64_t random_steps = 2000;

/// The work for each state grows with the cube of the pods: there are more steps, and each has more outcomes
/// to tell apart.
std::uint64_t scaled_budget(std::uint64_t states, const Scope& scope) {
  const double share = static_cast<double>(cheap_pods) / static_cast<double>(pod_room(scope));
  if (share >= 1) {
    return states;
  }
  return std::max<std::uint64_t>(
      static_cast<std::uint64_t>(static_cast<double>(states) * share * share * share), 1);
}

/// Drops what only a replay would need.
verify::CheckReport worth_keeping(verify::CheckReport report) {
  if (const verify::PropertyReport& errors = report.properties.back(); errors.trace) {
    throw std::logic_error("a generated model has an error: " + errors.trace->failure.summary);
  }
  for (verify::PropertyReport& property : report.properties) {
    property.saved.reset();
    if (property.trace) {
      property.trace->recording.reset();
    }
  }
  return report;
}

}  // namespace

std::string label_of(Scenario scenario) {
  constexpr std::array labels{"apply", "rollout", "drain", "node-loss"};
  return labels.at(static_cast<std::size_t>(scenario));
}

std::optional<std::string> why_too_large(const Scope& scope) {
  const std::int64_t pods = pod_room(scope);
  const std::int64_t nodes = std::ssize(scope.nodes);
  if (pods <= most_pods && nodes <= most_nodes && pods * nodes <= most_placements) {
    return std::nullopt;
  }
  return fmt::format("a model of its {} needs at least {} pods on {} node{}, which is too large to search",
                     label_of(scope.scenario), pods, nodes, nodes == 1 ? "" : "s");
}

const verify::CheckReport& Searches::decide(const Scope& scope, const std::string& model,
                                            const std::string& property) {
  // A large rollout ends too deep for a search to get there, but a random run does.
  const bool has_obstacles = scope.pods_compete() || scope.has_spread;
  if (scope.scenario == Scenario::Rollout && has_obstacles && pod_room(scope) > cheap_pods) {
    const verify::CheckReport& sampled = sample(scope, model);
    // Such a run is not the shortest, which matters where a search would fail at once.
    const verify::PropertyReport& found = *sampled.find(property);
    if (found.verdict == Verdict::Violated &&
        (is_large(scope) || property == property_name(Rule::SpreadSkew))) {
      return sampled;
    }
    const verify::CheckReport& searched = search(scope, model, true);
    const bool is_open = searched.find(property)->verdict == Verdict::Unknown;
    return is_open && found.verdict == Verdict::Violated ? sampled : searched;
  }
  return search(scope, model, true);
}

bool Searches::always_fails(const Scope& scope, const std::string& model) {
  // A schedule that escapes runs to the end, which is the last place that a search looks.
  if (pod_room(scope) > cheap_pods && sample(scope, model).verdict == Verdict::Violated) {
    return false;
  }
  return search(scope, model, false).verdict == Verdict::Holds;
}

const verify::CheckReport& Searches::sample(const Scope& scope, const std::string& model) {
  if (const auto known = sampled_.find(model); known != sampled_.end()) {
    return known->second;
  }
  verify::CheckRequest request = request_for(scope, model);
  request.search.limits.states = std::min(options_.states, random_steps);
  const verify::SimulationOptions runs{.runs = random_runs, .shortens = false};
  return sampled_.emplace(model, worth_keeping(verify::simulate(request, runs))).first->second;
}

const verify::CheckReport& Searches::search(const Scope& scope, const std::string& model, bool keeps_going) {
  if (const auto known = searched_.find(model); known != searched_.end()) {
    return known->second;
  }
  verify::CheckRequest request = request_for(scope, model);
  request.search.keep_going = keeps_going;
  // This is for the one property `always_fails`, which decides no verdict and so gets less.
  constexpr std::uint64_t lesser = 4;
  request.search.limits.states =
      scaled_budget(keeps_going ? options_.states : options_.states / lesser + 1, scope);
  return searched_.emplace(model, worth_keeping(verify::check(request))).first->second;
}

verify::CheckRequest Searches::request_for(const Scope& scope, const std::string& model) const {
  verify::CheckRequest request{.source = model::make_source(label_of(scope.scenario) + ".trawl", model)};
  request.search.threads = 1;
  request.search.limits.interrupt = options_.interrupt;
  return request;
}

}  // namespace trawl::cluster::scenarios
