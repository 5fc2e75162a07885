"""`--faults N`, and which faults a result says that it covers."""
from commands.case import COUNTER, CommandTest
from support import properties_of, report_of

# `lost` exists only with a budget, as the library's faults do.
SHAKY = """\
fault crash = 0
fault lost = 0
fault unused = 0
var crashes: 0..3
var losses: 0..3

optional action fall { inject crash; crashes += 1 }
static if lost > 0 {
  optional action lose { inject lost; losses += 1 }
}

invariant not_both: crashes == 0 || losses == 0
invariant few_crashes: crashes < 3

variant calm {}
variant one { faults 1 }
variant crashing { crash = 1; lost = 0 }
variant two extends crashing { faults 2; expect not_both violated by {crash, lost} }
variant no_losses { lost = 0; faults 2 }
"""

IDLE = """\
fault used = 1
fault early = 1
fault unreached = 1
fault dropped = 1
fault cut = 1
allow cut "room"
var n: 0..2
init { either { inject early } or {} }
action up when n == 0 { inject used; yield; n = 1 }
action never when n == 2 { inject unreached }
action drop { either { inject dropped; require n == 2 } or {} }
action overflow { either { inject cut; bound "room" } or {} }
invariant low: n < 2
"""
WITH_TIME = IDLE + "symbolic d: 1..50\nvar t: timer\naction wait when t.stopped { t.start(d) }\n"


class TotalTest(CommandTest):
    def test_the_kinds_share_one_budget(self):
        for total, states in (0, 1), (1, 3), (2, 6):
            report = self.report(SHAKY, "--faults", str(total), "--keep-going", status=int(total == 2))
            self.assertEqual(report["states"], states)
            self.assertEqual(report["bounds"]["faults_in_all"], total)
            self.assertEqual(report["bounds"]["faults"], dict.fromkeys(["crash", "lost", "unused"], total))

    def test_it_replaces_older_budgets_and_newer_ones_limit_their_kind(self):
        for flags, total, crash, lost in [
            ("--variant crashing", None, 1, 0),
            ("--variant crashing --faults 2", 2, 2, 2),
            ("--variant two", 2, 2, 2),
            ("--variant two --faults 1", 1, 1, 1),
            ("--variant no_losses", 2, 2, 0),
            ("--variant two -D crash=1", 2, 1, 2),
            ("-D lost=0 -D crash=3 --faults 2", 2, 2, 0),
        ]:
            with self.subTest(flags):
                bounds = self.report(SHAKY, *flags.split(), status=int(total == 2 and lost > 0))["bounds"]
                self.assertEqual(bounds["faults_in_all"], total)
                self.assertEqual((bounds["faults"]["crash"], bounds["faults"]["lost"]), (crash, lost))
        limited = self.report(SHAKY, "--faults", "2", "-D", "crash=1", "--keep-going", status=1)
        self.assertEqual(limited["states"], 5)
        self.trawl("test", "model.trawl", status=0)

    def test_the_text_says_what_was_tried(self):
        printed = self.check(SHAKY, *"--faults 2 -D crash=1 --property few_crashes".split(), status=0).stdout
        self.assertIn("Faults: any 2 of crash (at most 1), lost, no others.\nholds (", printed)

    def test_a_model_without_faults_says_so(self):
        printed = self.check(COUNTER, "--faults", "1", status=0).stdout
        self.assertIn("warning: no run injects a fault of any kind", printed)
        self.assertIn("holds with no faults (", printed)

    def test_a_constant_may_still_be_called_faults(self):
        model = "const faults = 0\ninvariant some: faults == 2\nvariant v { faults = 2; faults 1 }"
        self.check(model, "--variant", "v", "--faults", "3", status=0)

    def test_bad_totals_are_refused(self):
        for total in "-1", "many", "1.5", "", "99999999":
            self.assertIn("--faults", self.check(SHAKY, f"--faults={total}", status=2).stderr)
        for text in "faults 1; faults 2", "faults crash", "faults 99999999":
            self.assertIn("model.trawl:20:", self.check(SHAKY + f"variant bad {{ {text} }}", status=2).stderr)

    def test_a_saved_trace_keeps_it_until_something_newer_is_given(self):
        self.check(SHAKY, "--faults", "2", "--trace", "trace.json", status=1)
        self.trawl("replay", "trace.json", status=1)
        self.trawl("replay", "trace.json", "model.trawl", "--variant", "calm", status=1)
        for newer in ["--faults", "1"], ["--variant", "one"]:
            self.assertIn("blocked at step 2", self.trawl("replay", "trace.json", *newer, status=0).stdout)

    def test_a_checkpoint_keeps_it(self):
        saving = ("--checkpoint", "saved", "--property", "few_crashes")
        self.check(SHAKY, *saving, "--faults", "2", "--max-states", "2", status=3)
        self.assertIn("--faults 2", self.check(SHAKY, *saving, "--resume", "--faults", "1", status=2).stderr)
        report = self.report(SHAKY, *saving, "--resume", "--faults", "2", status=0)
        self.assertEqual((report["states"], report["faults_never_injected"]), (6, ["unused"]))

    def test_explain_tries_faults_when_it_is_given_none(self):
        def explained(model, *flags, status):
            done = self.trawl("explain", self.write(model), *flags, "--format", "json", status=status)
            return report_of(done)

        report = explained(SHAKY, status=1)
        self.assertEqual(properties_of(report)["not_both"]["causes"], [{"crash": 1, "lost": 1}])
        report = explained(SHAKY + "invariant calm: crashes + losses == 0", status=1)
        self.assertEqual(report["bounds"]["faults_in_all"], 1)
        self.assertEqual(properties_of(report)["calm"]["causes"], [{"crash": 1}, {"lost": 1}])
        self.assertIsNone(explained(SHAKY, "--variant", "crashing", status=0)["bounds"]["faults_in_all"])
        explained(SHAKY, "--faults", "0", status=0)


class CoverageTest(CommandTest):
    def test_a_fault_that_no_run_has_is_not_covered(self):
        for model, flags in [(IDLE, "--engine interpreter"), (IDLE, "--engine native"), (IDLE, "--por on"),
                             (WITH_TIME, "")]:
            with self.subTest(flags):
                report = self.report(model, *flags.split(), status=0)
                self.assertEqual(report["faults_never_injected"], ["unreached", "dropped", "cut"])
        self.assertIn("Faults: early = 1, used = 1, no others.", self.check(IDLE, status=0).stdout)

    def test_never_is_not_said_of_a_search_that_stopped_or_met_an_error(self):
        self.assertEqual(self.report(IDLE, "--max-states", "1", status=3)["faults_never_injected"], [])
        failing = "fault crash = 1\naction fall { inject crash; assert false }"
        self.assertEqual(self.report(failing, "--keep-going", status=1)["faults_never_injected"], [])

    def test_a_pass_with_no_faults_says_so_last(self):
        for command, flags, says_so in [
            ("check", "", True), ("check", "-D unused=1", True), ("check", "-D crash=1", False),
            ("test", "--variant calm", True), ("test", "", False),
            ("solve", "", True), ("review", "--variant calm", True),
        ]:
            with self.subTest(command=command, flags=flags):
                printed = self.trawl(command, self.write(SHAKY), *flags.split(), status=0).stdout
                self.assertEqual("with no faults" in printed.splitlines()[-1], says_so)
