"""Plays scenarios side by side on a control plane, and saves what kubectl and the audit log show of each."""
import json
import random
import subprocess
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from conformance.api import has_condition
from conformance.control_plane import ControlPlane
from conformance.kubelets import node

# The files of a run: what was first applied, and five views of what followed.
MANIFESTS = "manifests.json"
WATCH = "watch.json"
LATE = "late.json"
PODS = "pods.json"
AUDIT = "audit.jsonl"
EVENTS = "events.yaml"
# A sixth is made from the audit log when it is needed.
REQUESTS = "requests.jsonl"

WATCHED = ["pods", "replicasets", "deployments", "statefulsets", "daemonsets", "jobs", "nodes",
           "poddisruptionbudgets", "persistentvolumeclaims", "persistentvolumes"]
RUNS_AT_ONCE = 10
QUIET_SECONDS = 2
STANDSTILL_SECONDS = 20


def run_of(name, namespace):
    """The run that an object belongs to. Nodes have no namespace, so they are named after their run."""
    return namespace or name.rpartition("-node-")[0]


class Watches:
    """One `kubectl get --watch` for each kind, with the output dealt to the runs in order of arrival."""

    def __init__(self, plane):
        self.lock = threading.Lock()
        self.lines = defaultdict(list)
        self.latest = defaultdict(dict)
        self.last_change = {}
        for resource in WATCHED:
            command = ["kubectl", "get", resource, "--all-namespaces", "--watch", "--output-watch-events",
                       "--output=json", "--v=6"]
            process = plane.spawn(resource, command, stdout=subprocess.PIPE)
            threading.Thread(target=self.follow, args=(process.stdout,), daemon=True).start()
        logs = [plane.folder / f"{resource}.log" for resource in WATCHED]
        plane.wait_until("the watches", lambda: all("watch=true" in log.read_text() for log in logs))

    def follow(self, output):
        with output:
            for line in output:
                if line.endswith(b"\n"):
                    self.add(line.decode())

    def add(self, line):
        event = json.loads(line)
        metadata = event["object"]["metadata"]
        # A volume goes with its claim.
        namespace = event["object"]["spec"].get("claimRef", metadata).get("namespace")
        run = run_of(metadata["name"], namespace)
        with self.lock:
            self.lines[run].append(line)
            self.last_change[run] = time.monotonic()
            self.latest[run][metadata["uid"]] = event["object"]
            if event["type"] == "DELETED":
                del self.latest[run][metadata["uid"]]

    def objects(self, run, kind):
        with self.lock:
            return [item for item in self.latest[run].values() if item["kind"] == kind]


class Run:
    """One play of a scenario, in a namespace and on nodes of its own. The name seeds its choices."""

    def __init__(self, plane, watches, name):
        self.plane = plane
        self.watches = watches
        self.name = name
        self.random = random.Random(name)
        self.nodes = []
        self.manifests = []
        self.first_healthy = None

    def in_turn(self, *options):
        """The first option in a scenario's first run, the second in its second, and so on around."""
        number = int(self.name.rpartition("-")[2])
        return options[(number - 1) % len(options)]

    def add_nodes(self, count, taints=None):
        for index in range(len(self.nodes), len(self.nodes) + count):
            name = f"{self.name}-node-{index + 1}"
            self.nodes.append(name)
            self.manifests.append(node(name, f"zone-{index % 3 + 1}", {"pool": self.name}, taints))
            self.plane.kubelets.register(self.manifests[-1])

    def kubectl(self, *arguments, text=""):
        return self.plane.kubectl(f"--namespace={self.name}", *arguments, text=text)

    def adopt(self, *objects):
        """Confines the objects to the run's namespace and nodes, and counts them among its manifests."""
        if not self.nodes:
            self.add_nodes(3)
        for item in objects:
            if item["kind"] != "StorageClass":
                item["metadata"]["namespace"] = self.name
            if "template" in item.get("spec", {}):
                item["spec"]["template"]["spec"]["nodeSelector"] = {"pool": self.name}
        self.manifests += objects

    def apply(self, *objects):
        self.adopt(*objects)
        self.kubectl("apply", "--validate=false", "--filename=-", text=json.dumps(listing(objects)))

    def objects(self, kind):
        return self.watches.objects(self.name, kind)

    def pods(self):
        return sorted(self.objects("Pod"), key=lambda pod: pod["metadata"]["name"])

    def wait_until(self, what, reached):
        return self.plane.wait_until(f"{what} in {self.name}", reached)

    def comes_to(self, reached):
        """Whether that becomes true before the run's objects stop changing."""
        changes, start = self.watches.last_change, time.monotonic()
        self.wait_until("an end, or a standstill", lambda: reached() or (
            time.monotonic() - max(changes[self.name], start) > STANDSTILL_SECONDS))
        return bool(reached())

    def wait_for_pods(self, count, image="", without=()):
        """Until there are just `count` pods, all ready, of that image, and none of them among `without`."""
        unwanted = {pod["metadata"]["uid"] for pod in without}

        def fits(pod):
            return (has_condition(pod, "Ready") and "deletionTimestamp" not in pod["metadata"]
                    and pod["spec"]["containers"][0]["image"].endswith(image)
                    and pod["metadata"]["uid"] not in unwanted)

        def reached():
            pods = self.pods()
            return len(pods) == count and all(map(fits, pods))

        self.wait_until(f"{count} ready pods", reached)
        if self.first_healthy is None:
            self.first_healthy = len(self.watches.lines[self.name])

    def wait_for_quiet(self):
        changes = self.watches.last_change
        self.wait_until("quiet", lambda: time.monotonic() - changes[self.name] > QUIET_SECONDS)


def listing(objects):
    return {"apiVersion": "v1", "kind": "List", "items": objects}


def joined_late(lines, start):
    """What a watch begun after `start` events prints: the objects of that moment, and then their changes."""
    present = {}
    for event in map(json.loads, lines[:start]):
        item = event["object"]
        key = item["kind"], item["metadata"]["name"]
        present[key] = item
        if event["type"] == "DELETED":
            del present[key]
    listed = [json.dumps({"type": "ADDED", "object": present[key]}) + "\n" for key in sorted(present)]
    return listed + lines[start:]


def play(run, scenario, folder):
    run.plane.api.create("/api/v1/namespaces", {"metadata": {"name": run.name}})
    scenario.play(run)
    run.wait_for_quiet()

    folder.mkdir(parents=True)
    lines = list(run.watches.lines[run.name])
    (folder / MANIFESTS).write_text(json.dumps(listing(run.manifests), indent=1) + "\n")
    (folder / WATCH).write_text("".join(lines))
    (folder / PODS).write_text("".join(line for line in lines if json.loads(line)["object"]["kind"] == "Pod"))
    if scenario.shows_in_events:
        (folder / EVENTS).write_text(run.kubectl("get", "events", "--output=yaml"))
    if scenario.starts_healthy:
        (folder / LATE).write_text("".join(joined_late(lines, run.first_healthy)))


def save_audit_logs(plane, folder, names):
    logs = defaultdict(list)
    with open(plane.audit_log, encoding="utf-8") as log:
        for line in log:
            if line.endswith("\n"):
                subject = json.loads(line)["objectRef"]
                logs[run_of(subject.get("name", ""), subject.get("namespace"))].append(line)
    for name in names:
        (folder / name / AUDIT).write_text("".join(logs[name]))


def record_together(settings, plays, folder):
    pool = ThreadPoolExecutor(RUNS_AT_ONCE)
    try:
        with ControlPlane(audit=True, **settings) as plane:
            watches = Watches(plane)
            pending = [pool.submit(play, Run(plane, watches, name), scenario, folder / name)
                       for name, scenario in plays.items()]
            for future in pending:
                future.result()
            save_audit_logs(plane, folder, plays)
    finally:
        pool.shutdown(cancel_futures=True)


def record(scenarios, repeats, folder):
    """Fills a folder `SCENARIO-N` for each run. Scenarios that want the same control plane share one."""
    groups = defaultdict(dict)
    for repeat in range(1, repeats + 1):
        for scenario in scenarios:
            groups[tuple(scenario.settings.items())][f"{scenario.name}-{repeat}"] = scenario
    for settings, plays in groups.items():
        record_together(dict(settings), plays, folder)
