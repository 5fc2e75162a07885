"""Applies the cases of admission and volume binding to a real control plane, and compares with Trawl."""
import json
import tempfile
import time
from pathlib import Path

from conformance.api import Refused, has_condition
from conformance.kubelets import workers
from commands.manifests.startup_cases import ADMISSION, BINDING, DOUBTED, security_case
from support import report_of, trawl

# The versions at which a control of the Pod Security Standards changed, and those just before.
VERSIONS = (0, 7, 8, 18, 19, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34)
QUIET_SECONDS = 10
CLUSTER_WIDE = ("Namespace", "PersistentVolume", "StorageClass", "CSIDriver", "RuntimeClass")
WORKLOADS = ("Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob", "Pod")


def collection_of(item):
    version, kind = item["apiVersion"], item["kind"]
    scope = "" if kind in CLUSTER_WIDE else f"/namespaces/{item['metadata']['namespace']}"
    plural = kind.lower() + ("es" if kind.endswith("s") else "s")
    return f"/{'api' if version == 'v1' else 'apis'}/{version}{scope}/{plural}"


def is_created(plane, item, query=""):
    try:
        plane.api.create(collection_of(item) + query, item)
    except Refused as refusal:
        if refusal.status not in (403, 422):
            raise
        return False
    return True


def never_ready(cases, part="findings"):
    """The (namespace, name) of each workload that Trawl finds so, or names in another part of its report."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "cases.json"
        path.write_text(json.dumps([each for case in cases for each in case.objects]))
        report = report_of(trawl("manifests", path, "--rule", "never-ready", "--format", "json"))
    return {(finding["namespace"], finding["name"]) for finding in report[part]}


def compare_pod_security(plane, quick):
    """Yields (what, whether they agree) for each Pod, level and version."""
    cases = [security_case(level, f"v1.{minor}") for level in ("baseline", "restricted")
             for minor in (VERSIONS[-1:] if quick else VERSIONS)]
    found = never_ready(cases)
    for case in cases:
        own_namespace, *pods = case.objects
        is_created(plane, own_namespace)
        for pod in pods:
            key = case.name, pod["metadata"]["name"]
            yield "/".join(key), is_created(plane, pod, "?dryRun=All") == (key not in found)


def has_started(plane, item):
    """A CronJob has once it is accepted, and a Job once a pod has run."""
    try:
        status = plane.api.get(f"{collection_of(item)}/{item['metadata']['name']}")["status"]
    except Refused:
        return False
    if item["kind"] == "Job":
        return bool(status.get("ready") or status.get("succeeded")
                    or has_condition({"status": status}, "Complete"))
    return (item["kind"] == "CronJob" or status.get("numberReady", 0) > 0
            or status.get("readyReplicas", 0) == item["spec"].get("replicas"))


def apply(plane, case):
    for item in case.objects:
        is_created(plane, item)
        path = f"{collection_of(item)}/{item['metadata']['name']}"
        # Trawl takes both to be in place before the claims and pods come.
        if item["kind"] == "PersistentVolume":
            plane.wait_until("a volume", lambda: plane.api.get(path)["status"]["phase"] != "Pending")
        if item["kind"] == "ResourceQuota":
            plane.wait_until("a quota's status", lambda: plane.api.get(path)["status"].get("used"))


def compare_startup(plane):
    """Yields (what, whether they agree) for each case."""
    cases = ADMISSION + BINDING + DOUBTED
    plane.set_nodes(workers(3))
    for case in cases:
        apply(plane, case)
    workloads = [(case, item) for case in cases for item in case.objects if item["kind"] in WORKLOADS]

    def short():
        return {(case.name, item["metadata"]["name"]) for case, item in workloads
                if not has_started(plane, item)}

    left, since = None, 0
    while time.monotonic() - since < QUIET_SECONDS or left is None:
        if (now := short()) != left:
            left, since = now, time.monotonic()
        time.sleep(1)
    found = never_ready(ADMISSION) | never_ready(BINDING) | never_ready(DOUBTED, "not_checked")
    for case in cases:
        real, said = ({name for name_space, name in keys if name_space == case.name}
                      for keys in (left, found))
        yield case.name, bool(real) and real <= said if case.rivals else real == said


def run(plane, quick=False):
    """Prints what is amiss, and says whether all is well."""
    results = [*compare_pod_security(plane, quick), *([] if quick else compare_startup(plane))]
    for what, agrees in results:
        if not agrees:
            print(f"{what}: Trawl and the control plane disagree on which pods start")
    count = sum(agrees for _, agrees in results)
    print(f"Admission and binding: Trawl agrees on {count}/{len(results)} cases.", flush=True)
    return count == len(results)
