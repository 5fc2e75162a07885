"""The exit statuses, reports, traces and ignoring of `trawl manifests`."""
import json
import resource
import signal
import subprocess
from xml.etree import ElementTree

from commands.manifests.report_case import FINE, FORMAT_1, GATED, RECREATED, STUCK, WEB, ManifestsTest
from support import TRAWL

HOSTILE = '<img src=x> [a](b) *c* | "\\ ```\n# d\n::error::e \x85\u2028\ufeff\uffff'


def annotated(annotations):
    return STUCK.replace("  name: web\nspec", f"  name: web\n  annotations: {json.dumps(annotations)}\nspec")


class VerdictsTest(ManifestsTest):
    def test_a_finding_has_its_documented_fields(self):
        result = self.result(STUCK, status=1)
        self.assertEqual((result["schema"], result["verdict"], result["checked"]), (1, "violated", [WEB]))
        (finding,) = result["findings"]
        wanted = {**WEB, "rule": "rollout-stuck", "severity": "error", "when": "always", "file": "web.yaml"}
        self.assertLessEqual(wanted.items(), finding.items())
        self.assertTrue(finding["trace"]["steps"])

    def test_nodes_sizes_the_cluster(self):
        self.assertEqual(self.result(STUCK, "--nodes", "4", status=0)["verdict"], "holds")

    def test_warnings_fail_only_on_request(self):
        result = self.result(RECREATED, status=0, rule="outage")
        self.assertEqual((result["verdict"], result["findings"][0]["severity"]), ("holds", "warning"))
        result = self.result(RECREATED, "--fail-on", "warning", status=1, rule="outage")
        self.assertEqual(result["verdict"], "violated")

    def test_a_spent_budget_is_incomplete(self):
        result = self.result(FINE, "--max-states", "2", "--shortcuts", "off", status=3)
        self.assertEqual(result["verdict"], "incomplete")
        self.assertTrue(result["not_checked"][0]["incomplete"])

    def test_input_with_nothing_to_check_says_so_first(self):
        self.assertRegex(self.manifests("", status=2).stdout, "^Nothing could be checked")
        self.assertEqual(self.result("", status=2)["verdict"], "incomplete")

    def test_bad_flags_are_refused(self):
        for flags in (["--nodes", "0"], ["--rule", "nope"], ["--singleton", "web"], ["--fail-on", "note"],
                      ["--trace", "out.png"], ["--emit-model", "web.yaml"],
                      ["--write-baseline", "no/folder.yaml"]):
            with self.subTest(flags):
                done = self.manifests(FINE, *flags, status=2)
                self.assertEqual(done.stdout, "")
                self.assertIn("error: ", done.stderr)


class ReportsTest(ManifestsTest):
    def test_every_format_shows_the_finding_and_what_was_not_checked(self):
        for form in ("text", "json", "markdown", "junit", "sarif"):
            with self.subTest(form):
                done = self.manifests(f"{STUCK}---\n{GATED}", "--format", form, status=1)
                text = done.stdout.replace("\\", "")
                self.assertIn("rollout-stuck", text)
                self.assertIn("schedulingGates", text)

    def test_junit_counts_its_cases(self):
        done = self.manifests(f"{STUCK}---\n{GATED}", "--format", "junit", status=1)
        suite = ElementTree.fromstring(done.stdout)[0]
        self.assertEqual([suite.get(key) for key in ("tests", "failures", "errors")], ["2", "1", "1"])
        self.assertEqual(suite.find("testcase").attrib,
                         {"classname": "Deployment default/web", "name": "rollout-stuck"})

    def test_sarif_points_at_the_field(self):
        line = self.result(STUCK, status=1)["findings"][0]["line"]
        done = self.manifests(STUCK, "--format", "sarif", status=1)
        (result,) = json.loads(done.stdout)["runs"][0]["results"]
        self.assertEqual((result["ruleId"], result["level"]), ("rollout-stuck", "error"))
        self.assertEqual(result["locations"][0]["physicalLocation"],
                         {"artifactLocation": {"uri": "web.yaml"},
                          "region": {"startLine": line, "startColumn": 11, "endLine": line, "endColumn": 48}})

    def test_names_stay_text(self):
        text = STUCK.replace("  name: web\nspec", '  name: "<script>\\e[2J"\nspec')
        self.assertNotIn("\x1b", self.manifests(text, "--trace", "t.html", status=1).stdout)
        self.assertNotIn("<script>\\", (self.folder / "t.html").read_text())
        ElementTree.fromstring(self.manifests(text, "--format", "junit", status=1).stdout)

    def test_names_make_no_markup(self):
        text = STUCK.replace("  name: web\nspec", f"  name: {json.dumps(HOSTILE)}\nspec")
        report = self.manifests(text, "--format", "markdown", "--trace", "t.md", status=1).stdout
        for markdown in (report, (self.folder / "t.md").read_text()):
            page = subprocess.run(["cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink"], input=markdown,
                                  capture_output=True, encoding="utf-8", check=True).stdout
            self.assertNotRegex(page, "<(img|a|h1|em)[ >]")
        self.assertNotRegex(self.manifests(text, status=1).stdout, "(?m)^(# |::)")
        self.assertEqual(self.result(text, status=1)["findings"][0]["name"], HOSTILE)
        log = json.loads(self.manifests(text, "--format", "sarif", status=1).stdout)
        (result,) = log["runs"][0]["results"]
        self.assertNotIn("](", result["message"]["text"])

    def test_the_text_shows_the_blamed_line_and_a_line_for_each_step(self):
        text = self.manifests(STUCK, status=1).stdout
        self.assertRegex(text, r"^web.yaml:(\d+): error: rollout-stuck .*\n +\1 \| - topologyKey: ")
        self.assertRegex(text, r"\n +1\. kubectl +changes the pod template")

    def test_a_long_line_of_the_input_is_not_shown(self):
        text = STUCK.replace("hostname\n", f"hostname # {'secret ' * 20}\n")
        self.assertNotIn("secret", self.manifests(text, status=1).stdout)

    def test_traces_are_written_and_old_ones_kept(self):
        names = ["t.txt", "t.md", "t.html", "t.mmd", "t.dot"]
        flags = [word for name in names for word in ("--trace", name)]
        self.manifests(STUCK, *flags, status=1)
        for name in names:
            self.assertIn("web", (self.folder / name).read_text())
        self.assertIn("t.txt is old", self.manifests(FINE, *flags, status=0).stderr)
        self.assertEqual(len(list(self.folder.glob("t.*"))), len(names))

    def test_emitted_models_show_the_violation(self):
        self.manifests(STUCK, "--emit-model", "out/models", status=1)
        self.trawl("test", "out/models", status=1)


class IgnoringTest(ManifestsTest):
    def test_an_annotation_ignores_only_its_rules(self):
        text = annotated({"trawl/ignore": "outage, rollout-stuck", "trawl/ignore-reason": "known"})
        result = self.result(text, status=0)
        self.assertEqual((result["findings"], result["ignored"][0]["reason"]), ([], "known"))
        self.manifests(annotated({"trawl/ignore": "outage"}), status=1)
        self.assertIn("no rule", self.manifests(annotated({"trawl/ignore": "stuck"}), status=2).stderr)

    def test_format_1_is_read(self):
        done = self.manifests(STUCK, "--ignore", self.write(FORMAT_1, "ignore.yaml"), "--verbose", status=0)
        self.assertIn("production has five nodes", done.stdout)

    def test_every_part_of_the_key_counts(self):
        for part, other in [("rollout-stuck", "outage"), ("Deployment", "Job"),
                            ("default", "shop"), ("web", "api")]:
            self.write(FORMAT_1.replace(part, other), "ignore.yaml")
            self.manifests(STUCK, "--ignore", "ignore.yaml", status=1)

    def test_an_entry_that_just_misses_gets_a_notice(self):
        for part, other in [("Deployment", "deployment"), ("default", "shop"), ('"web"', "Web")]:
            self.write(FORMAT_1.replace(part, other), "ignore.yaml")
            (notice,) = self.result(STUCK, "--ignore", "ignore.yaml", status=1)["notices"]
            self.assertIn("did you mean Deployment default/web?", notice["message"])

    def test_a_needless_entry_gets_a_notice(self):
        (notice,) = self.result(FINE, "--ignore", self.write(FORMAT_1, "ignore.yaml"), status=0)["notices"]
        self.assertEqual((notice["file"], notice["line"]), ("ignore.yaml", 4))

    def test_a_baseline_keeps_old_reasons_and_lets_only_its_findings_pass(self):
        both = f"{STUCK}---\n{STUCK.replace('web', 'api')}"
        self.manifests(both, "--write-baseline", self.write(FORMAT_1, "ignore.yaml"), status=0)
        self.assertTrue((self.folder / "ignore.yaml").read_text().startswith(FORMAT_1))
        result = self.result(f"{both}---\n{STUCK.replace('web', 'new')}", "--ignore", "ignore.yaml", status=1)
        self.assertEqual([each["name"] for each in result["findings"]], ["new"])

    def test_a_baseline_holds_any_name(self):
        text = STUCK.replace("  name: web\nspec", f"  name: {json.dumps(HOSTILE)}\nspec")
        self.manifests(text, "--write-baseline", "ignore.yaml", status=0)
        (ignored,) = self.result(text, "--ignore", "ignore.yaml", status=0)["ignored"]
        self.assertEqual(ignored["name"], HOSTILE)

    def test_a_baseline_that_cannot_be_written_whole_leaves_the_old_one(self):
        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (len(FORMAT_1), len(FORMAT_1)))

        arguments = [self.write(STUCK.replace("web", "api"), "api.yaml"), "--rule", "rollout-stuck",
                     "--write-baseline", self.write(FORMAT_1, "ignore.yaml")]
        done = subprocess.run([TRAWL, "manifests", *arguments], cwd=self.folder, capture_output=True,
                              preexec_fn=limit_files)
        self.assertEqual(done.returncode, 2)
        self.assertEqual((self.folder / "ignore.yaml").read_text(), FORMAT_1)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["api.yaml", "ignore.yaml"])

    def test_a_newer_or_damaged_file_is_refused_and_left_alone(self):
        for text, cause in [(FORMAT_1.replace("format: 1", "format: 2"), "newer Trawl"),
                            (FORMAT_1[:-9], "not valid YAML"),
                            (FORMAT_1.partition("    reason")[0], "reason is missing"),
                            (FINE, "not an ignore file"),
                            (FORMAT_1.replace("namespace", "namepsace"), "did you mean 'namespace'?"),
                            ("#\n", "is empty")]:
            for flag in ("--ignore", "--write-baseline"):
                with self.subTest(cause=cause, flag=flag):
                    done = self.manifests(STUCK, flag, self.write(text, "ignore.yaml"), status=2)
                    self.assertIn(cause, done.stderr)
                    self.assertEqual((self.folder / "ignore.yaml").read_text(), text)
