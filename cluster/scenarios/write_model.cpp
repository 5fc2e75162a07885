// A model first sets its scene, one node and one pod at a step, while the controllers wait. Then the scenario
// begins. Steps whose timing no rule can observe are taken before any controller's; each such wait ends,
// because what it waits for is a step that is ready and that waits for nothing itself.
#include "cluster/scenarios/write_model.h"

#include <fmt/format.h>

#include <algorithm>

#include "cluster/scenarios/write_budgets.h"
#include "cluster/scenarios/write_limits.h"
#include "cluster/scenarios/write_rules.h"

namespace trawl::cluster::scenarios {
namespace {

constexpr int largest_amount = 1000;
constexpr int hundred_percent = 100;

std::string spell_amount(Amount amount) {
  return amount.is_percent ? fmt::format("Percent({})", std::min(amount.value, hundred_percent))
                           : fmt::format("Exactly({})", std::min(amount.value, largest_amount));
}

bool is_daemon(const Workload& workload) {
  return workload.kind == Kind::DaemonSet;
}
bool is_job(const Workload& workload) {
  return workload.kind == Kind::Job;
}
bool is_stateful(const Workload& workload) {
  return workload.kind == Kind::StatefulSet;
}
bool names_node(const Workload& workload) {
  return workload.node.has_value();
}

class ModelWriter {
 public:
  /// Whether a rule is asked to fail on some schedule, or on every one.
  enum class Question : std::uint8_t { Ever, Always };

  ModelWriter(const Scope& scope, const Start* start, Question question = Question::Ever)
      : scope_(scope),
        subject_(scope.workload(scope.subject)),
        start_(start),
        question_(question),
        model_(scope, start != nullptr && scope.scenario != Scenario::Apply) {}

  ScenarioModel run(const std::vector<Rule>& rules) {
    write_cluster();
    for (const std::size_t index : scope_.workloads) {
      write_controller(index);
    }
    write_scenario();
    if (question_ == Question::Ever) {
      write_rules(model_, rules);
    } else {
      write_always_fails(model_, rules.front());
    }
    std::vector<NamedCause> obstacles = write_limits(model_);
    write_scene();
    write_pacing(question_ == Question::Always && is_momentary(rules.front()));
    write_trace_notes(model_);
    return {model_.text(), std::move(obstacles)};
  }

 private:
  [[nodiscard]] bool is_apply() const { return scope_.scenario == Scenario::Apply; }

  [[nodiscard]] Sizes sizes() const {
    return start_ != nullptr && !is_apply() ? Sizes{start_->size, start_->size} : scope_.sizes;
  }

  void write_cluster() {
    int ordinals = 1;
    for (const std::size_t index : scope_.workloads) {
      ordinals = std::max(ordinals, is_stateful(scope_.workload(index)) ? scope_.size_of(index) : 1);
    }
    model_.write(R"(import kubernetes {
  Amount, Capacity, Cluster, DaemonSet, Deployment, DeploymentStrategy, Drain, Evictions, Finalizer,
  HorizontalPodAutoscaler, HostPorts, Job, JobOutcome, Kubelet, Machine, NodeLifecycle, Phase, ReplicaSet,
  Scheduler, StatefulSet, Taint, TaintEviction, Topology,
}

type App = 0..$lastapp
// The app that is judged, and its size.
const subject = $subject
var size: $least..$most

component K = Cluster(nodes: $nodes, pods: $pods, apps: App, revisions: $revisions, ordinals: $ordinals,
  tolerates: tolerates, admits: within_quota, is_due: controllers_may_act)
component Placement = Scheduler(cluster: K, filter: fits)
component Kubelets = Kubelet(cluster: K, can_start: can_start$admits$exits)

type Node = K.Node
type Spec = K.PodSpec
type Pods = K.Pods.Objects

fn tolerates(pod: Spec, taint: Taint) -> bool {
  return (taint == Cordoned && $cordon) || (taint == NodeNotReady && $lost)
}

fn wanted(app: App) -> int { return app == subject ? size : replicas[app] }
fn active(app: App) -> int { return count(pod in K.Pods.stored: pod.spec.app == app && K.is_active(pod)) }
fn available(app: App) -> int { return count(pod in K.Pods.stored: pod.spec.app == app && K.is_available(pod)) }
)",
                 {{"lastapp", std::to_string(scope_.workloads.size() - 1)},
                  {"subject", model_.app(scope_.subject)},
                  {"least", std::to_string(sizes().least)},
                  {"most", std::to_string(sizes().most)},
                  {"nodes", std::to_string(scope_.nodes.size())},
                  {"pods", std::to_string(pod_room(scope_))},
                  {"revisions", scope_.scenario == Scenario::Rollout ? "2" : "1"},
                  {"ordinals", std::to_string(ordinals)},
                  {"admits", scope_.any_workload(names_node) ? ", admits: kubelet_admits" : ""},
                  {"exits", lets_jobs_finish() ? ", exits: exits" : ""},
                  {"cordon", tolerant_apps(&Workload::tolerates_cordon)},
                  {"lost", tolerant_apps(&Workload::tolerates_lost_node)}});
    model_.app_table("replicas", "0..K.pods",
                     [&](std::size_t index) { return std::to_string(scope_.size_of(index)); });
  }

  [[nodiscard]] std::string tolerant_apps(bool Workload::* tolerates) const {
    return model_.is_app_that("pod.app",
                              [&](const Workload& each) { return is_daemon(each) || each.*tolerates; });
  }

  /// A Job cannot end while its pod is on a lost node, so its CronJob's next run is sure to come first.
  [[nodiscard]] bool awaits_next_run() const {
    return scope_.scenario == Scenario::NodeLoss && subject_.runs_overlap;
  }

  /// A lost node keeps running its pods.
  [[nodiscard]] bool lets_jobs_finish() const {
    return scope_.any_workload(is_job) && scope_.scenario != Scenario::NodeLoss;
  }

  /// In a rollout or a node's loss, the other workloads' pods only take room.
  [[nodiscard]] bool has_controller(std::size_t index) const {
    if (awaits_next_run()) {
      return false;
    }
    return index == scope_.subject || is_apply() || scope_.scenario == Scenario::Drain;
  }

  void write_controller(std::size_t index) {
    const Workload& workload = scope_.workload(index);
    if (!has_controller(index)) {
      return;
    }
    const std::string app = model_.app(index);
    if (workload.kind == Kind::Pod) {
      if (is_apply()) {
        model_.write(R"(
var is_created$app: bool
action create$app when has_begun && !is_created$app {
  is_created$app = true
  K.Pods.create_now(new_pod($app))
}
)",
                     {{"app", app}});
      }
      return;
    }
    model_.write("\ncomponent App$app = $settings,\n  cluster: K, app: $app, cached: false)\n",
                 {{"app", app}, {"settings", controller_settings(index)}});
    if (is_daemon(workload)) {
      model_.write("fn runs_on$app(node: Node) -> bool { return usable[$app][kind[node]] }\n",
                   {{"app", app}});
    } else {
      model_.write("fn template$app($revision) -> Spec { return new_pod($app) }\n",
                   {{"app", app}, {"revision", is_job(workload) ? "" : "revision: K.Revision"}});
    }
  }

  [[nodiscard]] std::string controller_settings(std::size_t index) const {
    const Workload& workload = scope_.workload(index);
    const std::string app = model_.app(index);
    const std::string size = fmt::format("replicas: {}, template: template{}", scope_.size_of(index), app);
    const std::string burst = is_large(scope_) ? ", burst: 1, status_lags: false" : ", status_lags: false";
    const bool rolls = scope_.scenario == Scenario::Rollout;
    const std::string amounts =
        rolls ? fmt::format(", max_surge: {}, max_unavailable: {}", spell_amount(workload.max_surge),
                            spell_amount(workload.max_unavailable))
              : "";
    switch (workload.kind) {
      case Kind::Deployment:
        return "Deployment(" + size + burst +
               (rolls && workload.strategy == Strategy::Recreate ? ", strategy: Recreate" : amounts);
      case Kind::StatefulSet:
        return fmt::format("StatefulSet({}, parallel: {}, first_updated: {}", size, workload.is_parallel,
                           rolls ? workload.partition : 0);
      case Kind::DaemonSet:
        return fmt::format("DaemonSet(runs_on: runs_on{}{}", app, amounts);
      case Kind::Job:
        return fmt::format(
            "Job(parallelism: {}, completions: {}, backoff_limit: {}, waits_for_termination: {},\n  "
            "template: template{}",
            scope_.size_of(index), workload.completions, workload.backoff_limit,
            workload.waits_for_termination, app);
      default:
        return "ReplicaSet(" + size + burst;
    }
  }

  void write_scenario() {
    switch (scope_.scenario) {
      case Scenario::Apply:
        write_apply();
        break;
      case Scenario::Rollout:
        write_begin(fmt::format("  App{}.roll_out(1)\n", model_.app(scope_.subject)));
        break;
      case Scenario::Drain:
        write_drain();
        break;
      case Scenario::NodeLoss:
        model_.write("\ncomponent Lifecycle = NodeLifecycle(cluster: K)\n");
        model_.write("component TaintManager = TaintEviction(cluster: K)\n");
        write_victims();
        write_next_run();
        write_begin(
            "  choose node in Node where is_victim(node)\n  K.disconnect(node)\n  note \"@lost {node}\"\n");
        break;
    }
  }

  void write_next_run() {
    if (!awaits_next_run()) {
      return;
    }
    model_.write(R"(
var has_run_again: bool
action next_run when has_begun && !has_run_again && within_quota(Spec(app: subject)) {
  has_run_again = true
  note "@run"
  K.Pods.create_now(new_pod(subject))
}
)");
  }

  void write_begin(const std::string& event) {
    const std::string app = model_.app(scope_.subject);
    std::string resize;
    if (scope_.sizes.least != scope_.sizes.most) {
      resize = fmt::format("  App{}.scale(size)\n", app);
      resize += subject_.kind == Kind::Deployment ? fmt::format("  App{}.Sets.scale(size)\n", app) : "";
    }
    model_.write(R"(
var has_begun: bool

action begin when !has_begun && is_scene_set() {
  has_begun = true
$resize  note "@begin {size}"
$event}
)",
                 {{"resize", resize}, {"event", event}});
  }

  void write_apply() {
    write_begin("");
    const std::string app = model_.app(scope_.subject);
    // Autoscalers that agree have been applied to `size`.
    for (std::size_t number = 0; healthy_sizes(subject_).is_empty() && number < subject_.autoscalers.size();
         ++number) {
      const Autoscaler& bounds = subject_.autoscalers[number];
      model_.write(R"(
component Autoscaler$number = HorizontalPodAutoscaler(cluster: K, target: App$app, min_replicas: $least,
  max_replicas: $most, usage: usage$number, utilization: 80, window: 0, is_due: controllers_may_act, cached: false)
fn usage$number(pod: K.Pods.Object) -> int { return 80 }
)",
                   {{"number", std::to_string(number)},
                    {"app", app},
                    {"least", std::to_string(bounds.min_replicas)},
                    {"most", std::to_string(std::min(bounds.max_replicas, scope_.sizes.most))}});
    }
    if (scope_.may_churn()) {
      model_.write(R"(
action end_toleration(name: K.Pod) when K.processes[name] != none && K.Pods.exists(name) {
  require is_tolerated_briefly[K.Pods.stored[name].spec.app][kind[K.processes[name]]]
  K.Pods.delete_now(name)
}
)");
      model_.app_table("is_tolerated_briefly", "[NodeKind]bool", [&](std::size_t index) {
        const Workload& workload = scope_.workload(index);
        return model_.by_kind([&](std::size_t node) {
          return spell(workload.fits[node].is_expelled_later && !is_job(workload));
        });
      });
    }
  }

  void write_victims() {
    const bool is_pinned = start_ != nullptr && start_->victim;
    model_.write(R"(
fn is_victim(node: Node) -> bool {
  return has_begun$pin && any(pod in K.Pods.stored: pod.spec.app == subject && pod.spec.node == node)
}
)",
                 {{"pin", is_pinned ? fmt::format(" && kind[node] == {}", *start_->victim) : ""}});
  }

  void write_drain() {
    model_.write(R"(
component Budgets = Evictions(cluster: K, min_available: min_available)
component Admin = Drain(cluster: K, evictions: Budgets, uncordon: true, ignores: is_daemon, selects: is_victim)
fn is_daemon(pod: Spec) -> bool { return $daemons }
)",
                 {{"daemons", model_.is_app_that("pod.app", is_daemon)}});
    write_victims();
    write_budgets(model_);
    write_begin("");
  }

  void write_scene() {
    const Indices& kinds = model_.kinds();
    model_.write(R"(
// The scene. Nodes of one kind are interchangeable.
type NodeKind = 0..$lastkind
const kinds: [0..K.nodes - 1]NodeKind = [$kinds]
var kind: [Node]?NodeKind

init {
  choose chosen in $least..$most
  size = chosen
}

fn labelled() -> int { return count(node in Node: kind[node] != none) }

action label when labelled() < K.nodes {
  choose node in Node where kind[node] == none
  note "@node {node} {labelled()}"
  kind[node] = kinds[labelled()]
}
)",
                 {{"lastkind", std::to_string(model_.kind_count() - 1)},
                  {"kinds", fmt::format("{}", fmt::join(kinds, ", "))},
                  {"least", std::to_string(sizes().least)},
                  {"most", std::to_string(sizes().most)}});
    write_new_pod();
    if (is_apply()) {
      model_.write("\nfn is_scene_set() -> bool { return labelled() == K.nodes }\n");
    } else {
      write_healthy_state();
    }
  }

  void write_new_pod() {
    model_.write("\nfn new_pod(app: App) -> Spec {\n");
    for (const std::size_t index : scope_.workloads) {
      const Workload& workload = scope_.workload(index);
      if (workload.node && !is_daemon(workload)) {
        const auto position = std::ranges::find(scope_.nodes, *workload.node) - scope_.nodes.begin();
        model_.write(R"(  if app == $app {
    choose named in Node where kind[named] == $kind
    return Spec(app: app, node: named)
  }
)",
                     {{"app", model_.app(index)},
                      {"kind", std::to_string(model_.kinds()[static_cast<std::size_t>(position)])}});
      }
    }
    model_.write("  return Spec(app: app)\n}\n");
  }

  void write_healthy_state() {
    std::vector<std::string> tests;
    if (start_ != nullptr) {
      model_.write("\nconst start: [0..$last]NodeKind = [$nodes]\n",
                   {{"last", std::to_string(start_->nodes.size() - 1)},
                    {"nodes", fmt::format("{}", fmt::join(start_->nodes, ", "))}});
      tests.emplace_back("kind[node] == start[sum(each in App: active(each))]");
    }
    if (scope_.scenario == Scenario::Drain) {
      tests.emplace_back("all(other in homes: pods_on(app, node) <= pods_on(app, other))");
    }
    const std::string choice = tests.empty() ? "" : " where " + join(tests, " && ", "");
    model_.write(R"(
fn is_scene_set() -> bool { return labelled() == K.nodes && all(app in App: active(app) == wanted(app)) }
fn pods_on(app: App, node: Node) -> int { return count(pod in K.Pods.stored: pod.spec.app == app && pod.spec.node == node) }

fn running_pod(app: App, node: Node) -> Spec {
  var pod = Spec(app: app, node: node)
  if $stateful { pod.ordinal = active(app) }
  if $daemons { pod.pinned_to = node }
  return pod
}

fn is_home(pod: Spec, node: Node) -> bool {
  if pod.pinned_to != none && pods_on(pod.app, node) > 0 { return false }
  let is_let_in = $named ? kubelet_admits(pod, node, K.Pods.stored) : fits(pod, node, K.Pods.stored)
  return is_let_in && can_attach(pod) && within_quota(pod)
}

// Choosing a node and a name in separate steps costs the sum of their outcomes, and not the product.
var next_pod: ?Spec

action place when !has_begun && labelled() == K.nodes && next_pod == none {
  choose app in App where active(app) < wanted(app) && all(earlier in 0..app - 1: active(earlier) == wanted(earlier))
  let homes = {node in Node where is_home(running_pod(app, node), node)}
  choose node in homes$choice
  next_pod = running_pod(app, node)
  note "@placed {app} {node}"
}

action add_pod when next_pod != none {
  let pod: Spec = next_pod
  next_pod = none
  if $jobs { K.add_running_pod(pod, {Cleanup}) } else { K.add_running_pod(pod) }
  tie_volumes(pod)
}
)",
                 {{"stateful", model_.is_app_that("app", is_stateful)},
                  {"daemons", model_.is_app_that("app", is_daemon)},
                  {"named", model_.is_app_that("pod.app", names_node)},
                  {"jobs", model_.is_app_that("pod.app", is_job)},
                  {"choice", choice}});
  }

  /// What a controller waits for, as conditions on `pod`.
  [[nodiscard]] std::vector<std::string> prompt_steps() const {
    const std::string stopping = "(pod.deleting && pod.in_grace)";
    const std::string binding =
        "(pod.spec.node == none && K.is_active(pod) && Placement.is_schedulable(pod.spec))";
    const std::string starting =
        "(pod.spec.node != none && K.is_active(pod) && !pod.status.ready && can_attach(pod.spec))";
    const bool is_placed_freely = !scope_.pods_compete() && !scope_.has_spread;
    if (is_apply()) {
      // To create a pod later is to schedule it later, unless a quota goes by the one order and nodes by the
      // other.
      const bool has_two_orders = !scope_.quotas.empty() && !is_placed_freely && scope_.workloads.size() > 1;
      return has_two_orders ? std::vector{stopping} : std::vector{stopping, binding, starting};
    }
    if (scope_.scenario != Scenario::Rollout || start_ != nullptr || !hides_terminating_pods()) {
      return {};
    }
    return is_placed_freely ? std::vector{stopping, binding} : std::vector{stopping};
  }

  [[nodiscard]] bool hides_terminating_pods() const {
    return !scope_.pods_compete() && scope_.quotas.empty() && !subject_.is_singleton;
  }

  /// Where nothing can hold a pod up, a Deployment is at its least available if it acts before any pod
  /// starts.
  [[nodiscard]] bool starts_last() const {
    return scope_.scenario == Scenario::Rollout && start_ == nullptr && subject_.kind == Kind::Deployment &&
           hides_terminating_pods() && !scope_.has_spread && !subject_.node;
  }

  void write_pacing(bool ends_at_failure) {
    std::vector<std::string> steps = prompt_steps();
    if (scope_.any_workload(names_node) || scope_.any_workload(is_job)) {
      steps.emplace_back("is_garbage(pod)");
      model_.write(R"(
fn is_garbage(pod: K.Pods.Object) -> bool { return K.is_finished(pod) && pod.finalizers == {} }
action collect(name: K.Pod) when K.Pods.exists(name) && is_garbage(K.Pods.stored[name]) {
  K.Pods.delete_now(name, force: true)
}
)");
    }
    if (lets_jobs_finish()) {
      model_.write(R"(
fn exits(pod: Spec) -> set[Phase] { return {phase in Phase where phase == Succeeded && has_begun && $jobs} }
)",
                   {{"jobs", model_.is_app_that("pod.app", is_job)}});
    }
    model_.write(
        R"(
// Steps whose timing no rule can observe come first.
fn controllers_may_act() -> bool { return has_begun$unfailed && !any(pod in K.Pods.stored: has_prompt_step(pod)) }
fn has_prompt_step(pod: K.Pods.Object) -> bool {
  return $steps
}
fn can_start(pod: Spec) -> bool { return can_attach(pod)$idle }
)",
        {{"unfailed", ends_at_failure ? " && !has_failed" : ""},
         {"steps", join(steps, "\n    || ", "false")},
         {"idle", starts_last() ? fmt::format(" && App{}.is_idle()", model_.app(scope_.subject)) : ""}});
  }

  const Scope& scope_;
  const Workload& subject_;
  const Start* start_;
  Question question_;
  ModelText model_;
};

}  // namespace

ScenarioModel write_model(const Scope& scope, const std::vector<Rule>& rules) {
  return ModelWriter(scope, nullptr).run(rules);
}

ScenarioModel write_model_from(const Scope& scope, Rule rule, const Start& start) {
  return ModelWriter(scope, &start, ModelWriter::Question::Always).run({rule});
}

ScenarioModel write_example_from(const Scope& scope, Rule rule, const Start& start) {
  return ModelWriter(scope, &start).run({rule});
}

std::int64_t pod_room(const Scope& scope) {
  std::int64_t room = scope.may_churn() ? 2 : 0;
  for (const std::size_t index : scope.workloads) {
    const Workload& workload = scope.workload(index);
    const bool is_replaced =
        scope.scenario == Scenario::Drain || (scope.scenario != Scenario::Apply && index == scope.subject);
    room += std::int64_t{scope.size_of(index)} * (is_replaced || scope.may_churn() ? 2 : 1);
    if (is_job(workload)) {
      // Finished pods stay until they are counted.
      room += std::int64_t{workload.completions} + (workload.node ? workload.backoff_limit : 0);
    }
  }
  return room;
}

bool is_large(const Scope& scope) {
  return scope.sizes.most > largest_small_size;
}

}  // namespace trawl::cluster::scenarios
