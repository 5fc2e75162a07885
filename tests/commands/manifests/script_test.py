"""The scripts of `trawl manifests --trace FILE.sh`, run against a fake kubectl."""
import json
import os
import signal
import subprocess
import time

from commands.manifests.report_case import RECREATED, STUCK, ManifestsTest
from support import ROOT, TIMEOUT_SECONDS

CASES = ROOT / "tests/commands/manifests/cases"
NOT_SEEN, APPEARED, REFUSED, INCONCLUSIVE, LEFT_BEHIND = range(5)
BUDGET_SPENT = "Cannot evict pod as it would violate the pod's disruption budget."
NO_NODE = "Unschedulable|new|0/3 nodes are available: 3 node(s) didn't match pod anti-affinity rules.\n"


def node(name, zone="", ready="True", cordoned="", cpu="8", taints=""):
    return f"{name}|{name}|{zone}|{ready}|{cordoned}|{cpu}|32Gi|110|{taints}\n"


def pod(name, host="a", state="ready", revision=1):
    event, phase, ready, deleted, reason = {
        "ready": ("ADDED", "Running", "True", "", ""),
        "starting": ("ADDED", "Pending", "", "", ""),
        "unschedulable": ("ADDED", "Pending", "", "", "Unschedulable"),
        "leaving": ("MODIFIED", "Running", "True", "now", ""),
        "gone": ("DELETED", "Failed", "False", "now", ""),
    }[state]
    return f"{event}|uid-{name}|NAMESPACE|{name}|0|{host}|{phase}|{ready}|{deleted}|{revision}|{reason}\n"


THREE_PODS = "".join(pod(f"old-{host}", host) for host in "abc")
FOUR_PODS = THREE_PODS + pod("old-d", "c")
STUCK_ROLLOUT = {"on_create": THREE_PODS, "on_patch": pod("new", "", "unschedulable", 2),
                 "unscheduled": NO_NODE}


class ScriptTest(ManifestsTest):
    def script_of(self, text, rule, *flags):
        self.manifests(text, "--trace", "try.sh", "--fail-on", "warning", *flags, status=1, rule=rule)

    def script_of_case(self, name, rule):
        self.script_of((CASES / f"{name}.yaml").read_text(), rule)

    def start(self, flags=("--context", "test"), **answers):
        self.cluster = self.folder / f"cluster-{time.time_ns()}"
        self.cluster.mkdir()
        for name, text in {"nodes": node("a") + node("b") + node("c"), "calls": "", **answers}.items():
            (self.cluster / name).write_text(text)
        environment = {"PATH": f"{ROOT / 'tests/commands/manifests/fake_cluster'}{os.pathsep}{os.defpath}",
                       "FAKE_CLUSTER": self.cluster, "TMPDIR": self.cluster, "KUBECONFIG": os.devnull}
        return subprocess.Popen(
            ["./try.sh", "--attempts", "1", "--quiet", "1", *flags], cwd=self.folder, env=environment,
            text=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            start_new_session=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))

    def finish(self, process, status):
        """Gives the output, and checks what every run promises."""
        output = process.communicate(timeout=TIMEOUT_SECONDS)[0]
        self.assertEqual(process.returncode, status, output)
        for call in self.calls():
            self.assertTrue(call.startswith("--context test "), call)
        if status == REFUSED:
            self.assertEqual([call for call in self.calls() if " get " not in call], [])
        if (self.cluster / "namespace").exists():
            self.assertRegex(self.calls()[-1],
                             f" delete namespaces,.* --selector trawl/run={self.namespace()} ")
        self.assertEqual(list(self.cluster.glob("tmp.*")), [])
        return output

    def run_script(self, status, **options):
        return self.finish(self.start(**options), status)

    def patiently(self, status, *flags, **answers):
        """For a run that must never take a slow machine for a standstill."""
        return self.run_script(status, flags=("--context", "test", "--quiet", "100", *flags), **answers)

    def stalled(self, status, **answers):
        """For a run that ends in a standstill. It is tried again if the machine stood still before that."""
        for seconds in ("1", "5", "30"):
            process = self.start(flags=("--context", "test", "--quiet", seconds), **answers)
            output = process.stdout.read()
            if "never became healthy" not in output:
                break
            process.communicate()
        self.finish(process, status)
        return output

    def calls(self):
        return (self.cluster / "calls").read_text().splitlines()

    def namespace(self):
        return (self.cluster / "namespace").read_text().strip()

    def created(self):
        return [item for name in ("surroundings.json", "workloads.json")
                for item in json.loads((self.cluster / name).read_text())["items"]]


class VerdictsTest(ScriptTest):
    def test_a_stuck_rollout_appears_with_its_cause(self):
        self.script_of(STUCK, "rollout-stuck")
        output = self.stalled(APPEARED, **STUCK_ROLLOUT)
        self.assertRegex(output, "anti-affinity rules.\nAPPEARED: rollout-stuck")

    def test_a_rollout_that_ends_does_not(self):
        self.script_of(STUCK, "rollout-stuck")
        replaced = "".join(pod(f"old-{host}", host, "gone") + pod(f"new-{host}", host, revision=2)
                           for host in "abc")
        self.assertIn("DID NOT APPEAR", self.patiently(NOT_SEEN, on_create=THREE_PODS, on_patch=replaced))

    def test_a_standstill_with_another_cause_is_inconclusive(self):
        self.script_of(STUCK, "rollout-stuck")
        crowded = {**STUCK_ROLLOUT, "unscheduled": "Unschedulable|new|3 Too many pods.\n"}
        self.assertIn("short of room", self.stalled(INCONCLUSIVE, **crowded))

    def test_a_slow_pod_is_no_standstill(self):
        self.script_of(STUCK, "rollout-stuck")
        output = self.run_script(INCONCLUSIVE, flags=("--context", "test", "--timeout", "3"),
                                 on_create=pod("old", state="starting"))
        self.assertIn("INCONCLUSIVE", output)

    def test_an_outage_of_one_moment_is_seen(self):
        self.script_of(RECREATED, "outage")
        changes = "".join(pod(f"old-{host}", host, "gone") for host in "abc")
        changes += "".join(pod(f"new-{host}", host, revision=2) for host in "abc")
        self.patiently(APPEARED, on_create=THREE_PODS, on_patch=changes)

    def test_an_overlap_counts_terminating_pods(self):
        self.script_of_case("singleton-recreate", "singleton-overlap")
        self.patiently(APPEARED, on_create=pod("old"), on_evict=pod("old", state="leaving") + pod("new", "b"))

    def test_an_eviction_cannot_clear_the_loss_of_a_node(self):
        self.script_of_case("singleton-recreate", "singleton-overlap")
        output = self.patiently(INCONCLUSIVE, on_create=pod("old"),
                                on_evict=pod("old", state="gone") + pod("new", "b"))
        self.assertIn("a node's loss was not tried", output)

    def test_a_plain_eviction_cordons_nothing(self):
        self.script_of_case("singleton-recreate", "singleton-overlap")
        self.patiently(APPEARED, on_create=pod("old"), on_evict=pod("old", state="leaving") + pod("new"))
        self.assertEqual([call for call in self.calls() if "cordon " in call], [])

    def test_a_drain_evicts_only_its_own_pods_and_uncordons(self):
        self.script_of_case("pdb-80-percent-of-4", "drain-blocked")
        self.assertIn(BUDGET_SPENT, self.stalled(APPEARED, on_create=FOUR_PODS, eviction_error=BUDGET_SPENT))
        self.assertEqual({call.split()[6] for call in self.calls() if "--raw" in call},
                         {f"/api/v1/namespaces/{self.namespace()}/pods/old-a/eviction"})
        self.assertEqual([call.split()[-2:] for call in self.calls() if "cordon " in call],
                         [["cordon", "node/a"], ["uncordon", "node/a"]])


class SafetyTest(ScriptTest):
    def test_there_is_no_default_context(self):
        self.script_of(STUCK, "rollout-stuck")
        for flags in ([], ["--context"], ["--context="], ["--context", "test", "--image", "a|b"], ["test"]):
            self.assertIn("error: ", self.run_script(REFUSED, flags=flags))
            self.assertEqual(self.calls(), [])
        self.assertIn("exit status:", self.run_script(0, flags=["--help"]))

    def test_too_few_usable_nodes_are_refused(self):
        self.script_of(STUCK, "rollout-stuck")
        for third in ("", node("c", ready="False"), node("c", cordoned="true"),
                      node("c", taints="gpu=:NoSchedule ")):
            self.assertIn("needs 3 ready", self.run_script(REFUSED, nodes=node("a") + node("b") + third))

    def test_zones_are_dealt_in_turn(self):
        zonal = STUCK.replace("kubernetes.io/hostname", "topology.kubernetes.io/zone")
        self.script_of(zonal, "rollout-stuck")
        two_zones = node("a", "x") + node("b", "x") + node("c", "y")
        self.assertIn("in 2 zones", self.run_script(REFUSED, nodes=two_zones))
        output = self.run_script(INCONCLUSIVE, nodes=two_zones + node("d", "z"), refused="create")
        self.assertIn("the nodes a c d ", output)

    def test_the_nodes_of_the_input_must_match(self):
        self.script_of_case("requests-do-not-pack", "never-ready")
        for listing, cause in [("", "no node n1"), (node("n1", cpu="2100m"), "room for 2100m"),
                               (node("n1", cpu="2", taints="a=b:NoExecute "), "has the taints")]:
            self.assertIn(cause, self.run_script(REFUSED, nodes=listing))

    def test_a_class_that_keeps_volumes_is_refused(self):
        self.script_of_case("rwo-rolling-update", "volume-conflict")
        output = self.run_script(REFUSED, nodes=node("n1"), classes="disk|true|Retain|WaitForFirstConsumer\n")
        self.assertIn("would keep the volumes", output)

    def test_an_interrupt_uncordons_and_cleans_up(self):
        self.script_of_case("pdb-80-percent-of-4", "drain-blocked")
        for interrupt in (signal.SIGINT, signal.SIGTERM):
            process = self.start(flags=("--context", "test", "--quiet", "100"), on_create=FOUR_PODS,
                                 eviction_error=BUDGET_SPENT)
            while not (self.cluster / "evictions").exists() and process.poll() is None:
                time.sleep(0.05)
            os.killpg(process.pid, interrupt)
            self.finish(process, 128 + interrupt)
            self.assertTrue(self.calls()[-2].endswith("uncordon node/a"))

    def test_another_cordon_is_left_alone(self):
        self.script_of_case("pdb-80-percent-of-4", "drain-blocked")
        self.patiently(INCONCLUSIVE, on_create=FOUR_PODS, cordoned="true")
        self.assertEqual([call for call in self.calls() if "cordon " in call], [])

    def test_a_failed_cleanup_says_what_is_left(self):
        self.script_of_case("pdb-80-percent-of-4", "drain-blocked")
        output = self.stalled(LEFT_BEHIND, on_create=FOUR_PODS, eviction_error=BUDGET_SPENT,
                              refused="uncordon")
        self.assertIn("kubectl --context test uncordon a\n", output)

    def test_nothing_of_the_containers_reaches_the_cluster(self):
        risky = RECREATED + ("        command: [wipe]\n        securityContext: {privileged: true}\n"
                             "        ports: [{containerPort: 22}]\n      hostNetwork: true\n"
                             "      priorityClassName: system-node-critical\n"
                             "      volumes: [{name: root, hostPath: {path: /}}]\n")
        self.script_of(risky, "outage")
        self.patiently(APPEARED, on_create=THREE_PODS,
                       on_patch="".join(pod(f"old-{host}", host, "gone") for host in "abc"))
        created = self.created()
        self.assertNotRegex(json.dumps(created), r"wipe|privileged|host(Network|Path)|critical|web:1|: 22\b")
        for item in created:
            self.assertEqual(item["metadata"]["labels"]["trawl/run"], self.namespace())
            self.assertIn(self.namespace(), item["metadata"].get("namespace", item["metadata"]["name"]))
        (priority,) = [item for item in created if item["kind"] == "PriorityClass"]
        self.assertEqual(priority["preemptionPolicy"], "Never")

    def test_names_stay_text_and_shellcheck_agrees(self):
        name = "a'b\"$(touch x)`touch x`\\\nEND\ntouch x\n\u2018*"
        self.script_of(RECREATED.replace("  name: web\nspec", f"  name: {json.dumps(name)}\nspec"), "outage")
        done = subprocess.run(["shellcheck", "try.sh"], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.stdout, "")
        process = self.start(flags=("--context", "test", "--quiet", "100"), on_create=THREE_PODS,
                             refused=" patch ")
        process.communicate(timeout=TIMEOUT_SECONDS)
        self.assertIn(f" patch deployment/{name} --namespace ", (self.cluster / "calls").read_text())
        self.assertEqual(self.created()[-1]["metadata"]["name"], name)
        self.assertEqual(list(self.folder.rglob("x")), [])

    def test_trace_of_picks_the_workload(self):
        both = f"{STUCK}---\n{STUCK.replace('web', 'api')}"
        self.script_of(both, "rollout-stuck", "--trace-of", "deployment/api")
        self.assertIn("workload_names=('deployment/api')", (self.folder / "try.sh").read_text())
