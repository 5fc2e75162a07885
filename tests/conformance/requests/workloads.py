"""Plays a user and a kubelet to real workload controllers, one seeded deed at a time."""
import json
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from conformance.api import Refused, has_condition, path_of
from conformance.control_plane import ControlPlane
from conformance.kubelets import condition
from conformance.scenarios import claim

LENGTH = 16
AT_ONCE = 30
QUIET_SECONDS = 3
# A Job waits ten seconds before it replaces a pod that failed.
BACKOFF_SECONDS = 11
CONTROLLERS = "deployment,replicaset,statefulset,job,garbagecollector,pvc-protection"
# No kubelet tends a pod on this node, and no scheduler is needed.
POD_SPEC = {"nodeName": "absent", "restartPolicy": "Always"}


@dataclass
class Workload:
    """`module` is the instance of workloads.trawl that stands for it."""
    module: str
    kind: str
    settings: dict
    # The fields of Wanted that a user changes, with their values.
    choices: dict
    is_recreated: bool = True


SIZES = {"replicas": (1, 2, 2, 3, 0), "image": (0, 1)}
WORKLOADS = {
    "statefulsets": Workload("OfStatefulSets()", "StatefulSet", {},
                             {**SIZES, "partition": (0, 0, 1), "size": (0, 1)}),
    "parallel-statefulsets": Workload(
        "OfStatefulSets(parallel: true, owns_claims: true)", "StatefulSet",
        {"podManagementPolicy": "Parallel",
         "persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Delete"}},
        SIZES, is_recreated=False),
    "deployments": Workload("OfDeployments()", "Deployment", {}, SIZES),
    "recreated-deployments": Workload("OfDeployments(strategy: Recreate)", "Deployment",
                                      {"strategy": {"type": "Recreate"}}, SIZES),
    "running-jobs": Workload("OfJobs()", "Job", {"completions": 2, "backoffLimit": 1},
                             {"replicas": (1, 2), "image": (0, 1), "suspend": (False, True)},
                             is_recreated=False),
}


def class_of(pod):
    index = pod["metadata"]["labels"].get("apps.kubernetes.io/pod-index")
    return {"image": int(pod["spec"]["containers"][0]["image"][-1]), "ordinal": index and int(index),
            "phase": pod["status"]["phase"], "deleting": "deletionTimestamp" in pod["metadata"]}


def status_of(kind, item):
    status = item["status"]
    if kind == "Job":
        outcome = ("Complete" if has_condition(item, "SuccessCriteriaMet")
                   else "BackoffLimitExceeded" if has_condition(item, "FailureTarget") else None)
        return {"replicas": status.get("active"), "succeeded": status.get("succeeded"),
                "failed": status.get("failed"), "outcome": outcome,
                "is_done": has_condition(item, "Complete") or has_condition(item, "Failed")}
    reasons = [each["reason"] for each in status.get("conditions", [])]
    return {"is_observed": status.get("observedGeneration") == item["metadata"]["generation"],
            "replicas": status.get("replicas"), "ready": status.get("readyReplicas"),
            "updated": status.get("updatedReplicas"), "available": has_condition(item, "Available"),
            "is_done": (status.get("currentRevision") == status.get("updateRevision")
                        if kind == "StatefulSet" else "NewReplicaSetAvailable" in reasons)}


class Play:
    """The name is that of its namespace, and seeds its choices."""

    def __init__(self, api, workload, name):
        self.api = api
        self.workload = workload
        self.name = name
        self.random = random.Random(name)
        self.version = "batch/v1" if workload.kind == "Job" else "apps/v1"
        self.path = f"/apis/{self.version}/namespaces/{name}/{workload.kind.lower()}s"
        self.wanted = {"replicas": self.random.randint(1, 2), "image": 0}
        self.items, self.pods, self.claims = [], [], []
        self.was_created = False

    def spec(self, wanted):
        container = {"name": "web", "image": f"registry.example/web:{wanted['image']}"}
        template = {"metadata": {"labels": {"app": "web"}}, "spec": {**POD_SPEC, "containers": [container]}}
        spec = {**self.workload.settings, "template": template}
        if self.workload.kind == "Job":
            template["spec"]["restartPolicy"] = "Never"
            return {**spec, "parallelism": wanted["replicas"], "suspend": wanted.get("suspend", False)}
        if self.workload.kind == "StatefulSet":
            disk = claim()
            disk["spec"]["resources"]["requests"]["storage"] = f"{wanted.get('size', 0) + 1}Gi"
            spec.update(volumeClaimTemplates=[disk],
                        updateStrategy={"rollingUpdate": {"partition": wanted.get("partition", 0)}})
        return {**spec, "replicas": wanted["replicas"], "selector": {"matchLabels": {"app": "web"}}}

    def choose(self):
        """Mostly what moves the workload on, so that rollouts get somewhere."""
        options = []
        # The last owner's pods would look like the next one's, and would keep a StatefulSet from resting.
        is_blocked = any(class_of(pod)["deleting"] for pod in self.pods)
        if not self.items and not is_blocked and (self.workload.is_recreated or not self.was_created):
            options += [{"deed": "Create", "wanted": self.wanted}] * 3
        if self.items and "deletionTimestamp" not in self.items[0]["metadata"]:
            field, values = self.random.choice(list(self.workload.choices.items()))
            changed = {**self.wanted, field: self.random.choice(
                [value for value in values if value != self.wanted.get(field, 0)])}
            options += [{"deed": "Update", "wanted": changed}] * 4
            if self.random.random() < 0.4:
                policy = self.random.choice([None, "Background", "Foreground", "Orphan"])
                options.append({"deed": "Delete", "propagation": policy})
        for pod in map(class_of, self.pods):
            running = ["Succeed"] * 3 + ["Fail"] if self.workload.kind == "Job" else []
            deeds = (["Reap"] * 4 if pod["deleting"] else ["Start"] * 5 if pod["phase"] == "Pending"
                     else [*running, "Kill"] if pod["phase"] == "Running" else [])
            options += [{"deed": deed, "pod": pod} for deed in deeds]
        return self.random.choice(options) if options else None

    def do(self, step):
        deed = step["deed"]
        if deed == "Create":
            self.was_created = True
            self.api.create(self.path, {"metadata": {"name": "web"}, "spec": self.spec(step["wanted"])})
        elif deed == "Update":
            self.api.patch(f"{self.path}/web", {"spec": self.spec(step["wanted"])})
            self.wanted = step["wanted"]
        elif deed == "Delete":
            self.api.delete(f"{self.path}/web", propagationPolicy=step["propagation"])
        else:
            path = path_of(next(pod for pod in self.pods if class_of(pod) == step["pod"]), "pods")
            if deed in ("Kill", "Reap"):
                self.api.delete(path, gracePeriodSeconds=0 if deed == "Reap" else None)
            else:
                phase = {"Start": "Running", "Succeed": "Succeeded", "Fail": "Failed"}[deed]
                status = {"phase": phase, "conditions": [condition("Ready", deed == "Start")]}
                self.api.patch(f"{path}/status", {"status": status})

    def wait_for_rest(self, seconds):
        core = f"/api/v1/namespaces/{self.name}"
        paths = (self.path, f"{core}/pods", f"{core}/persistentvolumeclaims")
        last, since = None, 0
        while True:
            now = [self.api.get(path)["items"] for path in paths]
            if now != last:
                last, since = now, time.monotonic()
            elif time.monotonic() - since >= seconds:
                break
            time.sleep(1)
        self.items, self.claims = now[0], now[2]
        self.pods = sorted(now[1], key=lambda pod: json.dumps(class_of(pod)))

    def sight(self, refused):
        groups = Counter(json.dumps(class_of(pod)) for pod in self.pods)
        status = status_of(self.workload.kind, self.items[0]) if self.items else None
        return {"refused": refused, "status": status,
                "claims": sorted(int(each["metadata"]["name"][-1]) for each in self.claims
                                 if "deletionTimestamp" not in each["metadata"]),
                "pods": [{"like": json.loads(like), "count": count} for like, count in groups.items()]}

    def play(self):
        self.api.create("/api/v1/namespaces", {"metadata": {"name": self.name}})
        steps = []
        while len(steps) < LENGTH and (step := self.choose()):
            refused = False
            try:
                self.do(step)
            except Refused as refusal:
                if refusal.reason != "Invalid":
                    raise
                refused = True
            backs_off = self.workload.kind == "Job" and step["deed"] in ("Fail", "Kill")
            self.wait_for_rest(QUIET_SECONDS + BACKOFF_SECONDS * backs_off)
            steps.append({**step, "real": self.sight(refused)})
        return steps


def record(count, seed=0, names=tuple(WORKLOADS)):
    """So many plays of each workload, by its name."""
    with ControlPlane(managers=0) as plane, ThreadPoolExecutor(AT_ONCE) as pool:
        plane.start_controllers(f"--controllers={CONTROLLERS}")
        plays = {name: [pool.submit(Play(plane.api, WORKLOADS[name], f"{name}-{seed}-{number}").play)
                        for number in range(count)] for name in names}
        return {name: [each.result() for each in futures] for name, futures in plays.items()}
