"""Objects and updates that the API server refuses, and their near misses.

refusals_test.py holds Trawl to them, and the conformance suite a real API server.
"""
import copy
from dataclasses import dataclass

from commands.manifests.builders import (HOSTNAME, autoscaler, bare_pod, budget, claim, cron_job, daemon_set,
                                         deployment, file_volume, job, kubernetes_object, limit_range,
                                         storage_class, workload)


@dataclass
class Case:
    name: str
    old: dict | None
    new: dict
    is_refused: bool


def changed(made, changes):
    """A copy with each path set, or removed for None. A path has slashes between its keys."""
    made = copy.deepcopy(made)
    for path, value in changes.items():
        *parents, last = (int(key) if key.isdigit() else key for key in path.split("/"))
        holder = made
        for key in parents:
            holder = holder[key] if isinstance(holder, list) else holder.setdefault(key, {})
        if value is None:
            holder.pop(last, None)
        else:
            holder[last] = value
    return made


POD = "spec/template/spec/"
MAIN = POD + "containers/0/"
RBAC = "rbac.authorization.k8s.io"
PROBE = {"tcpSocket": {"port": 80}}
SPREAD = {"maxSkew": 1, "topologyKey": HOSTNAME, "whenUnsatisfiable": "ScheduleAnyway"}
SCRATCH = {"name": "scratch", "emptyDir": {}}
MOUNT = {"name": "scratch", "mountPath": "/scratch"}
SETUP = {"name": "setup", "image": "registry.example/setup:1"}
TEMPLATE = {"metadata": {"name": "data"}, "spec": claim("data")["spec"]}
POLICY = {"rules": [{"action": "FailJob", "onExitCodes": {"operator": "In", "values": [3]}}]}
SIZE = "spec/resources/requests/storage"
CLAIMS = "spec/volumeClaimTemplates/0/"

WEB = deployment("web", volumes=[SCRATCH])
STORE = workload("StatefulSet", "web", 1, {"serviceName": "web", "volumeClaimTemplates": [TEMPLATE]})
AGENT = daemon_set("web")
TASK = job("web")
SERVICE = kubernetes_object("v1", "Service", "web",
                            spec={"selector": {"app": "web"}, "ports": [{"port": 80}]})
SECRET = kubernetes_object("v1", "Secret", "web", data={"key": "YQ=="})
SETTINGS = kubernetes_object("v1", "ConfigMap", "web", data={"key": "a"})
BINDING = kubernetes_object(f"{RBAC}/v1", "RoleBinding", "web", roleRef={"kind": "Role", "name": "a"})
WIDE_BINDING = {**BINDING, "kind": "ClusterRoleBinding", "metadata": {},
                "roleRef": {"kind": "ClusterRole", "name": "a"}}
BACKEND = {"service": {"name": "web", "port": {"number": 80}}}
INGRESS = kubernetes_object("networking.k8s.io/v1", "Ingress", "web", spec={
    "rules": [{"http": {"paths": [{"path": "/", "pathType": "Prefix", "backend": BACKEND}]}}]})
PRIORITY = {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {}, "value": 1}
CLASSES = [storage_class("rigid", "disk.example"),
           storage_class("elastic", "disk.example", allowVolumeExpansion=True)]
DISK = claim("web", storageClassName="elastic")

# For each object: the changes that make it refused, and those that do not.
OBJECTS = [
    (WEB, [
        {"spec/strategy": {"type": "Recreate", "rollingUpdate": {"maxSurge": 1}}},
        {"spec/strategy": {"type": "Recreate", "rollingUpdate": {}}},
        {"spec/strategy/rollingUpdate": {"maxSurge": 0, "maxUnavailable": "0%"}},
        {"spec/template/metadata/labels/app": "other"},
        {"spec/minReadySeconds": 600},
        {"spec/minReadySeconds": 30, "spec/progressDeadlineSeconds": 30},
        {"spec/selector/matchExpressions": [{"key": "app", "operator": "Exists", "values": ["web"]}]},
        {"metadata/labels": {"chart": "web-1.0+build"}},
        {"metadata/labels": {"a/b/c": "web"}},
        {"metadata/annotations": {"not a key": "web"}},
        {"metadata/name": "Web_1"},
        {POD + "restartPolicy": "OnFailure"},
        {POD + "activeDeadlineSeconds": 60},
        {POD + "dnsPolicy": "None"},
        {POD + "hostPID": True, POD + "shareProcessNamespace": True},
        {POD + "hostNetwork": True, MAIN + "ports": [{"containerPort": 80, "hostPort": 8080}]},
        {POD + "volumes": [SCRATCH, SCRATCH]},
        {POD + "volumes": [{**SCRATCH, "configMap": {"name": "web"}}]},
        {POD + "initContainers": [{**SETUP, "name": "main"}]},
        {POD + "initContainers": [{**SETUP, "readinessProbe": PROBE}]},
        {POD + "tolerations": [{"key": "a", "operator": "Exists", "value": "b"}]},
        {POD + "tolerations": [{"effect": "NoSchedule"}]},
        {POD + "tolerations": [{"key": "a", "effect": "NoSchedule", "tolerationSeconds": 1}]},
        {POD + "topologySpreadConstraints": [SPREAD, SPREAD]},
        {POD + "topologySpreadConstraints": [{**SPREAD, "minDomains": 2}]},
        {POD + "topologySpreadConstraints": [{**SPREAD, "matchLabelKeys": ["app"]}]},
        {POD + "affinity/podAntiAffinity/preferredDuringSchedulingIgnoredDuringExecution":
         [{"weight": 0, "podAffinityTerm": {"topologyKey": HOSTNAME}}]},
        {POD + "securityContext/seccompProfile": {"type": "Localhost"}},
        {MAIN + "name": "main.app"},
        {MAIN + "resources": {"requests": {"memory": "1Gi"}, "limits": {"memory": "1G"}}},
        {MAIN + "resources": {"requests": {"example.com/gpu": 1}}},
        {MAIN + "volumeMounts": [{**MOUNT, "name": "missing"}]},
        {MAIN + "volumeMounts": [MOUNT, MOUNT]},
        {MAIN + "volumeMounts": [{**MOUNT, "subPath": "../up"}]},
        {MAIN + "volumeMounts": [{**MOUNT, "mountPropagation": "Bidirectional"}]},
        {MAIN + "ports": [{"containerPort": 80, "name": "prometheus-metrics"}]},
        {MAIN + "ports": [{"containerPort": 80, "name": "a"}, {"containerPort": 81, "name": "a"}]},
        {MAIN + "ports": [{"containerPort": 80, "hostPort": 80}, {"containerPort": 81, "hostPort": 80}]},
        {MAIN + "env": [{"name": "A", "value": "a",
                         "valueFrom": {"secretKeyRef": {"name": "a", "key": "a"}}}]},
        {MAIN + "livenessProbe": {**PROBE, "exec": {"command": ["true"]}}},
        {MAIN + "livenessProbe": {"periodSeconds": 5}},
        {MAIN + "livenessProbe": {**PROBE, "successThreshold": 2}},
        {MAIN + "securityContext": {"privileged": True, "allowPrivilegeEscalation": False}},
    ], [
        {},
        {"spec/strategy": {"type": "Recreate"}},
        {"spec/strategy/rollingUpdate": {"maxUnavailable": 0}},
        {"spec/minReadySeconds": 599},
        {"metadata/labels": {"example.com/Chart": "web-1.0_build", "empty": ""}},
        {"metadata/annotations": {"Example.com/Key": "any text at all"}},
        {"metadata/name": "web.1"},
        {POD + "hostNetwork": True, MAIN + "ports": [{"containerPort": 80, "hostPort": 80}]},
        {POD + "initContainers": [{**SETUP, "readinessProbe": PROBE, "restartPolicy": "Always"}]},
        {POD + "tolerations": [{"operator": "Exists"}]},
        {POD + "topologySpreadConstraints": [SPREAD, {**SPREAD, "whenUnsatisfiable": "DoNotSchedule"}]},
        {MAIN + "resources": {"requests": {"memory": "1G", "cpu": 0.5},
                              "limits": {"memory": "1Gi", "cpu": "500m"}}},
        {MAIN + "volumeMounts": [{**MOUNT, "subPath": "a..b"}, {**MOUNT, "mountPath": "/other"}]},
        {MAIN + "ports": [{"containerPort": 53, "hostPort": 53},
                          {"containerPort": 53, "hostPort": 53, "protocol": "UDP"}]},
        {MAIN + "env": [{"name": "A", "value": "",
                         "valueFrom": {"secretKeyRef": {"name": "a", "key": "a"}}}]},
        {MAIN + "readinessProbe": {**PROBE, "successThreshold": 2}},
        {MAIN + "securityContext": {"capabilities": {"add": ["SYS_ADMIN"]},
                                    "allowPrivilegeEscalation": False}},
    ]),
    (STORE, [
        {"spec/updateStrategy": {"type": "OnDelete", "rollingUpdate": {"partition": 1}}},
        {"metadata/name": "store.1"},
        {MAIN + "volumeMounts": [MOUNT]},
    ], [
        {MAIN + "volumeMounts": [{**MOUNT, "name": "data"}]},
    ]),
    (AGENT, [
        {"spec/updateStrategy/rollingUpdate": {"maxSurge": 1}},
        {"spec/updateStrategy/rollingUpdate": {"maxUnavailable": 0}},
    ], [
        {"spec/updateStrategy/type": "OnDelete"},
        {"spec/updateStrategy/rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}},
    ]),
    (TASK, [
        {POD + "restartPolicy": None},
        {POD + "restartPolicy": "OnFailure", "spec/podFailurePolicy": POLICY},
        {"spec/podReplacementPolicy": "TerminatingOrFailed", "spec/podFailurePolicy": POLICY},
        {"spec/completionMode": "Indexed", "spec/parallelism": 2},
        {"spec/backoffLimitPerIndex": 1},
        {"spec/selector": {"matchLabels": {"other": "web"}}},
        {"metadata/name": "j" * 64},
    ], [
        {"spec/podFailurePolicy": POLICY},
        {"spec/completionMode": "Indexed"},
        {"spec/selector": {"matchLabels": {"app": "web"}}, "spec/manualSelector": True},
        {"metadata/name": "j" * 63},
    ]),
    (cron_job("web", "Allow"), [
        {"spec/schedule": "0 0 * * * *"},
        {"spec/schedule": "0 24 * * *"},
        {"spec/schedule": "0 0 * * 7"},
        {"spec/schedule": "CRON_TZ=UTC 0 0 * * *"},
        {"metadata/name": "c" * 53},
    ], [
        {"spec/schedule": "@daily"},
        {"spec/schedule": "*/90 1-5,22 ? JAN mon-fri"},
    ]),
    (budget("web", minAvailable=1), [{"spec/maxUnavailable": 1}], [{}]),
    (autoscaler("web", 2, 4), [
        {"spec/minReplicas": 5},
        {"spec/metrics": [{"type": "Resource"}]},
    ], [{"spec/minReplicas": 4}]),
    (SERVICE, [
        {"spec/ports": []},
        {"spec/ports": [{"port": 80}, {"port": 81, "name": "b"}]},
        {"spec/ports": [{"port": 80, "name": "a"}, {"port": 80, "name": "b"}]},
        {"spec/ports/0/nodePort": 30080},
        {"spec/type": "NodePort", "spec/clusterIP": "None"},
        {"spec/type": "ExternalName"},
        {"spec/externalTrafficPolicy": "Local"},
        {"spec/loadBalancerSourceRanges": ["10.0.0.0/8"]},
        {"metadata/name": "1web"},
    ], [
        {"spec/ports": [], "spec/clusterIP": "None"},
        {"spec/ports": [{"port": 53, "name": "a"}, {"port": 53, "name": "b", "protocol": "UDP"}]},
        {"spec/type": "NodePort", "spec/externalTrafficPolicy": "Local"},
    ]),
    (INGRESS, [
        {"spec/rules/0/http/paths/0/path": "api"},
        {"spec/rules/0/http/paths/0/backend/service/port/name": "http"},
    ], [{}]),
    (DISK, [{"spec/accessModes": ["ReadWriteOncePod", "ReadWriteOnce"]}], [{}]),
    (file_volume("web", "rigid"), [{"spec/nfs": None, "spec/local": {"path": "/disk"}}], [{}]),
    (SECRET, [{"type": "kubernetes.io/tls"}, {"data": {"a b": "YQ=="}}],
     [{"type": "kubernetes.io/tls", "stringData": {"tls.crt": "", "tls.key": ""}}]),
    (SETTINGS, [{"binaryData": {"key": "YQ=="}}], [{"data": {".hidden": "a"}}]),
    (limit_range(min={"cpu": "1"}), [{"spec/limits/0/max": {"cpu": "500m"}}],
     [{"spec/limits/0/max": {"cpu": "1"}}]),
    (WIDE_BINDING, [{"roleRef/kind": "Role"}, {"subjects": [{"kind": "ServiceAccount", "name": "a"}]}], [{}]),
]

TIER = {"spec/selector/matchLabels/tier": "a", "spec/template/metadata/labels/tier": "a"}
IMAGE = {MAIN + "image": "registry.example/main:2"}

# Likewise for an object that exists.
UPDATES = [
    (WEB, [TIER, {"spec/selector": {"matchExpressions": [{"key": "app", "operator": "Exists"}]}}],
     [IMAGE, {"spec/template/metadata/labels/tier": "a"}, {"spec/selector/matchExpressions": []},
      {"spec/strategy/type": "Recreate"}]),
    (changed(WEB, TIER), [{"spec/selector/matchLabels/tier": None}], []),
    (AGENT, [TIER], [IMAGE]),
    (workload("ReplicaSet", "web", 1), [TIER], [IMAGE]),
    (STORE, [
        TIER,
        {"spec/serviceName": "other"},
        {"spec/podManagementPolicy": "Parallel"},
        {"spec/volumeClaimTemplates": None},
        {CLAIMS + SIZE: "2Gi"},
        {CLAIMS + "metadata/labels": {"version": "2"}},
        {CLAIMS + "spec/storageClassName": ""},
    ], [
        {**IMAGE, "spec/replicas": 3, "spec/minReadySeconds": 5, "spec/revisionHistoryLimit": 3},
        {"spec/podManagementPolicy": "OrderedReady"},
        {"spec/persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Delete"}},
        {CLAIMS + SIZE: "1024Mi", CLAIMS + "spec/volumeMode": "Filesystem"},
        {CLAIMS + "apiVersion": "v1", CLAIMS + "kind": "PersistentVolumeClaim",
         CLAIMS + "metadata/labels": {}},
    ]),
    (TASK, [
        IMAGE,
        {"spec/template/metadata/labels/version": "2"},
        {MAIN + "env": [{"name": "A", "value": "a"}]},
        {MAIN + "securityContext": {}},
        {MAIN + "imagePullPolicy": "Always"},
        {POD + "nodeSelector": {"pool": "a"}},
        {"spec/completions": 2},
    ], [
        {"metadata/labels": {"version": "2"}, "spec/backoffLimit": 1, "spec/parallelism": 2},
        {"spec/completions": 1},
        {MAIN + "imagePullPolicy": "IfNotPresent", MAIN + "resources": {}, MAIN + "env": [],
         POD + "securityContext": {}, POD + "dnsPolicy": "ClusterFirst", POD + "hostNetwork": False},
    ]),
    (changed(TASK, {"spec/suspend": True}), [IMAGE], [{POD + "nodeSelector": {"pool": "a"}}]),
    (changed(TASK, {"spec/completionMode": "Indexed", "spec/completions": 2, "spec/parallelism": 2}),
     [{"spec/completions": 3}], [{"spec/completions": 3, "spec/parallelism": 3}]),
    (cron_job("web", "Allow"), [], [{"spec/jobTemplate/" + MAIN + "image": "registry.example/main:2"}]),
    (bare_pod("web"), [{"spec/containers/0/args": ["-v"]}],
     [{"spec/containers/0/image": "registry.example/main:2"}]),
    (DISK, [{SIZE: "512Mi"}, {"spec/accessModes": ["ReadWriteMany"]}, {"spec/storageClassName": "rigid"},
            {"spec/storageClassName": None}, {"spec/volumeMode": "Block"}],
     [{SIZE: "2Gi"}, {SIZE: "1024Mi"}, {"spec/volumeMode": "Filesystem"}]),
    (claim("web", storageClassName="rigid"), [{SIZE: "2Gi"}], []),
    (file_volume("web", "rigid"), [{"spec/nfs/path": "/other"}], [{"spec/capacity/storage": "2Gi"}]),
    (SERVICE, [{"spec/clusterIP": "None"}],
     [{"spec/type": "NodePort"}, {"spec/selector/tier": "a"}, {"spec/ports/0/port": 81}]),
    (changed(SERVICE, {"spec/clusterIP": "None"}),
     [{"spec/clusterIP": "10.0.0.99"}, {"spec/clusterIP": None, "spec/type": "NodePort"}],
     [{"spec/clusterIP": None}]),
    (changed(SERVICE, {"spec/type": "NodePort", "spec/externalTrafficPolicy": "Local"}), [],
     [{"spec/type": "ClusterIP"}]),
    (changed(SERVICE, {"spec/type": "LoadBalancer"}), [{"spec/loadBalancerClass": "example.com/a"}], []),
    (SECRET, [{"type": "example.com/other"}], [{"type": "Opaque"}, {"data/key": "Yg==", "immutable": True}]),
    (changed(SECRET, {"immutable": True}), [{"data/key": "Yg=="}, {"immutable": None}],
     [{"data": None, "stringData": {"key": "a"}}]),
    (changed(SETTINGS, {"immutable": True}), [{"data/more": "b"}], [{"metadata/labels": {"a": "b"}}]),
    (BINDING, [{"roleRef/name": "b"}, {"roleRef/kind": "ClusterRole"}],
     [{"roleRef/apiGroup": RBAC}, {"subjects": [{"kind": "ServiceAccount", "name": "a"}]}]),
    (storage_class("web", "disk.example"),
     [{"parameters": {"type": "fast"}}, {"volumeBindingMode": "WaitForFirstConsumer"},
      {"reclaimPolicy": "Retain"}],
     [{"allowVolumeExpansion": True}, {"reclaimPolicy": "Delete"}]),
    (PRIORITY, [{"value": 2}], [{"description": "higher"}]),
    (budget("web", minAvailable=1), [],
     [{"spec/selector/matchLabels/tier": "a"}, {"spec/minAvailable": None, "spec/maxUnavailable": 1}]),
]


def cases():
    """No two have the same name."""
    listed = []
    for table in (OBJECTS, UPDATES):
        for made, refused, accepted in table:
            for changes in refused + accepted:
                named = changed(made, {"metadata/name": f"case-{len(listed)}"})
                listed.append(Case(f"{made['kind']} {changes}", named if table is UPDATES else None,
                                   changed(named, changes), changes in refused))
    return listed
