"""A real etcd, API server, controller manager and scheduler on loopback, with stand-ins for the nodes."""
import json
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path

from conformance.api import CONNECTION_ERRORS, Api, Refused
from conformance.kubelets import Kubelets
from conformance.programs import Failure, install, tied_to_caller
from conformance.storage_driver import StorageDriver

CONTEXT = "trawl-conformance"
# Only to end a hang; nothing depends on speed.
PATIENCE_SECONDS = 150
USERS = {"admin": "admin", "manager": "system:kube-controller-manager", "scheduler": "system:kube-scheduler",
         "kubelet": "system:node:stand-in", "storage": "storage-driver"}
CONTROLLERS = """deployment replicaset statefulset daemonset job garbagecollector disruption resourcequota
    horizontalpodautoscaling nodelifecycle taint-eviction-controller persistentvolume-binder attachdetach
    pvc-protection pv-protection namespace podgc""".split()
AUDITED = {
    "": ["pods", "pods/*", "nodes", "nodes/*", "persistentvolumeclaims", "persistentvolumeclaims/*"],
    "apps": ["*"], "batch": ["*"], "policy": ["*"], "autoscaling": ["*"],
}
AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitManagedFields": True,
    "rules": [{"level": "RequestResponse", "verbs": ["create", "update", "patch", "delete"],
               "resources": [{"group": group, "resources": names} for group, names in AUDITED.items()]}],
}
# No image is on any node, so every feasible node gets the same score, and ties are broken at random.
RANDOM_SCORES = {"score": {"disabled": [{"name": "*"}], "enabled": [{"name": "ImageLocality"}]}}


def free_ports(count):
    with ExitStack() as stack:
        handles = [stack.enter_context(socket.socket()) for _ in range(count)]
        for handle in handles:
            handle.bind(("127.0.0.1", 0))
        return [handle.getsockname()[1] for handle in handles]


class ControlPlane:
    """`with ControlPlane(nodes) as plane:` starts one; leaving the block stops it and removes its files.

    managers: copies of the controller manager and of the scheduler, with no leader election.
    random_scheduling: any feasible node may be chosen, rather than the best by the stock scores.
    heartbeats: nodes renew Leases, and the control plane takes one for lost 20 s after its last.
    audit: writes are logged to `audit_log`.
    gates: the value of --feature-gates, for the API server and the controller manager.
    accounts: a pod is refused without its ServiceAccount, and no namespace gets a default one.
    """

    def __init__(self, nodes=(), managers=1, random_scheduling=True, heartbeats=False, audit=False, gates="",
                 accounts=False):
        self.first_nodes = nodes
        self.managers = managers
        self.random_scheduling = random_scheduling
        self.heartbeats = heartbeats
        self.audit = audit
        self.gates = gates
        self.accounts = accounts
        self.context = CONTEXT
        self.programs = install()
        self.tokens = {user: secrets.token_hex(16) for user in USERS}
        self.processes = {}
        self.stopping = threading.Event()

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="trawl-conformance-"))
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stopping.set()
        # Their state is thrown away, so there is nothing to shut down gracefully.
        for process in self.processes.values():
            process.kill()
        for process in self.processes.values():
            process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def environment(self):
        """For a command whose `kubectl` should reach this control plane, and no other."""
        inherited = {name: value for name, value in os.environ.items()
                     if not name.startswith(("KUBE", "ETCD_")) and not name.upper().endswith("_PROXY")}
        return {**inherited, "PATH": f"{self.programs}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
                "KUBECONFIG": str(self.kubeconfig), "KUBECACHEDIR": str(self.folder / "cache"),
                "KUBERC": "off"}

    def run(self, command, **options):
        return subprocess.run(command, env=self.environment, **options)

    def kubectl(self, *arguments, text=""):
        """What kubectl prints, given `text` as its input. It must succeed."""
        done = self.run(["kubectl", *arguments], input=text, capture_output=True, encoding="utf-8",
                        timeout=PATIENCE_SECONDS)
        if done.returncode != 0:
            raise Failure(f"kubectl {' '.join(map(str, arguments))}: {done.stderr.strip()}")
        return done.stdout

    def objects_in(self, path):
        """The objects of a YAML or JSON file, as kubectl reads them. Nothing is created."""
        text = self.kubectl("annotate", "--local", "--output=json", "--filename", path, "stand-in/unused-")
        objects, decoder = [], json.JSONDecoder()
        while text.strip():
            text = text.lstrip()
            item, end = decoder.raw_decode(text)
            objects.append(item)
            text = text[end:]
        return objects

    def set_nodes(self, nodes):
        """Replaces all nodes."""
        for old in self.api.get("/api/v1/nodes")["items"]:
            self.api.delete(f"/api/v1/nodes/{old['metadata']['name']}")
        for new in nodes:
            self.kubelets.register(new)

    def wait_until(self, what, reached, seconds=PATIENCE_SECONDS, pause=0.1):
        """Polls `reached` until it gives something true, which is returned."""
        deadline = time.monotonic() + seconds
        while not (result := reached()):
            if self.stopping.wait(pause):
                raise Failure(f"stopped while waiting for {what}")
            for name, process in list(self.processes.items()):
                if process.poll() is not None:
                    log = (self.folder / f"{name}.log").read_text(errors="replace")
                    raise Failure(f"{name} ended with status {process.returncode}:\n{log[-2000:]}")
            if time.monotonic() > deadline:
                raise Failure(f"waited {seconds} s for {what}")
        return result

    def spawn(self, name, command, stdout=None):
        """Starts a program that will be stopped with the control plane."""
        with open(self.folder / f"{name}.log", "w") as log:
            self.processes[name] = subprocess.Popen(
                tied_to_caller(command), stdin=subprocess.DEVNULL, stdout=stdout or log, stderr=log,
                cwd=self.folder, env={**self.environment, "GOGC": "300"}, start_new_session=True)
        return self.processes[name]

    def write(self, name, content):
        path = self.folder / name
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def client(self, user):
        return Api(self.port, self.certificate, self.tokens[user], user)

    def write_kubeconfig(self, user):
        cluster = {"server": f"https://127.0.0.1:{self.port}", "certificate-authority": str(self.certificate)}
        return self.write(f"{user}.kubeconfig", {
            "apiVersion": "v1", "kind": "Config", "current-context": CONTEXT,
            "clusters": [{"name": CONTEXT, "cluster": cluster}],
            "users": [{"name": user, "user": {"token": self.tokens[user]}}],
            "contexts": [{"name": CONTEXT, "context": {"cluster": CONTEXT, "user": user}}]})

    def start(self):
        self.port, etcd_port, peer_port = free_ports(3)
        self.certificate = self.folder / "apiserver.crt"
        self.audit_log = self.folder / "audit.jsonl"
        self.kubeconfigs = {user: self.write_kubeconfig(user) for user in ("admin", "manager", "scheduler")}
        self.kubeconfig = self.kubeconfigs["admin"]
        etcd = f"http://127.0.0.1:{etcd_port}"
        self.start_etcd(etcd, f"http://127.0.0.1:{peer_port}")
        self.start_api_server(etcd)
        self.wait_until("the API server", self.api_server_is_ready)
        self.api = self.client("admin")
        for copy in range(self.managers):
            self.start_controller_manager(copy, f"--controllers={','.join(CONTROLLERS)}")
            self.start_scheduler(copy)

        storage = StorageDriver(self.client("storage"), self.stopping)
        self.kubelets = Kubelets(self.client("kubelet"), self.stopping, storage, self.heartbeats)
        storage.start()
        self.kubelets.start()
        self.set_nodes(self.first_nodes)
        self.wait_until("the controllers", self.controllers_are_running)

    def start_etcd(self, url, peer_url):
        self.spawn("etcd", [
            "etcd", "--data-dir=etcd", "--unsafe-no-fsync", f"--listen-client-urls={url}",
            f"--advertise-client-urls={url}", f"--listen-peer-urls={peer_url}",
            f"--initial-advertise-peer-urls={peer_url}", f"--initial-cluster=default={peer_url}"])

    def start_api_server(self, etcd):
        self.write("tokens.csv", "".join(f"{self.tokens[user]},{name},{user},system:masters\n"
                                         for user, name in USERS.items()))
        audit = [f"--audit-policy-file={self.write('audit-policy.json', AUDIT_POLICY)}",
                 f"--audit-log-path={self.audit_log}", "--audit-log-maxsize=10000"]
        self.spawn("kube-apiserver", [
            "kube-apiserver", f"--etcd-servers={etcd}", "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1", f"--secure-port={self.port}", "--endpoint-reconciler-type=none",
            f"--cert-dir={self.folder}", "--token-auth-file=tokens.csv",
            "--enable-priority-and-fairness=false", f"--feature-gates={self.gates}",
            # The key that the server makes for its certificate also signs the controllers' tokens.
            "--service-account-key-file=apiserver.key", "--service-account-signing-key-file=apiserver.key",
            "--service-account-issuer=trawl-conformance", "--service-cluster-ip-range=10.0.0.0/24",
            f"--disable-admission-plugins={'' if self.accounts else 'ServiceAccount,'}TaintNodesByCondition",
            "--default-unreachable-toleration-seconds=2", *(audit if self.audit else [])])

    def api_server_is_ready(self):
        try:
            return self.client("admin").get("/readyz") == "ok"
        except (Refused, *CONNECTION_ERRORS):
            return False

    def start_controller_manager(self, copy, *flags):
        self.spawn(f"kube-controller-manager-{copy}", [
            "kube-controller-manager", f"--kubeconfig={self.kubeconfigs['manager']}", "--secure-port=0",
            "--leader-elect=false", "--use-service-account-credentials", f"--feature-gates={self.gates}",
            *flags,
            "--kube-api-qps=500", "--kube-api-burst=1000", "--horizontal-pod-autoscaler-sync-period=1s",
            "--pvclaimbinder-sync-period=2s", "--node-monitor-period=1s",
            f"--node-monitor-grace-period={'20s' if self.heartbeats else '24h'}", "--node-eviction-rate=100",
            "--secondary-node-eviction-rate=100", "--large-cluster-size-threshold=0",
            f"--flex-volume-plugin-dir={self.folder / 'plugins'}", "--v=1"])

    def start_controllers(self, *flags):
        """For a control plane with no managers. The garbage collector must be among them."""
        self.managers = 1
        self.start_controller_manager(0, *flags)
        self.wait_until("the controllers", self.controllers_are_running)

    def start_scheduler(self, copy):
        configuration = self.write(f"scheduler-{copy}.json", {
            "apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration",
            "clientConnection": {"kubeconfig": str(self.kubeconfigs["scheduler"]),
                                 "qps": 500, "burst": 1000},
            "leaderElection": {"leaderElect": False}, "podMaxBackoffSeconds": 1,
            "profiles": [{"plugins": RANDOM_SCORES if self.random_scheduling else {}}]})
        self.spawn(f"kube-scheduler-{copy}",
                   ["kube-scheduler", "--secure-port=0", f"--config={configuration}"])

    def controllers_are_running(self):
        logs = [self.folder / f"kube-controller-manager-{copy}.log" for copy in range(self.managers)]
        # The garbage collector is the last to be ready, since it watches every resource.
        return all("Proceeding to collect garbage" in log.read_text(errors="replace") for log in logs)
