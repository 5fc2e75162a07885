"""Replays recorded sequences of requests on the library, and says where it does something else."""
import gzip
import json
import re
import tempfile
from pathlib import Path

from conformance.requests.kinds import KINDS
from support import ROOT, Mismatch, properties_of, report_of, trawl

HERE = Path(__file__).parent
RECORDED = HERE / "recorded.jsonl.gz"
STRUCTS = {"step": "Step", "fields": "Fields", "real": "Outcome", "reply": "View", "stored": "View"}
# A model's table has room for about four thousand steps.
SEQUENCES_TO_A_MODEL = 100


def without_defaults(value):
    if isinstance(value, list):
        return [without_defaults(each) for each in value]
    if not isinstance(value, dict):
        return value
    return {key: without_defaults(part) for key, part in value.items()
            if part is not None and (part not in (0, [], "Background") or key == "owner"
                                     or (key == "propagation" and "verb" in value))}


def literal(value, name):
    if isinstance(value, dict):
        return f"{STRUCTS[name]}({', '.join(f'{key}: {literal(part, key)}' for key, part in value.items())})"
    if name == "stored" and isinstance(value, list):
        return f"[{', '.join(literal(each, name) for each in (value + [None, None])[:3])}]"
    if isinstance(value, list):
        return f"{{{', '.join(map(str, value))}}}"
    return "none" if value is None else json.dumps(value).strip('"')


def model_of(kind, steps):
    module = KINDS[kind].module
    rows = "".join(f"  {literal(without_defaults(step), 'step')},\n" for step in steps)
    return (f'import "replay.trawl" {{ Fields, Outcome, Replay, Step, View, {module.partition("(")[0]} }}\n'
            f"component Kind = {module}\n"
            f"component Run = Replay(kind: Kind, count: {len(steps)}, steps: [\n{rows}])\n")


def library_text():
    return "".join(path.read_text() for path in sorted((ROOT / "model/kubernetes").glob("*.trawl")))


def first_disagreement(kind, sequences, library=None):
    """A report on one, or None. `library` is the text of one to use in place of the program's own."""
    steps = [{**step, "is_first": not position} for each in sequences for position, step in enumerate(each)]
    replay = (HERE / "replay.trawl").read_text()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if library:
            (folder / "library.trawl").write_text(library)
            replay = replay.replace("import kubernetes", 'import "library.trawl"')
        (folder / "replay.trawl").write_text(replay)
        (folder / "run.trawl").write_text(model_of(kind, steps))
        done = trawl("check", folder / "run.trawl", "--format=json", "--threads=1", "--engine=interpreter")
    if done.returncode == 0:
        return None
    same = properties_of(report_of(done))["Run.same"] if done.returncode == 1 else {}
    if same.get("verdict") != "violated":
        raise Mismatch(f"the replay of {kind} fails with status {done.returncode}:\n{done.stdout[:3000]}{done.stderr}")
    notes = [note for step in same["trace"]["steps"] for note in step["notes"]]
    made = [int(found[1]) for note in notes if (found := re.match(r"request (\d+) gives", note))]
    requests = [literal(without_defaults({**steps[number], "real": None}), "step") for number in made]
    last = next(position for position, note in enumerate(notes) if note.startswith(f"request {made[-1]} "))
    return "\n  ".join([f"{kind}: the library differs from the API server after", *requests,
                        f"server:  {literal(without_defaults(steps[made[-1]]['real']), 'real')}",
                        f"library: {'; '.join(notes[last:]).partition(' gives ')[2]}"])


def disagreements(recorded):
    found = [first_disagreement(kind, sequences[start:start + SEQUENCES_TO_A_MODEL])
             for kind, sequences in recorded.items() for start in range(0, len(sequences), SEQUENCES_TO_A_MODEL)]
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
