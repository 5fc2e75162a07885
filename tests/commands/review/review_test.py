from commands.case import COUNTER, ENDLESS, CommandTest
from commands.designs import BOOT, RACE, SPIN, hostile_model
from support import ROOT, properties_of, report_of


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


class Opening(CommandTest):
    def lines(self, *arguments, status):
        return self.trawl("review", *arguments, status=status).stdout.splitlines()

    def test_starts_with_the_table_and_the_verdict(self):
        lines = self.lines(self.write(BOOT), status=0)
        self.assertEqual([line.split("  ")[0] for line in lines[:5]],
                         ["", "reported (baseline)", "longer", "fixed", ""])
        self.assertRegex(lines[2], "^longer +still failing +still holds$")
        self.assertEqual(lines[5], "Against reported, fixed fixes every violation; longer still fails. "
                                   "That is what the model expects, with no faults.")

    def test_markdown_does_not_open_with_a_pass_above_a_failure(self):
        self.assertIn("longer still fails", self.lines(self.write(BOOT), "--format", "markdown", status=0)[0])

    def test_names_the_variant_that_is_a_surprise(self):
        verdict = self.lines(self.write(RACE + "variant idle { limit = 0 }"), status=1)[-1]
        self.assertIn("idle breaks a property. The model expects otherwise of idle.", verdict)

    def test_a_dropped_property_is_not_called_a_fix(self):
        other = self.write(SPIN.replace("progress ends: eventually done", "invariant any: true"), "b.trawl")
        self.assertIn("b.trawl drops ends.", self.lines(self.write(SPIN), other, status=0)[-1])

    def test_a_wide_table_is_split(self):
        model = RACE + "".join(f"invariant a_rather_long_name_{number}: true\n" for number in range(9))
        lines = self.lines(self.write(model), status=0)
        table = lines[:next(number for number, line in enumerate(lines) if line.startswith("Against"))]
        self.assertLessEqual(max(map(len, table)), 100)
        self.assertEqual("".join(table).count("a_rather_long_name"), 9)


class Edits(CommandTest):
    def last_design(self, *arguments, status=0):
        return report_of(self.trawl("review", *arguments, "--format", "json", status=status))["variants"][-1]

    def credited(self, *arguments, status=0):
        old_trace, = self.last_design(*arguments, status=status)["old_traces"]
        return [(line["file"], line["line"], line["text"]) for line in old_trace["stopped_by"]]

    def test_shows_what_a_variant_sets_and_inherits(self):
        model = RACE.replace("{ expect", "{ limit = 1; expect") + "variant more extends fixed { faults 0 }"
        edits = [[[line["text"] for line in edit[side]] for side in ("removed", "added")]
                 for edit in self.last_design(self.write(model))["edits"]]
        self.assertEqual(edits, [[["limit = 1"], []], [[], ["locks = true"]], [[], ["faults 0"]]])
        for form in ("text", "markdown"):
            done = self.trawl("review", "model.trawl", "--format", form, status=0)
            self.assertIn("+ locks = true", done.stdout)

    def test_credits_the_setting_that_matters(self):
        model = "const idle = 0\n" + RACE.replace("{ locks = true }", "{ idle = 1; locks = true; limit = 1 }")
        self.assertEqual(self.credited(self.write(model)), [("model.trawl", 25, "locks = true")])

    def test_credits_the_changed_line_of_a_second_file(self):
        fixed = "// A comment.\nfn is_safe() -> bool { return true }\n" + \
            RACE.replace("if locks {", "if is_safe() {").replace("sees {created}", "finds {created}")
        self.assertEqual(self.credited(self.write(RACE), self.write(fixed, "b.trawl")),
                         [("b.trawl", 11, "if is_safe() {")])

    def test_credits_a_line_that_was_removed(self):
        broken = COUNTER.replace("  n += 1\n", "  n += 1\n  n += n\n").replace("invariant modest", "//")
        broken = broken.replace("limit = 2", "limit = 1").replace("n += n", "n += 2")
        other = self.write(broken.replace("  n += 2\n", ""), "b.trawl")
        self.assertIn("by the removal of 'n += 2' (model.trawl:6)",
                      self.trawl("review", self.write(broken), other, status=0).stdout)

    def test_credits_a_line_of_an_imported_file(self):
        model = 'import "parts/rules.trawl" { locks }\n'
        model += RACE[RACE.index("const limit"):RACE.index("variant rep")]
        for folder, locks in [("old", "false"), ("new", "true")]:
            self.write(model, f"{folder}/m.trawl")
            self.write(f"const locks = {locks}\r\n", f"{folder}/parts/rules.trawl")
        self.assertEqual(self.credited("old/m.trawl", "new/m.trawl"),
                         [("new/parts/rules.trawl", 1, "const locks = true")])

    def test_never_credits_the_library(self):
        text = self.trawl("review", ROOT / "examples/operators/tutorial.trawl", "--variant", "token",
                          "--property", "no_leak", status=0).stdout
        self.assertIn("by 'Cloud.idempotency_key = true' (tutorial.trawl:", text)
        self.assertNotIn("key_of", text)
