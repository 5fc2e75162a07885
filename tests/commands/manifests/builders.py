"""Small Kubernetes objects, as dictionaries."""
import copy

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
    if replicas is None:
        del spec["replicas"]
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


def workload(kind, name, replicas=None, spec=None, **pod):
    """Any kind with a selector and a template."""
    made = {**deployment(name, replicas, **pod), "kind": kind}
    made["spec"].update(spec or {})
    return made


def rolling(name, replicas, surge, unavailable, **pod):
    strategy = {"rollingUpdate": {"maxSurge": surge, "maxUnavailable": unavailable}}
    return workload("Deployment", name, replicas, {"strategy": strategy}, **pod)


def recreated(name, replicas, **pod):
    return workload("Deployment", name, replicas, {"strategy": {"type": "Recreate"}}, **pod)


def daemon_set(name, surge=0, unavailable=1, **pod):
    strategy = {"rollingUpdate": {"maxSurge": surge, "maxUnavailable": unavailable}}
    return workload("DaemonSet", name, spec={"updateStrategy": strategy}, **pod)


def stateful_set(name, replicas, storage_class=None, spec=None, **pod):
    templates = [claim("data", storageClassName=storage_class)] if storage_class else []
    return workload("StatefulSet", name, replicas, {"volumeClaimTemplates": templates, **(spec or {})}, **pod)


def job(name, spec=None, **pod):
    template = deployment(name, restartPolicy="Never", **pod)["spec"]["template"]
    return kubernetes_object("batch/v1", "Job", name, spec={"template": template, **(spec or {})})


def cron_job(name, policy, **job_spec):
    spec = {"schedule": "0 * * * *", "concurrencyPolicy": policy,
            "jobTemplate": {"spec": job(name, job_spec)["spec"]}}
    return kubernetes_object("batch/v1", "CronJob", name, spec=spec)


def bare_pod(name, **pod):
    template = deployment(name, **pod)["spec"]["template"]
    made = kubernetes_object("v1", "Pod", name, spec=template["spec"])
    made["metadata"].update(template["metadata"])
    return made


def singleton(made):
    made["metadata"]["annotations"] = {"trawl/singleton": "true"}
    return made


def autoscaler(target, least, most, name=None):
    spec = {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": target},
            "minReplicas": least, "maxReplicas": most}
    return kubernetes_object("autoscaling/v2", "HorizontalPodAutoscaler", name or target, spec=spec)


def apart(app, key=HOSTNAME, **more):
    return {"affinity": pod_term("podAntiAffinity", app, key, **more)}


def beside(app, key=HOSTNAME):
    return {"affinity": pod_term("podAffinity", app, key)}


def spread(app, key=HOSTNAME, **more):
    constraint = {"maxSkew": 1, "topologyKey": key, "whenUnsatisfiable": "DoNotSchedule",
                  "labelSelector": selector(app), **more}
    return {"topologySpreadConstraints": [constraint]}


def host_port(number=80):
    return {"container": {"ports": [{"containerPort": number, "hostPort": number}]}}


def requesting(**amounts):
    return {"container": {"resources": {"requests": amounts}}}


def tainted(made, effect):
    return {**made, "spec": {"taints": [{"key": "dedicated", "effect": effect}]}}


def zonal_class(mode="WaitForFirstConsumer"):
    return kubernetes_object("storage.k8s.io/v1", "StorageClass", "disks", provisioner="ebs.csi.aws.com",
                             volumeBindingMode=mode)


def annotated(made, annotations):
    made["metadata"]["annotations"] = annotations
    return made


def placed(name_space, *objects):
    """The objects in that namespace, or with none named."""
    for each in objects:
        each["metadata"].pop("namespace", None)
        if name_space and each["kind"] not in ("Namespace", "Node", "PersistentVolume", "StorageClass",
                                               "CSIDriver", "RuntimeClass"):
            each["metadata"]["namespace"] = name_space
    return list(objects)


def namespace(name, level=None, version=None):
    labels = {"pod-security.kubernetes.io/enforce": level,
              "pod-security.kubernetes.io/enforce-version": version}
    metadata = {"name": name, "labels": {key: value for key, value in labels.items() if value}}
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}


def limit_range(kind="Container", name="bounds", **item):
    return kubernetes_object("v1", "LimitRange", name, spec={"limits": [{"type": kind, **item}]})


def storage_class(name, provisioner="kubernetes.io/no-provisioner", mode="Immediate", **more):
    return {"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": name},
            "provisioner": provisioner, "volumeBindingMode": mode, **more}


def csi_driver(name, attaches):
    return {"apiVersion": "storage.k8s.io/v1", "kind": "CSIDriver", "metadata": {"name": name},
            "spec": {"attachRequired": attaches}}


def file_volume(name, class_name, size="1Gi", **more):
    spec = {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": size}, "storageClassName": class_name,
            "nfs": {"server": "files.example", "path": f"/{name}"}, **more}
    return {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name}, "spec": spec}


def local_volume(name, class_name, host):
    term = {"matchExpressions": [{"key": HOSTNAME, "operator": "In", "values": [host]}]}
    made = file_volume(name, class_name, local={"path": "/disk"},
                       nodeAffinity={"required": {"nodeSelectorTerms": [term]}})
    del made["spec"]["nfs"]
    return made


def node_affinity(*terms):
    """Each term is a list of (key, operator, value...)."""
    listed = [{"matchExpressions": [{"key": key, "operator": operator, "values": values}
                                    for key, operator, *values in term]} for term in terms]
    return {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": listed}}}


def changed(made, **labels):
    """A copy with a new image, and with these labels on its pods too."""
    made = copy.deepcopy(made)
    made["spec"]["template"]["spec"]["containers"][0]["image"] = "registry.example/main:2"
    made["spec"]["template"]["metadata"]["labels"].update(labels)
    return made


def in_wave(wave, made):
    made = copy.deepcopy(made)
    made["metadata"].setdefault("annotations", {})["argocd.argoproj.io/sync-wave"] = str(wave)
    return made


def keeping(minimum, made):
    made["metadata"].setdefault("annotations", {})["trawl/min-available"] = str(minimum)
    return made


def argo_rollout(name, replicas, strategy, **pod):
    made = workload("Rollout", name, replicas, {"strategy": strategy}, **pod)
    return {**made, "apiVersion": "argoproj.io/v1alpha1"}


def priority_class(name, value, **more):
    return {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": name},
            "value": value, **more}
