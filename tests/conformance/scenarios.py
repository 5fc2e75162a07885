"""What is done to the real cluster. Sizes and strategies vary from run to run."""
import json
import time
from dataclasses import dataclass
from typing import Callable

from conformance.api import Refused, has_condition, path_of
from conformance.kubelets import EXIT_CODE, RUN_SECONDS, ZONE

IMAGE = "registry.example/web"
SCENARIOS = {}


@dataclass
class Scenario:
    name: str
    play: Callable
    # Whether the workload becomes healthy before the rest happens, so that a watch could begin there.
    starts_healthy: bool
    # The departure that stands for what the user does, in a history that leaves out the workload's object.
    unseen: str
    # Otherwise Events tell too little of what the user does for any verdict to be right.
    shows_in_events: bool
    # Of the ControlPlane.
    settings: dict


def scenario(starts_healthy=True, unseen="", shows_in_events=True, **settings):
    def register(play):
        name = play.__name__.replace("_", "-")
        SCENARIOS[name] = Scenario(name, play, starts_healthy, unseen, shows_in_events, settings)
        return play
    return register


def scenario_of(folder):
    """The name of the scenario that a run's folder records."""
    return folder.name.rpartition("-")[0]


def workload(run, kind, pod=None, **spec):
    container = {"name": "web", "image": f"{IMAGE}:1"}
    if run.random.random() < 0.5:
        container["readinessProbe"] = {"tcpSocket": {"port": 80}}
    template = {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [container], **(pod or {})}}
    return {"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": "web"},
            "spec": {"selector": {"matchLabels": {"app": "web"}}, "template": template, **spec}}


def batch_job(run, **spec):
    item = workload(run, "Job", {"restartPolicy": "Never"}, **spec)
    del item["spec"]["selector"]
    return {**item, "apiVersion": "batch/v1"}


def budget(**spec):
    return {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": "web"},
            "spec": {"selector": {"matchLabels": {"app": "web"}}, **spec}}


def claim(**spec):
    return {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "data"},
            "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}, **spec}}


def rolling(surge, unavailable):
    return {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": surge, "maxUnavailable": unavailable}}


def one_to_a_node():
    term = {"labelSelector": {"matchLabels": {"app": "web"}}, "topologyKey": "kubernetes.io/hostname"}
    return {"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}}


def spread_by_zone(**options):
    constraint = {"maxSkew": 1, "topologyKey": ZONE, "whenUnsatisfiable": "DoNotSchedule",
                  "labelSelector": {"matchLabels": {"app": "web"}}, **options}
    return {"topologySpreadConstraints": [constraint]}


def relabel(run, pod, app):
    run.kubectl("label", "pod", pod["metadata"]["name"], f"app={app}", "--overwrite")


def start(run, kind, replicas, *others, **spec):
    run.apply(*others, workload(run, kind, replicas=replicas, **spec))
    run.wait_for_pods(replicas)
    # In Events, a deletion in the second of the pod's creation is not taken for a user's.
    time.sleep(1)
    return replicas


def set_image(run, kind, tag):
    run.kubectl("set", "image", f"{kind}/web", f"web={IMAGE}:{tag}")


def roll_out(run, kind, pods, tag=2):
    set_image(run, kind, tag)
    run.wait_for_pods(pods, image=f":{tag}")


def resize(run, kind, replicas):
    run.kubectl("scale", f"{kind}/web", f"--replicas={replicas}")
    run.wait_for_pods(replicas)


def busy_node(run):
    return run.random.choice(run.pods())["spec"]["nodeName"]


def lose_node(run, replicas):
    lost = busy_node(run)
    run.plane.kubelets.lose(lost)

    def replaced():
        live = [pod for pod in run.pods() if "deletionTimestamp" not in pod["metadata"]]
        return len(live) == replicas and all(has_condition(pod, "Ready") and pod["spec"]["nodeName"] != lost
                                             for pod in live)

    run.wait_until("pods on the other nodes", replaced)


def evict(run, pod):
    """Whether the budget allowed it."""
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod["metadata"]["name"]}}
    try:
        run.plane.api.create(path_of(pod, "pods") + "/eviction", eviction)
    except Refused as refusal:
        if refusal.status != 429:
            raise
        time.sleep(0.3)
        return False
    return True


@scenario(starts_healthy=False)
def creation(run):
    start(run, run.in_turn("Deployment", "ReplicaSet"), run.in_turn(2, 3, 1, 4))


@scenario(starts_healthy=False)
def constraints(run):
    """One node is tainted and the others take a pod each, so the last pod stays Pending."""
    run.add_nodes(2)
    run.add_nodes(1, taints=[{"key": "dedicated", "value": "batch", "effect": "NoSchedule"}])
    run.apply(workload(run, "Deployment", one_to_a_node(), replicas=3))
    run.wait_until("two ready pods", lambda: sum(has_condition(pod, "Ready") for pod in run.pods()) == 2)


@scenario(starts_healthy=False)
def min_domains(run):
    """Three zones are asked for and there are two, so each takes one pod and the third stays Pending."""
    run.add_nodes(2)
    run.apply(workload(run, "Deployment", spread_by_zone(minDomains=3), replicas=3))
    run.wait_until("two ready pods", lambda: sum(has_condition(pod, "Ready") for pod in run.pods()) == 2)


@scenario(starts_healthy=False)
def taints_policy(run):
    """The zone of a tainted node is no domain, so the other two take two pods each."""
    run.add_nodes(2)
    run.add_nodes(1, taints=[{"key": "dedicated", "value": "batch", "effect": "NoSchedule"}])
    start(run, "Deployment", 4, pod=spread_by_zone(nodeTaintsPolicy="Honor"))


@scenario(unseen="deleted_by_hand")
def relabelling(run):
    """A pod is taken out of its workload, as for debugging, and is replaced."""
    kind = run.in_turn("Deployment", "ReplicaSet")
    replicas = start(run, kind, run.random.randint(1, 3))
    relabel(run, run.random.choice(run.pods()), "debug")
    run.wait_for_pods(replicas + 1)


@scenario(shows_in_events=False)
def adoption(run):
    """The pod is then put back, which makes one too many."""
    kind = run.in_turn("Deployment", "DaemonSet")
    run.apply(workload(run, kind, **({"replicas": 3} if kind == "Deployment" else {})))
    run.wait_for_pods(3)
    pod = run.random.choice(run.pods())
    relabel(run, pod, "debug")
    run.wait_for_pods(4)
    relabel(run, pod, "web")
    run.wait_for_pods(3)


@scenario(shows_in_events=False)
def recreated_owner(run):
    """A StatefulSet is deleted without its pods and made again, as is done to change its claim templates."""
    start(run, "StatefulSet", 2)
    again = run.manifests[-1]
    run.kubectl("delete", "statefulset/web", "--cascade=orphan")
    run.kubectl("create", "--filename=-", text=json.dumps(again))
    roll_out(run, "statefulset", 2)


@scenario(unseen="scaled_unseen")
def scaling(run):
    start(run, "Deployment", 2)
    resize(run, "deployment", run.random.randint(3, 5))
    resize(run, "deployment", run.random.randint(0, 2))


@scenario()
def pod_deletion(run):
    replicas = start(run, run.in_turn("Deployment", "StatefulSet"), run.random.randint(1, 3))
    victim = run.random.choice(run.pods())
    run.kubectl("delete", "pod", victim["metadata"]["name"], "--wait=false")
    run.wait_for_pods(replicas, without=[victim])


@scenario()
def rolling_update(run):
    strategy = rolling(*run.in_turn((1, 0), (0, 1), (1, 1), ("25%", "25%"), ("50%", 0)))
    roll_out(run, "deployment", start(run, "Deployment", run.random.randint(2, 4), strategy=strategy))


@scenario()
def rollback(run):
    """The rollout is undone while it is under way."""
    replicas = start(run, "Deployment", 3)
    set_image(run, "deployment", 2)
    run.wait_until("a second ReplicaSet", lambda: len(run.objects("ReplicaSet")) == 2)
    roll_out(run, "deployment", replicas, tag=1)


@scenario()
def recreate(run):
    replicas = start(run, "Deployment", run.random.randint(1, 3), strategy={"type": "Recreate"})
    roll_out(run, "deployment", replicas)


@scenario()
def long_rollouts(run):
    """Over 200 events, of pods alone."""
    replicas = start(run, "Deployment", 10)
    for tag in (2, 3, 4):
        roll_out(run, "deployment", replicas, tag)


@scenario(unseen="scaled_unseen")
def stateful_scaling(run):
    start(run, "StatefulSet", 2, podManagementPolicy=run.in_turn("OrderedReady", "Parallel"))
    resize(run, "statefulset", 4)
    resize(run, "statefulset", 1)


@scenario()
def stateful_rollout(run):
    roll_out(run, "statefulset", start(run, "StatefulSet", run.random.randint(2, 3)))


@scenario(gates="MaxUnavailableStatefulSet=true")
def stateful_max_unavailable(run):
    strategy = {"rollingUpdate": {"maxUnavailable": run.in_turn(2, "50%")}}
    policy = run.in_turn("Parallel", "OrderedReady", "OrderedReady")
    replicas = start(run, "StatefulSet", 4, updateStrategy=strategy, podManagementPolicy=policy)
    roll_out(run, "statefulset", replicas)


@scenario()
def daemon_rollout(run):
    run.apply(workload(run, "DaemonSet", updateStrategy=rolling(*run.in_turn((0, 1), (0, 2), (1, 0)))))
    run.wait_for_pods(len(run.nodes))
    roll_out(run, "daemonset", len(run.nodes))


@scenario(starts_healthy=False)
def job(run):
    run.apply(batch_job(run, completions=run.random.randint(2, 4), parallelism=run.in_turn(2, 1)))
    run.wait_until("completion", lambda: any(has_condition(item, "Complete") for item in run.objects("Job")))


@scenario(starts_healthy=False)
def failing_job(run):
    item = batch_job(run, backoffLimit=1)
    item["spec"]["template"]["metadata"]["annotations"] = {EXIT_CODE: "1"}
    run.apply(item)
    run.wait_until("failure", lambda: any(has_condition(item, "Failed") for item in run.objects("Job")))


@scenario(starts_healthy=False)
def job_deadline(run):
    item = batch_job(run, completions=3, parallelism=run.in_turn(2, 1), activeDeadlineSeconds=6)
    item["spec"]["template"]["metadata"]["annotations"] = {RUN_SECONDS: "600"}
    run.apply(item)
    run.wait_until("failure", lambda: any(has_condition(item, "Failed") for item in run.objects("Job")))


@scenario()
def eviction(run):
    """Every pod is evicted as soon as the budget lets it go."""
    limit = run.in_turn({"minAvailable": 2}, {"maxUnavailable": 1})
    replicas = start(run, "Deployment", 3, budget(**limit))
    first_pods = run.pods()
    for pod in first_pods:
        run.wait_until("an eviction", lambda: evict(run, pod))
    run.wait_for_pods(replicas, without=first_pods)


@scenario()
def drain(run):
    replicas = start(run, run.in_turn("Deployment", "StatefulSet"), 3, budget(maxUnavailable=1))
    drained = busy_node(run)
    run.kubectl("drain", drained)
    run.wait_for_pods(replicas)
    run.kubectl("uncordon", drained)


@scenario()
def node_loss(run):
    lose_node(run, start(run, "Deployment", run.random.randint(1, 3)))


@scenario(heartbeats=True, random_scheduling=False)
def missed_heartbeats(run):
    """The control plane finds the loss by itself, and schedules by its stock scores."""
    lose_node(run, start(run, "Deployment", run.random.randint(2, 3)))


@scenario()
def volume_binding(run):
    """A zonal disk binds at first use, and the next pod has to follow it."""
    storage_class = {"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass",
                     "metadata": {"name": run.name},
                     "provisioner": "ebs.csi.aws.com", "volumeBindingMode": "WaitForFirstConsumer"}
    mount = {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]}
    start(run, "Deployment", 1, storage_class, claim(storageClassName=run.name), pod=mount,
          strategy={"type": "Recreate"})
    roll_out(run, "deployment", 1)


@scenario()
def claim_templates(run):
    roll_out(run, "statefulset", start(run, "StatefulSet", 2, volumeClaimTemplates=[claim()]))


@scenario()
def garbage_collection(run):
    kind = run.in_turn("Deployment", "StatefulSet")
    start(run, kind, run.random.randint(2, 3))
    run.kubectl("delete", f"{kind}/web", f"--cascade={run.in_turn('background', 'foreground', 'foreground')}")
    run.wait_for_pods(0)


@scenario(starts_healthy=False, managers=2)
def two_managers(run):
    run.apply(workload(run, "Deployment", replicas=1))
    run.wait_for_pods(1)
    run.wait_for_quiet()
    run.wait_for_pods(1)
