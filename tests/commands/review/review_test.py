from commands.case import COUNTER, ENDLESS, CommandTest
from commands.designs import BOOT, FAULTS, RACE, SPIN, hostile_model
from support import properties_of, report_of


def changes_of(variant):
    return {entry["property"]: entry["change"] for entry in variant["changes"]}


def old_traces_of(variant):
    return [(entry["property"], entry["outcome"], entry["step"]) for entry in variant["old_traces"]]


class Review(CommandTest):
    def review(self, *models, flags=(), status):
        paths = [self.write(model, f"m{number}.trawl") for number, model in enumerate(models)]
        return report_of(self.trawl("review", *paths, *flags, "--format", "json", status=status))["variants"]

    def test_a_fix(self):
        reported, fixed = self.review(RACE, status=0)
        self.assertEqual((reported["name"], reported["verdict"], fixed["verdict"]),
                         ("reported", "violated", "holds"))
        self.assertEqual(old_traces_of(reported), [("single", "still fails", 4)])
        self.assertEqual(old_traces_of(fixed), [("single", "blocked", 2)])
        self.assertEqual(changes_of(fixed),
                         {"single": "fixed", "works": "still holds", "no_errors": "still holds"})

    def test_doing_nothing_is_a_regression(self):
        model = RACE + "variant idle { limit = 0 }"
        self.assertEqual(changes_of(self.review(model, status=1)[2])["works"], "newly broken")
        names = [variant["name"] for variant in self.review(model, flags=["--variant", "fixed"], status=0)]
        self.assertEqual(names, ["reported", "fixed"])

    def test_an_insufficient_fix_has_its_region_and_a_new_trace(self):
        _, longer, fixed = self.review(BOOT, status=0)
        self.assertEqual(old_traces_of(longer), [("spared", "blocked", 0)])
        self.assertEqual(changes_of(longer)["spared"], "still failing")
        self.assertEqual(properties_of(longer)["spared"]["trace"]["values"]["patience"], 100)
        self.assertEqual(changes_of(fixed)["spared"], "fixed")
        for form in ("text", "markdown"):
            text = self.trawl("review", "m0.trawl", "--format", form, status=0).stdout
            self.assertIn("still failing; safe when", text)
            self.assertIn("In longer, spared is violated", text)
            self.assertEqual(text.count("Bounds:"), 3)

    def test_two_files_exit_as_check_of_the_second(self):
        broken = COUNTER.replace("limit = 2", "limit = 3")
        self.assertEqual(changes_of(self.review(broken, COUNTER, status=0)[1])["small"], "fixed")
        self.assertEqual(changes_of(self.review(COUNTER, broken, status=1)[1])["small"], "newly broken")
        self.assertEqual(old_traces_of(self.review(broken, broken, status=1)[1]),
                         [("small", "still fails", 3)])

    def test_removing_a_property_fixes_nothing(self):
        _, other = self.review(SPIN, SPIN.replace("progress ends: eventually done", ""), status=0)
        self.assertEqual(changes_of(other)["ends"], "removed")
        self.assertEqual(old_traces_of(other), [("ends", "no longer applies", None)])

    def test_only_a_full_search_says_fixed(self):
        baseline = "var n: bool\naction up { n = true }\ninvariant in_range: !n"
        _, other = self.review(baseline, ENDLESS, flags=["--max-states", "1000"], status=3)
        self.assertEqual(changes_of(other)["in_range"], "unknown")

    def test_cuts_stand_beside_fixed(self):
        cut = COUNTER.replace("n += 1", 'if n == 1 { bound "no room" }\n  n += 1') + 'allow cut "no room"'
        self.review(COUNTER, cut, flags=["-D", "limit=3"], status=0)
        text = self.trawl("review", "m0.trawl", "m1.trawl", "-D", "limit=3", status=0).stdout
        self.assertIn("fixed within bounds", text)
        self.assertIn("allowed cut: no room", text)

    def test_words_stay_plain(self):
        self.write(hostile_model())
        self.assertNotIn("\x07", self.trawl("review", "model.trawl", status=1).stdout)


class Explain(CommandTest):
    def explain(self, model, *flags, status=1):
        done = self.trawl("explain", self.write(model), *flags, "--format", "json", status=status)
        return report_of(done)["properties"][0]

    def roles(self, model):
        return [step["role"] for step in self.explain(model)["explanations"][0]["trace"]["steps"]]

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

    def test_which_steps_matter(self):
        self.assertEqual(self.roles(RACE), ["needed", "race", "needed", "needed"])
        self.assertEqual(self.roles(FAULTS), ["fault", "fault"])
        pauses = "var n: 0..3\naction up { n = 1  yield  n = 2  yield  n = 3 }\ninvariant low: n < 3"
        self.assertEqual(self.roles(pauses), ["needed"] * 3)
        self.assertIn("had step 3 come first", self.trawl("explain", self.write(RACE), status=1).stdout)
