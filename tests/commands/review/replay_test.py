import json
import shutil

from commands.case import COUNTER, CommandTest
from commands.designs import BOOT, DEADLINE, HOSTILE, HOT_LOOP, RACE, SPIN, hostile_model
from support import ROOT, properties_of, report_of

PICK = """\
enum Colour { Red, Green, Blue }
var painted: ?Colour
var shown: bool

action paint when painted == none {
  choose colour in Colour
  painted = colour
}
action show(colour: Colour) when painted == colour { shown = true }

invariant never_green: !(shown && painted == Green)
"""


def changed(model, *pairs):
    for old, new in pairs:
        assert old in model, old
        model = model.replace(old, new)
    return model


class ReplayCase(CommandTest):
    def save(self, model, *flags):
        """Returns the trace as `check` reports it."""
        report = self.report(model, *flags, "--trace", "t.json", status=1)
        return next(entry["trace"] for entry in report["properties"] if "trace" in entry)

    def replay(self, *flags, status, model=None):
        other = [self.write(model, "other.trawl")] if model else []
        return report_of(self.trawl("replay", "t.json", *other, *flags, "--format", "json", status=status))

    def assert_fate(self, report, outcome, step):
        self.assertEqual((report["outcome"], report["step"]), (outcome, step), report)


class SameModel(ReplayCase):
    def test_every_kind_of_trace_comes_back_as_it_was(self):
        models = [RACE, BOOT, SPIN, HOT_LOOP, DEADLINE, PICK,
                  "var n: 0..1\naction up { n += 1 }",
                  "var n: 0..1\ninit { n = 2 - n }",
                  "var n: 0..1\naction up { n = 1 }\ninvariant odd: 1 / (1 - n) == 1",
                  "var n: 0..1\naction up { n = 1 }\nstep still: n == old(n)",
                  "var n: 0..1\naction up { n = 1 }\nfinal low: n == 0",
                  "var n: 0..1\naction up { n = 1 }\nprogress low: eventually always n == 0",
                  "var n: 0..2\naction go { fair choose m in 0..2 where m != n  n = m }\n"
                  "progress low: eventually always n == 0"]
        for model in models:
            with self.subTest(model):
                trace = self.save(model)
                report = self.replay(status=1)
                self.assert_fate(report, "still fails", len(trace["steps"]))
                self.assertEqual(report["trace"], trace)
                self.assertNotIn("differs_at", report)

    def test_the_file_is_enough(self):
        self.write("const start = 1", "parts/base.trawl")
        self.save('import "parts/base.trawl" { start }\n' + changed(COUNTER, ("0..9", "0..9 = start")),
                  "-D", "limit=4")
        (self.folder / "model.trawl").unlink()
        shutil.rmtree(self.folder / "parts")
        self.assert_fate(self.replay(status=1), "still fails", 2)

    def test_converts_a_trace(self):
        self.check(RACE, "--trace", "t.json", "--trace", "direct.txt", status=1)
        self.trawl("replay", "t.json", "--trace", "again.json", "--trace", "again.txt", status=1)
        for first, second in [("t.json", "again.json"), ("direct.txt", "again.txt")]:
            self.assertEqual((self.folder / first).read_text(), (self.folder / second).read_text())
        self.trawl("replay", "t.json", "--variant", "fixed", "--trace", "blocked.html", status=0)
        page = (self.folder / "blocked.html").read_text()
        self.assertIn("it needs holder == none", page)
        self.assertNotIn("single is violated", page)

    def test_never_overwrites_its_input(self):
        self.save(RACE)
        self.trawl("replay", "t.json", "--trace", "t.json", status=2)
        self.replay(status=1)

    def test_words_survive(self):
        self.save(hostile_model())
        self.assertEqual(self.replay(status=1)["trace"]["steps"][0]["notes"], [HOSTILE])
        self.assertNotIn("\x07", self.trawl("replay", "t.json", status=1).stdout)

    def test_reads_format_1(self):
        fixture = ROOT / "tests/commands/review/fixtures/format_1.json"
        self.assertEqual(json.loads(fixture.read_text())["version"], 1)
        shutil.copy(fixture, self.folder / "t.json")
        self.assertEqual(self.replay(status=1)["outcome"], "still fails")
        self.assertEqual(self.replay("--variant", "fixed", status=0)["outcome"], "blocked")

    def test_follows_a_trace_of_an_earlier_library(self):
        for name in ["kubelet_now_lags", "standby_now_lists"]:
            with self.subTest(name):
                shutil.copy(ROOT / f"tests/commands/review/fixtures/{name}.json", self.folder / "t.json")
                self.assertEqual(self.replay(status=1)["outcome"], "still fails")
                fixed = self.replay("--variant", "fixed", status=0)
                self.assertIn(fixed["outcome"], ["blocked", "holds along it"])

    def test_never_passes_a_trace_that_an_earlier_library_alone_could_take(self):
        saved = json.loads((ROOT / "tests/commands/review/fixtures/kubelet_now_lags.json").read_text())
        saved["steps"] = [step for step in saved["steps"] if step["action"] != "scale_down"]
        saved["loop_start"] = len(saved["steps"])
        (self.folder / "t.json").write_text(json.dumps(saved))
        self.assertIn("found anew", self.replay(status=1)["notices"][0])
        self.assertEqual(self.replay("--variant", "fixed", status=3)["outcome"], "unknown")


class Fixes(ReplayCase):
    def test_names_the_step_and_the_condition(self):
        self.save(RACE, "--variant", "reported")
        report = self.replay("--variant", "fixed", status=0)
        self.assert_fate(report, "blocked", 2)
        self.assertEqual((report["reason"], report["line"]), ("it needs holder == none", 10))
        self.assertIn("blocked at step 2",
                      self.trawl("replay", "t.json", "-D", "locks=true", status=0).stdout)

    def test_a_new_variant_wins_over_saved_settings(self):
        self.save(RACE, "-D", "locks=false")
        self.assert_fate(self.replay("--variant", "fixed", status=0), "blocked", 2)

    def test_a_setting_that_is_gone_is_dropped(self):
        self.save(COUNTER, "-D", "limit=3")
        report = self.replay(model=changed(COUNTER, ("const limit = 2", ""), ("n < limit", "n < 4")),
                             status=1)
        self.assertIn("limit=3", report["notices"][0])

    def test_a_forbidden_outcome_blocks(self):
        self.save(PICK)
        report = self.replay(model=changed(PICK, ("in Colour\n", "in Colour where colour != Green\n")),
                             status=0)
        self.assert_fate(report, "blocked", 1)

    def test_a_new_wait_blocks(self):
        self.save(PICK)
        report = self.replay(model=changed(PICK, ("{ shown = true", "{ await colour != Green  shown = true")),
                             status=0)
        self.assert_fate(report, "blocked", 2)
        self.assertIn("colour != Green", report["reason"])

    def test_says_why_a_component_cannot_start(self):
        self.save(RACE)
        start = "  on start { require holder == none  holder = w }\n  action sync"
        report = self.replay(model=changed(RACE, ("  action sync", start)), status=0)
        self.assert_fate(report, "blocked", 2)
        self.assertEqual(report["reason"], "it cannot start up: it needs holder == none")

    def test_holds_along_it(self):
        self.save(PICK)
        report = self.replay(model=changed(PICK, ("shown = true", "shown = colour != Green")), status=0)
        self.assert_fate(report, "holds along it", None)
        self.assertEqual((report["differs_at"], report["reason"]), (2, "step 2 no longer makes shown true"))

    def test_a_loop_becomes_unfair(self):
        self.save(SPIN)
        report = self.replay("-D", "gives_up=true", status=0)
        self.assertEqual(report["outcome"], "holds along it")
        self.assertIn("finish must run", report["reason"])

    def test_a_loop_runs_out(self):
        self.save(SPIN)
        model = changed(SPIN, ("when !done { turn", "when spins < 5 { spins += 1  turn")) + "var spins: 0..5"
        self.assert_fate(self.replay(model=model, status=0), "blocked", 2)

    def test_a_stuck_run_goes_on(self):
        stuck = "var n: 0..2\naction up when n == 0 { n = 1 }\nfinal done: n == 2\n"
        self.save(stuck)
        report = self.replay(model=stuck + "action retry when n == 1 { n = 2 }", status=0)
        self.assertIn("retry must run", report["reason"])

    def test_a_model_error_is_mended(self):
        self.save("var n: 0..1\naction up { n += 1 }")
        self.assert_fate(self.replay(model="var n: 0..1\naction up when n < 1 { n += 1 }", status=0),
                         "blocked", 2)

    def test_symbolic_values_are_ruled_out(self):
        self.save(BOOT)
        for variant in ("longer", "fixed"):
            self.assert_fate(self.replay("--variant", variant, status=0), "blocked", 0)
        self.replay("-D", "boot=5", status=0)

    def test_timed_properties(self):
        self.save(HOT_LOOP)
        self.replay("-D", "pause=15", status=0)
        self.replay("-D", "pause=14", status=1)
        self.save(DEADLINE)
        self.replay("-D", "work=30", status=0)
        self.replay("-D", "work=31", status=1)

    def test_a_cut_decides_nothing(self):
        self.save(PICK)
        model = changed(PICK, ("shown = true", 'bound "no room"'))
        self.assertEqual(self.replay(model=model, status=3)["outcome"], "unknown")


class ChangesThatFixNothing(ReplayCase):
    def assert_still_fails(self, model, *edits):
        self.save(model)
        for edit in edits:
            with self.subTest(edit):
                self.assertEqual(self.replay(model=changed(model, *edit), status=1)["outcome"], "still fails")

    def test_other_choices_members_and_actions(self):
        self.assert_still_fails(
            PICK,
            [("Red, Green, Blue", "Black, Blue, Red, Green")],
            [("  choose colour", "  either { note \"a\" } or { note \"b\" }\n  choose colour")],
            [("Green", "Lime")],
            [("action show", "action reveal")],
            [("action paint", "action other { require false }\naction paint")],
            [("show(colour: Colour)", "show(twice: bool, colour: Colour)")],
            [("shown", "is_visible")],
            [("  painted = colour", "  yield\n  yield\n  painted = colour")],
            [("  painted = colour", "  sleep 90\n  painted = colour")],
            [("var painted", "var side: 0..3\ninit { choose s in 0..3  side = s }\nvar painted"),
             ("shown = true", "shown = side == 3")])

    def test_a_new_action_must_run_first(self):
        self.assert_still_fails(PICK, [("when painted == none", "when ready && painted == none"),
                                       ("var shown",
                                        "var ready: bool\naction warm { ready = true }\nvar shown")])
        stuck = "var n: 0..2\naction up when n == 0 { n = 1 }\nfinal done: n == 2\n"
        log = [("var n", "var logged: bool\naction log { logged = true }\nvar n")]
        self.assert_still_fails(stuck, log)
        self.assert_still_fails(SPIN + "var n: bool", log)

    def test_another_outcome_fails_instead(self):
        model = "var n: 0..3\naction set { choose m in 0..3  n = m }\ninvariant low: n < 2"
        self.assert_still_fails(model, [("n = m", "require m != 2  n = m")])

    def test_fewer_pauses(self):
        model = "var n: 0..2\naction up { n = 1  yield  note \"idles\"  yield  n = 2 }\ninvariant low: n < 2"
        self.assert_still_fails(model, [("yield", "")])

    def test_fails_sooner(self):
        self.save(COUNTER, "-D", "limit=3")
        self.assert_fate(self.replay(model=changed(COUNTER, ("n < 3", "n < 1")), status=1), "still fails", 1)

    def test_a_loop_takes_more_turns(self):
        self.assert_still_fails(SPIN, [("turn = !turn", "turn = !turn  laps = (laps + 1) % 7"),
                                       ("var done", "var laps: 0..6\nvar done")])

    def test_other_durations(self):
        model = "var t: timer\nvar late: bool\ninit { t.start(30) }\n" \
                "urgent action fire when t.expired { late = true }\ninvariant early: !late"
        self.assert_still_fails(model, [("30", "3")], [("30", "3000000")])

    def test_a_new_symbolic_value(self):
        self.assert_still_fails(PICK, [("shown = true", "require size == 7  shown = true"),
                                       ("var shown", "symbolic size: 1..9\nvar shown")])


class BadFiles(ReplayCase):
    def refusal(self, text):
        return self.trawl("replay", self.write(text, "bad.json"), status=2).stderr

    def saved(self, model=RACE):
        self.save(model)
        return json.loads((self.folder / "t.json").read_text())

    def test_not_a_trace(self):
        self.assertIn("cannot read", self.trawl("replay", "missing.json", status=2).stderr)
        for text in ["", "[]", "{}", RACE, b"\x00\xff", "[" * 100000, '{"format": 1e999}']:
            self.assertIn("error:", self.refusal(text))

    def test_cut_short(self):
        self.assertRegex(self.refusal(json.dumps(self.saved(), indent=1)[:200]),
                         r"^bad.json:\d+:\d+: error: .*ends")

    def test_newer(self):
        self.assertIn("version 2", self.refusal(json.dumps({**self.saved(), "version": 2})))

    def test_members_of_later_releases_are_ignored(self):
        self.write("\ufeff" + json.dumps({**self.saved(), "later": [1]}), "t.json")
        self.replay(status=1)

    def test_each_member_is_checked(self):
        saved = self.saved()
        for name in saved:
            with self.subTest(name):
                self.refusal(json.dumps({**saved, name: 1.5}))
                if name not in ("users", "library"):  # The first release's traces lack them.
                    self.refusal(json.dumps({key: value for key, value in saved.items() if key != name}))
        for name in saved["steps"][0]:
            self.assertIn(f"steps[0].{name}", self.refusal(json.dumps(
                {**saved, "steps": [{**saved["steps"][0], name: None}]})))
        for wrong in [{"loop_start": 99}, {"loop_start": -1}, {"steps": [{"action": "time", "units": -1}]}]:
            self.assertIn("damaged", self.refusal(json.dumps({**saved, **wrong})))

    def test_choices_are_only_hints(self):
        saved = self.saved(PICK)
        saved["steps"][0]["choices"] = [2 ** 62, -1]
        self.write(json.dumps(saved), "t.json")
        self.replay(status=1)

    def test_the_property_is_gone(self):
        self.save(RACE)
        done = self.trawl("replay", "t.json", self.write(COUNTER), status=2)
        self.assertIn("no property 'single'", done.stderr)


class Incidents(ReplayCase):
    def test_each_fails_as_reported_and_not_when_fixed(self):
        models = sorted((ROOT / "examples/incidents").glob("*.trawl"))
        self.assertTrue(models)
        for model in models:
            with self.subTest(model.name):
                done = self.trawl("check", model, "--variant", "reported", "--trace", "t.json", "--format",
                                  "json",
                                  status=1)
                report = self.replay(model, status=1)
                found = properties_of(report_of(done))[report["property"]]["trace"]
                self.assertEqual(report["trace"]["steps"], found["steps"])
                report = self.replay(model, "--variant", "fixed", status=0)
                self.assertIn(report["outcome"], ["blocked", "holds along it"])
