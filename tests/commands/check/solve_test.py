"""`trawl solve`: the symbolic values under which each property holds."""
from support import properties_of, report_of, same_region

from commands.case import COUNTER, LEASE, CommandTest

DOMAIN = "(and (<= 1 lease 60) (<= 1 boot 60))"


class SolveTest(CommandTest):
    def solve(self, model, *flags, status):
        done = self.trawl("solve", self.write(model), *flags, "--format", "json", status=status)
        return properties_of(report_of(done))

    def assert_region(self, entry, wanted):
        got = entry["holds_when_smt2"]
        self.assertTrue(same_region(["lease", "boot"], DOMAIN, got, wanted), got)

    def test_regions(self):
        solved = self.solve(LEASE, status=1)
        self.assert_region(solved["in_time"], "(<= boot (+ lease 10))")
        self.assert_region(solved["no_errors"], "true")

    def test_the_region_is_shown_and_can_be_assumed(self):
        region = self.solve(LEASE, status=1)["in_time"]["holds_when"]
        self.assertIn(region, self.trawl("solve", "model.trawl", status=1).stdout)
        self.check(f"{LEASE}assume {region}", status=0)
        self.check(f"{LEASE}assume !({region})", status=1)

    def test_a_fixed_value_narrows_the_question(self):
        self.assert_region(self.solve(LEASE, "-D", "lease=5", status=1)["in_time"], "(<= boot 15)")

    def test_a_model_with_no_symbolic_values(self):
        solved = self.solve(COUNTER, "-D", "limit=3", status=1)
        self.assert_region(solved["small"], "false")
        self.assert_region(solved["modest"], "true")

    def test_an_incomplete_search_claims_no_region(self):
        model = 'symbolic lease: 1..60 action a when lease > 5 { bound "no room" } invariant fine: true'
        entry = self.solve(model, status=3)["fine"]
        self.assertEqual(entry["verdict"], "unknown")
        self.assertNotEqual(entry.get("holds_when_smt2"), "true")

    def test_a_violation_beside_a_cut_claims_no_region(self):
        model = 'symbolic lease: 1..60 action a when lease > 5 { bound "no room" } invariant long: lease > 2'
        entry = self.solve(model, status=1)["long"]
        self.assertEqual(entry["verdict"], "violated")
        self.assertIsNone(entry.get("holds_when_smt2"))
        self.assert_region(self.solve(model, "--allow-cuts", status=1)["long"], "(> lease 2)")
