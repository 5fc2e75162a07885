#include "cluster/history/search/witness.h"

namespace trawl::cluster::history {

const std::string_view witness_text = R"trawl(
import kubernetes {
  Amount, Capacity, Cluster, DaemonSet, Deployment, DeploymentStrategy, Evictions, Finalizer, Job, Kubelet,
  NodeLifecycle, Phase, Readiness, ReplicaSet, Scheduler, StatefulSet, Taint, TaintEviction, Topology,
}

// Whether the workload's controller reads from a cache.
const cached = false

// Departures from a healthy cluster, beside the library's own faults.
const managers = 1
const leader_election = false
const schedulers = 1
fault created_by_hand = 0
fault bound_by_hand = 0
fault deleted_by_hand = 0
fault scaled_unseen = 0

component K = Cluster(nodes: node_count, pods: pod_count, apps: 0..neighbours, revisions: revisions, ordinals: most,
  tolerates: tolerates, admits: admits, is_due: is_managed, generate_name: next_name, tie_break: turn_of)
component Placement =
  Scheduler(cluster: K, filter: fits, replicas: schedulers, bind_lag: shows_status || schedulers > 1, follows: goes_to)
component Lifecycle = NodeLifecycle(cluster: K)
component Taints = TaintEviction(cluster: K)
component Budget = Evictions(cluster: K, min_available: kept_available, always_allow_unready: evicts_unready)
static if shows_status {
  component Kubelets = Kubelet(cluster: K, readiness_probe: passes, exits: endings, status_lag: true)
} else {
  component Kubelets = Kubelet(cluster: K, exits: endings)
}

type Pod = K.Pod
type Node = K.Node
type Spec = K.PodSpec
type PodNumber = 0..pod_count - 1
type NodeNumber = 0..node_count - 1
type EventNumber = 0..event_count - 1
// Room for any surge.
const most_size = 2 * most + 1000

// The history.

enum What { Created, Bound, Reported, Deleted, Stopped, Released, Resized, NodeChanged, Corrupted }
enum Actor { Anybody, Controller, Outsider, Eviction, TaintManager, GarbageCollector }

struct NodeView { exists: bool, spec: K.NodeSpec, ready: Readiness, selected_by: set[K.Revision] }

struct Event {
  what: What,
  by: Actor,
  // A pod, or else a revision or a node.
  object: 0..max(pod_count, max(node_count, revisions)),
  status: K.PodStatus,
  number: 0..most_number,
  view: NodeView,
  may_be_manual: bool,
  // It waits for the first so many events and acts, and for two more events.
  after: 0..event_count,
  acts: 0..act_count,
  previous: ?EventNumber,
  predecessor: ?EventNumber,
  following: ?EventNumber,
  // The next event, from this one on, in which a controller may delete or release the pod.
  request: ?EventNumber,
}

struct Role {
  app: K.App,
  revision: ?K.Revision,
  ordinal: ?K.Ordinal,
  pinned_to: ?NodeNumber,
  node: ?NodeNumber,
  is_born_bound: bool,
  misses_volume: bool,
  first: ?EventNumber,
  // How it is at the start, if it is there.
  status: ?K.PodStatus,
  deleting: bool,
  stopped: bool,
  tracked: bool,
}

struct Act { exists: bool, replicas: 0..most, revision: K.Revision, after: 0..event_count }

hidden var shown: set[EventNumber]
// All events before this one have been shown.
hidden var first_open: 0..event_count
hidden var acted: 0..act_count
hidden var upcoming: [Pod]?EventNumber
hidden var upcoming_size: [K.Revision]?EventNumber = first_sizes
// The event that something other than a component of the library is bringing about, within this step.
hidden var played: ?EventNumber

hidden var pod_number: [Pod]PodNumber
hidden var pod_at: [PodNumber]?Pod
hidden var node_number: [Node]NodeNumber
hidden var node_at: [NodeNumber]?Node

reachable explained "A run shows the whole history": first_open == event_count

fn is_possible(number: ?EventNumber) -> bool {
  let event = number else { return false }
  return !(event in shown) && history[event].after <= first_open && history[event].acts <= acted
    && is_past(history[event].previous) && is_past(history[event].predecessor)
}

fn is_past(number: ?EventNumber) -> bool { return number == none || number in shown }

fn show(number: EventNumber) {
  note "@event {number}"
  shown.add(number)
  while first_open < event_count && first_open in shown { first_open += 1 }
}

fn is_next(pod: Pod, what: What) -> bool {
  let number = upcoming[pod] else { return false }
  if history[number].what != what || !is_possible(number) { return false }
  return played != none ? played == number : history[number].by in {Anybody, Controller, TaintManager}
}

fn witness(pod: Pod, what: What) {
  require is_next(pod, what)
  pass(pod)
}

fn pass(pod: Pod) {
  show(upcoming[pod])
  upcoming[pod] = history[upcoming[pod]].following
}

on K.Pods.changed(pod, before, after) {
  if before == none {
    witness(pod, Created)
  } else if after != none && after.spec.node != before.spec.node {
    witness(pod, Bound)
  } else if !before.deleting && (after == none || after.deleting) {
    if upcoming[pod] != none || !(has_unseen_deletions || is_unseen) { witness(pod, Deleted) }
  } else if shows_status {
    if after != none && after.status != before.status {
      require upcoming[pod] != none && history[upcoming[pod]].status == after.status
      witness(pod, Reported)
    } else {
      witness(pod, before.in_grace && (after == none || !after.in_grace) ? Stopped : Released)
    }
  }
}

// A sync sizes all its sets in one step here. A real one writes them in turn, and may write one twice.
fn witness_sizes(before: [K.Revision]0..most_size, after: [K.Revision]0..most_size) {
  let changed = {revision in K.Revision where before[revision] != after[revision]}
  require changed == {} || any(revision in changed: is_possible(upcoming_size[revision]))
  var horizon = event_count
  for revision in K.Revision {
    if !(revision in changed) && upcoming_size[revision] != none { horizon = min(horizon, upcoming_size[revision]) }
  }
  for revision in changed { witness_size(revision, after[revision], horizon) }
}

// `horizon` is the next write to a set that this sync leaves alone.
fn witness_size(revision: K.Revision, size: int, horizon: int) {
  var number = upcoming_size[revision] else { require false }
  if history[number].number != size {
    require history[number].number > size && history[number].following != none
    show(number)
    number = history[number].following
    require history[number].number == size && number < horizon
  }
  show(number)
  upcoming_size[revision] = history[number].following
}

// What the library leaves open is settled as the history has it.

fn is_made_from(pod: Pod, spec: Spec) -> bool {
  if !is_next(pod, Created) { return false }
  var wanted = spec_of(pod)
  if roles[pod_number[pod]].revision == none { wanted.revision = spec.revision }
  return wanted == spec
}

fn next_name(spec: Spec) -> Pod {
  choose pod in Pod where is_made_from(pod, spec)
  return pod
}

fn admits(spec: Spec) -> bool { return !has_refusals || any(pod in Pod: is_made_from(pod, spec)) }

// First the pods that the history has a request for, in its order; then those for which one changes nothing.
fn turn_of(pod: Pod) -> int {
  let request = upcoming[pod] == none ? none : history[upcoming[pod]].request
  if request != none { return request }
  let is_spent = !K.Pods.exists(pod) || K.Pods.stored[pod].deleting
  return event_count + (is_spent ? 0 : pod_count) + pod_number[pod]
}

fn goes_to(pod: Pod, node: Node) -> bool {
  return roles[pod_number[pod]].node == node_number[node] && !roles[pod_number[pod]].misses_volume
}

fn passes(spec: Spec) -> bool { return true }

fn endings(spec: Spec) -> set[Phase] {
  if shows_status || (is_job && spec.app == 0) { return {Succeeded, Failed} }
  return {}
}

// A node's taints are only those that the workload's pods do not tolerate.
fn tolerates(pod: Spec, taint: Taint) -> bool { return pod.app != 0 }

fn node_numbered(number: ?NodeNumber) -> ?Node { return number == none ? none : node_at[number] }

fn spec_of(pod: Pod) -> Spec {
  let role = roles[pod_number[pod]]
  var spec = Spec(app: role.app, ordinal: role.ordinal, pinned_to: node_numbered(role.pinned_to))
  if role.revision != none { spec.revision = role.revision }
  if role.is_born_bound { spec.node = node_at[role.node] }
  return spec
}

// The scene.

hidden var selected_by: [Node]set[K.Revision]

init {
  var nodes = 0
  for node in Node {
    node_number[node] = nodes
    node_at[nodes] = node
    set_node(node, first_views[nodes])
    nodes += 1
  }
  var pods = 0
  for pod in Pod {
    pod_number[pod] = pods
    pod_at[pods] = pod
    upcoming[pod] = roles[pods].first
    if roles[pods].status != none { add_old_pod(pod, roles[pods]) }
    pods += 1
  }
  set_scene()
}

fn add_old_pod(pod: Pod, role: Role) {
  var object = K.Pods.Object(name: pod, spec: spec_of(pod), status: role.status, deleting: role.deleting)
  object.in_grace = role.deleting && !role.stopped
  if role.tracked { object.finalizers.add(Cleanup) }
  K.add_pod(object)
}

fn set_node(node: Node, view: NodeView) {
  selected_by[node] = view.selected_by
  if !view.exists {
    K.Nodes.delete_now(node)
    return;
  }
  if !K.Nodes.exists(node) { K.Nodes.create_now(view.spec, name: node) }
  var object: K.Nodes.Object = K.Nodes.stored[node]
  object.spec = view.spec
  object.status.ready = view.ready
  K.Nodes.write_now(object)
}

// Users, and whatever else the history gives rather than the library.

var exists: bool = first_wish.exists
var is_deleted: bool
// The garbage collector has reached the pods, so their controller's object is gone.
var is_collected: bool
hidden var kept: 0..most_number

fn is_managed() -> bool { return exists && !is_collected }
fn kept_available(app: K.App) -> int { return kept }

optional action act when acted < act_count && acts[acted].after <= first_open {
  note "@act {acted}"
  if acts[acted].exists {
    exists = true
    set_count(acts[acted].replicas)
    set_template(acts[acted].revision)
  } else {
    is_deleted = true
  }
  acted += 1
}

optional action play(number: EventNumber) when is_possible(number) {
  let event = history[number]
  if event.what == NodeChanged {
    set_node(node_at[event.object], event.view)
    show(number)
  } else if event.by in {Outsider, Eviction} || event.what == Stopped {
    bring_about(number)
  } else {
    require is_deleted && event.what in {Deleted, Released} && event.by != Controller
    note "@garbage"
    is_collected = true
    bring_about(number)
  }
}

optional action by_hand(number: EventNumber) when is_possible(number) {
  let event = history[number]
  require event.what in {Created, Bound, Deleted}
  if event.what == Created {
    require event.by != Controller
    inject created_by_hand
  } else if event.what == Bound {
    inject bound_by_hand
  } else if !event.may_be_manual {
    require event.by != Controller
    inject deleted_by_hand
  }
  note "@manual"
  bring_about(number, false)
}

fn bring_about(number: EventNumber, asks_budget: bool = true) {
  let event = history[number]
  let pod: Pod = pod_at[event.object]
  played = number
  if event.what == Created {
    var finalizers: K.Pods.Finalizers = {}
    if is_job && roles[event.object].app == 0 { finalizers.add(Cleanup) }
    K.Pods.create_now(spec_of(pod), finalizers: finalizers)
  } else if event.what == Bound {
    K.bind_now(pod, node_at[roles[event.object].node])
  } else if event.what == Deleted && event.by == Eviction && asks_budget {
    kept = event.number
    Budget.evict_now(pod)
    kept = 0
  } else if event.what == Deleted {
    K.Pods.delete_now(pod)
  } else {
    amend(pod, event)
    // Nothing is left to do for a pod that needed no grace, or whose finalizer is not the library's.
    if !(number in shown) { pass(pod) }
  }
  played = none
  require number in shown
}

fn amend(pod: Pod, event: Event) {
  var object = K.Pods.stored[pod] else { return }
  if event.what == Stopped {
    if object.in_grace { K.Pods.delete_now(pod, force: true) }
    return;
  }
  if event.what == Released { object.finalizers = {} } else { object.status = event.status }
  K.Pods.write_now(object)
}

// What the history cannot show.

static if has_unseen_counts {
  optional action rescale(count: 0..most) when count in unseen_counts { set_count(count) }
}

static if has_unseen_templates {
  optional action change_template(revision: K.Revision) { set_template(revision) }
}

static if scaled_unseen > 0 {
  optional action rescale_unseen(count: 0..most) {
    inject scaled_unseen
    set_count(count)
  }
}

static if !shows_status && deleted_by_hand > 0 {
  optional action delete_unseen(pod: Pod) when upcoming[pod] == none && K.Pods.exists(pod) {
    require K.is_active(K.Pods.stored[pod])
    inject deleted_by_hand
    is_unseen = true
    K.Pods.delete_now(pod)
    is_unseen = false
  }
}
hidden var is_unseen: bool
)trawl";

}  // namespace trawl::cluster::history
