"""A search that is stopped early ends as "incomplete", with what it had learnt."""
import json

from support import properties_of

from commands.case import COUNTER, ENDLESS, CommandTest


class LimitsTest(CommandTest):
    def assert_incomplete(self, report):
        self.assertEqual(report["verdict"], "incomplete")
        self.assertGreater(report["states"], 0)
        for name in ("in_range", "no_errors"):
            self.assertEqual(properties_of(report)[name]["verdict"], "unknown")

    def test_max_states(self):
        for engine in ("interpreter", "native"):
            with self.subTest(engine):
                report = self.report(ENDLESS, "--max-states", "5000", "--engine", engine, status=3)
                self.assert_incomplete(report)
                self.assertEqual(properties_of(report)["begins"]["verdict"], "holds")

    def test_max_time(self):
        self.assert_incomplete(self.report(ENDLESS, "--max-time", "1s", status=3))

    def test_max_time_inside_one_step(self):
        model = """var n: 0..1
                   action spin { for i in 0..999999 { for j in 0..999999 { n = (n + i * j) % 2 } } }"""
        for engine in ("interpreter", "native"):
            with self.subTest(engine):
                report = self.report(model, "--max-time", "1s", "--engine", engine, status=3)
                self.assertEqual(report["verdict"], "incomplete")

    def test_max_memory(self):
        self.assert_incomplete(self.report(ENDLESS, "--max-memory", "64M", status=3))

    def test_interrupt(self):
        status, _, output = self.on_terminal("check", self.write(ENDLESS), "--format", "json",
                                             streams=["stderr"], interrupt_at="states")
        self.assertEqual(status, 3)
        self.assert_incomplete(json.loads(output))

    def test_the_text_says_why(self):
        shown = self.check(ENDLESS, "--max-states", "5000", status=3).stdout
        self.assertIn("incomplete", shown.lower())
        self.assertIn("--max-states", shown)

    def test_a_violation_found_before_the_limit_stands(self):
        model = ENDLESS + "invariant untouched: cells[0] == 0"
        report = self.report(model, "--keep-going", "--max-states", "5000", status=1)
        self.assertEqual(report["verdict"], "violated")
        self.assertEqual(properties_of(report)["in_range"]["verdict"], "unknown")

    def test_limits_that_are_not_reached_change_nothing(self):
        flags = ["--max-states", "1000", "--max-time", "10m", "--max-memory", "4G"]
        self.assertEqual(self.report(COUNTER, *flags, status=0)["states"], 3)
