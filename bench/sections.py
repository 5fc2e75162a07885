"""The benchmarks: one function for each table. To add a model, put it in models/ and list it here."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from controllers import false_alarms, run_speed
from growth import growth
from large_runs import ROLLOUT, checkpoints, ranks
from manifests import manifests
from measure import BenchError
from tables import (
    ABSENT,
    Table,
    bytes_per_state,
    cost,
    memory_ratio,
    nanoseconds_per_state,
    states,
    states_per_second,
    time_ratio,
)
from tools import Run, System, Tools
from zookeeper import zookeeper

UNREDUCED = ("--symmetry", "off", "--por", "off")
SYMMETRIC = ("--symmetry", "on", "--por", "off")

SCALING = System("replica_scaling", {"Web.crash": 1})
LARGER_SCALING = System("replica_scaling", {"changes": 3})
LARGER_ROLLOUT = System("stateful_rollout", {"Set.crash": 1, "Kubelets.pod_failure": 1, "replicas": 3})


def safety_systems(quick: bool) -> list[tuple[System, str]]:
    """Each with the invariant that the peers check too."""
    return [
        (System("two_phase", {"N": 5 if quick else 9}), "consistent"),
        (System("filter_lock", {"N": 4 if quick else 5}), "exclusive"),
        (System("replicas", {"P": 2 if quick else 3}), "placed"),
    ]


def require_same_states(system: System, **runs: Run | None) -> None:
    counts = {name: run.states for name, run in runs.items() if run and run.states is not None}
    if len(set(counts.values())) > 1:
        raise BenchError(f"the state counts of {system} differ: {counts}")


def against_peers(tools: Tools, title: str, description: str, systems: list[tuple[System, str]]) -> Table:
    columns = ["system", "states", "Trawl, 2 threads", "Trawl, 1 thread", "SPIN, 1 thread", "Rumur"]
    columns += ["faster peer's time / Trawl's", "SPIN's time / Trawl's on 1 thread", "memory / Rumur's"]
    table = Table(title, description, columns)
    for system, invariant in systems:
        trawl = tools.trawl(system, *UNREDUCED, "--property", invariant)
        alone = tools.trawl(system, *UNREDUCED, "--property", invariant, threads=1)
        spin = tools.spin(system)
        rumur = tools.rumur(system)
        require_same_states(system, trawl=trawl, alone=alone, spin=spin, rumur=rumur)
        faster = min(filter(None, [spin, rumur]), key=lambda run: run.measured.seconds, default=None)
        ratios = time_ratio(faster, trawl), time_ratio(spin, alone), memory_ratio(trawl, rumur)
        table.add(system, states(trawl), cost(trawl), cost(alone), cost(spin), cost(rumur), *ratios)
    return table


def peers(tools: Tools, quick: bool) -> Table:
    description = "Reductions are off, and the state counts agree. SPIN has one thread, and Rumur two."
    return against_peers(tools, "Against SPIN and Rumur", description, safety_systems(quick))


def wide(tools: Tools, quick: bool) -> Table:
    description = "The same on a rolling update with four caches and four watch queues: 297 bits a state."
    system = System("watch_queues", {"E": 0} if quick else {})
    return against_peers(tools, "A wide system", description, [(system, "placed")])


def latency(tools: Tools, _quick: bool) -> Table:
    table = Table("Small models", "From start to exit, with reductions off.", ["system", "states", "Trawl"])
    for name, size in [("two_phase", 3), ("filter_lock", 3), ("two_phase", 5)]:
        system = System(name, {"N": size})
        run = tools.trawl(system, *UNREDUCED)
        table.add(system, states(run), cost(run))
    return table


def symmetry(tools: Tools, quick: bool) -> Table:
    table = Table(
        "Symmetry",
        "Both tools use symmetry and 2 threads. Rumur's default reduction is not exact, so it may keep more.",
        ["system", "Trawl's states", "Rumur's states", "Trawl", "Rumur", "Rumur's time / Trawl's"],
    )
    # Each with its exact number of classes, if that is known, and whether Rumur has the model.
    for system, classes, in_rumur in [
        (System("replicas", {"P": 2 if quick else 3}), None, True),
        (System("two_phase", {"N": 5}), 314, True),
        (System("two_phase", {"N": 20}), 54_922, not quick),
        (System("versions", {"names": 1 if quick else 2}), None, False),
    ]:
        trawl = tools.trawl(system, *SYMMETRIC)
        if classes and trawl.states and trawl.states != classes:
            raise BenchError(f"{system} has {classes} classes, but Trawl kept {trawl.states} states")
        rumur = tools.rumur(system, symmetry=True) if in_rumur else None
        table.add(system, states(trawl), states(rumur), cost(trawl), cost(rumur), time_ratio(rumur, trawl))
    return table


def progress_system(quick: bool) -> System:
    return System("filter_lock", {"N": 4 if quick else 5})


def progress(tools: Tools, quick: bool) -> Table:
    table = Table(
        "Progress",
        "A `leadsto` that holds under weak fairness, against an invariant. Reductions are off.",
        ["system", "states", "safety", "progress", "progress / safety", "bytes a state"],
    )
    system = progress_system(quick)
    safety = tools.trawl(system, *UNREDUCED, "--property", "exclusive")
    served = tools.trawl(system, *UNREDUCED, "--property", "served")
    require_same_states(system, safety=safety, progress=served)
    ratio = time_ratio(served, safety)
    table.add(system, states(served), cost(safety), cost(served), ratio, bytes_per_state(served))
    return table


def spin_progress(tools: Tools, quick: bool) -> Table:
    table = Table(
        "Progress, against SPIN",
        "The same `leadsto`, and SPIN's search for acceptance cycles under weak fairness.",
        ["system", "Trawl, 2 threads", "Trawl, 1 thread", "SPIN `-a -f`, 1 thread",
         "SPIN's time / Trawl's on 1 thread"],
    )
    system = progress_system(quick)
    served = tools.trawl(system, *UNREDUCED, "--property", "served")
    alone = tools.trawl(system, *UNREDUCED, "--property", "served", threads=1)
    spin = tools.spin(System("filter_lock_progress", system.constants), progress=True)
    table.add(system, cost(served), cost(alone), cost(spin), time_ratio(spin, alone))
    return table


def scale(tools: Tools, quick: bool) -> Table:
    table = Table(
        "Scale",
        "One run of each size, with reductions off.",
        ["system", "states", "Trawl", "nanoseconds a state", "bytes a state"],
    )
    for size in (5, 6) if quick else (8, 9, 10, 11):
        system = System("two_phase", {"N": size})
        run = replace(tools, runs=1).trawl(system, *UNREDUCED)
        table.add(system, states(run), cost(run), nanoseconds_per_state(run), bytes_per_state(run))
    return table


def solver_use(run: Run) -> tuple[str, str]:
    """The number of calls, and the cache's hit rate."""
    solver = run.report.get("solver")
    if not solver:
        return ABSENT, ABSENT
    lookups = solver["cache_hits"] + solver["cache_misses"]
    return f"{solver['calls']:,}", f"{solver['cache_hits'] / lookups:.0%}" if lookups else ABSENT


def region(run: Run, name: str) -> str:
    for result in run.report.get("properties", []):
        if result["name"] == name and result.get("holds_when"):
            return f"`{result['holds_when']}`"
    return ABSENT


def symbolic(tools: Tools, quick: bool) -> Table:
    table = Table(
        "Symbolic durations",
        "`trawl solve`, or `trawl check` where `-D` fixes every duration.",
        ["problem", "states", "Trawl", "time / first row's", "solver calls", "cache hits", "safe when"],
    )
    small_units = {"longest_lease": 8, "longest_deadline": 6, "longest_shutdown": 2}
    fixed = {"lease": 15_000, "renew_deadline": 10_000, "shutdown": 2_000}
    processes = 2 if quick else 4
    fischer = System("fischer", {"processes": processes})
    first = None
    for title, system, command, invariant in [
        ("lease, in small units", System("lease", small_units), "solve", "one_leader"),
        ("lease, up to 3,600,000 ms", System("lease"), "solve", "one_leader"),
        ("lease, fixed in ms", System("lease", fixed), "check", "one_leader"),
        (f"Fischer, {processes} processes, up to 3,600,000", fischer, "solve", "exclusive"),
    ]:
        run = tools.trawl(system, command=command)
        first = first or run
        ratio = time_ratio(run, first)
        table.add(title, states(run), cost(run), ratio, *solver_use(run), region(run, invariant))
    return table


def library(tools: Tools, quick: bool) -> Table:
    table = Table(
        "The Kubernetes library",
        "Wide states: API objects, caches, watch queues and requests in flight. One run each, on 2 threads.",
        ["system", "symmetry", "states", "Trawl", "states a second", "bytes a state"],
    )
    small = [System("replica_scaling", {"changes": 0}), System("stateful_rollout", {"replicas": 1})]
    for system in small if quick else [SCALING, LARGER_SCALING, ROLLOUT]:
        for setting, flags in ("off", UNREDUCED), ("on", SYMMETRIC):
            run = replace(tools, runs=1).trawl(system, *flags)
            table.add(system, setting, states(run), cost(run), states_per_second(run), bytes_per_state(run))
    return table


def symmetry_cost(tools: Tools, quick: bool) -> Table:
    table = Table(
        "The cost of symmetry",
        "States a second on library models, with symmetry and without. Both searches stop at the same number "
        "of states, so that compiling the model weighs alike in both. One run each.",
        ["system", "states", "without", "with", "states a second, with / without"],
    )
    once = replace(tools, runs=1)
    for system in SCALING, LARGER_SCALING, ROLLOUT, LARGER_ROLLOUT:
        reduced = once.trawl(system, *SYMMETRIC, "--max-states", "1000" if quick else "2000000")
        full = once.trawl(system, *UNREDUCED, "--max-states", str(reduced.states or 1))
        table.add(system, states(reduced), cost(full), cost(reduced), time_ratio(full, reduced))
    return table


Section = Callable[[Tools, bool], Table]

USUAL: list[Section] = [
    zookeeper,
    peers,
    wide,
    latency,
    symmetry,
    progress,
    symbolic,
    library,
    symmetry_cost,
    checkpoints,
    ranks,
    manifests,
    growth,
    run_speed,
]
# These take minutes, and run only when they are named.
LONG: list[Section] = [spin_progress, scale, false_alarms]
SECTIONS = {section.__name__: section for section in USUAL + LONG}
