"""`trawl manifests` on input that could be misread, and how its gaps are reported and accepted."""
import json
import re
import signal
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

from commands.manifests.report_case import FINE, FORMAT_1, GATED, STUCK, ManifestsTest
from support import TIMEOUT_SECONDS, TRAWL, report_of

SERVICE = "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\n"
MOUNTING = FINE.replace("replicas: 3", "replicas: 1") + """\
      volumes:
      - {name: data, persistentVolumeClaim: {claimName: data}}
"""


def with_metadata(text, line):
    return text.replace("metadata:\n", f"metadata:\n  {line}\n", 1)


def on_template(text, line):
    return text.replace("    metadata:\n", f"    metadata:\n      {line}\n", 1)


class RepeatsTest(ManifestsTest):
    def test_the_last_value_of_a_key_wins(self):
        for first, last, status in [(3, 2, 0), (2, 3, 1)]:
            result = self.result(STUCK.replace("replicas: 3", f"replicas: {first}\n  replicas: {last}"),
                                 status=status)
            self.assertRegex(result["notices"][0]["message"], "'replicas' is given again on line 7")

    def test_a_repeated_map_is_replaced_whole(self):
        self.result(STUCK + "      affinity: {nodeAffinity: {}}\n", status=0)

    def test_a_merge_overrides_the_keys_before_it(self):
        self.assertTrue(self.result(STUCK.replace("replicas: 3", "replicas: 2\n  <<: {replicas: 3}"),
                                    status=1)["notices"])
        self.assertFalse(self.result(STUCK.replace("replicas: 3", "<<: {replicas: 3}\n  replicas: 2"),
                                     status=0)["notices"])

    def test_an_ignore_file_has_no_repeats(self):
        self.write(FORMAT_1 + "ignore: []\n", "ignore.yaml")
        self.assertIn("duplicate key", self.manifests(FINE, "--ignore", "ignore.yaml", status=2).stderr)

    def folders(self, prod, staging, status):
        self.write(prod, "deploy/prod/web.yaml")
        self.write(staging, "deploy/staging/web.yaml")
        return report_of(self.trawl("manifests", "deploy", "--rule", "rollout-stuck", "--format", "json",
                                    status=status))

    def test_two_files_with_different_objects_of_one_name(self):
        (gap,) = self.folders(STUCK, FINE, 3)["not_checked"]
        self.assertEqual(gap["file"], "deploy/prod/web.yaml")
        self.assertIn("deploy/staging/web.yaml:2", gap["reason"])

    def test_a_copy_is_the_same_object(self):
        copy = "# a copy\n" + FINE.replace("image: web:1", "image: 'web:1'")
        self.assertEqual(self.folders(FINE, with_metadata(copy, "namespace: default"), 0)["not_checked"], [])

    def test_two_templates_of_a_chart_are_two_files(self):
        self.result(f"---\n# Source: a/one.yaml\n{STUCK}---\n# Source: a/two.yaml\n{FINE}", status=3)


class AnnotationsTest(ManifestsTest):
    def singleton(self, text, status):
        return self.manifests(text.replace("replicas: 3", "replicas: 1"), status=status,
                              rule="singleton-overlap")

    def test_forms_that_are_understood(self):
        for text in (with_metadata(FINE, "annotations: {trawl/singleton: 'True '}"),
                     with_metadata(FINE, "annotations: {trawl/Singleton: 'yes'}"),
                     on_template(FINE, "annotations: {trawl/singleton: 'true'}")):
            self.singleton(text, 1)
        self.singleton(with_metadata(FINE, "annotations: {trawl/singleton: 'False'}"), 0)
        self.manifests(on_template(STUCK, "annotations: {trawl/ignore: Rollout-Stuck}"), status=0)

    def test_forms_that_are_refused(self):
        true = "annotations: {trawl/singleton: 'true'}"
        for text, cause in [
                (with_metadata(FINE, "annotations: {trawl/singleton: 'ture'}"), 'must be "true" or "false"'),
                (with_metadata(FINE, "annotations: {trawl/singleton: }"), 'must be "true" or "false"'),
                (with_metadata(FINE, "annotations: {trawl/singleton: true}"), "put it in quotes"),
                (with_metadata(FINE, "annotations: {trawl/singelton: 'true'}"), "mean 'trawl/singleton'"),
                (with_metadata(FINE, "annotations: {trawl.io/singleton: 'true'}"), "mean 'trawl/singleton'"),
                (with_metadata(FINE, "annotations: {trwal/singleton: 'true'}"), "mean 'trawl/singleton'"),
                (with_metadata(FINE, "annotations: {trawl-singleton: 'true'}"), "mean 'trawl/singleton'"),
                (with_metadata(FINE, "annotations: {trawl/unique: 'true'}"), "they are trawl/singleton"),
                (with_metadata(FINE, "annotations: {trawl/ignore: ''}"), "names no rule"),
                (with_metadata(FINE, "labels: {trawl/singleton: 'true'}"), "no effect here"),
                (with_metadata(FINE, "trawl/singleton: 'true'"), "no effect here"),
                (on_template(with_metadata(FINE, true), true.replace("true", "false")), "contradicts"),
                (f"{FINE}---\n{with_metadata(SERVICE, true)}", "no effect on this kind")]:
            with self.subTest(text):
                done = self.manifests(text, status=2)
                self.assertRegex(done.stderr, r"^web\.yaml:\d+:\d+: error: ")
                self.assertIn(cause, done.stderr)

    def test_what_is_not_meant_for_trawl_is_left_alone(self):
        common = "annotations: {trawl/ignore: rollout-stuck, crawl/ignore: x, app/singleton: x}"
        text = with_metadata(with_metadata(STUCK, common), "labels: {trawl/team: shop}")
        self.manifests(f"{with_metadata(SERVICE, common)}---\n{text}", status=0)


class GapsTest(ManifestsTest):
    def test_every_format_says_incomplete(self):
        text = {form: self.manifests(f"{FINE}---\n{GATED}", "--format", form, status=3).stdout
                for form in ("text", "json", "markdown", "junit", "sarif")}
        self.assertRegex(text["text"], r"(?s)^Incomplete:\n.*schedulingGates.*\nincomplete \(.*1 gap")
        self.assertEqual(json.loads(text["json"])["verdict"], "incomplete")
        self.assertRegex(text["markdown"], "(?s)^## Trawl manifests: incomplete.*### Incomplete")
        self.assertEqual(ElementTree.fromstring(text["junit"])[0].get("errors"), "1")
        self.assertFalse(json.loads(text["sarif"])["runs"][0]["invocations"][0]["executionSuccessful"])

    def test_every_format_passes_a_gap_that_is_accepted(self):
        gated = with_metadata(GATED, "annotations: {trawl/ignore: unchecked, trawl/ignore-reason: known}")
        text = {form: self.manifests(f"{FINE}---\n{gated}", "--verbose", "--format", form, status=0).stdout
                for form in ("text", "json", "markdown", "junit", "sarif")}
        for report in text.values():
            self.assertIn("known", report)
        self.assertEqual(ElementTree.fromstring(text["junit"])[0].get("errors"), "0")
        self.assertTrue(json.loads(text["sarif"])["runs"][0]["invocations"][0]["executionSuccessful"])

    def test_a_workload_that_is_not_judged_is_incomplete_even_alone(self):
        self.manifests(GATED, status=3)

    def test_a_kustomization_that_changes_objects(self):
        head = f"{FINE}---\napiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n"
        self.manifests(head + "resources: [web.yaml]\n", status=0)
        done = self.manifests(head + "replicas: [{name: web, count: 1}]\n", status=3)
        self.assertIn("kustomize build", done.stdout)

    def test_a_script_is_refused_for_what_it_cannot_show(self):
        text = FINE.replace("Deployment", "StatefulSet").replace("name: web", "name: " + "w" * 60, 1)
        done = self.manifests(text, "--trace", "t.sh", "--trace", "t.html", status=1, rule="never-ready")
        self.assertIn("did not write t.sh", done.stderr)
        self.assertEqual([path.name for path in self.folder.glob("t.*")], ["t.html"])

    def test_a_script_asks_for_the_pool(self):
        self.manifests(STUCK + "      nodeSelector: {pool: edge}\n", "--trace", "t.sh", status=1)
        self.assertRegex((self.folder / "t.sh").read_text(), "It needs 3 ready.* with pool=edge")

    def test_an_ignored_rule_accepts_its_gap(self):
        self.manifests(MOUNTING, status=3)
        self.manifests(MOUNTING, "--ignore", self.write(FORMAT_1, "ignore.yaml"), status=0)

    def test_a_gap_in_a_baseline_hides_no_later_finding(self):
        nameless = "---\n{apiVersion: v1, kind: PersistentVolume, metadata: {}}\n"
        text = f"{MOUNTING}---\n{GATED}{nameless}"
        self.assertIn("3 gaps", self.manifests(text, "--write-baseline", "ignore.yaml", status=0).stderr)
        self.manifests(text, "--ignore", "ignore.yaml", status=0)
        self.manifests(STUCK, "--ignore", "ignore.yaml", status=1)
        self.manifests(MOUNTING, "--ignore", "ignore.yaml", status=3, rule="volume-conflict")

    def test_an_entry_in_default_follows_an_object_that_names_no_namespace(self):
        self.write(FORMAT_1, "ignore.yaml")
        self.manifests(f"{STUCK}---\n{with_metadata(SERVICE, 'namespace: shop')}", "--ignore", "ignore.yaml",
                       status=0)
        self.manifests(with_metadata(STUCK, "namespace: shop"), "--ignore", "ignore.yaml", status=1)

    def test_an_interrupt_gives_a_report_that_nothing_accepts(self):
        def catches_interrupts():
            mask = re.search(r"SigCgt:\s*(\w+)", Path(f"/proc/{process.pid}/status").read_text())[1]
            return int(mask, 16) >> (signal.SIGINT - 1) & 1

        endless = self.write(FINE.replace("replicas: 3", "replicas: 16"), "web.yaml")
        command = [TRAWL, "manifests", endless, "--nodes", "8", "--shortcuts", "off", "--max-states", "1000M",
                   "--rule", "rollout-stuck", "--write-baseline", self.write(FORMAT_1, "ignore.yaml")]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                              encoding="utf-8") as process:
            self.addCleanup(process.kill)
            while process.poll() is None and not catches_interrupts():
                time.sleep(0.01)
            process.send_signal(signal.SIGINT)
            report, errors = process.communicate(timeout=TIMEOUT_SECONDS)
        self.assertEqual(process.returncode, 3, report + errors)
        self.assertRegex(report, "Incomplete:\n.*interrupt")
        self.assertEqual((self.folder / "ignore.yaml").read_text(), FORMAT_1)

    def test_a_namespace_must_be_a_name(self):
        for name in ("", "Shop", "a/b"):
            self.assertIn("--namespace", self.manifests(FINE, "--namespace", name, status=2).stderr)
