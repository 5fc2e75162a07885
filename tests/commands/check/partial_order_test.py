"""`--por on`: each model here is one that a reduction without some rule would get wrong."""
from support import properties_of

from commands.case import LEASE, CommandTest

COUNTERS = """\
const size = 4
var n: [0..size - 1]0..3

action up(i: 0..size - 1) when n[i] < 3 { n[i] += 1 }
"""

# Always a set of its own, so that there is something to put the rest off for.
BYSTANDER = """\
var ticks: 0..2
action tick when ticks < 2 { ticks += 1 }
"""


def findings(report):
    """All that the reduction must leave alone."""
    return {"properties": {name: (entry["verdict"], entry.get("trace"))
                           for name, entry in properties_of(report).items()},
            "cuts": [cut["reason"] for cut in report["cuts"]],
            "warnings": [warning for warning in report["warnings"] if warning["kind"] != "por-off"]}


class PartialOrderTest(CommandTest):
    def reduced(self, model, *flags, status):
        """The report with the reduction, which must find what a search without it does."""
        full = self.report(model, "--keep-going", "--por", "off", *flags, status=status)
        report = self.report(model, "--keep-going", "--por", "on", *flags, status=status)
        self.assertEqual(findings(report), findings(full))
        return report, full

    def assert_saves(self, model, *flags, status):
        report, full = self.reduced(model, *flags, status=status)
        self.assertLess(report["states"], full["states"])
        return report

    def assert_off(self, model, reason, *, status):
        report, full = self.reduced(model, status=status)
        self.assertEqual(report["states"], full["states"])
        self.assertIn(reason, self.warning(report, "por-off"))

    def warning(self, report, kind):
        [message] = [warning["message"] for warning in report["warnings"] if warning["kind"] == kind]
        return message

    def test_it_is_off_by_default(self):
        report = self.report(COUNTERS, status=0)
        self.assertEqual((report["states"], report["warnings"]), (256, []))

    def test_independent_instances_run_in_one_order(self):
        self.assertEqual(self.assert_saves(COUNTERS, status=0)["states"], 13)

    def test_a_cycle_does_not_put_an_error_off_for_ever(self):
        self.assert_saves(BYSTANDER + """
            var lamp: bool
            var n: 0..2
            action blink { lamp = !lamp }
            action up { n += 1 }""", status=1)

    def test_both_orders_of_visible_steps_are_taken(self):
        self.assert_saves(BYSTANDER + """
            var a: bool
            var b: bool
            action set_a { a = true }
            action set_b { b = true }
            invariant a_first: b implies a
            reachable a_alone: a && !b""", status=1)

    def test_a_step_between_values_that_no_property_tells_apart_is_invisible(self):
        report = self.assert_saves("""
            enum Pc { Idle, Trying, Waiting, Critical }
            var lock: bool
            component Worker[w: 0..2] {
              var pc: Pc
              action start when pc == Idle { pc = Trying }
              action wait when pc == Trying { pc = Waiting }
              action enter when pc == Waiting && !lock { lock = true; pc = Critical }
            }
            invariant exclusive: count(w in 0..2: Worker[w].pc == Critical) <= 1""", status=0)
        self.assertEqual(report["states"], 10)

    def test_a_rival_that_is_not_enabled_yet_counts(self):
        self.assert_saves(BYSTANDER + """
            var closed: bool
            var stage: 0..2
            action close { closed = true }
            action prepare when stage < 2 { stage += 1 }
            action sneak when stage == 2 && !closed { assert false }""", status=1)

    def test_storing_what_is_there_is_still_a_write(self):
        self.assert_saves(BYSTANDER + """
            var x: bool
            var done: set[0..1]
            action keep when !(0 in done) { x = false; done.add(0) }
            action raise when !(1 in done) { x = true; done.add(1) }
            final raised: x""", status=1)

    def test_an_optional_step_does_not_hide_a_quiescent_state(self):
        self.reduced("""
            var poked: bool
            var n: 0..2
            optional action poke { poked = true }
            action up when n < 2 { n += 1 }
            final was_poked: poked""", status=1)

    def test_a_fault_budget_is_shared(self):
        self.assert_saves(BYSTANDER + """
            fault crash = 1
            var down: [0..1]bool
            action fail(i: 0..1) when !down[i] { inject crash; down[i] = true }
            reachable each_can_fail(i: 0..1): down[i]""", status=0)

    def test_cuts_and_warnings_are_kept(self):
        report = self.assert_saves(BYSTANDER + """
            var a: bool
            var b: bool
            action set_a { a = true }
            action set_b { b = true }
            action early when b && !a { bound "out of room" }
            action never when ticks > 2 { a = false }
            invariant vacuous: ticks > 2 implies a""", status=3)
        self.assertEqual(len(report["cuts"]), 1)
        self.assertIn("vacuous", self.warning(report, "premise-never-held"))

    def test_time_waits_for_urgent_instances_only_while_they_are_ready(self):
        self.assert_saves(BYSTANDER + """
            var deadline: timer
            var busy: bool
            var served: bool
            init { deadline.start(1) }
            action request when !busy && !served { busy = true }
            urgent action serve when busy { assert deadline.running; busy = false; served = true }
            """, status=1)

    def test_renumbering_ranks_is_a_write(self):
        self.assert_saves(BYSTANDER + """
            ordered Version[2]
            var early: ?Version
            var late: ?Version
            var spare: ?Version
            init { early = fresh(Version); late = fresh(Version) }
            action forget { early = none }
            action draw when spare == none { spare = fresh(Version) }
            reachable drawn: spare != none""", "--allow-cuts", status=0)

    def test_it_adds_to_symmetry_on_any_engine_and_threads(self):
        model = """
            symmetric Pod[5]
            var steps: [Pod]0..3
            var turn: 0..5
            action work(p: Pod) when steps[p] < 2 { steps[p] += 1 }
            action finish(p: Pod) when steps[p] == 2 { steps[p] = 3; turn += 1 }
            final all_finish: turn == 5"""
        states = self.assert_saves(model, "--engine", "interpreter", "--threads", "1", status=0)["states"]
        native = self.report(model, "--por", "on", "--engine", "native", "--threads", "4", status=0)
        self.assertEqual((native["states"], native["symmetry"]), (states, ["Pod"]))

    def test_the_trace_is_still_the_shortest(self):
        model = COUNTERS + "invariant last_is_low: n[size - 1] < 2"
        report = self.report(model, "--por", "on", status=1)
        self.assertEqual(len(properties_of(report)["last_is_low"]["trace"]["steps"]), 2)
        self.assertEqual(report["warnings"], [])

    def test_a_trace_that_may_not_be_the_shortest_says_so(self):
        model = COUNTERS + "final someone_is_low: any(i in 0..size - 1: n[i] < 3)"
        report = self.report(model, "--por", "on", "-D", "size=20", "--max-states", "1000", status=1)
        self.assertEqual(report["states"], 61)
        self.assertIn("someone_is_low", self.warning(report, "trace-not-shortest"))

    def test_it_is_off_for_progress(self):
        model = COUNTERS + "progress full: eventually n[0] == 3"
        self.assert_off(model, "full is a progress property", status=0)

    def test_it_is_off_under_constraints(self):
        self.assert_off(LEASE, "constraints", status=1)

    def test_it_is_off_for_a_step_property_that_forbids_standing_still(self):
        model = COUNTERS + "step nothing_after_it: old(n[3]) < 3"
        self.assert_off(model, "a step that changes nothing", status=1)

    def test_it_is_off_when_a_premise_may_hold_only_in_an_order_left_out(self):
        model = COUNTERS + "step idle: old(n[3]) == 1 && n[3] == 1 implies n[3] > 0"
        self.assert_off(model, "premise", status=0)

    def test_it_is_off_for_too_many_instances(self):
        self.assert_off("var x: bool\naction set(i: 0..9999) { x = true }", "too large", status=0)
