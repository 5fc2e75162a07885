"""Plays what a rule of `trawl manifests` is about, on manifests that break it and on near ones that do not.

Trawl must report the rule just where the real cluster shows the failure. Each play forces the timing that
the failure needs, so one run is enough.
"""
import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from commands.manifests.builders import autoscaler, job, limit_range, mounting, storage_class
from conformance.api import has_condition
from conformance.control_plane import ControlPlane
from conformance.helm import hook, install_finishes
from conformance.kubelets import READY_SECONDS
from conformance.recording import Run, Watches, listing
from conformance.scenarios import budget, claim, evict, roll_out, rolling, set_image, spread_by_zone, workload
from support import report_of, trawl

# Longer than a drain takes to go on to the next node, and than a new pod takes to run.
SLOW_SECONDS = 12
GATES = "MaxUnavailableStatefulSet=true"
CASES = []
PLAYS = []


@dataclass
class Case:
    name: str
    rule: str
    fails: bool
    # Says whether the failure appeared.
    play: Callable


def pair(rule):
    """The play is made with manifests that break the rule, and with ones that keep it."""
    def register(play):
        name = play.__name__.replace("_", "-")
        PLAYS.append(name)
        for fails in (True, False):
            CASES.append(Case(f"{name}-{'bad' if fails else 'good'}-1", rule, fails,
                              lambda run, fails=fails: play(run, fails)))
    return register


def pod_versions(run, start):
    """After each change from that line of the watch on, the last version of every pod, gone or not."""
    pods = {}
    for number, event in enumerate(map(json.loads, list(run.watches.lines[run.name]))):
        if event["object"]["kind"] == "Pod":
            pods[event["object"]["metadata"]["uid"]] = {**event["object"], "gone": event["type"] == "DELETED"}
            if number >= start:
                yield list(pods.values())


def is_available(pod):
    return has_condition(pod, "Ready") and "deletionTimestamp" not in pod["metadata"] and not pod.get("gone")


def had_outage(run):
    return any(not any(map(is_available, pods)) for pods in pod_versions(run, run.first_healthy))


def had_overlap(run):
    """A process counts until its kubelet says that it has ended, even if its pod has gone."""
    return any(sum(pod["status"]["phase"] == "Running" for pod in pods) > 1 for pods in pod_versions(run, 0))


def stands_short_of(run, replicas, image=""):
    """Whether the pods stop changing before so many of that image are available."""
    def is_new(pod):
        return is_available(pod) and pod["spec"]["containers"][0]["image"].endswith(image)

    return not run.comes_to(lambda: sum(map(is_new, run.pods())) >= replicas)


def blocks_a_drain(run):
    """Of the node of the first pod."""
    host = run.pods()[0]["spec"]["nodeName"]
    run.kubectl("cordon", host)
    left = [pod for pod in run.pods() if pod["spec"]["nodeName"] == host]

    def evicts_all():
        left[:] = [pod for pod in left if not evict(run, pod)]
        return not left

    return not run.comes_to(evicts_all)


def start_on_first_node(run, replicas, *objects):
    run.kubectl("cordon", *run.nodes[1:])
    run.apply(*objects)
    run.wait_for_pods(replicas)
    run.kubectl("uncordon", *run.nodes[1:])


def disks(run, driver):
    return storage_class(run.name, driver, "WaitForFirstConsumer")


def on_claim():
    return {"volumes": mounting("data")}


def singleton(run, kind, pod, **spec):
    item = workload(run, kind, pod, replicas=1, **spec)
    item["metadata"]["annotations"] = {"trawl/singleton": "true"}
    item["spec"]["template"]["spec"]["containers"][0]["lifecycle"] = {
        "preStop": {"sleep": {"seconds": min(SLOW_SECONDS, pod.get("terminationGracePeriodSeconds", 30))}}}
    return item


def evict_and_replace(run):
    run.wait_for_pods(1)
    old = run.pods()
    run.wait_until("an eviction", lambda: evict(run, old[0]))
    run.wait_for_pods(1, without=old)
    return had_overlap(run)


@pair("never-ready")
def min_domains(run, fails):
    run.apply(workload(run, "Deployment", spread_by_zone(minDomains=4 if fails else 3), replicas=4))
    return stands_short_of(run, 4)


@pair("never-ready")
def taints_policy(run, fails):
    run.add_nodes(2)
    run.add_nodes(1, taints=[{"key": "dedicated", "value": "batch", "effect": "NoSchedule"}])
    spread = spread_by_zone(nodeTaintsPolicy="Ignore" if fails else "Honor")
    run.apply(workload(run, "Deployment", spread, replicas=3))
    return stands_short_of(run, 3)


@pair("rollout-stuck")
def default_request(run, fails):
    """A LimitRange gives each pod a request, and two such pods may fill the quota."""
    limits = {"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "defaults"},
              "spec": {"limits": [{"type": "Container", "defaultRequest": {"cpu": "500m"}}]}}
    quota = {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "compute"},
             "spec": {"hard": {"requests.cpu": "1" if fails else "2"}}}
    run.apply(limits, quota)
    run.wait_until("the quota", lambda: "used" in run.kubectl("get", "quota", "--output=json"))
    run.apply(workload(run, "Deployment", replicas=2, strategy=rolling(1, 0)))
    run.wait_for_pods(2)
    set_image(run, "deployment", 2)
    return stands_short_of(run, 2, image=":2")


@pair("outage")
def max_unavailable(run, fails):
    """The budget leaves the rollout as the only way to an outage."""
    strategy = {"rollingUpdate": {"maxUnavailable": 2 if fails else 1}}
    item = workload(run, "StatefulSet", replicas=2, podManagementPolicy="Parallel", updateStrategy=strategy)
    run.apply(item, budget(maxUnavailable=1))
    run.wait_for_pods(2)
    roll_out(run, "statefulset", 2)
    return had_outage(run)


@pair("outage")
def node_upgrade(run, fails):
    """Each node is drained in turn, and the pods are slow to become ready."""
    item = workload(run, "Deployment", spread_by_zone(), replicas=2, strategy=rolling(1, 0))
    item["spec"]["template"]["metadata"]["annotations"] = {READY_SECONDS: str(SLOW_SECONDS * 2)}
    item["spec"]["template"]["spec"]["containers"][0]["readinessProbe"] = {"tcpSocket": {"port": 80}}
    run.apply(item, *([] if fails else [budget(minAvailable=1)]))
    run.wait_for_pods(2)
    hosts = {pod["spec"]["nodeName"] for pod in run.pods()}
    for name in sorted(run.nodes, key=lambda each: each not in hosts):
        run.kubectl("drain", name)
        run.kubectl("uncordon", name)
    return had_outage(run)


@pair("singleton-overlap")
def plain_eviction(run, fails):
    """With no cordon the next pod can come to the same node, where ReadWriteOnce does not keep it out."""
    run.add_nodes(1)
    disk = claim(accessModes=["ReadWriteOnce" if fails else "ReadWriteOncePod"])
    run.apply(disk, singleton(run, "Deployment", on_claim(), strategy={"type": "Recreate"}))
    return evict_and_replace(run)


@pair("singleton-overlap")
def no_grace(run, fails):
    run.apply(singleton(run, "StatefulSet", {"terminationGracePeriodSeconds": 0 if fails else 30}))
    return evict_and_replace(run)


@pair("rollout-stuck")
def zonal_disk(run, fails):
    """The new pod must go to the disk's zone, and can miss the old pod's node only if that has another."""
    run.add_nodes(4 if fails else 3)
    start_on_first_node(run, 1, disks(run, "ebs.csi.aws.com"), claim(storageClassName=run.name),
                        workload(run, "Deployment", on_claim(), replicas=1))
    if fails:
        run.kubectl("cordon", run.nodes[0])
    set_image(run, "deployment", 2)
    return stands_short_of(run, 1, image=":2")


@pair("drain-blocked")
def lone_node_in_zone(run, fails):
    """Two pods share a node, and the first one's replacement may be held to that node's zone."""
    run.add_nodes(3)
    item = workload(run, "StatefulSet", replicas=2, volumeClaimTemplates=[claim(storageClassName=run.name)])
    start_on_first_node(run, 2, disks(run, "ebs.csi.aws.com" if fails else "disk.example"), item,
                        budget(maxUnavailable=1))
    return blocks_a_drain(run)


@pair("drain-blocked")
def autoscaler_floor(run, fails):
    """The autoscaler decides the size, whatever the workload's own `replicas` says."""
    floor = 1 if fails else 2
    run.apply(workload(run, "Deployment", replicas=1), autoscaler("web", floor, 3), budget(minAvailable=1))
    run.wait_for_pods(floor)
    return blocks_a_drain(run)


@pair("never-ready")
def hook_before_claim(run, fails):
    """Helm creates the release's claim only once its pre-install hook has ended."""
    disk = claim() if fails else hook(claim(), "pre-install", weight=-5)
    return not install_finishes(run, disk, hook(job("fill", **on_claim()), "pre-install"),
                                workload(run, "Deployment", on_claim(), replicas=1))


@pair("never-ready")
def hook_beside_release(run, fails):
    """A hook that has ended before the release begins can have a claim that is for one pod at a time."""
    disk = hook(claim(accessModes=["ReadWriteOncePod"]), "pre-install", weight=-5)
    filler = hook(job("fill", **on_claim()), "post-install" if fails else "pre-install")
    return not install_finishes(run, disk, filler, workload(run, "Deployment", on_claim(), replicas=1))


@pair("never-ready")
def hook_before_limits(run, fails):
    large = job("migrate", container={"resources": {"limits": {"cpu": "2"}}})
    return not install_finishes(run, limit_range(max={"cpu": "1"}), workload(run, "Deployment", replicas=1),
                                hook(large, "post-install" if fails else "pre-install"))


def is_reported(run, rule):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "manifests.json"
        path.write_text(json.dumps(listing(run.manifests)))
        report = report_of(trawl("manifests", path, "--rule", rule, "--format", "json"))
    return any(finding["rule"] == rule for finding in report["findings"])


def try_case(plane, watches, case):
    """What is amiss, if anything."""
    run = Run(plane, watches, case.name)
    plane.api.create("/api/v1/namespaces", {"metadata": {"name": run.name}})
    appeared = case.play(run)
    reported = is_reported(run, case.rule)
    if appeared == reported == case.fails:
        return None
    return (f"{case.name}: {case.rule} {'appeared' if appeared else 'did not appear'}, and was "
            f"{'reported' if reported else 'not reported'}")


def run_all(plays=None):
    cases = [case for case in CASES if not plays or case.name.startswith(tuple(plays))]
    with ControlPlane(gates=GATES) as plane, ThreadPoolExecutor(len(cases)) as pool:
        watches = Watches(plane)
        wrong = list(filter(None, pool.map(lambda case: try_case(plane, watches, case), cases)))
    print(*wrong, f"Findings: Trawl and the cluster agree in {len(cases) - len(wrong)}/{len(cases)} cases.",
          sep="\n", flush=True)
    return not wrong
