"""Runs the reproduction script of every `always` finding among the manifest cases on a real control plane,
and those of a node upgrade and of an eviction."""
import json
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from conformance.kubelets import ZONE, condition, node
from support import ROOT, report_of, trawl

CASES = ROOT / "tests/commands/manifests/cases"
QUICK_CASES = ("anti-affinity-3-on-3.yaml", "outage-one-node.yaml")
# The scenarios whose findings are `sometimes`, on nodes that leave the failure no way out.
SCENARIO_CASES = Path(__file__).parent / "manifests"
OF_SCENARIOS = [("no-budget-in-node-upgrade.yaml", "outage", []),
                ("budget-below-quorum.yaml", "below-minimum", []),
                ("singleton-evicted-with-volume.yaml", "singleton-overlap", ["--nodes", "1"]),
                ("singleton-no-grace.yaml", "singleton-overlap", [])]
APPEARED = 1
VERDICTS = ("APPEARED", "DID NOT APPEAR", "INCONCLUSIVE")
POOL = "conformance/pool"
SIDE_BY_SIDE = 4
# The script of a loss has its pods prefer some nodes, which a scheduler that chooses at random ignores.
ATTEMPTS_AT_RANDOM = 30
QUIET_SECONDS = 8
TIMEOUT_SECONDS = 150


@dataclass
class Reproduction:
    path: Path
    arguments: list
    finding: dict

    @property
    def case(self):
        return self.path.name

    @property
    def workers(self):
        return int(self.arguments[self.arguments.index("--nodes") + 1]) if "--nodes" in self.arguments else 3


def findings_in(path, arguments):
    return report_of(trawl("manifests", path, *arguments, "--format", "json"))["findings"]


def reproductions(only):
    for case in json.loads((CASES / "expected.json").read_text()):
        if case["must"] and (not only or case["file"] in only):
            for finding in findings_in(CASES / case["file"], case["args"]):
                if finding["when"] == "always":
                    yield Reproduction(CASES / case["file"], case["args"], finding)
    for name, rule, arguments in OF_SCENARIOS:
        if not only or name in only:
            [finding] = findings_in(SCENARIO_CASES / name, [*arguments, "--rule", rule])
            yield Reproduction(SCENARIO_CASES / name, arguments, finding)


def cordons_of(plane, names):
    return [plane.api.get(f"/api/v1/nodes/{name}")["spec"].get("unschedulable", False) for name in names]


def run_script(plane, script, flags):
    """Its exit status and lines. A node is lost when it asks for that, and comes back after the verdict."""
    command = ["bash", script, "--context", plane.context, "--await-node-loss", "--quiet", str(QUIET_SECONDS),
               "--timeout", str(TIMEOUT_SECONDS), *flags]
    lines, lost = [], None
    with subprocess.Popen(command, env=plane.environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, encoding="utf-8") as process:
        for line in process.stdout:
            lines.append(line.rstrip())
            if request := re.match(r"Now cut node (\S+) off", line):
                lost = request[1]
                plane.kubelets.lose(lost)
            elif lost and line.startswith(VERDICTS):
                plane.kubelets.silent.discard(lost)
                ready = {"status": {"conditions": [condition("Ready", True)]}}
                plane.api.patch(f"/api/v1/nodes/{lost}/status", ready)
    return process.returncode, lines


def try_on(plane, nodes, reproduction, flags):
    finding = reproduction.finding
    names = [each["metadata"]["name"] for each in nodes]
    for each in nodes:
        plane.kubelets.register(each)
    cordons = cordons_of(plane, names)
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder) / "try.sh"
        trawl("manifests", reproduction.path, *reproduction.arguments, "--rule", finding["rule"],
              "--trace-of", f"{finding['kind']}/{finding['namespace']}/{finding['name']}", "--trace", script)
        attempts = ["--attempts", str(ATTEMPTS_AT_RANDOM)] if finding["rule"] == "below-minimum" else []
        status, lines = run_script(plane, script, [*flags, *attempts])
    namespaces = set(re.findall(r"^namespace/(\S+) created", "\n".join(lines), re.MULTILINE))
    left = namespaces & {each["metadata"]["name"] for each in plane.api.get("/api/v1/namespaces")["items"]}
    is_clean = not left and cordons_of(plane, names) == cordons
    for name in names:
        plane.api.delete(f"/api/v1/nodes/{name}")

    if status == APPEARED and is_clean:
        evidence = next(before for before, line in zip(lines, lines[1:]) if line.startswith("APPEARED"))
        return reproduction.case, finding["rule"], True, evidence.strip()
    problem = f"exit {status}" if is_clean else "it did not clean up"
    return reproduction.case, finding["rule"], False, "\n".join([problem, *lines])


def try_on_own_workers(plane, reproduction, pool):
    nodes = [node(f"{pool}-{index + 1}", labels={POOL: pool, ZONE: f"zone-{index % 3 + 1}"})
             for index in range(reproduction.workers)]
    return try_on(plane, nodes, reproduction, ["--selector", f"{POOL}={pool}"])


def run(plane, only=()):
    """Gives (case, rule, whether it was reproduced, the evidence or the output) for each finding."""
    # As the script's own pods do, a Job's pods run until they are stopped.
    plane.kubelets.timing.run = (3600, 3600)
    with_nodes, without = [], []
    for reproduction in reproductions(only):
        nodes = [each for each in plane.objects_in(reproduction.path) if each["kind"] == "Node"]
        (with_nodes if nodes else without).append((nodes, reproduction))
    with ThreadPoolExecutor(SIDE_BY_SIDE) as threads:
        # Cases share the names of their Nodes, so those that have any take turns.
        in_turn = threads.submit(lambda: [try_on(plane, nodes, each, []) for nodes, each in with_nodes])
        others = [threads.submit(try_on_own_workers, plane, each, f"pool{number}")
                  for number, (_, each) in enumerate(without)]
        return sorted(in_turn.result() + [each.result() for each in others])
