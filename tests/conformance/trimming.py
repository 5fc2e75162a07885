"""Copies a few recordings into recorded/, less their bulk and any trace of the machine that made them."""
import re
import shutil
from pathlib import Path

from conformance.doctoring import LAST_APPLIED, History, mappings_in
from conformance.recording import AUDIT, EVENTS, LATE, PODS, WATCH

RECORDED = Path(__file__).parent / "recorded"
KEPT = {
    "adoption-2": [PODS],
    "constraints-1": [WATCH, PODS, EVENTS],
    "creation-1": [WATCH, PODS, AUDIT, EVENTS],
    "daemon-rollout-1": [PODS],
    "drain-1": [WATCH],
    "eviction-1": [AUDIT],
    "garbage-collection-2": [WATCH],
    "job-1": [WATCH, PODS],
    "job-deadline-1": [AUDIT, EVENTS],
    "missed-heartbeats-1": [WATCH],
    "pod-deletion-1": [AUDIT],
    "recreate-1": [PODS],
    "recreated-owner-1": [AUDIT],
    "relabelling-1": [PODS],
    "rolling-update-1": [WATCH, EVENTS],
    "rolling-update-2": [PODS],
    "scaling-1": [LATE],
    "stateful-max-unavailable-1": [PODS],
    "stateful-rollout-1": [PODS],
    "stateful-scaling-1": [EVENTS],
    "taints-policy-1": [WATCH],
    "two-managers-1": [PODS, EVENTS],
    "volume-binding-1": [WATCH],
}
BULK = {
    "managedFields", LAST_APPLIED, "containerStatuses", "nodeInfo", "daemonEndpoints", "qosClass",
    "dnsPolicy", "terminationMessagePath", "terminationMessagePolicy", "imagePullPolicy", "securityContext",
    "enableServiceLinks", "preemptionPolicy", "lastProbeTime", "lastHeartbeatTime", "lastUpdateTime",
    "message", "sourceIPs", "groups", "extra", "authorization.k8s.io/decision", "authorization.k8s.io/reason",
}


def is_worth_keeping(request):
    """An audit policy could leave out the same: the first stage, and the status of anything but a pod."""
    subject = request["objectRef"]
    is_status = subject.get("subresource") == "status" and subject["resource"] != "pods"
    return request["stage"] == "ResponseComplete" and not is_status


def trim(history):
    if history.view == EVENTS:
        history.entries = [re.sub(r"(reportingInstance: default-scheduler)-.*", r"\1", entry)
                           for entry in history.entries]
        return
    if history.view == AUDIT:
        history.entries = list(filter(is_worth_keeping, history.entries))
    for mapping in list(mappings_in(history.entries)):
        for field in BULK & mapping.keys():
            del mapping[field]


def keep(recordings):
    histories = [History(recordings / run, view) for run, views in KEPT.items() for view in views]
    shutil.rmtree(RECORDED, ignore_errors=True)
    for history in histories:
        trim(history)
        history.save(RECORDED / history.folder.name)
