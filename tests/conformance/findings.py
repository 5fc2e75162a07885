"""Plays what a rule of `trawl manifests` is about, on manifests that break it and on near ones that do not.

Trawl must report the rule just where the real cluster shows the failure. Each play forces the timing that
the failure needs, so one run is enough.
"""
import json
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from conformance.api import has_condition
from conformance.control_plane import ControlPlane
from conformance.kubelets import READY_SECONDS
from conformance.recording import Run, Watches, listing
from conformance.scenarios import budget, claim, evict, roll_out, rolling, set_image, spread_by_zone, workload
from support import report_of, trawl

STANDSTILL_SECONDS = 20
# Longer than a drain takes to go on to the next node, and than a new pod takes to run.
SLOW_SECONDS = 12
GATES = "MaxUnavailableStatefulSet=true"
CASES = []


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
    def is_reached():
        return sum(is_available(pod) and pod["spec"]["containers"][0]["image"].endswith(image)
                   for pod in run.pods()) >= replicas

    changes = run.watches.last_change
    run.wait_until("the pods, or a standstill",
                   lambda: is_reached() or time.monotonic() - changes[run.name] > STANDSTILL_SECONDS)
    return not is_reached()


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
    mount = {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]}
    disk = claim(accessModes=["ReadWriteOnce" if fails else "ReadWriteOncePod"])
    run.apply(disk, singleton(run, "Deployment", mount, strategy={"type": "Recreate"}))
    return evict_and_replace(run)


@pair("singleton-overlap")
def no_grace(run, fails):
    run.apply(singleton(run, "StatefulSet", {"terminationGracePeriodSeconds": 0 if fails else 30}))
    return evict_and_replace(run)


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


def run_all():
    with ControlPlane(gates=GATES) as plane, ThreadPoolExecutor(len(CASES)) as pool:
        watches = Watches(plane)
        wrong = list(filter(None, pool.map(lambda case: try_case(plane, watches, case), CASES)))
    print(*wrong, f"Findings: Trawl and the cluster agree in {len(CASES) - len(wrong)}/{len(CASES)} cases.",
          sep="\n", flush=True)
    return not wrong
