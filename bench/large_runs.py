"""Measures checkpoints, and searches on several MPI ranks of this machine."""

from __future__ import annotations

import json
import os
import shutil
import sys

from measure import BenchError, measure
from tables import ABSENT, Table, bytes_per_state, cost, states, time_ratio
from tools import HOLDS, INCOMPLETE, ROOT, THREADS, Run, System, Tools, announce, failure

ROLLOUT = System("stateful_rollout", {"Set.crash": 1, "Kubelets.pod_failure": 1})
UNREDUCED = ("--symmetry", "off", "--por", "off")
# Shared memory and loopback only, and more ranks than cores if need be.
ON_THIS_MACHINE = {
    "plm": "isolated",
    "pml": "ob1",
    "btl": "self,vader",
    "btl_vader_single_copy_mechanism": "none",
    "oob_tcp_if_include": "lo",
    "mpi_yield_when_idle": "1",
    "rmaps_base_oversubscribe": "1",
    "hwloc_base_binding_policy": "none",
}


def systems(quick: bool) -> list[System]:
    """One whose states fit a word, and a wide one."""
    return [
        System("two_phase", {"N": 5 if quick else 9}),
        System("replica_scaling", {"changes": 0} if quick else {"Web.crash": 1}),
    ]


def check(
    tools: Tools, system: System, *flags: str, threads: int = THREADS, on_ranks: int = 1, status: int = HOLDS
) -> Run:
    announce("Trawl", system)
    line = [*mpirun(on_ranks), *tools.command_line(system, *UNREDUCED, *flags, threads=threads)]
    measured = measure(line, ROOT, tools.time_cap)
    if measured.capped:
        return Run(measured)
    if measured.status != status:
        raise failure(line, measured)
    report = json.loads(measured.output)
    return Run(measured, report["states"], report)


def require_same_count(system: System, run: Run, wanted: Run) -> None:
    if run.states and wanted.states and run.states != wanted.states:
        raise BenchError(f"{system} has {wanted.states} states, but a run counted {run.states}")


def checkpoints(tools: Tools, quick: bool) -> Table:
    table = Table(
        "Checkpoints",
        "One run each, with reductions off. The search is stopped at 90% of its states, saved, and resumed.",
        ["system", "states", "whole search", "with `--checkpoint`", "to 90%, and saving", "file",
         "file / memory", "resuming"],
    )
    path = tools.folder / "run.checkpoint"
    saving = ("--checkpoint", str(path))
    for system in systems(quick):
        whole = check(tools, system)
        if not whole.states:
            table.add(system, ABSENT, cost(whole), *[ABSENT] * 5)
            continue
        ready = check(tools, system, *saving)
        most_states = str(whole.states * 9 // 10)
        stopped = check(tools, system, *saving, "--max-states", most_states, status=INCOMPLETE)
        resumed = check(tools, system, *saving, "--resume")
        require_same_count(system, resumed, whole)
        size = path.stat().st_size
        sizes = f"{size / 1e6:,.0f} MB", f"{size / stopped.measured.peak_bytes:.2f}"
        table.add(system, states(whole), cost(whole), cost(ready), cost(stopped), *sizes, cost(resumed))
        path.unlink()
    return table


def mpirun(count: int) -> tuple[str, ...]:
    if count == 1:
        return ()
    settings = [f"OMPI_MCA_{name}={value}" for name, value in ON_THIS_MACHINE.items()]
    as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
    return ("env", "HWLOC_COMPONENTS=-gl", *settings, "mpirun", *as_root, "-n", str(count))


def ranks(tools: Tools, quick: bool) -> Table:
    table = Table(
        "MPI ranks",
        "One run each, with reductions off and one thread a rank, all on this machine. Memory is the largest "
        "rank's.",
        ["system", "ranks", "states", "Trawl", "speed-up", "bytes a state, on one rank"],
    )
    if not shutil.which("mpirun") or not (tools.program.resolve().parent / "libtrawl_mpi.so").exists():
        print("skipping the ranks: Open MPI or Trawl's plug-in is missing", file=sys.stderr)
        return table
    # Each rank compiles the model for itself, which a short search does not repay.
    longer = [] if quick else [ROLLOUT]
    for system in systems(quick) + longer:
        alone = check(tools, system, threads=1)
        table.add(system, 1, states(alone), cost(alone), ABSENT, bytes_per_state(alone))
        for count in [2] if quick or system in longer else [2, 4]:
            run = check(tools, system, threads=1, on_ranks=count)
            require_same_count(system, run, alone)
            table.add(system, count, states(run), cost(run), time_ratio(alone, run), bytes_per_state(run))
    return table
