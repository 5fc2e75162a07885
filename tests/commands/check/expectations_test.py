"""`trawl test`: every variant of every model, against its expectations."""
from support import report_of

from commands.case import COUNTER, ENDLESS, CommandTest

BROKEN = "variant broken { limit = 3; expect small violated }\n"


class ExpectationsTest(CommandTest):
    def run_test(self, model, *flags, status):
        return self.trawl("test", self.write(model), *flags, status=status).stdout

    def test_a_file_with_no_variant_has_the_default(self):
        self.assertIn("default", self.run_test(COUNTER, status=0))

    def test_an_expected_violation_passes(self):
        shown = self.run_test(COUNTER + BROKEN + "variant mended { }", status=0)
        self.assertRegex(shown, r"(?s)broken.*mended")

    def test_an_unexpected_violation_fails_with_its_trace(self):
        self.assertIn("counts to 3", self.run_test(COUNTER + "variant broken { limit = 3 }", status=1))

    def test_a_violation_that_does_not_come_fails(self):
        self.assertIn("small", self.run_test(COUNTER + "variant calm { expect small violated }", status=1))

    def test_an_expected_violation_does_not_hide_a_deeper_one(self):
        shown = self.run_test(COUNTER + "variant broken { limit = 9; expect small violated }", status=1)
        self.assertIn("modest", shown)

    def test_a_model_error_can_be_expected(self):
        model = "action a { assert false }\n"
        self.run_test(model, status=1)
        self.run_test(model + "variant known { expect no_errors violated }", status=0)

    def test_flags_choose_and_override(self):
        model = COUNTER + BROKEN + "variant careless { limit = 4 }"
        self.run_test(model, status=1)
        self.run_test(model, "--variant", "broken", status=0)
        self.run_test(model, "--variant", "careless", "-D", "limit=1", status=0)
        self.run_test(model, "--property", "modest", status=0)
        self.run_test(model, "--variant", "missing", status=2)

    def test_an_incomplete_search_is_no_pass(self):
        self.run_test(ENDLESS, "--max-states", "5000", status=3)
        self.run_test('action a { bound "no room" }', status=3)

    def test_an_unmet_expectation_outranks_an_incomplete_search(self):
        self.write('action a { bound "no room" }', "cut.trawl")
        self.write("invariant wrong: false", "wrong.trawl")
        self.trawl("test", ".", status=1)

    def test_folders_are_searched_in_order(self):
        for name in ("models/b.trawl", "models/a/deep.trawl", "single.trawl"):
            self.write(COUNTER, name)
        self.write("not a model", "models/notes.txt")
        shown = self.trawl("test", "models", "single.trawl", status=0).stdout
        self.assertRegex(shown, r"(?s)deep\.trawl.*b\.trawl.*single\.trawl")

    def test_a_bad_model_does_not_stop_the_others(self):
        self.write("var n: Missing", "bad.trawl")
        self.write(COUNTER, "good.trawl")
        done = self.trawl("test", ".", status=2)
        self.assertIn("bad.trawl:1:8: error:", done.stderr)
        self.assertIn("good.trawl", done.stdout)

    def test_nothing_to_test_is_an_error(self):
        self.trawl("test", ".", status=2)
        self.assertIn("absent", self.trawl("test", "absent", status=2).stderr)

    def test_json(self):
        done = self.trawl("test", self.write(COUNTER + BROKEN), "--format", "json", status=0)
        self.assertEqual(report_of(done)["schema"], 1)
