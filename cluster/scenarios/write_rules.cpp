// Each rule is one function of the state, `fails_<rule>`. Two of them must never be true. The others must not
// stay true, which is a matter of quiescent states unless something can repeat for ever.
#include "cluster/scenarios/write_rules.h"

#include <fmt/format.h>

#include <array>

#include "cluster/scenarios/write_model.h"

namespace trawl::cluster::scenarios {
namespace {

/// A create that a quota refuses is retried for ever.
bool may_loop(const Scope& scope) {
  return scope.may_churn() || !scope.quotas.empty();
}

std::string is_ready(const ModelText& model) {
  const Scope& scope = model.scope();
  const Workload& subject = scope.workload(scope.subject);
  if (subject.kind == Kind::Job) {
    return fmt::format("App{}.outcome == Complete", model.app(scope.subject));
  }
  return "available(subject) >= size";
}

std::string is_skewed(const ModelText& model) {
  const Scope& scope = model.scope();
  const std::vector<Spread>& constraints = scope.workload(scope.subject).spread;
  std::vector<std::string> tests;
  for (std::size_t number = 0; number < constraints.size(); ++number) {
    tests.push_back(fmt::format(R"(if obstacle == {0} {{
    return any(first in Node, second in Node: {0}_includes(first) && {0}_includes(second)
      && {0}_rule.matching(pod, first, K.Pods.stored) - {0}_rule.matching(pod, second, K.Pods.stored) > {1})
  }})",
                                fmt::format("Spread{}_{}", model.app(scope.subject), number),
                                constraints[number].max_skew));
  }
  return join(tests, "\n  ", "");
}

void write_helpers(ModelText& model, const std::vector<Rule>& rules) {
  const Scope& scope = model.scope();
  const Workload& subject = scope.workload(scope.subject);
  model.write(R"(
// The rules.
fn is_under_way() -> bool { return $begun }

fn is_up_to_date() -> bool {
  return available(subject) == size && all(pod in K.Pods.stored: pod.spec.app == subject && K.is_active(pod) implies
    pod.status.ready && (pod.spec.revision == K.revisions - 1$partition))
}

// It would run, but for a volume.
fn waits_for_volume(pod: K.Pods.Object) -> bool {
  if pod.spec.app != subject || !K.is_active(pod) || pod.status.phase != Pending { return false }
  if pod.spec.node != none { return !can_attach(pod.spec) }
  return !Placement.is_schedulable(pod.spec)
    && any(node in Node: is_open(pod.spec, node) && all(obstacle in refusals(pod.spec, node): is_volume(obstacle)))
}
)",
              {{"begun", scope.scenario == Scenario::Drain ? "Admin.draining != none || Admin.drained != {}"
                                                           : "has_begun"},
               {"partition", subject.kind == Kind::StatefulSet
                                 ? fmt::format(" || pod.spec.ordinal < {}", subject.partition)
                                 : ""}});
  model.write(R"(
fn is_skewed(obstacle: Obstacle) -> bool {
  let pod = Spec(app: subject, revision: K.revisions - 1)
  $tests
  return false
}
)",
              {{"tests", rules.front() == Rule::SpreadSkew ? is_skewed(model) : ""}});
  if (scope.scenario != Scenario::Apply || !scope.may_churn()) {
    return;
  }
  const bool is_resized = healthy_sizes(subject).is_empty();
  model.write(R"(
// Whether a pod has been created, or the replicas rewritten, since the last look.
var has_new_pod: bool
var seen_size: 0..K.pods
fn is_churning() -> bool { return has_new_pod || seen_size != $size }

on K.Pods.changed(name, before, after) {
  if before == none && after != none && after.spec.app == subject { has_new_pod = true }
}

action look when is_churning() {
  has_new_pod = false
  seen_size = $size
}
)",
              {{"size", is_resized ? fmt::format("App{}.wanted()", model.app(scope.subject)) : "size"}});
}

std::string failure(const ModelText& model, Rule rule) {
  switch (rule) {
    case Rule::NeverReady:
      return fmt::format("!({}){}", is_ready(model), model.scope().may_churn() ? " && !is_churning()" : "");
    case Rule::RolloutStuck:
      return "!is_up_to_date()";
    case Rule::DrainBlocked:
      return "any(pod in K.Pods.stored: pod.spec.app == subject && Admin.awaits(pod.name))";
    case Rule::SingletonOverlap:
      return "count(process in K.process_specs: process.app == subject) > 1";
    case Rule::VolumeConflict:
      return fmt::format("{}any(pod in K.Pods.stored: waits_for_volume(pod))",
                         model.scope().scenario == Scenario::Drain ? "Admin.draining == none && " : "");
    case Rule::Outage:
      return "size >= 2 && available(subject) == 0";
    case Rule::SpreadSkew:
      return "is_up_to_date() && any(obstacle in Obstacle: is_skewed(obstacle))";
    case Rule::NeverSettles:
      return "is_churning()";
  }
  return "";
}

void write_failure(ModelText& model, Rule rule) {
  model.write("\nfn fails_$name() -> bool {\n  return is_under_way() && $failure\n}\n",
              {{"name", property_name(rule)}, {"failure", failure(model, rule)}});
}

}  // namespace

bool is_momentary(Rule rule) {
  return rule == Rule::Outage || rule == Rule::SingletonOverlap;
}

std::string property_name(Rule rule) {
  constexpr std::array names{"never_ready",     "rollout_stuck", "drain_blocked", "singleton_overlap",
                             "volume_conflict", "outage",        "spread_skew",   "never_settles"};
  return names.at(static_cast<std::size_t>(rule));
}

void write_rules(ModelText& model, const std::vector<Rule>& rules) {
  write_helpers(model, rules);
  for (const Rule rule : rules) {
    write_failure(model, rule);
    std::string_view pattern = "final $name: !fails_$name()\n";
    if (is_momentary(rule)) {
      pattern = "invariant $name: !fails_$name()\n";
    } else if (rule == Rule::NeverSettles) {
      pattern = "progress $name: eventually always !fails_$name()\n";
    } else if (may_loop(model.scope()) && rule != Rule::SpreadSkew) {
      pattern = "progress $name: always eventually !fails_$name()\n";
    }
    model.write(pattern, {{"name", property_name(rule)}});
  }
  if (model.scope().scenario != Scenario::Apply) {
    model.write("\nreachable healthy: has_begun\n");
  }
}

void write_always_fails(ModelText& model, Rule rule) {
  write_helpers(model, {rule});
  write_failure(model, rule);
  std::string_view pattern = "final always_fails: is_under_way() implies fails_$name()\n";
  if (is_momentary(rule)) {
    pattern = R"(
var has_failed: bool
on K.Pods.changed(name, before, after) { has_failed = has_failed || fails_$name() }
final always_fails: is_under_way() implies has_failed || fails_$name()
)";
  } else if (rule == Rule::NeverSettles) {
    pattern = "progress always_fails: always eventually fails_$name()\n";
  } else if (may_loop(model.scope()) && rule != Rule::SpreadSkew) {
    pattern = "progress always_fails: eventually always (is_under_way() implies fails_$name())\n";
  }
  model.write(pattern, {{"name", property_name(rule)}});
  model.write("reachable starts: is_under_way()\n");
}

void write_trace_notes(ModelText& model) {
  model.write(R"(
// What stands in the subject's way. Notes that start with @ are retold in the words of kubectl.
fn is_open(pod: Spec, node: Node) -> bool {
  return (pod.pinned_to == none || pod.pinned_to == node) && !K.repels(K.Nodes.stored[node].spec, pod, Cordoned)
}

fn refusals(pod: Spec, node: Node) -> set[Obstacle] {
  let placed = Placement.holding_nodes(K.Pods.stored)
  return {obstacle in Obstacle where !allows(obstacle, pod, node, placed)}
}

fn holds_up(obstacle: Obstacle, pod: K.Pods.Object, alone: bool) -> bool {
  if pod.spec.app != subject || pod.deleting || pod.status.phase != Pending { return false }
  if pod.spec.node != none { return !attaches(obstacle, pod.spec, pod.spec.node) }
  return any(node in Node: is_open(pod.spec, node) && obstacle in refusals(pod.spec, node)
    && (!alone || refusals(pod.spec, node).len == 1) && (obstacle == NoNode) == !has_usable_node(pod.spec))
}

fn has_usable_node(pod: Spec) -> bool { return any(node in Node: is_open(pod, node) && usable[pod.app][kind[node]]) }

fn obstacles(alone: bool) -> set[Obstacle] {
  return {obstacle in Obstacle where any(pod in K.Pods.stored: holds_up(obstacle, pod, alone))
    || (!alone && (exceeds(obstacle, Spec(app: subject)) || is_skewed(obstacle)))}
}

fn note_state() { note "@state {available(subject)} {obstacles(true)} {obstacles(false)}" }

on K.Pods.changed(name, before, after) {
  let pod = after != none ? after : before
  if after != none && after.spec.node != none { tie_volumes(after.spec) }
  if before != none { note "@was {before.spec.node} {before.status.phase} {before.status.ready} {before.deleting}" }
  if after != none { note "@is {after.spec.node} {after.status.phase} {after.status.ready} {after.deleting}" }
  note "@pod {name} {pod.spec.app} {pod.spec.revision} {pod.spec.ordinal}"
  note_state()
}

on K.Nodes.changed(node, before, after) {
  if before.spec.unschedulable != after.spec.unschedulable { note "@cordon {node} {after.spec.unschedulable}" }
  if after.spec.not_ready_evicts && !before.spec.not_ready_evicts { note "@tainted {node}" }
  note_state()
}
)");
}

}  // namespace trawl::cluster::scenarios
