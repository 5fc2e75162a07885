"""Inputs on which admission or the volume binder decides whether pods start.

startup_test.py holds Trawl to them, and the conformance suite holds a real control plane to them. Each case
has a namespace of its own, and gives that name to whatever it makes outside one.
"""
from dataclasses import dataclass

from commands.manifests.builders import (HOSTNAME, ZONE, apart, bare_pod, claim, cron_job, csi_driver,
                                         daemon_set, deployment, file_volume, job, kubernetes_object,
                                         limit_range, local_volume, mounting, namespace, placed, quota,
                                         recreated, stateful_set, storage_class)


@dataclass
class Case:
    name: str
    objects: list
    # The workloads that never start, and those of which at least one does not.
    stuck: tuple = ()
    rivals: tuple = ()
    # Part of each finding's message.
    words: str = ""


def case(name, *objects, level=None, version=None, **expected):
    return Case(name, placed(name, namespace(name, level, version), *objects), **expected)


def hardened(context=None, container=None, annotations=None, **pod):
    """A Pod that meets the restricted level, but for what is given."""
    own = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}, **(context or {})}
    shared = {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"},
              **pod.pop("securityContext", {})}
    made = bare_pod("pod", container={"securityContext": own, **(container or {})}, securityContext=shared,
                    **pod)
    made["metadata"]["annotations"] = annotations or {}
    return made


def adding(capability):
    return {"capabilities": {"drop": ["ALL"], "add": [capability]}}


def sysctl(name):
    return {"sysctls": [{"name": name, "value": "1"}]}


BARE = {"allowPrivilegeEscalation": None, "capabilities": None}
APPARMOR = "container.apparmor.security.beta.kubernetes.io/main"
# For each Pod, the weakest level that refuses it at v1.34, if any.
SECURITY_PODS = {
    "plain": (None, hardened()),
    "host-network": ("baseline", hardened(hostNetwork=True)),
    "host-pid": ("baseline", hardened(hostPID=True)),
    "host-ipc": ("baseline", hardened(hostIPC=True)),
    "host-process": ("baseline", hardened(securityContext={"windowsOptions": {"hostProcess": True}},
                                          hostNetwork=True)),
    "privileged": ("baseline", hardened({"privileged": True, "allowPrivilegeEscalation": None})),
    "net-admin": ("baseline", hardened(adding("NET_ADMIN"))),
    "chown": ("restricted", hardened(adding("CHOWN"))),
    "bind-service": (None, hardened(adding("NET_BIND_SERVICE"))),
    "drops-one": ("restricted", hardened({"capabilities": {"drop": ["NET_RAW"]}})),
    "host-path": ("baseline", hardened(volumes=[{"name": "v", "hostPath": {"path": "/"}}])),
    "nfs": ("restricted", hardened(volumes=[{"name": "v", "nfs": {"server": "files.example", "path": "/"}}])),
    "empty-dir": (None, hardened(volumes=[{"name": "v", "emptyDir": {}}, {"name": "w"}])),
    "host-port": ("baseline", hardened(container={"ports": [{"containerPort": 80, "hostPort": 80}]})),
    "port": (None, hardened(container={"ports": [{"containerPort": 80, "hostPort": 0}]})),
    "probe-host": ("baseline",
                   hardened(container={"livenessProbe": {"tcpSocket": {"host": "a.example", "port": 80}}})),
    "hook-host": ("baseline", hardened(
        container={"lifecycle": {"preStop": {"httpGet": {"host": "a.example", "port": 80}}}})),
    "apparmor": ("baseline", hardened({"appArmorProfile": {"type": "Unconfined"}})),
    "apparmor-note": ("baseline", hardened(annotations={APPARMOR: "unconfined"})),
    "apparmor-local": (None, hardened(annotations={APPARMOR: "localhost/mine"})),
    "selinux-type": ("baseline", hardened({"seLinuxOptions": {"type": "spc_t"}})),
    "selinux-engine": (None, hardened({"seLinuxOptions": {"type": "container_engine_t", "level": "s0"}})),
    "selinux-user": ("baseline", hardened(securityContext={"seLinuxOptions": {"user": "root"}})),
    "selinux-role": ("baseline", hardened({"seLinuxOptions": {"role": "admin"}})),
    "proc-mount": ("baseline", hardened({"procMount": "Unmasked"}, hostUsers=False)),
    "unconfined": ("baseline", hardened({"seccompProfile": {"type": "Unconfined"}})),
    "no-seccomp": ("restricted", hardened(securityContext={"seccompProfile": None})),
    "own-seccomp": (None, hardened({"seccompProfile": {"type": "RuntimeDefault"}},
                                   securityContext={"seccompProfile": None})),
    "sysctl": ("baseline", hardened(securityContext=sysctl("net.core.somaxconn"))),
    "sysctl-27": (None, hardened(securityContext=sysctl("net.ipv4.ip_local_reserved_ports"))),
    "sysctl-29": (None, hardened(securityContext=sysctl("net.ipv4.tcp_keepalive_time"))),
    "sysctl-32": (None, hardened(securityContext=sysctl("net.ipv4.tcp_rmem"))),
    "escalates": ("restricted", hardened({"allowPrivilegeEscalation": None})),
    "may-be-root": ("restricted", hardened(securityContext={"runAsNonRoot": None})),
    "own-non-root": (None, hardened({"runAsNonRoot": True}, securityContext={"runAsNonRoot": None})),
    "overrides-non-root": ("restricted", hardened({"runAsNonRoot": False})),
    "root": ("restricted", hardened({"runAsUser": 0})),
    "root-pod": ("restricted", hardened({"runAsUser": 1}, securityContext={"runAsUser": 0})),
    "root-in-own-users": ("restricted", hardened({"runAsUser": 0}, hostUsers=False)),
    "init": ("restricted", hardened(initContainers=[{"name": "first", "image": "registry.example/a:1"}])),
    "windows": (None, hardened(BARE, securityContext={"seccompProfile": None}, os={"name": "windows"})),
}


def security_case(level, version):
    """All of SECURITY_PODS in one namespace. What it expects is right for v1.34."""
    pods = [{**pod, "metadata": {**pod["metadata"], "name": name}}
            for name, (_, pod) in SECURITY_PODS.items()]
    stuck = tuple(name for name, (weakest, _) in SECURITY_PODS.items() if weakest in ("baseline", level))
    return case(f"{level}-{version.replace('.', '-')}", *pods, level=level, version=version, stuck=stuck,
                words=f"level {level}")


def sized(name, requests=None, limits=None, **pod):
    return deployment(name, container={"resources": {"requests": requests, "limits": limits}}, **pod)


def cpu(amount):
    return {"cpu": amount}


def helper(amount):
    return [{"name": "helper", "image": "registry.example/a:1", "resources": {"limits": cpu(amount)}}]


def sized_claim(name, size, **more):
    return claim(name, resources={"requests": {"storage": size}}, **more)


def user(name, **pod):
    """A workload that mounts the claim of its own name."""
    return recreated(name, 1, volumes=mounting(name), **pod)


def named(make, length, *arguments, **more):
    made = make("short", *arguments, **more)
    made["metadata"]["name"] = "n" * length
    return made


def every_minute(length):
    made = named(cron_job, length, "Allow")
    made["spec"]["schedule"] = "* * * * *"
    return made


def with_label(length):
    made = deployment(f"label-{length}")
    made["spec"]["template"]["metadata"]["labels"]["release"] = "v" * length
    return made


def runtime_class(name, **more):
    return kubernetes_object("node.k8s.io/v1", "RuntimeClass", name, handler="runc", **more)


INDEXED = {"completionMode": "Indexed", "completions": 11}

ADMISSION = [
    case("restricted", deployment("web"), level="restricted", stuck=("web",), words="runAsNonRoot"),
    case("default-limit", limit_range(default=cpu("500m")), sized("over", cpu("700m")),
         sized("under", cpu("500m")), sized("own", cpu("700m"), cpu(1)), stuck=("over",),
         words="default limit of 500m"),
    case("maximum", limit_range(max=cpu(1)), sized("over", limits=cpu(2)), sized("at", limits=cpu(1)),
         sized("unset"), sized("asks", cpu(2)), sized("init", initContainers=helper(2)),
         stuck=("over", "asks", "init"), words="LimitRange"),
    case("minimum", limit_range(min={"memory": "64Mi"}), sized("under", {"memory": "63Mi"}), sized("unset"),
         sized("limited", limits={"memory": "32Mi"}), stuck=("under", "limited"), words="at least 64Mi"),
    case("ratio", limit_range(maxLimitRequestRatio=cpu(2)), sized("over", cpu("499m"), cpu(1)),
         sized("at", cpu("500m"), cpu(1)), sized("unlimited", cpu(1)), sized("limited", limits=cpu(1)),
         stuck=("over", "unlimited"), words="at most 2 times"),
    case("pod-maximum", limit_range("Pod", max=cpu(2)), sized("unset"),
         sized("init", limits=cpu(2), initContainers=helper(2)),
         sized("sidecar", limits=cpu(2), initContainers=[{**helper(1)[0], "restartPolicy": "Always"}]),
         sized("partly", initContainers=helper(1)), stuck=("unset", "sidecar"), words="allows a pod"),
    case("pod-minimum", limit_range("Pod", min=cpu(1)), sized("unset"), sized("at", cpu(1)),
         stuck=("unset",), words="no request"),
    case("limit-gives-request", limit_range(default=cpu(2)), quota({"requests.cpu": 1}), sized("unset"),
         sized("own", limits=cpu("500m")), stuck=("unset",), words="ResourceQuota"),
    case("default-meets-quota", limit_range(defaultRequest=cpu(1)), quota({"requests.cpu": 1}),
         sized("unset")),
    case("claim-bounds", limit_range("PersistentVolumeClaim", min={"storage": "1Gi"}, max={"storage": "2Gi"}),
         sized_claim("small", "1Mi"), sized_claim("right", "2Gi"), sized_claim("large", "3Gi"),
         user("small"), user("right"), user("large"), stuck=("small", "large"), words="allows claim"),
    case("template-bounds", limit_range("PersistentVolumeClaim", min={"storage": "2Gi"}),
         stateful_set("db", 1, "stand-in"), stuck=("db",), words="allows claim data"),
    case("claim-quota", quota({"requests.storage": "1Gi"}), claim("first"), claim("second"), user("first"),
         user("second"), stuck=("second",), words="ResourceQuota"),
    case("overhead", runtime_class("overhead", overhead={"podFixed": cpu(1)}), quota({"requests.cpu": 1}),
         sized("web", cpu("100m"), runtimeClassName="overhead"), stuck=("web",), words="ResourceQuota"),
    case("runtime-selector", runtime_class("runtime-selector", scheduling={"nodeSelector": {"pool": "a"}}),
         deployment("web", nodeSelector={"pool": "b"}, runtimeClassName="runtime-selector"), stuck=("web",),
         words="conflicts"),
    case("stateful-names", named(stateful_set, 52, 1), named(stateful_set, 58, 1), stuck=("n" * 58,),
         words="controller-revision-hash"),
    case("job-names", named(job, 63), named(job, 64), named(job, 60, INDEXED), named(job, 61, INDEXED),
         stuck=("n" * 64, "n" * 61), words="characters"),
    case("cron-names", every_minute(52), every_minute(53), stuck=("n" * 53,), words="may have 52"),
    case("other-names", named(deployment, 200), named(daemon_set, 201), named(deployment, 254),
         with_label(63),
         with_label(64), stuck=("n" * 254, "label-64"), words="characters"),
]


def static(name, *objects, mode="Immediate", **expected):
    """Its claims and volumes are of a class of that name, which has no provisioner."""
    for each in objects:
        if each["kind"] == "PersistentVolumeClaim":
            each["spec"].setdefault("storageClassName", name)
    return case(name, storage_class(name, mode=mode), *objects, **expected)


def naming(name, words, volume=None, **spec):
    stuck = ("store",) if words else ()
    return static(name, file_volume(name, **{"class_name": name, **(volume or {})}),
                  claim("store", volumeName=name, **spec), user("store"), stuck=stuck, words=words)


def reserved(name_space, name):
    return {"claimRef": {"namespace": name_space, "name": name}}


def on_disks(name, *hosts, mode="WaitForFirstConsumer", **expected):
    disks = [local_volume(f"{name}-{index}", name, host) for index, host in enumerate(hosts)]
    return static(name, *disks, stateful_set("db", 3, name, **apart("db")), mode=mode, **expected)


def pinned(name, mode, *more, **expected):
    return case(name, storage_class(name, "disk.example", mode), claim("store", storageClassName=name),
                user("store", nodeName="node-1"), *more, **expected)


def shared_by_two_nodes(name, attaches, **expected):
    return case(name, csi_driver(f"{name}.example", attaches), storage_class(name, f"{name}.example"),
                claim("data", storageClassName=name),
                recreated("web", 2, volumes=mounting("data"), **apart("web")), **expected)


def in_pairs(name, replicas, *hosts, **expected):
    """Each pod has two claims, for local volumes."""
    disks = [local_volume(f"{name}-{index}", name, f"node-{host}") for index, host in enumerate(hosts)]
    templates = [claim(each, storageClassName=name) for each in ("data", "log")]
    return static(name, *disks, stateful_set("db", replicas, spec={"volumeClaimTemplates": templates}),
                  mode="WaitForFirstConsumer", **expected)


def on_first_node(name, replicas, **expected):
    """Two of the three local volumes are on the node that its pods select."""
    disks = [local_volume(f"{name}-{index}", name, f"node-{host}") for index, host in enumerate((1, 1, 2))]
    return static(name, *disks, stateful_set("db", replicas, name, nodeSelector={HOSTNAME: "node-1"}),
                  mode="WaitForFirstConsumer", **expected)


def static_on_two_nodes(name, mode, offered, attached=True, **expected):
    disk = file_volume(name, name, accessModes=offered)
    if attached:
        del disk["spec"]["nfs"]
        disk["spec"]["csi"] = {"driver": "disk.example", "volumeHandle": name}
    return static(name, disk, claim("data", mode),
                  recreated("web", 2, volumes=mounting("data"), **apart("web")), **expected)


def allowing_first_zone(name, zone, **expected):
    allowed = [{"matchLabelExpressions": [{"key": ZONE, "values": ["zone-1"]}]}]
    disks = storage_class(name, "ebs.csi.aws.com", "WaitForFirstConsumer", allowedTopologies=allowed)
    return case(name, disks, claim("store", storageClassName=name), user("store", nodeSelector={ZONE: zone}),
                **expected)


BINDING = [
    static("one-for-two", file_volume("one-for-two", "one-for-two"), claim("a"), claim("b"), user("a"),
           user("b"), rivals=("a", "b"), words="other claims"),
    static("best-fit", file_volume("best-fit-5", "best-fit", "5Gi"), file_volume("best-fit-1", "best-fit"),
           claim("a"), sized_claim("b", "5Gi"), user("a"), user("b")),
    static("too-small", file_volume("too-small", "too-small"), sized_claim("a", "2Gi"), user("a"),
           stuck=("a",), words="no free PersistentVolume"),
    static("other-class", file_volume("other-class", "elsewhere"), claim("a"), user("a"), stuck=("a",)),
    static("selector", file_volume("selector", "selector"), claim("a", selector={"matchLabels": {"a": "b"}}),
           user("a"), stuck=("a",)),
    static("reserved", file_volume("reserved", "reserved", **reserved("reserved", "b")), claim("a"),
           claim("b"), user("a"), user("b"), stuck=("a",)),
    static("reserved-class", file_volume("reserved-class", "elsewhere", **reserved("reserved-class", "a")),
           claim("a"), user("a")),
    static("unused-late", file_volume("unused-late", "unused-late"), claim("unused"), claim("a"), user("a"),
           mode="WaitForFirstConsumer"),
    static("named-twice", file_volume("named-twice", "named-twice"), claim("a", volumeName="named-twice"),
           claim("b", volumeName="named-twice"), user("a"), user("b"), rivals=("a", "b")),
    naming("named", ""),
    naming("named-small", "has 1Mi, not 1Gi", {"size": "1Mi"}),
    naming("named-mode", "does not offer ReadWriteMany", mode="ReadWriteMany"),
    naming("named-block", "volumeMode", volumeMode="Block"),
    naming("named-class", "is of class", {"class_name": "elsewhere"}),
    naming("named-taken", "reserved for claim", reserved("named-taken", "other")),
    naming("named-both-ways", "", {"size": "1Mi", **reserved("named-both-ways", "store")}),
    naming("named-no-selector", "", selector={"matchLabels": {"a": "b"}}),
    on_disks("three-disks", "node-1", "node-2", "node-3"),
    on_disks("two-disks", "node-1", "node-2", stuck=("db",), words="need 3 PersistentVolumes"),
    on_disks("crowded-disks", "node-1", "node-2", "node-2", stuck=("db",)),
    pinned("pinned-late", "WaitForFirstConsumer", stuck=("store",), words="nodeName skips"),
    pinned("pinned-early", "Immediate"),
    shared_by_two_nodes("no-attach", False),
    shared_by_two_nodes("attach", True, stuck=("web",), words="ReadWriteOnce"),
    in_pairs("split-pair", 1, 1, 2, stuck=("db",), words="on one node"),
    in_pairs("one-pair", 1, 1, 1, 2),
    in_pairs("one-pair-for-two", 2, 1, 1, 1, 2, stuck=("db",)),
    in_pairs("two-pairs", 2, 1, 1, 2, 2),
    on_first_node("disks-in-reach", 2),
    on_first_node("disk-out-of-reach", 3, stuck=("db",)),
    static_on_two_nodes("offers-one-node", "ReadWriteOnce", ["ReadWriteOnce"], stuck=("web",)),
    static_on_two_nodes("offers-more", "ReadWriteOnce", ["ReadWriteOnce", "ReadWriteMany"]),
    static_on_two_nodes("read-only", "ReadOnlyMany", ["ReadOnlyMany"]),
    static_on_two_nodes("only-mounted", "ReadWriteOnce", ["ReadWriteOnce"], attached=False),
    static_on_two_nodes("for-one-pod", "ReadWriteOncePod", ["ReadWriteOncePod"], attached=False,
                        stuck=("web",), words="ReadWriteOncePod"),
    allowing_first_zone("allowed-zone", "zone-1"),
    allowing_first_zone("other-zone", "zone-2", stuck=("store",)),
]

# These never start on a new cluster. Trawl has a gap for each, since they may on one that has run them.
DOUBTED = [
    static("kept-by-uid", claim("a"), user("a"),
           file_volume("kept-by-uid", "kept-by-uid",
                       claimRef={**reserved("kept-by-uid", "a")["claimRef"], "uid": "1f"})),
]
