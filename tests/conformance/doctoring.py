"""Turns real histories into ones that no healthy cluster can produce.

Each forgery either alters what happened, or keeps it and alters what was asked for. None relies on the order
between separate watches, or on a controller's cache being fresh, since a real cluster promises neither.
"""
import contextlib
import copy
import itertools
import json
import re
import uuid

from conformance.recording import AUDIT, EVENTS, MANIFESTS, PODS, REQUESTS, WATCH
from conformance.scenarios import rolling, scenario_of

FORGERIES = []
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


class Unsuitable(Exception):
    """This run lacks what the forgery needs."""


def need(condition):
    if not condition:
        raise Unsuitable


def mappings_in(value):
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for part in value:
            yield from mappings_in(part)


class History:
    """A recording and its manifests. `entries` are JSON values, or for a YAML list the items' text."""

    def __init__(self, folder, view):
        self.folder = folder
        self.view = view
        self.manifests = json.loads((folder / MANIFESTS).read_text())
        text = (folder / view).read_text()
        if view == EVENTS:
            self.head, rest = text.split("items:\n", 1)
            items, self.tail = rest.split("\nkind: List\n")
            self.entries = re.split(r"^(?=- )", items + "\n", flags=re.M)[1:]
        else:
            self.entries = [json.loads(line) for line in text.splitlines()]
        for mapping in list(mappings_in(self.entries)):
            mapping.pop("managedFields", None)
            mapping.pop(LAST_APPLIED, None)

    def save(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / MANIFESTS).write_text(json.dumps(self.manifests, indent=1) + "\n")
        if self.view == EVENTS:
            text = f"{self.head}items:\n{''.join(self.entries)}kind: List\n{self.tail}"
        else:
            text = "".join(json.dumps(entry, separators=(",", ":")) + "\n" for entry in self.entries)
        (folder / self.view).write_text(text)

    def versions(self, kind):
        """Every copy of the objects of a kind, those of the manifests first."""
        return [mapping for mapping in mappings_in([self.manifests, self.entries])
                if mapping.get("kind") == kind and "spec" in mapping]

    def workload(self):
        return next(item for item in self.manifests["items"] if "template" in item["spec"])

    def bound_pods(self):
        """The first bound version of each pod."""
        if self.view == EVENTS:
            return History(self.folder, WATCH).bound_pods()
        first = {}
        for pod in self.versions("Pod"):
            if "nodeName" in pod["spec"]:
                first.setdefault(pod["metadata"]["uid"], pod)
        return list(first.values())

    def other_node(self, pod):
        names = [item["metadata"]["name"] for item in self.manifests["items"] if item["kind"] == "Node"]
        return next(name for name in names if name != pod["spec"]["nodeName"])

    def about(self, pod):
        """The places of the entries that name a pod."""
        name = pod["metadata"]["name"]
        return [place for place, entry in enumerate(self.entries) if name in json.dumps(entry)]

    def replace(self, places, substitutes):
        for place in places:
            self.entries[place] = replaced(self.entries[place], substitutes)

    def respecify(self, kind, **fields):
        for item in self.versions(kind):
            item["spec"].update(fields)

    def watched(self, pod):
        """The versions of a pod that a watch shows."""
        return [self.entries[place]["object"] for place in self.about(pod)]

    def renumber(self):
        """Makes room for inserted watch events, which come right after those that they were copied from."""
        objects = [entry["object"] for entry in self.entries]
        objects.sort(key=lambda item: int(item["metadata"]["resourceVersion"]))
        for number, item in enumerate(objects):
            item["metadata"]["resourceVersion"] = str(100 + number)


def at_request_level(folder, scratch):
    """The audit log as EKS keeps it: of a kubelet's write to a status, only the changes it asks for."""
    history = History(folder, AUDIT)
    statuses = {}
    for entry in history.entries:
        result = entry.get("responseObject", {})
        uid = result.get("metadata", {}).get("uid")
        before, statuses[uid] = statuses.get(uid, {}), result.get("status")
        if entry["user"]["username"].startswith("system:node:") and entry["verb"] == "patch" and uid:
            del entry["responseObject"]
            entry["level"] = "Request"
            change = entry["requestObject"]["status"]
            old = {(each["type"], each["status"]) for each in before.get("conditions", [])}
            change["conditions"] = [each for each in change["conditions"]
                                    if (each["type"], each["status"]) not in old]
            if change.get("phase") == before.get("phase"):
                change.pop("phase", None)
    history.view = REQUESTS
    history.save(scratch / folder.name)
    return scratch / folder.name / REQUESTS


def replaced(entry, substitutes):
    pattern = "|".join(map(re.escape, substitutes))
    return json.loads(re.sub(pattern, lambda match: substitutes[match.group()], json.dumps(entry)))


def other_uid(uid):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, uid))


def forgery(scenarios, views):
    def register(function):
        FORGERIES.append((function, scenarios.split(), views))
        return function
    return register


# Events do not say when a Job's pod fails, so among them a twin could be a retry.
@forgery("creation daemon-rollout", [WATCH, PODS, AUDIT, EVENTS])
@forgery("job", [WATCH, PODS, AUDIT])
def surplus_pod(history):
    """The first pod has a twin."""
    pod = history.bound_pods()[0]
    name, uid = pod["metadata"]["name"], pod["metadata"]["uid"]
    for place in reversed(history.about(pod)):
        entry = history.entries[place]
        substitutes = {name: name[:-5] + "twn2x", uid: other_uid(uid)}
        if history.view == AUDIT:
            substitutes[entry["auditID"]] = other_uid(entry["auditID"])
        if history.view == EVENTS:
            event_name = re.search(r"^    name: \S+(\.\w+)$", entry, re.M).group(1)
            event_uid = re.findall(r"^    uid: (\S+)$", entry, re.M)[-1]
            substitutes.update({event_name: event_name + "0", event_uid: other_uid(event_uid)})
        history.entries.insert(place + 1, replaced(entry, substitutes))
    if history.view in (WATCH, PODS):
        history.renumber()


def move(history, pod, node):
    history.replace(history.about(pod), {pod["spec"]["nodeName"]: node})


@forgery("constraints", [WATCH, PODS, AUDIT, EVENTS])
def tainted_node(history):
    tainted = next(node for node in history.versions("Node") if node["spec"].get("taints"))
    move(history, history.bound_pods()[0], tainted["metadata"]["name"])


@forgery("constraints", [WATCH, PODS, AUDIT, EVENTS])
def anti_affinity_broken(history):
    first, second = history.bound_pods()
    move(history, second, first["spec"]["nodeName"])


def respread(history, **options):
    for kind in ("Deployment", "ReplicaSet", "Pod"):
        for item in history.versions(kind):
            item["spec"].get("template", item)["spec"]["topologySpreadConstraints"][0].update(options)


@forgery("taints-policy", [WATCH, PODS, AUDIT, EVENTS])
def tainted_zone_counts(history):
    respread(history, nodeTaintsPolicy="Ignore")


@forgery("taints-policy", [WATCH, PODS, AUDIT, EVENTS])
def too_few_domains(history):
    respread(history, minDomains=3)


@forgery("relabelling", [WATCH, PODS, AUDIT])
def replaced_though_its_own(history):
    """The pod gets another label, and stays in its workload."""
    owners = {pod["metadata"]["uid"]: pod["metadata"]["ownerReferences"] for pod in history.bound_pods()}
    for pod in history.versions("Pod"):
        if pod["metadata"]["labels"]["app"] == "debug":
            pod["metadata"]["labels"].update(app="web", purpose="debug")
            pod["metadata"]["ownerReferences"] = owners[pod["metadata"]["uid"]]


@forgery("job-deadline", [AUDIT])
def deadline_far_off(history):
    """The log ends before the Job's status says why its pods were deleted."""
    history.respecify("Job", activeDeadlineSeconds=3600)
    history.entries = [entry for entry in history.entries if "DeadlineExceeded" not in json.dumps(entry)]


@forgery("stateful-max-unavailable", [WATCH, AUDIT])
def one_at_a_time(history):
    history.respecify("StatefulSet", updateStrategy={"type": "RollingUpdate"})


def used_node(history):
    name = history.bound_pods()[0]["spec"]["nodeName"]
    return [node for node in history.versions("Node") if node["metadata"]["name"] == name]


@forgery("creation stateful-rollout", [WATCH, AUDIT])
def cordoned_node(history):
    """A node that got a pod was cordoned all along."""
    for node in used_node(history):
        node["spec"]["unschedulable"] = True


@forgery("creation", [WATCH, AUDIT])
def selector_ignored(history):
    for node in used_node(history):
        node["metadata"]["labels"]["pool"] = "other"


@forgery("volume-binding", [WATCH])
def volume_left_behind(history):
    """The second pod runs in another zone than its disk."""
    second = history.bound_pods()[1]
    move(history, second, history.other_node(second))


@forgery("creation job", [WATCH, PODS])
def rebound(history):
    pod = history.bound_pods()[0]
    for version in history.watched(pod):
        if version["status"]["phase"] != "Pending":
            version["spec"]["nodeName"] = history.other_node(pod)


@forgery("recreate", [WATCH, PODS])
def running_before_bound(history):
    for version in history.watched(history.bound_pods()[0]):
        if "deletionTimestamp" not in version["metadata"]:
            version["spec"].pop("nodeName", None)


@forgery("job", [WATCH, PODS])
def running_after_its_end(history):
    versions = history.watched(history.bound_pods()[0])
    running = next(version for version in versions if version["status"]["phase"] == "Running")
    need(versions[-2]["status"]["phase"] == "Succeeded")
    versions[-1]["status"] = copy.deepcopy(running["status"])


@forgery("recreate", [WATCH, PODS])
def deletion_taken_back(history):
    pod = history.bound_pods()[0]
    versions = history.watched(pod)
    first, second, *_ = [version for version in versions if "deletionTimestamp" in version["metadata"]]
    del second["metadata"]["deletionTimestamp"]
    del second["metadata"]["deletionGracePeriodSeconds"]
    second["status"] = copy.deepcopy(first["status"])


def restrategize(history, real, claimed):
    """The rollout was made with one (maxSurge, maxUnavailable), and the workload asks for another."""
    workload = history.workload()
    field = "strategy" if workload["kind"] == "Deployment" else "updateStrategy"
    limits = workload["spec"][field]["rollingUpdate"]
    need((limits["maxSurge"], limits["maxUnavailable"]) == real)
    strategy = {"type": "Recreate"}
    if claimed:
        strategy = rolling(*claimed)
    history.respecify(workload["kind"], **{field: strategy})


# A Deployment limits the sizes of its ReplicaSets. Its pods can exceed them while one set is slow to shrink.
@forgery("rolling-update", [WATCH, AUDIT])
@forgery("daemon-rollout", [WATCH, PODS, AUDIT])
def surge_exceeded(history):
    restrategize(history, real=(1, 0), claimed=(0, 1))


@forgery("rolling-update daemon-rollout", [WATCH, PODS, AUDIT])
def too_many_unavailable(history):
    restrategize(history, real=(0, 1), claimed=(1, 0))


@forgery("rolling-update", [WATCH, PODS, AUDIT])
def recreate_overlaps(history):
    restrategize(history, real=(1, 0), claimed=None)


@forgery("eviction drain", [WATCH, AUDIT])
def budget_exceeded(history):
    """The budget wanted every pod to stay."""
    for budget in history.versions("PodDisruptionBudget"):
        budget["spec"].pop("maxUnavailable", None)
        budget["spec"]["minAvailable"] = history.workload()["spec"]["replicas"]


@forgery("stateful-rollout", [WATCH, PODS, AUDIT])
def stateful_order_broken(history):
    """The first two pods trade ordinals."""
    swap = {"web-0": "web-1", "web-1": "web-0"}
    quoted = {f'{old}{end}': f'{new}{end}' for old, new in swap.items() for end in '"/?'}
    index = '"apps.kubernetes.io/pod-index": '
    history.replace(range(len(history.entries)),
                    {**quoted, index + '"0"': index + '"1"', index + '"1"': index + '"0"'})


@forgery("job", [WATCH, PODS, AUDIT])
def parallelism_exceeded(history):
    need(history.workload()["spec"]["parallelism"] == 2)
    history.respecify("Job", parallelism=1)


@forgery("pod-deletion", [AUDIT])
def deletion_nobody_asked_for(history):
    """It was the workload's own controller that deleted a healthy pod."""
    controller = history.bound_pods()[0]["metadata"]["ownerReferences"][0]["kind"].lower() + "-controller"
    model = next(entry for entry in history.entries if entry["user"]["username"].endswith(controller))
    for entry in history.entries:
        if entry["verb"] == "delete" and entry["user"]["username"] == "admin":
            entry.update(user=model["user"], userAgent=model["userAgent"])


def forge(function, runs, view):
    """The forgery of the first run that suits it, as (run, history), or None."""
    for run in runs:
        if (run / view).exists():
            history = History(run, view)
            with contextlib.suppress(Unsuitable):
                function(history)
                return run, history
    return None


def doctor(runs, folder):
    """Makes each forgery for each of its scenarios and views. Gives the files of the histories."""
    made = []
    for function, scenarios, views in FORGERIES:
        for scenario, view in itertools.product(scenarios, views):
            forged = forge(function, [run for run in runs if scenario_of(run) == scenario], view)
            if forged:
                run, history = forged
                target = folder / f"{function.__name__.replace('_', '-')}.{run.name}.{view.partition('.')[0]}"
                history.save(target)
                made.append(target / view)
    return made
