"""A stand-in for the kubelets of all nodes. It reports on pods as a kubelet does, and runs nothing."""
import random
import time
from dataclasses import dataclass
from datetime import datetime, timezone

from conformance.api import Mirror, has_condition, path_of
from conformance.stand_in import StandIn

ZONE = "topology.kubernetes.io/zone"
AMPLE_ROOM = {"cpu": "1000", "memory": "4000Gi", "ephemeral-storage": "4000Gi", "pods": "250"}
LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases"
HEARTBEAT_SECONDS = 2
# These annotations of a pod say how long it takes to be ready, how long it runs, and how it ends.
READY_SECONDS = "stand-in/ready-seconds"
RUN_SECONDS = "stand-in/run-seconds"
EXIT_CODE = "stand-in/exit-code"


@dataclass
class Timing:
    """The range of seconds that each part of a pod's life takes. Only a Job's pods end by themselves."""
    start: tuple = (0.05, 0.5)
    ready: tuple = (0.0, 0.3)
    run: tuple = (0.5, 1.5)
    stop: tuple = (0.1, 0.7)


def timestamp(layout="%Y-%m-%dT%H:%M:%SZ"):
    return datetime.now(timezone.utc).strftime(layout)


def condition(kind, holds):
    return {"type": kind, "status": str(holds), "lastTransitionTime": timestamp()}


def lease(holder):
    return {"holderIdentity": holder, "renewTime": timestamp("%Y-%m-%dT%H:%M:%S.%fZ")}


def node(name, zone=None, labels=None, taints=None):
    """A Node with ample room and the usual labels."""
    usual = {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64"}
    if zone:
        usual[ZONE] = zone
    return {"apiVersion": "v1", "kind": "Node",
            "metadata": {"name": name, "labels": {**usual, **(labels or {})}},
            "spec": {"taints": taints} if taints else {},
            "status": {"capacity": AMPLE_ROOM, "allocatable": AMPLE_ROOM,
                       "conditions": [{"type": "Ready", "status": "True"}]}}


def workers(count):
    """The cluster that `trawl manifests --nodes COUNT` assumes."""
    return [node(f"node-{index + 1}", f"zone-{index % 3 + 1}") for index in range(count)]


def annotation(pod, name, default):
    return float(pod["metadata"].get("annotations", {}).get(name, default))


def sleep_seconds(pod, when):
    hooks = [container.get("lifecycle", {}).get(when, {}) for container in pod["spec"]["containers"]]
    return max(hook.get("sleep", {}).get("seconds", 0) for hook in hooks)


def pre_stop_seconds(pod):
    longest = sleep_seconds(pod, "preStop")
    return min(longest, pod["metadata"]["deletionGracePeriodSeconds"]) if has_condition(pod, "Ready") else 0


class Kubelets(StandIn):
    """Tends the pods of every node that is Ready and has not been silenced."""

    def __init__(self, api, stopping, storage, heartbeats):
        super().__init__(api, stopping)
        self.timing = Timing()
        self.storage = storage
        self.heartbeats = heartbeats
        self.silent = set()
        self.nodes = storage.nodes
        self.pods = Mirror(api, "/api/v1/pods", stopping)

    def register(self, wanted):
        """Creates a Node, adding what its kubelet would report."""
        status = wanted.get("status", {})
        room = {**AMPLE_ROOM, **status.get("capacity", {}), **status.get("allocatable", {})}
        conditions = status.get("conditions") or [{"type": "Ready", "status": "True"}]
        stamps = {"lastHeartbeatTime": timestamp(), "lastTransitionTime": timestamp()}
        name = wanted["metadata"]["name"]
        self.silent.discard(name)
        self.api.create("/api/v1/nodes", {
            "metadata": {"name": name, "labels": wanted["metadata"].get("labels", {}),
                         "annotations": {"volumes.kubernetes.io/controller-managed-attach-detach": "true"}},
            "spec": wanted.get("spec", {}),
            "status": {"capacity": room, "allocatable": room,
                       "conditions": [{**entry, **stamps} for entry in conditions]}})
        if self.heartbeats:
            self.api.create(LEASES, {"metadata": {"name": name}, "spec": lease(name)})

    def lose(self, name):
        """Cuts a node off. With heartbeats the control plane finds that out; without, it is told."""
        self.silent.add(name)
        if not self.heartbeats:
            unknown = {**condition("Ready", "Unknown"), "reason": "NodeStatusUnknown"}
            self.api.patch(f"/api/v1/nodes/{name}/status", {"status": {"conditions": [unknown]}})

    def chores(self):
        live = {entry["metadata"]["name"]: entry for entry in self.nodes.all()
                if has_condition(entry, "Ready") and entry["metadata"]["name"] not in self.silent}
        if self.heartbeats:
            beat = time.monotonic() // HEARTBEAT_SECONDS
            yield from (((name, beat), 0, self.renew_lease, name) for name in live)
        for pod in self.pods.all():
            host = live.get(pod["spec"].get("nodeName"))
            step = host and self.next_step(pod, host)
            if step:
                function, delay = step
                yield (pod["metadata"]["uid"], function.__name__), delay, function, pod
            if host and "deletionTimestamp" in pod["metadata"] and pod["status"]["phase"] == "Running":
                yield (pod["metadata"]["uid"], "Killing"), 0, self.announce, pod, "Killing", "Stopping"

    def next_step(self, pod, host):
        phase = pod["status"]["phase"]
        ended = phase in ("Succeeded", "Failed")
        if "deletionTimestamp" in pod["metadata"]:
            if ended:
                return self.remove, 0
            return self.stop, pre_stop_seconds(pod) + random.uniform(*self.timing.stop)
        if ended:
            return None
        if phase == "Pending":
            can_start = self.storage.attached(pod, host)
            delay = random.uniform(*self.timing.start) + sleep_seconds(pod, "postStart")
            return (self.run, delay) if can_start else None
        if not has_condition(pod, "ContainersReady"):
            return self.become_ready, annotation(pod, READY_SECONDS, random.uniform(*self.timing.ready))
        if pod["spec"]["restartPolicy"] != "Always":
            return self.finish, annotation(pod, RUN_SECONDS, random.uniform(*self.timing.run))
        return None

    def renew_lease(self, name):
        self.api.patch(f"{LEASES}/{name}", {"spec": lease(name)})

    def report(self, pod, phase, ready, state):
        containers = [{"name": container["name"], "image": container["image"], "imageID": "", "ready": ready,
                       "started": phase == "Running", "restartCount": 0, "state": state}
                      for container in pod["spec"]["containers"]]
        conditions = [condition("Initialized", True), condition("ContainersReady", ready),
                      condition("Ready", ready)]
        status = {"phase": phase, "conditions": conditions, "containerStatuses": containers,
                  "startTime": pod["status"].get("startTime", timestamp())}
        # The UID keeps a late report from reaching a StatefulSet's next pod of the same name.
        self.api.patch(path_of(pod, "pods") + "/status",
                       {"metadata": {"uid": pod["metadata"]["uid"]}, "status": status})

    def announce(self, pod, reason, verb):
        metadata = pod["metadata"]
        container = pod["spec"]["containers"][0]["name"]
        self.api.create(f"/api/v1/namespaces/{metadata['namespace']}/events", {
            "metadata": {"name": f"{metadata['name']}.{time.time_ns():x}"},
            "involvedObject": {"apiVersion": "v1", "kind": "Pod",
                               "fieldPath": f"spec.containers{{{container}}}",
                               **{field: metadata[field] for field in ("name", "namespace", "uid")}},
            "reason": reason, "message": f"{verb} container {container}", "type": "Normal", "count": 1,
            "source": {"component": "kubelet", "host": pod["spec"]["nodeName"]},
            "firstTimestamp": timestamp(), "lastTimestamp": timestamp()})

    def run(self, pod):
        # A pod without a readiness probe is ready in the report that says it runs.
        probed = any("readinessProbe" in container for container in pod["spec"]["containers"])
        self.report(pod, "Running", not probed, {"running": {"startedAt": timestamp()}})
        self.announce(pod, "Started", "Started")

    def become_ready(self, pod):
        self.report(pod, "Running", True, pod["status"]["containerStatuses"][0]["state"])

    def end(self, pod, code):
        ending = {"exitCode": code, "reason": "Error" if code else "Completed", "finishedAt": timestamp()}
        self.report(pod, "Failed" if code else "Succeeded", False, {"terminated": ending})

    def finish(self, pod):
        self.end(pod, int(annotation(pod, EXIT_CODE, 0)))

    def stop(self, pod):
        self.end(pod, int(annotation(pod, EXIT_CODE, 143)))

    def remove(self, pod):
        self.api.delete(path_of(pod, "pods"), gracePeriodSeconds=0,
                        preconditions={"uid": pod["metadata"]["uid"]})
