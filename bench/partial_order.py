"""Measures what partial-order reduction saves, and what it costs."""

from __future__ import annotations

from measure import BenchError
from tables import ABSENT, Table, cost, states, time_ratio
from tools import Run, System, Tools

# Each with a variant, durations short enough to tick, and the safety properties, which hold there.
INCIDENTS: list[tuple[str, str, dict[str, int], list[str]]] = [
    ("two_pods", "fixed_with_crash", {}, ["no_surplus", "no_over_deletion", "test_passes"]),
    ("hot_loop", "fixed", {}, ["spares_successor"]),
    (
        "node_deleted",
        "fixed",
        {"pod_unready": 3, "node_unready": 2, "grace": 4},
        ["Safety.no_live_node_deleted"],
    ),
    ("stale_attach", "fixed", {"attach_time": 3, "staleness": 3, "poll_delay": 2}, ["truthful"]),
    ("volume_binding", "fixed", {}, ["one_reservation", "right_node"]),
]


def saving(reduced: Run, full: Run) -> str:
    if reduced.states is None or full.states is None:
        return ABSENT
    return f"{1 - reduced.states / full.states:.1%}"


def add_row(table: Table, tools: Tools, title: object, system: System, flags: list[str]) -> None:
    full = tools.trawl(system, *flags, "--por", "off")
    reduced = tools.trawl(system, *flags, "--por", "on")
    for warning in reduced.report.get("warnings", []):
        if warning["kind"] == "por-off":
            raise BenchError(f"{title}: {warning['message']}")
    ratio = time_ratio(reduced, full)
    table.add(title, states(full), states(reduced), saving(reduced, full), cost(full), cost(reduced), ratio)


def only(properties: list[str]) -> list[str]:
    return [word for name in properties for word in ("--property", name)]


def partial_order(tools: Tools, quick: bool) -> Table:
    table = Table(
        "Partial-order reduction",
        "Safety properties only, with symmetry and 2 threads. The incidents are in a fixed variant.",
        ["system", "states", "with `--por on`", "saved", "without", "with", "time with / without"],
    )
    for name, variant, durations, properties in INCIDENTS:
        system = System(f"../../examples/incidents/{name}", durations)
        add_row(table, tools, f"`{name}` {variant}", system, ["--variant", variant, *only(properties)])
    systems: list[tuple[System, list[str]]] = [
        (System("two_phase", {"N": 5 if quick else 20}), []),
        (System("filter_lock", {"N": 3 if quick else 4}), ["exclusive"]),
        (System("replicas", {"P": 2 if quick else 3}), []),
        (System("versions", {"names": 1 if quick else 2}), []),
        (System("replica_scaling", {"changes": 0} if quick else {"Web.crash": 1}), []),
        (System("stateful_rollout", {"replicas": 1} if quick else {"Set.crash": 1}), []),
        (System("tenants", {"tenants": 3 if quick else 7}), []),
    ]
    for system, properties in systems:
        add_row(table, tools, system, system, only(properties))
    return table
