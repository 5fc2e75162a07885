"""The kinds that requests are made of, and what the fields of replay.trawl stand for in each."""
import copy

GROUP = "conformance.trawl.example"
GUARDS = {"A": f"{GROUP}/a", "B": f"{GROUP}/b"}
POLICIES = {"foregroundDeletion": "Foreground", "orphan": "Orphan"}
VALUES = (0, 1, 2)
WRITES = ["Update", "UpdateStatus", "Patch", "Patch", "PatchStatus"]
WIDGET_DEFINITION = {
    "metadata": {"name": f"widgets.{GROUP}"},
    "spec": {"group": GROUP, "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"},
             "versions": [{"name": "v1", "served": True, "storage": True, "subresources": {"status": {}},
                           "schema": {"openAPIV3Schema": {"type": "object", "properties": {
                               part: {"type": "object", "properties": {
                                   "isSet": {"type": "boolean"}, "x": {"type": "integer"},
                                   "y": {"type": "integer"},
                                   "items": {"type": "array", "items": {"type": "integer"}}}}
                               for part in ("spec", "status")}}}}]}}
POD_SPEC = {"containers": [{"name": "web", "image": "registry.example/web"}]}


def put(mapping, key, value):
    """As a Go field with omitempty is sent."""
    if value:
        mapping[key] = value
    else:
        mapping.pop(key, None)


class Kind:
    """`choices` has the values of each field. `module` is the instance of replay.trawl that stands for it."""
    numbers = 1
    verbs = ["Get", "Create", "Delete", *WRITES]
    has_generations = True
    generates_names = False
    is_collected = False
    # A write to the status of a built-in kind also changes its metadata, which the library leaves out.
    varies_metadata_with_status = False

    def blank(self, name):
        return {"apiVersion": self.version, "kind": self.kind, "spec": copy.deepcopy(self.spec),
                "metadata": {"name": name, "labels": {"app": "web"}}}

    def read(self, item):
        metadata = item["metadata"]
        return {"label": int(metadata.get("labels", {}).get("label", 0)), **self.read_own(item),
                "finalizers": [guard for guard in GUARDS if GUARDS[guard] in metadata.get("finalizers", [])]}

    def write(self, item, fields):
        metadata = item["metadata"]
        put(metadata["labels"], "label", fields["label"] and str(fields["label"]))
        if fields["finalizers"] != self.read(item)["finalizers"]:
            policies = [each for each in metadata.get("finalizers", []) if each in POLICIES]
            put(metadata, "finalizers", [GUARDS[guard] for guard in fields["finalizers"]] + policies)
        self.write_own(item, fields)


class Widgets(Kind):
    module = "Widgets()"
    version, kind, spec = f"{GROUP}/v1", "Widget", {"isSet": True}
    path = f"/apis/{GROUP}/v1/namespaces/default/widgets"
    choices = {"x": VALUES, "y": VALUES, "items": ([], [1], [2], [1, 2]),
               "status_x": VALUES, "status_y": VALUES}
    varies_metadata_with_status = True

    def blank(self, name):
        return {**super().blank(name), "metadata": {"name": name, "labels": {}}}

    def read_own(self, item):
        spec, status = item.get("spec", {}), item.get("status", {})
        return {"x": spec.get("x", 0), "y": spec.get("y", 0), "items": spec.get("items", []),
                "status_x": status.get("x", 0), "status_y": status.get("y", 0)}

    def write(self, item, fields):
        item["metadata"].setdefault("labels", {})
        super().write(item, fields)
        put(item["metadata"], "labels", item["metadata"]["labels"])

    def write_own(self, item, fields):
        for part, prefix in (("spec", ""), ("status", "status_")):
            item.setdefault(part, {})["isSet"] = True
            for name in ("x", "y"):
                put(item[part], name, fields[prefix + name])
        put(item["spec"], "items", fields["items"])


class AppliedWidgets(Widgets):
    verbs = [*Kind.verbs, *["Apply"] * 5, *["ApplyStatus"] * 2]
    # A write to the status drops changes to the metadata, but still takes those fields over.
    varies_metadata_with_status = False


class OwnedWidgets(Widgets):
    numbers = 3
    choices = {"x": VALUES}
    verbs = ["Get", "Create", "Delete", "Update", "Patch", "Patch", "Apply"]


class CollectedWidgets(OwnedWidgets):
    module = "Widgets(collects: true)"
    verbs = ["Get", "Create", "Create", "Delete", "Delete", "Patch"]
    is_collected = True


class Jobs(Kind):
    module = "Jobs()"
    version, kind = "batch/v1", "Job"
    spec = {"template": {"spec": {**POD_SPEC, "restartPolicy": "Never"}}}
    path = "/apis/batch/v1/namespaces/default/jobs"
    choices = {"x": VALUES, "status_x": VALUES}

    def read_own(self, item):
        return {"x": item["spec"].get("parallelism", 0), "status_x": item.get("status", {}).get("active", 0)}

    def write_own(self, item, fields):
        item["spec"]["parallelism"] = fields["x"]
        put(item.setdefault("status", {}), "active", fields["status_x"])


class Nodes(Kind):
    module = "Nodes()"
    version, kind, spec = "v1", "Node", {}
    path = "/api/v1/nodes"
    choices = {"x": (0, 1), "status_x": VALUES}
    has_generations = False
    # The library's default stands for a Node with no condition yet.
    READINESS = ("", "False", "Unknown")

    def read_own(self, item):
        conditions = item.get("status", {}).get("conditions", [{"status": ""}])
        return {"x": int(item["spec"].get("unschedulable", False)),
                "status_x": self.READINESS.index(conditions[0]["status"])}

    def write_own(self, item, fields):
        put(item["spec"], "unschedulable", bool(fields["x"]))
        if fields["status_x"] != self.read_own(item)["status_x"]:
            ready = fields["status_x"] and [{"type": "Ready", "status": self.READINESS[fields["status_x"]]}]
            put(item.setdefault("status", {}), "conditions", ready)


class Pods(Kind):
    module = "Pods()"
    version, kind, spec = "v1", "Pod", POD_SPEC
    path = "/api/v1/namespaces/default/pods"
    choices = {"x": VALUES, "status_x": VALUES}
    verbs = [*Kind.verbs, "Bind"]
    has_generations = False
    generates_names = True
    NODES = ("", "absent-1", "absent-2")
    PHASES = ("Pending", "Running", "Failed")

    def read_own(self, item):
        return {"x": self.NODES.index(item["spec"].get("nodeName", "")),
                "status_x": self.PHASES.index(item.get("status", {}).get("phase", "Pending"))}

    def write_own(self, item, fields):
        put(item["spec"], "nodeName", self.NODES[fields["x"]])
        item.setdefault("status", {})["phase"] = self.PHASES[fields["status_x"]]


# The last needs a garbage collector, and the others need there to be none.
KINDS = {"widgets": Widgets(), "applied": AppliedWidgets(), "owned": OwnedWidgets(), "jobs": Jobs(),
         "nodes": Nodes(), "pods": Pods(), "collected": CollectedWidgets()}
