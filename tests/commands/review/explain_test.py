from commands.case import ENDLESS, CommandTest
from commands.designs import FAULTS, HOT_LOOP, RACE, SPIN
from commands.traces.case import STALE_CACHE
from support import ROOT, properties_of, report_of

# Two managers can both check before either creates. That hides what one crash does to a single manager.
TWO_BUGS = """\
fault crash = 1
var created: 0..3
var recorded: bool

component Manager[side: 0..1] {
  action sync when !recorded && created < 3 {
    yield
    created += 1
    either { recorded = true } or { inject crash }
  }
}

invariant single: created <= 1
"""

# A read that asks for an old answer, with no variable to hold it.
OLD_ANSWER = """\
import kubernetes { External }
component Cloud = External(value: bool, reads: Eventual, ids: 1)
var disk: Cloud.Id
var is_set: bool
var gave_up: bool
init { disk = Cloud.add(false) }
action set when !is_set {
  is_set = true
  Cloud.update_now(disk, true)
  yield
  gave_up = Cloud.read_now(disk) == false
}
invariant patient: !gave_up
"""


def races_of(explanation):
    return [(race["kind"], race["step"], race["rival_step"]) for race in explanation["races"]]


class ExplainCase(CommandTest):
    def explain(self, model, *flags, status=1):
        done = self.trawl("explain", self.write(model), *flags, "--format", "json", status=status)
        return report_of(done)["properties"][0]

    def races(self, model, *flags):
        explanation = self.explain(model, *flags)["explanations"][0]
        self.assertTrue(explanation["races_complete"])
        return races_of(explanation)


class Budgets(ExplainCase):
    def test_finds_every_minimal_budget(self):
        entry = self.explain(FAULTS)
        self.assertEqual(entry["causes"], [{"crash": 2}, {"crash": 1, "lost": 1}, {"lost": 3}])
        self.assertTrue(entry["causes_complete"])
        self.assertEqual([len(each["trace"]["steps"]) for each in entry["explanations"]], [2, 2, 3])

    def test_stays_within_the_budgets(self):
        self.assertEqual(self.explain(FAULTS, "-D", "lost=0")["causes"], [{"crash": 2}])
        self.assertNotIn("causes", self.explain(FAULTS, "-D", "lost=0", "-D", "crash=1", status=0))

    def test_the_shortest_trace_may_use_a_fault_that_is_not_needed(self):
        model = "fault jump = 1\nvar n: 0..5\n" \
                "action up when n < 5 { either { n += 1 } or { inject jump  n = 5 } }\n"
        self.assertEqual(self.explain(model + "invariant low: n < 5")["causes"], [{}])
        self.assertEqual(self.explain(model + "reachable high: n > 5")["causes"], [{}])

    def test_says_when_a_limit_leaves_doubt(self):
        model = "fault crash = 1\nvar down: bool\n" \
                "action die { inject crash  down = true }\ninvariant up: !down\n"
        entry = self.explain(model + ENDLESS, "--max-states", "2000")
        self.assertEqual((entry["causes"], entry["causes_complete"]), ([{"crash": 1}], False))

    def test_a_bug_that_needs_no_fault_does_not_wait_for_a_search_with_faults(self):
        model = "fault storm = 0\nvar broken: bool\nvar wild: bool\naction slip { broken = true }\n" \
                "optional action unleash { inject storm  wild = true }\ninvariant whole: !broken\n"
        path = self.write(model + ENDLESS.replace("when", "when wild &&"))
        self.assertIn("With --faults 1", self.trawl("explain", path, "--property", "whole", status=1).stdout)

    def test_which_steps_matter(self):
        def roles(model):
            return [step["role"] for step in self.explain(model)["explanations"][0]["trace"]["steps"]]

        self.assertEqual(roles(RACE), ["needed", "race", "needed", "needed"])
        self.assertEqual(roles(FAULTS), ["fault", "fault"])
        pauses = "var n: 0..3\naction up { n = 1  yield  n = 2  yield  n = 3 }\ninvariant low: n < 3"
        self.assertEqual(roles(pauses), ["needed"] * 3)

    def test_writes_the_trace_of_the_smallest_cause(self):
        model = "fault jump = 1\nvar n: 0..5\n" \
                "action up when n < 5 { either { n += 1 } or { inject jump  n = 5 } }\ninvariant low: n < 5"
        self.trawl("explain", self.write(model), "--trace", "t.json", "--trace", "t.html", status=1)
        replayed = report_of(self.trawl("replay", "t.json", "--format", "json", status=1))
        self.assertEqual([step["faults"] for step in replayed["trace"]["steps"]], [[]] * 5)
        self.trawl("explain", "model.trawl", "--trace", "t.unknown", status=2)


class Races(ExplainCase):
    def test_two_steps_of_the_trace(self):
        race, = self.explain(RACE)["explanations"][0]["races"]
        self.assertEqual((race["kind"], race["step"], race["rival_step"]), ("order", 2, 3))
        self.assertEqual([change["after"] for step in race["other_run"]["steps"]
                          for change in step["changes"]], ["1"])
        self.assertIn("The race is between steps 2 and 3.",
                      self.trawl("explain", "model.trawl", status=1).stdout)

    def test_a_stale_cache(self):
        self.assertEqual(self.races(STALE_CACHE), [("stale_read", 5, None)])

    def test_an_old_answer(self):
        self.assertEqual(self.races(OLD_ANSWER), [("stale_read", 2, None)])

    def test_a_stale_read_is_not_blamed_if_a_fresh_one_fails_too(self):
        model = STALE_CACHE.replace("in {0, volume.size}", "== 0 || volume.size < 2")
        self.assertEqual(self.races(model), [])

    def test_a_rival_that_the_trace_never_gets_to(self):
        model = "var ready: bool\nvar reaped: bool\naction boot { ready = true }\n" \
                "action reap when !ready { reaped = true }\ninvariant spared: !reaped"
        race, = self.explain(model)["explanations"][0]["races"]
        self.assertEqual((race["step"], race["rival_step"], race["rival_instance"]), (1, None, "boot"))

    def test_an_order_that_only_puts_the_failure_off_is_no_race(self):
        model = "var busy: 0..2\nvar done: bool\naction work when busy < 2 { busy += 1 }\n" \
                "action finish when busy != 1 { done = true }\ninvariant open: !done"
        self.assertEqual(self.races(model), [])

    def test_a_user_who_is_merely_kept_from_acting_loses_no_race(self):
        model = "var locked: bool\nvar gone: bool\naction lock { locked = true }\n" \
                "optional action remove when !locked { gone = true }\ninvariant there: !gone"
        self.assertEqual(self.races(model), [])

    def test_every_kind_of_property(self):
        lost = "var value: 0..2\nvar done: [0..1]bool\naction add(side: 0..1) when !done[side] {\n" \
               "  let seen = value\n  yield\n  value = seen + 1\n  done[side] = true\n}\n"
        timer = "var pause: timer\ninit { pause.start(9) }\n"
        for rest in ["final both: value == 2", "progress both: eventually value == 2",
                     "progress both: eventually always value == 2",
                     "step grows: old(done) == done || value > old(value)",
                     "action audit when done[0] && done[1] { assert value == 2 }",
                     timer + "progress both: done[0] && done[1] leadsto value == 2 within 3"]:
            with self.subTest(rest):
                explanation, = self.explain(lost + rest)["explanations"]
                race, = explanation["races"]
                # One actor's read, and the other's write.
                self.assertIn((race["step"], race["rival_step"]), [(1, 3), (1, 4), (2, 3), (2, 4)])
                self.assertNotEqual(explanation["trace"]["steps"][race["step"] - 1]["instance"],
                                    race["rival_instance"])

    def test_a_deadline_that_is_missed_in_any_order_has_no_race(self):
        self.assertEqual(self.races(HOT_LOOP + "var lit: bool\naction light { lit = true }"), [])

    def test_a_loop_that_a_rival_would_end(self):
        self.assertEqual([kind for kind, _, _ in self.races(SPIN)], ["order"])

    def test_real_bugs(self):
        for path, variant, name, kind in [
            ("incidents/two_pods", "reported", "no_surplus", "order"),
            ("incidents/volume_binding", "reported", "one_reservation", "order"),
            ("incidents/node_deleted", "reported", "Safety.no_live_node_deleted", "order"),
            ("incidents/stale_attach", "reported", "mountable", "stale_read"),
            ("incidents/hot_loop", "reported", "Loop.paced", None),
            ("operators/tutorial", "shipped", "no_leak", "stale_read"),
            ("races/claim_protection", "reported", "protected", "stale_read"),
        ]:
            with self.subTest(path):
                done = self.trawl("explain", ROOT / f"examples/{path}.trawl", "--variant", variant,
                                  "--property", name, "--faults", "0", "--format", "json", status=1)
                explanation, = properties_of(report_of(done))[name]["explanations"]
                self.assertEqual([race["kind"] for race in explanation["races"]], [kind] if kind else [])


class NextCauses(ExplainCase):
    def test_is_offered_and_found(self):
        self.assertIn("add --next", self.trawl("explain", self.write(TWO_BUGS), status=1).stdout)
        entry = self.explain(TWO_BUGS, "--next", "--trace", "next.json")
        self.assertEqual(entry["causes"], [{}])
        self.assertEqual([cause["budget"] for cause in entry["next_causes"]], [{"crash": 1}])
        self.assertTrue(entry["next_causes_complete"])
        replayed = report_of(self.trawl("replay", "next.json", "--format", "json", status=1))
        self.assertIn(["crash"], [step["faults"] for step in replayed["trace"]["steps"]])

    def test_the_same_race_among_other_actors_is_no_other_cause(self):
        for model in (RACE.replace("Worker[2]", "Worker[3]"), STALE_CACHE, OLD_ANSWER):
            entry = self.explain(model, "--next")
            self.assertEqual((entry["next_causes"], entry["next_causes_complete"]), ([], True))

    def test_two_slips_with_no_race(self):
        model = "var a: 0..1\nvar b: 0..2\naction one { a = 1 }\naction two when b < 2 { b += 1 }\n" \
                "invariant low: a == 0 && b < 2"
        other, = self.explain(model, "--next")["next_causes"]
        self.assertEqual([step["action"] for step in other["trace"]["steps"]], ["two", "two"])

    def test_a_loop_that_is_unfair_to_the_excluded_step_is_not_reported(self):
        model = "var turn: bool\nvar n: 0..1\naction spin when n == 0 { turn = !turn }\n" \
                "action stop when n == 0 { n = 1 }\nprogress never: eventually false"
        self.assertEqual(self.explain(model, "--next")["next_causes"], [])

    def test_says_when_there_may_be_more(self):
        model = "var broken: bool\naction slip { broken = true }\ninvariant whole: !broken\n"
        for text, flags in [(model + ENDLESS, ["--max-states", "500"]),
                            (model + 'action stray { bound "no room" }', []),
                            (model + "symbolic size: 1..9\naction odd when size == 7 { broken = true }", []),
                            ("var n: 0..1\naction up { n = 1 }\ninvariant high: n == 1", [])]:
            with self.subTest(text):
                self.assertFalse(self.explain(text, "--next", *flags)["next_causes_complete"])

    def test_the_crash_that_the_stale_read_of_the_tutorial_hides(self):
        done = self.trawl("explain", ROOT / "examples/operators/tutorial.trawl", "--variant", "shipped",
                          "--property", "no_leak", "--next", "--format", "json", status=1)
        causes = properties_of(report_of(done))["no_leak"]["next_causes"]
        self.assertIn({"Operator.crash": 1}, [cause["budget"] for cause in causes])
