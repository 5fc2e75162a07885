// A rule is judged in each of its scenarios, and one model serves all the rules of a scenario. A failure is
// then tried again from the start at which it was found, to tell "always" from "sometimes".
#include "cluster/scenarios/decide.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <stdexcept>
#include <unordered_map>

#include "cluster/scenarios/retell.h"
#include "cluster/scenarios/write_model.h"
#include "verify/check.h"
#include "verify/simulate.h"

namespace trawl::cluster::scenarios {
namespace {

using verify::Verdict;

constexpr std::int64_t most_pods = 128;
constexpr std::size_t most_nodes = 128;
/// A model with room for no more pods than this gets the whole budget.
constexpr std::int64_t cheap_pods = 8;
constexpr std::uint64_t random_runs = 8;

constexpr std::array all_scenarios{Scenario::Apply, Scenario::Rollout, Scenario::Drain, Scenario::NodeLoss};
constexpr std::array scenario_labels{"apply", "rollout", "drain", "node-loss"};

bool mounts_conflicting_claim(const Problem& problem, std::size_t subject) {
  return std::ranges::any_of(problem.claims, [&](const Claim& claim) {
    return can_conflict(claim) && contains(claim.workloads, subject);
  });
}

bool has_scenario(const Workload& workload, Scenario scenario) {
  const bool can_roll = workload.kind == Kind::Deployment || workload.kind == Kind::StatefulSet ||
                        workload.kind == Kind::DaemonSet;
  switch (scenario) {
    case Scenario::Rollout:
      return can_roll && workload.strategy != Strategy::None;
    case Scenario::Drain:
      return workload.kind != Kind::DaemonSet;
    case Scenario::NodeLoss:
      // A successor on the same node could not start.
      return !workload.node;
    default:
      return true;
  }
}

/// Whether the rule speaks of the workload in this scenario.
bool applies(const Workload& workload, Rule rule, Scenario scenario) {
  if (!has_scenario(workload, scenario)) {
    return false;
  }
  switch (rule) {
    case Rule::NeverReady:
    case Rule::NeverSettles:
      return scenario == Scenario::Apply;
    case Rule::RolloutStuck:
      return scenario == Scenario::Rollout;
    case Rule::DrainBlocked:
      return scenario == Scenario::Drain;
    case Rule::SingletonOverlap:
      return workload.is_singleton && scenario != Scenario::Apply;
    case Rule::VolumeConflict:
      return scenario != Scenario::NodeLoss;
    case Rule::Outage:
      return (scenario == Scenario::Rollout || scenario == Scenario::Drain) && workload.kind != Kind::Job &&
             healthy_sizes(workload).most >= 2;
    case Rule::SpreadSkew:
      return scenario == Scenario::Rollout && !workload.spread.empty() && workload.kind != Kind::DaemonSet;
  }
  return false;
}

/// Whether the subject has what it takes to break the rule: no drain is blocked without a budget, say.
bool can_fail(const Scope& scope, Rule rule) {
  const Problem& problem = *scope.problem;
  const auto covers = [&](const Budget& budget) { return contains(budget.workloads, scope.subject); };
  switch (rule) {
    case Rule::DrainBlocked:
      return std::ranges::any_of(problem.budgets, covers);
    case Rule::VolumeConflict:
      return mounts_conflicting_claim(problem, scope.subject);
    case Rule::NeverSettles:
      return scope.may_churn();
    default:
      return true;
  }
}

/// The rules that share a model with this one. Skew has its own, since it needs to know where every pod is.
std::vector<Rule> rules_beside(const Scope& scope, Rule rule) {
  if (rule == Rule::SpreadSkew) {
    return {rule};
  }
  std::vector<Rule> rules{Rule::NeverReady,       Rule::RolloutStuck,   Rule::DrainBlocked,
                          Rule::SingletonOverlap, Rule::VolumeConflict, Rule::Outage,
                          Rule::NeverSettles};
  std::erase_if(rules, [&](Rule each) {
    return !applies(scope.workload(scope.subject), each, scope.scenario) || !can_fail(scope, each);
  });
  return rules;
}

/// If new pods are counted only against each other and nothing else holds them up, they end as if just
/// applied.
bool spreads_as_if_applied(const Scope& scope) {
  const Workload& subject = scope.workload(scope.subject);
  const auto is_per_revision = [](const Spread& spread) { return spread.term.revisions == Revisions::Same; };
  return subject.kind == Kind::Deployment && scope.workloads.size() == 1 && !scope.pods_compete() &&
         scope.quotas.empty() && !scope.may_churn() && scope.sizes.least == scope.sizes.most &&
         std::ranges::all_of(subject.spread, is_per_revision);
}

Decision undecided(Result result, std::string reason) {
  return {.result = result, .reason = std::move(reason)};
}

/// Which of two scenarios' decisions stands for the rule.
int weight(const Decision& decision) {
  constexpr std::array by_weight{Result::DoesNotApply, Result::Skipped, Result::Passes, Result::OverBudget,
                                 Result::Fails};
  return static_cast<int>(std::ranges::find(by_weight, decision.result) - by_weight.begin()) +
         (decision.is_always ? 1 : 0);
}

std::string heading(const Scope& scope, const Names& names) {
  std::string text = "// Written by `trawl manifests`.\n";
  for (std::size_t app = 0; app < scope.workloads.size(); ++app) {
    text += fmt::format("// App {} is {}\n", app, model::printable(names.workloads[scope.workloads[app]]));
  }
  for (std::size_t position = 0; position < scope.nodes.size(); ++position) {
    text += fmt::format("// Node {} is {}\n", position, model::printable(names.nodes[scope.nodes[position]]));
  }
  return text;
}

}  // namespace

class Decider::Searches {
 public:
  explicit Searches(DeciderOptions options) : options_(options) {}

  Decision decide(const Problem& problem, const Names& names, std::size_t subject, Rule rule,
                  Scenario scenario) {
    const Sizes sizes = healthy_sizes(problem.workloads[subject]);
    if (sizes.is_empty() && (scenario != Scenario::Apply || rule != Rule::NeverSettles)) {
      return undecided(Result::Skipped, "its autoscalers agree on no size");
    }
    const Scope scope = scope_of(problem, subject, scenario, rule == Rule::SpreadSkew);
    if (scope.sizes.most == 0 || !can_fail(scope, rule)) {
      return {};
    }
    if (scope.nodes.empty()) {
      return undecided(Result::Skipped, "the cluster has no nodes");
    }
    if (pod_room(scope) > most_pods || scope.nodes.size() > most_nodes) {
      return undecided(Result::OverBudget,
                       fmt::format("its model needs {} pods on {} nodes, and at most {} on {} are searched",
                                   pod_room(scope), scope.nodes.size(), most_pods, most_nodes));
    }
    if (rule == Rule::SpreadSkew && spreads_as_if_applied(scope)) {
      Decision applied = judge(scope_of(problem, subject, Scenario::Apply, true), names, rule);
      if (applied.result == Result::Passes) {
        return applied;
      }
    }
    return judge(scope, names, rule);
  }

  std::vector<WrittenModel> take_models() { return std::exchange(models_, {}); }

 private:
  Decision judge(const Scope& scope, const Names& names, Rule rule) {
    const ScenarioModel model = write_model(scope, rules_beside(scope, rule));
    keep(scope, names, rule == Rule::SpreadSkew ? "-skew" : "", model);
    const std::string property = property_name(rule);
    const verify::CheckReport& report = search(scope, model, property);
    const verify::PropertyReport& found = *report.find(property);
    if (found.verdict == Verdict::Unknown) {
      return undecided(Result::OverBudget,
                       fmt::format("the search of its {} is incomplete: {}", label_of(scope),
                                   join(report.incomplete_because, "; ", found.reason)));
    }
    if (found.verdict == Verdict::Holds) {
      const verify::PropertyReport* healthy = report.find("healthy");
      if (healthy != nullptr && healthy->verdict == Verdict::Violated) {
        return undecided(Result::Skipped,
                         scope.workloads.size() == 1
                             ? "it has no healthy state"
                             : "it has no healthy state beside the workloads that affect it");
      }
      return {};
    }
    Retelling told = retell(found.trace.value(), scope, names, rule, model.obstacles);
    const ScenarioModel again = write_model_from(scope, rule, told.start);
    keep(scope, names, "-always-" + property, again);
    told.decision.is_always =
        search(scope, again, "always_fails").find("always_fails")->verdict == Verdict::Holds;
    return std::move(told.decision);
  }

  static std::string label_of(const Scope& scope) {
    return scenario_labels.at(static_cast<std::size_t>(scope.scenario));
  }

  void keep(const Scope& scope, const Names& names, const std::string& suffix, const ScenarioModel& model) {
    if (!options_.keeps_models) {
      return;
    }
    WrittenModel written{label_of(scope) + suffix, heading(scope, names) + model.text};
    if (std::ranges::find(models_, written.text, &WrittenModel::text) != models_.end()) {
      return;
    }
    if (std::ranges::find(models_, written.label, &WrittenModel::label) != models_.end()) {
      written.label += fmt::format("-{}", models_.size());
    }
    models_.push_back(std::move(written));
  }

  /// A report that decides `property`, if the budget allows.
  const verify::CheckReport& search(const Scope& scope, const ScenarioModel& model,
                                    const std::string& property) {
    // A large rollout ends too deep for a search to get there, but a random run does.
    const bool is_deep =
        is_large(scope) && (scope.pods_compete() || scope.has_spread || property == "always_fails");
    if (is_deep && scope.scenario == Scenario::Rollout) {
      const verify::CheckReport& sampled = remembered(samples_, scope, model, [](const auto& request) {
        return verify::simulate(request, {.runs = random_runs});
      });
      if (sampled.find(property)->verdict == Verdict::Violated) {
        return sampled;
      }
    }
    return remembered(reports_, scope, model, [&](verify::CheckRequest request) {
      request.search.keep_going = property != "always_fails";
      return verify::check(request);
    });
  }

  using Reports = std::unordered_map<std::string, verify::CheckReport>;

  template <typename Run>
  const verify::CheckReport& remembered(Reports& reports, const Scope& scope, const ScenarioModel& model,
                                        Run run) {
    if (const auto known = reports.find(model.text); known != reports.end()) {
      return known->second;
    }
    verify::CheckRequest request{.source = model::make_source(label_of(scope) + ".trawl", model.text)};
    request.search.threads = 1;
    request.search.limits.states = budget_for(scope);
    request.search.limits.interrupt = options_.interrupt;
    verify::CheckReport report = run(request);
    if (const verify::PropertyReport& errors = report.properties.back(); errors.trace) {
      throw std::logic_error("a generated model has an error: " + errors.trace->failure.summary);
    }
    for (verify::PropertyReport& property : report.properties) {
      property.saved.reset();
      if (property.trace) {
        property.trace->recording.reset();
      }
    }
    return reports.emplace(model.text, std::move(report)).first->second;
  }

  /// The work for each state grows with the square of the pods.
  [[nodiscard]] std::uint64_t budget_for(const Scope& scope) const {
    const auto pods = static_cast<std::uint64_t>(std::max(pod_room(scope), cheap_pods));
    return std::max<std::uint64_t>(options_.states * cheap_pods * cheap_pods / (pods * pods), 1);
  }

  DeciderOptions options_;
  Reports reports_;
  Reports samples_;
  std::vector<WrittenModel> models_;
};

Decider::Decider(DeciderOptions options) : searches_(std::make_unique<Searches>(options)) {}

Decider::~Decider() = default;

Decision Decider::decide(const Problem& problem, const Names& names, std::size_t workload, Rule rule) {
  Decision decision{.result = Result::DoesNotApply};
  for (const Scenario scenario : all_scenarios) {
    if (decision.is_always || !applies(problem.workloads[workload], rule, scenario)) {
      continue;
    }
    Decision next = searches_->decide(problem, names, workload, rule, scenario);
    if (weight(next) > weight(decision)) {
      decision = std::move(next);
    }
  }
  return decision;
}

std::vector<WrittenModel> Decider::take_models() {
  return searches_->take_models();
}

std::vector<std::string> assumptions() {
  return {
      "Controllers see every change at once, and no request or process fails.",
      "A pod that starts becomes ready, and a Job's pod succeeds in the end.",
      "The scheduler may pick any feasible node, and preempts nothing. Drains start from an even spread.",
      "A ReplicaSet of more than 6 replicas creates and deletes one pod at a time.",
      "While one workload is judged, the autoscalers of the others keep them at one size.",
  };
}

}  // namespace trawl::cluster::scenarios
