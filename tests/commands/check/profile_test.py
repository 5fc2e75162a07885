"""What a run says of why it is large."""
import re

from commands.case import CommandTest

PRODUCT = """
const most = 49
fault glitch = 3
var wide: 0..most
var narrow: 0..4
var fixed: bool
action widen when wide < most { wide += 1 }
action step when narrow < 4 { narrow += 1 }
action slip { inject glitch }
invariant sane: !fixed
"""

OPERATOR = """import kubernetes { Resource, Controller, Result }
component Apps = Resource(spec: 0..3)
component Operator = Controller(watches: Apps, reconcile: reconcile, lag: 3)
fn reconcile(client: Operator.Client, name: Apps.Name) -> Result { return Done }
init { Apps.create_now(0, name: 0) }
optional action edit(spec: 0..3) {
  var app: Apps.Object = Apps.stored[0]
  app.spec = spec
  Apps.update_now(app)
}
"""


class ProfileTest(CommandTest):
    def test_the_factors_of_a_product(self):
        profile = self.report(PRODUCT, "--profile", status=0)["profile"]
        self.assertEqual([(part["kind"], part["name"], part["factor"]) for part in profile["parts"]],
                         [("variable", "wide", 50), ("variable", "narrow", 5), ("fault", "glitch", 4)])
        self.assertEqual((profile["examined"], sum(profile["levels"])), (1000, 1000))
        self.assertIn("-D most=24", profile["advice"][0])
        self.assertIn("-D glitch=2", profile["advice"][2])

    def test_only_a_limit_brings_it_unasked(self):
        self.assertNotIn("profile", self.report(PRODUCT, status=0))
        self.assertGreater(self.report(PRODUCT, "--max-states", "60", status=3)["profile"]["growth"], 1)

    def test_the_advice_on_a_cache_works(self):
        report = self.report(OPERATOR, "--profile", "--por", "off", status=0)
        largest = report["profile"]["parts"][0]
        self.assertEqual((largest["kind"], largest["name"]), ("cache", "Operator.Cache"))
        setting = re.search(r"-D (\S+=\w+)", report["profile"]["advice"][0]).group(1)
        smaller = self.report(OPERATOR, "-D", setting, "--por", "off", status=0)
        self.assertLess(smaller["states"], report["states"] / 2)

    def test_a_search_with_constraints_has_one(self):
        model = "symbolic wait: 1..100\nvar n: 0..9\n" \
                "action up when n < 9 {\nsleep wait\nn += 1\n}\ninvariant p: n < 10"
        report = self.report(model, "--profile", status=0)
        self.assertEqual(report["profile"]["parts"][0]["name"], "n")
        self.assertEqual(sum(report["profile"]["levels"]), report["states"])

    def test_every_format_has_it(self):
        for command in "check", "test":
            for form in "text", "json", "markdown", "junit", "sarif":
                with self.subTest(command=command, form=form):
                    done = self.trawl(command, self.write(PRODUCT), "--max-states", "600",
                                      "--format", form, status=3)
                    self.assertIn("Make wide smaller", done.stdout)
