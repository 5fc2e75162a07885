"""Replays recorded sequences of requests on the library, and says where it does something else."""
import gzip
import json
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from conformance.requests.kinds import KINDS
from conformance.requests.workloads import WORKLOADS
from support import ROOT, Mismatch, properties_of, report_of, trawl

HERE = Path(__file__).parent
RECORDED = HERE / "recorded.jsonl.gz"
RECORDED_WORKLOADS = HERE / "recorded_workloads.jsonl.gz"
# A model's table has room for about four thousand steps.
SEQUENCES_TO_A_MODEL = 100


@dataclass
class Driver:
    """A file of modules that replay steps, and how steps are written for it."""
    file: str
    # The struct in each field.
    structs: dict
    # The length of each field that is an array. Other lists are sets.
    lengths: dict

    def literal(self, value, name):
        if isinstance(value, dict):
            fields = ", ".join(f"{key}: {self.literal(part, key)}" for key, part in value.items())
            return f"{self.structs[name]}({fields})"
        if isinstance(value, list) and name in self.lengths:
            cells = value + [None] * (self.lengths[name] - len(value))
            return f"[{', '.join(self.literal(each, name) for each in cells)}]"
        if isinstance(value, list):
            return f"{{{', '.join(map(str, value))}}}"
        return "none" if value is None else json.dumps(value).strip('"')

    def model(self, module, steps):
        names = sorted({*self.structs.values(), "Replay", module.partition("(")[0]})
        rows = "".join(f"  {self.literal(without_defaults(step), 'step')},\n" for step in steps)
        return (f'import "{self.file}" {{ {", ".join(names)} }}\n'
                f"component Kind = {module}\n"
                f"component Run = Replay(kind: Kind, length: {len(steps)}, steps: [\n{rows}])\n")


OF_REQUESTS = Driver("replay.trawl", {"step": "Step", "fields": "Fields", "real": "Outcome", "reply": "View",
                                      "stored": "View"}, {"stored": 3})
OF_WORKLOADS = Driver("workloads.trawl",
                      {"step": "Step", "wanted": "Wanted", "pod": "PodClass", "real": "Sight",
                       "status": "Status", "pods": "PodGroup", "like": "PodClass"}, {"pods": 8})


def without_defaults(value):
    if isinstance(value, list):
        return [without_defaults(each) for each in value]
    if not isinstance(value, dict):
        return value
    # These are optional, so that their default is none.
    kept = ("owner", "ordinal", *(["propagation"] if "real" in value else []))
    return {key: without_defaults(part) for key, part in value.items()
            if part is not None and (part not in (0, [], "Background") or key in kept)}


def library_text():
    return "".join(path.read_text() for path in sorted((ROOT / "model/kubernetes").glob("*.trawl")))


def first_disagreement(kind, sequences, library=None):
    """A report on one, or None. `library` is the text of one to use in place of the program's own."""
    steps = [{**step, "is_first": not position} for each in sequences for position, step in enumerate(each)]
    driver = OF_REQUESTS if kind in KINDS else OF_WORKLOADS
    replay = (HERE / driver.file).read_text()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if library:
            (folder / "library.trawl").write_text(library)
            replay = replay.replace("import kubernetes", 'import "library.trawl"')
        (folder / driver.file).write_text(replay)
        (folder / "run.trawl").write_text(driver.model({**KINDS, **WORKLOADS}[kind].module, steps))
        done = trawl("check", folder / "run.trawl", "--format=json", "--threads=1", "--engine=interpreter")
    if done.returncode == 0:
        return None
    same = properties_of(report_of(done))["Run.same"] if done.returncode == 1 else {}
    if same.get("verdict") != "violated":
        failed = [(each["name"], each["verdict"]) for each in report_of(done).get("properties", [])]
        raise Mismatch(f"the replay of {kind} fails: {failed or done.stdout}{done.stderr}")
    notes = [note for step in same["trace"]["steps"] for note in step["notes"]]
    made = [int(found[1]) for note in notes if (found := re.match(r"request (\d+) gives", note))]
    requests = [driver.literal({key: part for key, part in without_defaults(steps[number]).items()
                                if key != "real"}, "step") for number in made]
    last = next(position for position, note in enumerate(notes) if note.startswith(f"request {made[-1]} "))
    return "\n  ".join([f"{kind}: the library differs from Kubernetes after", *requests,
                        f"real:    {driver.literal(without_defaults(steps[made[-1]]['real']), 'real')}",
                        f"library: {'; '.join(notes[last:]).partition(' gives ')[2]}"])


def disagreements(recorded):
    found = [first_disagreement(kind, sequences[start:start + SEQUENCES_TO_A_MODEL])
             for kind, sequences in recorded.items()
             for start in range(0, len(sequences), SEQUENCES_TO_A_MODEL)]
    return list(filter(None, found))


def save(recorded, path):
    lines = [json.dumps({"kind": kind, "steps": without_defaults(steps)}) + "\n"
             for kind, sequences in recorded.items() for steps in sequences]
    path.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))


def load(path=RECORDED):
    recorded = {}
    for line in gzip.decompress(path.read_bytes()).splitlines():
        entry = json.loads(line)
        recorded.setdefault(entry["kind"], []).append(entry["steps"])
    return recorded
