from commands.case import COUNTER, ENDLESS, CommandTest
from commands.designs import BOOT, DEADLINE, FAULTS, HOT_LOOP, RACE, SPIN
from support import properties_of, report_of

# Far too deep for a search, and easy to stumble on.
DEEP = ENDLESS + "invariant far: count(i in 0..39: cells[i] == 3) < 4\n"


class Simulate(CommandTest):
    def simulate(self, model, *flags, status):
        report = report_of(self.trawl("simulate", self.write(model), *flags, "--format", "json",
                                      status=status))
        del report["seconds"]
        return report

    def test_the_trace_is_shortened_and_replays(self):
        report = self.simulate(DEEP, "--trace", "t.json", status=1)
        self.assertEqual(len(properties_of(report)["far"]["trace"]["steps"]), 12)
        self.trawl("replay", "t.json", status=1)

    def test_the_seed_decides_and_the_threads_do_not(self):
        rare = "var n: 0..3000\nvar over: bool\n" \
               "action draw when !over { choose m in 0..3000  n = m  over = true }\n" \
               "invariant usual: n < 2999"
        for model, flags in [(rare, []), (BOOT, ["--keep-going", "--runs", "300"]), (DEEP, [])]:
            reports = [self.simulate(model, *flags, "--seed", "7", "--threads", threads, status=1)
                       for threads in ("1", "2", "9")]
            self.assertEqual(reports[1:], reports[:-1])
        self.assertNotEqual(reports[0]["properties"],
                            self.simulate(DEEP, "--seed", "8", status=1)["properties"])

    def test_never_says_holds(self):
        self.assertNotIn("holds",
                         self.trawl("simulate", self.write(COUNTER), "--runs", "50", status=3).stdout)
        report = self.simulate(RACE, "--variant", "fixed", "--runs", "50", status=3)
        self.assertEqual({entry["verdict"] for entry in report["properties"]}, {"unknown"})
        self.assertEqual((report["verdict"], report["runs"], report["not_judged"]),
                         ("incomplete", 50, ["works"]))

    def test_finds_each_kind_of_violation(self):
        up = "var n: 0..3\naction up when n < 3 { n += 1 }\n"
        for model in [RACE, FAULTS, HOT_LOOP, DEADLINE, SPIN, "var n: 0..3\naction up { n += 1 }",
                      "var n: 0..1\ninit { n = 2 - n }", up + "invariant odd: 6 / (3 - n) > 0",
                      up + "final low: n < 3", up + "step slow: n < 3 || old(n) == 3",
                      "var n: bool\naction idle { n = n }\nstep moves: n != old(n)",
                      up + "progress back: n == 1 leadsto n == 0"]:
            with self.subTest(model):
                self.simulate(model, "--trace", "t.json", status=1)
                self.trawl("replay", "t.json", status=1)

    def test_raises_no_false_alarm(self):
        up = "var n: 0..3\naction up when n < 3 { n += 1 }\n"
        self.simulate(up + "final high: n == 3\nprogress passes: eventually n == 1", "--runs", "20", status=3)
        self.simulate(HOT_LOOP, "-D", "pause=15", "--runs", "20", status=3)
        self.simulate(DEADLINE, "-D", "work=30", "--runs", "100", status=3)

    def test_symbolic_values_keep_to_the_assumptions(self):
        self.simulate(BOOT, "--variant", "fixed", "--runs", "500", status=3)
        report = self.simulate(BOOT + "assume boot == 2 * patience + 7", status=1)
        values = properties_of(report)["spared"]["trace"]["values"]
        self.assertEqual(values["boot"], 2 * values["patience"] + 7)
        self.trawl("simulate", self.write(BOOT + "assume boot > 700"), status=2)

    def test_limits(self):
        self.assertLess(self.simulate(ENDLESS, "--max-states", "500", status=3)["states"], 1000)
        self.assertEqual(self.simulate(ENDLESS, "--depth", "7", "--runs", "3", status=3)["states"], 24)
        report = self.simulate(ENDLESS, "--max-time", "200ms", status=3)
        self.assertIn("--max-time", report["incomplete_because"][-1])

    def test_an_interrupt_leaves_a_report(self):
        status, screen, _ = self.on_terminal("simulate", self.write(ENDLESS), "--max-time", "100s",
                                             interrupt_at="states/s")
        self.assertEqual(status, 3)
        self.assertIn("interrupted", screen)
