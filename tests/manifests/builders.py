"""Small Kubernetes objects, as dictionaries."""
HOSTNAME = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"


def kubernetes_object(version, kind, name, namespace="default", **fields):
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name, "namespace": namespace}, **fields}


def selector(app):
    return {"matchLabels": {"app": app}}


def deployment(name, replicas=1, namespace="default", container=None, **pod):
    containers = [{"name": "main", "image": "registry.example/main:1", **(container or {})}]
    template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": containers, **pod}}
    spec = {"replicas": replicas, "selector": selector(name), "template": template}
    return kubernetes_object("apps/v1", "Deployment", name, namespace, spec=spec)


def pod_term(kind, app, key=HOSTNAME, **more):
    return {kind: {REQUIRED: [{"topologyKey": key, "labelSelector": selector(app), **more}]}}


def budget(app, namespace="default", **amount):
    spec = {"selector": selector(app), **amount}
    return kubernetes_object("policy/v1", "PodDisruptionBudget", app, namespace, spec=spec)


def quota(hard, **more):
    return kubernetes_object("v1", "ResourceQuota", "team", spec={"hard": hard, **more})


def node(name, zone="east", **allocatable):
    metadata = {"name": name, "labels": {HOSTNAME: name, ZONE: zone}}
    status = {"allocatable": {"cpu": "4", "memory": "8Gi", "pods": "110", **allocatable}}
    return {"apiVersion": "v1", "kind": "Node", "metadata": metadata, "status": status}


def claim(name, mode="ReadWriteOnce", **more):
    spec = {"accessModes": [mode], "resources": {"requests": {"storage": "1Gi"}}, **more}
    return kubernetes_object("v1", "PersistentVolumeClaim", name, spec=spec)


def mounting(name):
    return [{"name": "data", "persistentVolumeClaim": {"claimName": name}}]


def volume(name, zone):
    term = {"matchExpressions": [{"key": ZONE, "operator": "In", "values": [zone]}]}
    spec = {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"},
            "csi": {"driver": "disk.example", "volumeHandle": name},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [term]}}}
    return {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name}, "spec": spec}
