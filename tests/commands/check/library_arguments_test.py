"""A wrong argument to the library gets one error, in the user's own text."""
import re

from commands.case import CommandTest

MODEL = """\
import kubernetes { Cluster, Controller, Empty, ReplicaSet, Resource, Result, Scheduler }
component Apps = Resource()
component Plain { var on: bool }
fn reconcile(client: Operator.Client, name: Apps.Name) -> Result { client.get(name); return Done }
fn no_client(name: Apps.Name) -> Result { return Done }
fn no_result(client: Operator.Client, name: Apps.Name) {}
fn takes_object(client: Operator.Client, app: Apps.Object) -> Result { return Done }
invariant anything: true
"""
OPERATOR = "component Operator = Controller(watches: Apps, reconcile: reconcile)\n"


class LibraryArgumentsTest(CommandTest):
    def require_one_error(self, marked, wanted):
        """The `|` in `marked` is where the error must be."""
        before = (MODEL + marked).split("|")[0].split("\n")
        with self.subTest(marked):
            done = self.trawl("check", self.write(MODEL + marked.replace("|", "")), status=2)
            errors = re.findall(r"^(.*): error: ", done.stderr, re.MULTILINE)
            self.assertEqual(errors, [f"model.trawl:{len(before)}:{len(before[-1]) + 1}"], done.stderr)
            self.assertIn(wanted, done.stderr)

    def test_a_wrong_argument_of_a_controller(self):
        for arguments, wanted in {
            "watches: |Plain, reconcile: reconcile": "an instance of Resource has it",
            "watches: |Resource, reconcile: reconcile": "expected a component for 'watches', found a module",
            "watches: Apps, reconcile: reconcile, owns: |Plain": "for 'owns'",
            "watches: Apps, reconcile: |Apps": "expected a function for 'reconcile'",
            "watches: Apps, reconcile: |no_client": "expected fn(client: Operator.Client, name: ",
            "watches: Apps, reconcile: |no_result": "-> Result",
            "watches: Apps, reconcile: |takes_object": "app: Apps.Object) -> Result",
            "watches: Apps, reconcile: reconcile, replicas: |true": "expected int, found bool",
            "watches: Apps, reconcile: reconcile, workers: |0": "'workers'",
        }.items():
            self.require_one_error(f"component Operator = Controller({arguments})", wanted)

    def test_a_wrong_argument_of_other_modules(self):
        for instance, wanted in {
            "Resource(finalizers: |Empty)": "expected bool, a range, an enum or a symmetric type",
            "Resource(owner: |Plain)": "for 'owner'",
            "ReplicaSet(cluster: |Apps)": "an instance of Cluster",
            "Controller(watches: Apps, reconcile: |reconcile)": "expected fn(client: Wrong.Client, ",
            "Scheduler(cluster: |Plain)": "for 'cluster'",
        }.items():
            self.require_one_error(f"{OPERATOR}component Wrong = {instance}", wanted)
