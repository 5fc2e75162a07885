"""`simulate` finds loops, and only fair ones."""
from commands.case import CommandTest
from support import report_of

BLINK = """
const stuck = true
var step: 0..20
var light: bool
var done: bool
var noise: [0..3]0..3
action walk when step < 20 { step += 1 }
action blink when step == 20 { light = !light }
action finish when step == 20 && !stuck { done = true }
optional action fidget(cell: 0..3, to: 0..3) when step < 20 { noise[cell] = to }
progress ends: eventually done
"""

KEEPER = """
const fights = false
var wanted: bool
var actual: bool
fn write(to: bool) { actual = to }
component Keeper { action keep when actual != wanted || (fights && wanted) { write(!actual) } }
progress settles: stops write by Keeper
"""
USERS = ["optional action edit { wanted = !wanted }", "action edit { wanted = !wanted }",
         "optional action edit {\nwhile true {\nwanted = !wanted\nyield\n}\n}"]


class SimulatedLoopsTest(CommandTest):
    def simulate(self, text, *flags, status):
        return report_of(self.trawl("simulate", self.write(text), "--runs", "20", "--depth", "300",
                                    "--format", "json", *flags, status=status))

    def test_a_loop_is_found_shortened_and_can_be_replayed(self):
        report = self.simulate(BLINK, "--trace", "trace.json", status=1)
        self.assertEqual(len(report["properties"][0]["trace"]["steps"]), 22)
        self.trawl("replay", "trace.json", status=1)

    def test_an_unfair_loop_is_not(self):
        self.assertEqual(self.simulate(BLINK, "-D", "stuck=false", status=3)["not_judged"], [])

    def test_fairness_among_outcomes_counts(self):
        text = "var n: 0..2\naction pick {\nfair choose to in 0..2\nn = to\n}\n" \
               "progress p: always eventually n == 2"
        self.simulate(text, status=3)
        self.simulate(text.replace("fair ", ""), status=1)
        self.simulate(text.replace("n == 2", "n > 2"), status=1)

    def test_a_user_may_stop(self):
        for user in USERS:
            with self.subTest(user):
                self.simulate(KEEPER + user, status=3)
                self.simulate(KEEPER + user, "-D", "fights=true", status=1)

    def test_threads_change_nothing(self):
        one, four = (self.simulate(BLINK, "--threads", count, status=1) for count in "14")
        self.assertEqual(one["properties"], four["properties"])
