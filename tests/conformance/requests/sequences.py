"""Makes seeded sequences of requests of a real API server, as a client with two copies of an object would."""
import copy
import itertools
import json
import random
from concurrent.futures import ThreadPoolExecutor

from conformance.api import Refused
from conformance.control_plane import ControlPlane
from conformance.requests.kinds import GUARDS, KINDS, POLICIES, WIDGET_DEFINITION, put

LENGTH = 24
DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
JSON_MERGE = "application/merge-patch+json"
APPLY = "application/apply-patch+yaml"
FROM_COPY = ("Update", "UpdateStatus", "Patch", "PatchStatus")
SHARED_CHOICES = {"label": (0, 1, 2), "finalizers": ([], [], ["A"], ["B"], list(GUARDS))}


def difference(base, edited):
    """The JSON merge patch that client.MergeFrom makes."""
    patch = {key: None for key in base.keys() - edited.keys()}
    for key, value in edited.items():
        if isinstance(value, dict) and isinstance(base.get(key), dict):
            if inner := difference(base[key], value):
                patch[key] = inner
        elif value != base.get(key):
            patch[key] = value
    return patch


def number_of(named):
    return int(named["name"][-1])


class Sequence:
    """The name seeds its choices. Its objects are NAME-0, NAME-1 and so on."""

    def __init__(self, api, kind, name):
        self.api = api
        self.kind = kind
        self.name = name
        self.random = random.Random(name)
        self.copies = [None, None]
        self.stored = [None] * kind.numbers
        self.lives = 0
        self.sentinels = itertools.count()

    def name_of(self, number):
        return f"{self.name}-{self.lives}-{number}"

    def find(self, name):
        try:
            return self.api.get(f"{self.kind.path}/{name}")
        except Refused as refusal:
            if refusal.status != 404:
                raise
            return None

    def look(self):
        return [self.find(self.name_of(number)) for number in range(self.kind.numbers)]

    def read(self, item):
        references = item["metadata"].get("ownerReferences", [])
        return {**self.kind.read(item),
                "owner": next((number_of(each) for each in references if each.get("controller")), None),
                "others": sorted(number_of(each) for each in references if not each.get("controller"))}

    def edited(self, base, fields):
        item = copy.deepcopy(base)
        self.kind.write(item, fields)
        before = self.read(base)
        if (fields["owner"], fields["others"]) != (before["owner"], before["others"]):
            kept = {(number_of(each), each.get("controller", False)): each
                    for each in base["metadata"].get("ownerReferences", [])}
            wanted = [(number, number == fields["owner"]) for number in range(self.kind.numbers)
                      if number == fields["owner"] or number in fields["others"]]
            put(item["metadata"], "ownerReferences",
                [kept.get(each) or self.reference(*each) for each in wanted])
        return item

    def reference(self, number, controls):
        owner = self.stored[number]["metadata"]
        return {"apiVersion": self.kind.version, "kind": self.kind.kind, "name": owner["name"],
                "uid": owner["uid"], "blockOwnerDeletion": True, **({"controller": True} if controls else {})}

    def vary(self, fields, step, chance):
        is_status = step["verb"].endswith("Status")
        shared = {} if is_status and not self.kind.varies_metadata_with_status else SHARED_CHOICES
        for name, values in {**shared, **self.kind.choices}.items():
            # A Node may be created with a status, but the library's never is.
            if self.random.random() < chance and not (step["verb"] == "Create" and "status" in name):
                fields[name] = self.random.choice(values)
        # Only a lower number can be an owner, so there are no cycles.
        for number in range(step["number"]):
            if self.random.random() >= 2 * chance:
                continue
            if number == fields["owner"] or number in fields["others"]:
                fields["owner"] = None if number == fields["owner"] else fields["owner"]
                fields["others"] = [each for each in fields["others"] if each != number]
            elif self.stored[number] and self.may_control(number) and fields["owner"] is None:
                fields["owner"] = number
            elif self.stored[number]:
                fields["others"] = sorted([*fields["others"], number])
        return fields

    def may_control(self, number):
        """Where owners are applied each keeps to one role, as owners of two kinds would."""
        return number == 0 if "Apply" in self.kind.verbs else self.random.random() < 0.5

    def choose(self, position):
        """A request that the client can make, or None."""
        chance = self.random.random
        step = {"verb": self.random.choice(self.kind.verbs),
                "number": self.random.randrange(self.kind.numbers), "copy": self.random.randrange(2)}
        if position < self.kind.numbers:
            applies = "Apply" in self.kind.verbs and chance() < 0.5
            step.update(verb="Apply" if applies else "Create", number=position)
        elif not self.stored[step["number"]] and chance() < 0.5:
            step["verb"] = "Create"
        verb, held = step["verb"], self.copies[step["copy"]]
        if verb == "Delete":
            step.update(checks_uid=bool(held) and chance() < 0.2, lock=bool(held) and chance() < 0.2,
                        force=self.kind.generates_names and chance() < 0.3,
                        propagation=self.random.choice([None, None, "Background", *POLICIES.values()]))
        if verb in FROM_COPY or step.get("checks_uid") or step.get("lock"):
            if not held:
                return None
            step["number"] = number_of(held["metadata"])
        if not self.is_within_library(step):
            return None
        if verb in FROM_COPY:
            step.update(fields=self.vary(self.read(held), step, 0.3), lock="Patch" in verb and chance() < 0.3)
        elif verb == "Bind":
            step["fields"] = {"x": self.random.randint(1, 2)}
        elif verb == "Create" and self.kind.generates_names and self.stored[0]:
            return None
        elif verb in ("Create", "Apply", "ApplyStatus"):
            step["fields"] = self.vary(self.read(self.kind.blank("")), step, 0.5)
            if verb != "Create":
                step.update(manager=self.random.randrange(2), force=chance() < 0.3)
        return step

    def is_within_library(self, step):
        stored = self.stored[step["number"]]
        metadata = stored["metadata"] if stored else {}
        if step["verb"] == "Delete" and step["lock"] and step["propagation"] == "Background":
            # If that would remove the object, the server fails its own check of the version.
            return not POLICIES.keys() & metadata.get("finalizers", [])
        # An apply tells references apart by UID, where the library has one for each name.
        present = {each["metadata"]["uid"] for each in self.stored if each}
        owners = {each["uid"] for each in metadata.get("ownerReferences", [])}
        return step["verb"] != "Apply" or owners <= present

    def send(self, step):
        """The object in the reply, if the library's reply has one."""
        verb, held = step["verb"], self.copies[step["copy"]]
        self.lives += verb == "Create" and self.kind.generates_names
        uses_copy = verb in FROM_COPY or step.get("checks_uid") or step.get("lock")
        name = held["metadata"]["name"] if uses_copy else self.name_of(step["number"])
        path = f"{self.kind.path}/{name}" + ("/status" if verb.endswith("Status") else "")
        if verb == "Get":
            return self.api.get(path)
        if verb == "Delete":
            return self.delete(path, step, held)
        if verb == "Bind":
            target = {"name": self.kind.NODES[step["fields"]["x"]]}
            self.api.create(f"{path}/binding", {"metadata": {"name": name}, "target": target})
            return None
        item = self.edited(held if uses_copy else self.kind.blank(name), step["fields"])
        if verb == "Create":
            return self.api.create(self.kind.path, item)
        if verb.startswith("Update"):
            return self.api.request("PUT", path, item)
        if verb.startswith("Patch"):
            patch = difference(held, item)
            if step["lock"]:
                patch.setdefault("metadata", {})["resourceVersion"] = held["metadata"]["resourceVersion"]
            return self.api.request("PATCH", path, patch, JSON_MERGE)
        if verb == "ApplyStatus":
            item = {**item, "metadata": {"name": name}}
        del item["spec" if verb == "ApplyStatus" else "status"]
        query = f"?fieldManager=manager-{step['manager']}&force={json.dumps(step['force'])}"
        return self.api.request("PATCH", path + query, item, APPLY)

    def delete(self, path, step, held):
        options, preconditions = {}, {}
        put(preconditions, "uid", step["checks_uid"] and held["metadata"]["uid"])
        put(preconditions, "resourceVersion", step["lock"] and held["metadata"]["resourceVersion"])
        put(options, "preconditions", preconditions)
        put(options, "propagationPolicy", step["propagation"])
        self.api.delete(path, **options, **({"gracePeriodSeconds": 0} if step["force"] else {}))

    def view(self, item, earlier):
        if not item:
            return None
        now, then = item["metadata"], (earlier or {}).get("metadata", {})
        is_same = now["uid"] == then.get("uid")
        policies = [POLICIES[each] for each in now.get("finalizers", []) if each in POLICIES]
        return {"fields": self.read(item), "deleting": "deletionTimestamp" in now,
                "in_grace": now.get("deletionGracePeriodSeconds", 0) > 0,
                "propagation": policies[0] if policies else "Background", "new_uid": not is_same,
                "new_version": is_same and now["resourceVersion"] != then["resourceVersion"],
                # The reply to a write that removes the object has the version from before it.
                "new_generation": (is_same and self.kind.has_generations
                                   and now["resourceVersion"] != then["resourceVersion"]
                                   and now["generation"] != then["generation"])}

    def let_collector_finish(self, wait_until):
        """It has one worker for each of two queues, so it is done once it has seen to later work in both."""
        quiet, last = 0, None
        while quiet < 2:
            names = [f"{self.name}-sentinel-{next(self.sentinels)}" for _ in POLICIES]
            for name, policy in zip(names, POLICIES.values()):
                self.api.create(self.kind.path, self.kind.blank(name))
                self.api.delete(f"{self.kind.path}/{name}", propagationPolicy=policy)
            wait_until("the garbage collector", lambda: not any(map(self.find, names)), pause=0.01)
            now = self.look()
            quiet, last = quiet + 1 if now == last else 1, now

    def play(self, wait_until):
        steps = []
        while len(steps) < LENGTH:
            if not (step := self.choose(len(steps))):
                continue
            real = {}
            try:
                if reply := self.send(step):
                    # The reply to a write that removes a custom object can have lists that are null.
                    reply["metadata"] = {key: part for key, part in reply["metadata"].items()
                                         if part is not None}
                    real["reply"] = self.view(reply, self.stored[step["number"]])
                    self.copies[step["copy"]] = reply
            except Refused as refusal:
                real["error"] = refusal.reason
            if self.kind.is_collected and step["verb"] != "Get":
                self.let_collector_finish(wait_until)
            before, self.stored = self.stored, self.look()
            if any(is_rewritten_alike(self.kind, *pair) for pair in zip(before, self.stored)):
                break
            real["stored"] = [self.view(*pair) for pair in itertools.zip_longest(self.stored, before)]
            steps.append({**step, "real": real})
        return steps


def is_rewritten_alike(kind, before, after):
    """Whether a write changed only what the library lacks: a list's order, or managedFields."""
    def essence(item):
        metadata = {**item["metadata"], "resourceVersion": None}
        managers = metadata.get("managedFields", []) if "ApplyStatus" in kind.verbs else []
        metadata["managedFields"] = [{**each, "time": None} for each in managers]
        for name in ("finalizers", "ownerReferences", "managedFields"):
            metadata[name] = sorted(map(json.dumps, metadata.get(name, [])))
        return {**item, "metadata": metadata}

    return bool(before and after) and before != after and essence(before) == essence(after)


def define_widgets(plane):
    plane.api.create(DEFINITIONS, WIDGET_DEFINITION)
    plane.wait_until("the custom resource", lambda: is_served(plane.api, KINDS["widgets"].path))


def record(count, seed=0, names=tuple(KINDS)):
    """So many sequences of each kind, by the kind's name. Those that wait for a collector are fewer."""
    with ControlPlane(managers=0) as plane, ThreadPoolExecutor(2) as pool:
        define_widgets(plane)
        recorded = {}
        for name, kind in ((name, kind) for name, kind in KINDS.items() if name in names):
            if kind.is_collected:
                plane.start_controllers("--controllers=garbagecollector", "--concurrent-gc-syncs=1")
            sequences = [Sequence(plane.api, kind, f"{name}-{seed}-{number}")
                         for number in range(max(count // 3, 1) if kind.is_collected else count)]
            recorded[name] = list(pool.map(lambda each: each.play(plane.wait_until), sequences))
        return recorded


def is_served(api, path):
    try:
        return bool(api.get(path))
    except Refused as refusal:
        if refusal.status != 404:
            raise
        return False
