// A rule is judged in each of its scenarios, at each of the workload's sizes, and one model serves all the
// rules of a scenario. A failure is then tried again from single starts, to tell "always" from "sometimes".
#include "cluster/scenarios/decide.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cluster/scenarios/applicability.h"
#include "cluster/scenarios/counting.h"
#include "cluster/scenarios/neighbours.h"
#include "cluster/scenarios/retell.h"
#include "cluster/scenarios/searches.h"
#include "cluster/scenarios/starts.h"
#include "cluster/scenarios/write_model.h"

namespace trawl::cluster::scenarios {
namespace {

using verify::Verdict;

constexpr std::array all_scenarios{Scenario::Apply, Scenario::Rollout, Scenario::Drain, Scenario::NodeLoss};
/// Of the sizes that an autoscaler allows, how many are judged, and how many of the large ones by a model.
constexpr int most_sizes = 10'000;
constexpr int most_large_models = 10;
constexpr int most_neighbour_models = 16;

/// What has been spent on the sizes of a subject's neighbours.
struct Effort {
  std::int64_t sizes = 0;
  std::int64_t models = 0;
};

bool is_costly(const Scope& scope) {
  constexpr std::int64_t few_pods = 16;
  constexpr std::size_t few_nodes = 8;
  return is_large(scope) || pod_room(scope) > few_pods || scope.nodes.size() > few_nodes;
}

bool is_worth_counting(const Scope& scope) {
  constexpr std::int64_t few_pods = 10;
  return is_costly(scope) || pod_room(scope) > few_pods;
}

/// Whether it can turn on where the pods start that every schedule breaks the rule.
bool depends_on_start(const Scope& scope, Rule rule) {
  const bool is_a_wait =
      rule == Rule::RolloutStuck || rule == Rule::DrainBlocked || rule == Rule::VolumeConflict;
  return is_a_wait && !is_costly(scope);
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

/// Which of two decisions stands for the rule.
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

class Decider::Scenarios {
 public:
  explicit Scenarios(DeciderOptions options) : options_(options), searches_(options) {}

  Decision decide(const Problem& problem, const Names& names, std::size_t subject, Rule rule,
                  Scenario scenario) {
    Decision decision = at_each_size(problem, names, subject, rule, scenario);
    if (scenario == Scenario::Apply || decision.result == Result::Fails ||
        decision.result == Result::OverBudget) {
      return decision;
    }
    Neighbours neighbours(problem, subject, scenario, rule);
    effort_ = {};
    while (neighbours.grow()) {
      const bool is_spent = effort_.sizes > most_sizes || effort_.models >= most_neighbour_models;
      Decision next = is_spent ? undecided(Result::OverBudget,
                                           "the autoscalers of the workloads that affect it allow too many "
                                           "sizes to search them all")
                               : at_each_size(neighbours.problem(), names, subject, rule, scenario);
      const Result result = next.result;
      if (result == Result::OverBudget && !neighbours.share_a_limit()) {
        break;
      }
      if (weight(next) > weight(decision)) {
        decision = std::move(next);
        decision.resized = neighbours.resized();
      }
      if (result != Result::Passes) {
        break;
      }
    }
    return decision;
  }

  std::vector<WrittenModel> take_models() { return std::exchange(models_, {}); }

 private:
  Decision at_each_size(const Problem& problem, const Names& names, std::size_t subject, Rule rule,
                        Scenario scenario) {
    if (healthy_sizes(problem.workloads[subject]).is_empty() && rule != Rule::NeverSettles) {
      return undecided(Result::Skipped, "its autoscalers agree on no size");
    }
    const Sizes sizes = starting_sizes(problem.workloads[subject], scenario);
    Decision decision{.result = Result::DoesNotApply};
    int large_models = 0;
    // The small sizes share a model, and each of the others is judged alone.
    Sizes part{sizes.least, std::max(sizes.least, std::min(sizes.most, largest_small_size))};
    while (true) {
      const Scope scope = scope_of(problem, subject, scenario, rule == Rule::SpreadSkew, part);
      ++effort_.sizes;
      std::optional<Decision> next = without_model(scope, rule);
      if ((!next && is_large(scope) && ++large_models > most_large_models) ||
          part.most - sizes.least > most_sizes) {
        return undecided(Result::OverBudget,
                         fmt::format("it passes with fewer than {} replicas, but its "
                                     "autoscaler allows too many sizes to search them all",
                                     part.most));
      }
      if (!next) {
        next = with_model(scope, names, rule);
      }
      // Where these pods find no healthy state, more will find none.
      const bool is_last = next->result != Result::Passes || part.most == sizes.most;
      if (weight(*next) > weight(decision)) {
        decision = std::move(*next);
      }
      if (is_last) {
        return decision;
      }
      part = {part.most + 1, part.most + 1};
    }
  }

  [[nodiscard]] std::optional<Decision> without_model(const Scope& scope, Rule rule) const {
    if (scope.sizes.most == 0 || !can_fail(scope, rule) ||
        ((options_.counts_first || is_worth_counting(scope)) && passes_by_counting(scope, rule))) {
      return Decision{};
    }
    if (scope.nodes.empty()) {
      return undecided(Result::Skipped, "the cluster has no nodes");
    }
    if (std::optional<std::string> reason = why_too_large(scope)) {
      return undecided(Result::OverBudget, std::move(*reason));
    }
    return std::nullopt;
  }

  Decision with_model(const Scope& scope, const Names& names, Rule rule) {
    if (rule == Rule::SpreadSkew && spreads_as_if_applied(scope)) {
      Decision applied =
          judge(scope_of(*scope.problem, scope.subject, Scenario::Apply, true, scope.sizes), names, rule);
      if (applied.result == Result::Passes) {
        return applied;
      }
    }
    Decision decision = judge(scope, names, rule);
    if (decision.result != Result::Skipped || scope.workloads.back() == scope.subject) {
      return decision;
    }
    // Its pods, spread evenly, may leave the others no room. Then it takes what they leave.
    Scope yielding = scope;
    std::ranges::stable_partition(yielding.workloads,
                                  [&](std::size_t index) { return index != scope.subject; });
    return judge(yielding, names, rule);
  }

  Decision judge(const Scope& scope, const Names& names, Rule rule) {
    ++effort_.models;
    const ScenarioModel model = write_model(scope, rules_beside(scope, rule));
    keep(scope, names, rule == Rule::SpreadSkew ? "-skew" : "", model);
    const verify::CheckReport& report = searches_.decide(scope, model.text, property_name(rule));
    const verify::PropertyReport& found = *report.find(property_name(rule));
    if (found.verdict == Verdict::Unknown) {
      return undecided(Result::OverBudget,
                       fmt::format("the search of its {} is incomplete: {}", label_of(scope.scenario),
                                   join(report.incomplete_because, "; ", found.reason)));
    }
    if (found.verdict == Verdict::Violated) {
      return graded(retell(found.trace.value(), scope, names, rule, model.obstacles), scope, names, rule);
    }
    const verify::PropertyReport* healthy = report.find("healthy");
    if (healthy != nullptr && healthy->verdict == Verdict::Violated) {
      return undecided(Result::Skipped, scope.workloads.size() == 1
                                            ? "it has no healthy state"
                                            : "it has no healthy state beside the workloads that affect it");
    }
    return {};
  }

  /// The failure as it was found, or else one from a start at which it is certain.
  Decision graded(Retelling told, const Scope& scope, const Names& names, Rule rule) {
    if (rule == Rule::SpreadSkew && is_large(scope)) {
      // Too many schedules end skewed for a random run to miss, and too many to search them all.
      return std::move(told.decision);
    }
    const std::string suffix = "-always-" + property_name(rule);
    const ScenarioModel again = write_model_from(scope, rule, told.start);
    keep(scope, names, suffix, again);
    told.decision.is_always = searches_.always_fails(scope, again.text);
    if (told.decision.is_always || !depends_on_start(scope, rule)) {
      return std::move(told.decision);
    }
    for (const Start& start : other_starts(scope, told.start)) {
      const ScenarioModel certain = write_model_from(scope, rule, start);
      if (!searches_.always_fails(scope, certain.text)) {
        continue;
      }
      keep(scope, names, suffix, certain);
      const ScenarioModel example = write_example_from(scope, rule, start);
      const auto& trace =
          searches_.decide(scope, example.text, property_name(rule)).find(property_name(rule))->trace;
      if (trace) {
        told = retell(*trace, scope, names, rule, example.obstacles);
      }
      told.decision.is_always = true;
      break;
    }
    return std::move(told.decision);
  }

  void keep(const Scope& scope, const Names& names, const std::string& suffix, const ScenarioModel& model) {
    if (!options_.keeps_models) {
      return;
    }
    WrittenModel written{label_of(scope.scenario) + suffix, heading(scope, names) + model.text};
    if (std::ranges::find(models_, written.text, &WrittenModel::text) != models_.end()) {
      return;
    }
    if (std::ranges::find(models_, written.label, &WrittenModel::label) != models_.end()) {
      written.label += fmt::format("-{}", models_.size());
    }
    models_.push_back(std::move(written));
  }

  DeciderOptions options_;
  Effort effort_;
  Searches searches_;
  std::vector<WrittenModel> models_;
};

Decider::Decider(DeciderOptions options) : scenarios_(std::make_unique<Scenarios>(options)) {}

Decider::~Decider() = default;

Decision Decider::decide(const Problem& problem, const Names& names, std::size_t workload, Rule rule) {
  Decision decision{.result = Result::DoesNotApply};
  for (const Scenario scenario : all_scenarios) {
    if (decision.is_always || !applies(problem.workloads[workload], rule, scenario)) {
      continue;
    }
    Decision next = scenarios_->decide(problem, names, workload, rule, scenario);
    if (weight(next) > weight(decision)) {
      decision = std::move(next);
    }
  }
  return decision;
}

std::vector<WrittenModel> Decider::take_models() {
  return scenarios_->take_models();
}

std::vector<std::string> assumptions() {
  return {
      "Controllers see every change at once, and no request or process fails.",
      "A pod that starts becomes ready, and a Job's pod succeeds in the end.",
      "The scheduler may pick any feasible node, and preempts nothing. Drains start from an even spread.",
      "A ReplicaSet of more than 6 replicas creates and deletes one pod at a time.",
      "While one workload is judged, the others keep their sizes. Those with autoscalers are tried in step.",
  };
}

}  // namespace trawl::cluster::scenarios
