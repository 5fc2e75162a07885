"""Gives histories to `trawl conform`, and compares its verdicts with what is known of them."""
import os
import re
import subprocess
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from conformance.doctoring import at_request_level, doctor
from conformance.recording import AUDIT, EVENTS, LATE, MANIFESTS, PODS, REQUESTS, WATCH
from conformance.scenarios import SCENARIOS, scenario_of
from support import Mismatch, report_of, trawl

VIEWS = {WATCH: "all kinds", LATE: "joined late", PODS: "pods alone", AUDIT: "audit log",
         REQUESTS: "as on EKS", EVENTS: "events"}
RIVALS = "rival_controller_managers"
STATUS_OF = {"explained": 0, "departure": 1, "unexplained": 1, "incomplete": 3}


@dataclass
class Outcome:
    history: Path
    verdict: str
    # The sets of departures, each of which would explain the history.
    causes: list
    records: int
    seconds: float
    detail: str
    is_right: bool = False


def conform(history):
    start = time.monotonic()
    try:
        done = trawl("conform", history, "--manifests", history.parent / MANIFESTS, "--format", "json")
        report = report_of(done)
    except (Mismatch, subprocess.TimeoutExpired) as error:
        return Outcome(history, "error", [], 0, time.monotonic() - start, str(error))
    seconds = time.monotonic() - start
    workloads = report["workloads"]
    verdict = report["verdict"]
    if done.returncode != STATUS_OF[verdict]:
        verdict += f", but exit {done.returncode}"
    if verdict == "explained" and not any(workload["events"] for workload in workloads):
        verdict = "explained, but nothing was judged"
    causes = [{departure["name"] for departure in cause["departures"]}
              for workload in workloads for cause in workload["causes"]]
    obstacles = [workload["first_unexplained"] for workload in workloads if workload["first_unexplained"]]
    detail = "; ".join(f"line {entry['line']}: {entry['message']}" for entry in obstacles)
    return Outcome(history, verdict, causes, report["records"], seconds, detail)


def shows_surplus(history):
    """Whether more than one pod of the one-replica Deployment is named."""
    return len(set(re.findall(r"\bweb-[a-z0-9]{6,}-[a-z0-9]{5}\b", history.read_text()))) > 1


def check_real(history):
    outcome = conform(history)
    scenario = SCENARIOS[scenario_of(history.parent)]
    if scenario.settings.get("managers", 1) > 1 and shows_surplus(history):
        outcome.is_right = outcome.verdict == "departure" and {RIVALS} in outcome.causes
    elif outcome.verdict == "departure":
        outcome.is_right = history.name in (PODS, EVENTS) and {scenario.unseen} in outcome.causes
    else:
        outcome.is_right = outcome.verdict == "explained"
    return outcome


def check_doctored(history):
    outcome = conform(history)
    outcome.is_right = outcome.verdict in ("departure", "unexplained")
    return outcome


def check_all(recordings, with_forgeries=True):
    """The outcomes for the histories under `recordings`, and for those doctored from them."""
    runs = sorted(path for path in recordings.iterdir() if path.is_dir())
    real = [run / view for run in runs for view in VIEWS if (run / view).exists()]
    threads = min(4, len(os.sched_getaffinity(0)))
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(threads) as pool:
        doctored = doctor(runs, Path(scratch)) if with_forgeries else []
        for histories in (real, doctored):
            histories += [at_request_level(each.parent, Path(scratch))
                          for each in histories if each.name == AUDIT]
        return list(pool.map(check_real, real)), list(pool.map(check_doctored, doctored))


def complaints(outcomes):
    return [f"{outcome.history}: {outcome.verdict} {[sorted(cause) for cause in outcome.causes] or ''} "
            f"{outcome.detail}" for outcome in outcomes if not outcome.is_right]


def score(outcomes):
    return f"{sum(outcome.is_right for outcome in outcomes)}/{len(outcomes)}" if outcomes else ""


def table(heading, outcomes, row_of):
    """In Markdown: how many outcomes were right, for each row and view."""
    rows = defaultdict(list)
    for outcome in outcomes:
        rows[row_of(outcome.history.parent)].append(outcome)
    columns = [heading, *VIEWS.values(), "with a departure"]
    lines = [f"| {' | '.join(columns)} |", "|---" * len(columns) + "|"]
    for row, group in rows.items():
        scores = [score([outcome for outcome in group if outcome.history.name == view]) for view in VIEWS]
        departures = sum(outcome.verdict == "departure" for outcome in group)
        lines.append(f"| {row} | {' | '.join(scores)} | {departures or ''} |")
    return "\n".join(lines)


def summary(real, doctored):
    departures = sum(outcome.is_right and outcome.verdict == "departure" for outcome in real)
    slowest = max(real, key=lambda outcome: outcome.seconds)
    parts = [table("scenario", real, scenario_of),
             f"Real histories: {score(real)} explained, {departures} of them by the departure that was made.",
             f"Slowest: {slowest.history.parent.name}/{slowest.history.name}, {slowest.records} records "
             f"in {slowest.seconds:.1f} s."]
    if doctored:
        parts += [table("forgery", doctored, lambda folder: folder.name.partition(".")[0]),
                  f"Doctored histories: {score(doctored)} rejected."]
    return "\n\n".join(parts)
