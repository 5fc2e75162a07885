"""The library against the replies that a real API server gave to recorded requests. It needs no cluster."""
import unittest

from conformance.requests.comparing import (RECORDED_WORKLOADS, disagreements, first_disagreement,
                                            library_text, load)
from conformance.requests.kinds import KINDS
from conformance.requests.workloads import WORKLOADS

# What the library might get wrong: the kind whose requests must show it, and the change to its text.
PLANTED = {
    "a lock is ignored": ("widgets", "target.version != none && target.version != latest.version", "false"),
    "a patch sends the whole spec": ("widgets", "merge(object.spec, from.spec, to.spec)", "to.spec"),
    "a patch sends the whole status": (
        "widgets", "merge(object.status, change.from, change.to)", "change.to"),
    "a patch always sends the finalizers": ("widgets", "if from.finalizers != to.finalizers {", "if true {"),
    "a patch spares the collector's finalizer": ("nodes", "object.propagation = change.propagation", ""),
    "an update writes the status": (
        "widgets", "with_content(try latest_if_unchanged(object), content_of(object))", "object"),
    "deletion leaves the generation": ("widgets", " || before.deleting != object.deleting", ""),
    "a label raises the generation": (
        "widgets", "before.spec != object.spec ||",
        "before.spec != object.spec || before.metadata != object.metadata ||"),
    "a second delete waits on": (
        "widgets", "if propagation != none {", "if propagation != none && propagation != Background {"),
    "an apply never conflicts": (
        "applied", "!intent.force && Ownership.conflicts", "false && Ownership.conflicts"),
    "an apply removes nothing": ("applied", "union(without(live, abandoned), sent)", "union(live, sent)"),
    "a patch merges owners": ("owned", "      object.other_owners = to.other_owners\n", ""),
    "a Job's pods are collected": ("jobs", "object.propagation = default_propagation", ""),
    "a Node never conflicts": (
        "nodes", " || latest.version != object.version { return refuse", " { return refuse"),
    "a pod never conflicts": (
        "pods", " || latest.version != object.version { return refuse", " { return refuse"),
    "a pod changes its node": ("pods", "before.spec.node == after.spec.node && ", ""),
    "one lost owner is enough": ("collected", " && !has_owner(dependent, {Stays, Orphans})", ""),
    "a claim template can change": ("statefulsets", "claims_of(before) == claims_of(after)", "true"),
    "claims outlive their owner": ("parallel-statefulsets", "content.owner = reference(object)", ""),
    "old pods count as updated": (
        "deployments", "updated_replicas: Rollouts.status_of(name, wish.revision).replicas",
        "updated_replicas: Rollouts.status_of(name, 0).replicas"),
    "a suspended Job runs on": ("running-jobs", "object.spec.suspend ? 0 : asked", "asked"),
}


class RecordedRequests(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.recorded = {**load(), **load(RECORDED_WORKLOADS)}

    def test_the_library_agrees_on_every_kind(self):
        self.assertEqual(self.recorded.keys(), KINDS.keys() | WORKLOADS.keys())
        self.assertEqual(disagreements(self.recorded), [])

    def test_a_library_that_is_wrong_disagrees(self):
        library = library_text()
        for bug, (kind, right, wrong) in PLANTED.items():
            with self.subTest(bug):
                self.assertEqual(library.count(right), 1, "the library has changed; plant this bug anew")
                planted = library.replace(right, wrong)
                self.assertIsNotNone(first_disagreement(kind, self.recorded[kind], planted))
