"""`test` and `manifests` read all that their paths stand for, or say why not and fail."""
import os
import unittest

from commands.case import COUNTER, CommandTest
from commands.manifests.report_case import FINE, STUCK, ManifestsTest
from support import report_of


class Folders:
    """`good` passes and `bad` does not."""

    def setUp(self):
        super().setUp()
        self.write(self.good, "root/good" + self.ending)

    def link(self, name, target):
        os.symlink(target, self.folder / name)

    def test_a_linked_folder_is_read(self):
        self.write(self.bad, "elsewhere/deep/bad" + self.ending)
        self.link("root/linked", "../elsewhere")
        self.assertIn("root/linked/deep/bad", self.run_on("root", status=1).stdout)

    def test_the_ending_may_be_in_any_case(self):
        self.write(self.bad, "root/z" + self.ending.upper())
        self.run_on("root", status=1)

    def test_a_folder_is_read_once_and_by_its_own_name(self):
        self.write(self.bad, "root/real/bad" + self.ending)
        for name, target in ("root/alias", "real"), ("root/self", "."), ("root/real/up", ".."):
            self.link(name, target)
        report = report_of(self.run_on("root", "--format", "json", status=1))
        self.assertEqual(self.failing_files(report), ["root/real/bad" + self.ending])

    def test_a_broken_link_fails_unless_it_is_hidden(self):
        self.link("root/.#lock" + self.ending, "someone@somewhere")
        self.run_on("root", status=0)
        for name, target in ("root/gone", "nowhere"), ("root/gone" + self.ending, "x"), ("root/loop", "loop"):
            with self.subTest(name):
                self.link(name, target)
                self.assertIn(f"cannot read {name}: its link is broken", self.run_on("root", status=2).stderr)
                (self.folder / name).unlink()

    def test_a_named_pipe_in_a_folder_is_refused(self):
        os.mkfifo(self.folder / f"root/pipe{self.ending}")
        self.assertIn("not a regular file", self.run_on("root", status=2).stderr)

    def test_an_empty_folder_beside_another_fails(self):
        self.write("", "empty/notes.txt")
        self.assertIn("file in empty", self.run_on("root", "empty", status=2).stderr)

    @unittest.skipIf(os.geteuid() == 0, "root can read every folder")
    def test_an_unreadable_folder_fails(self):
        (self.folder / "root/locked").mkdir(mode=0)
        self.assertIn("cannot read root/locked", self.run_on("root", status=2).stderr)


class ModelFoldersTest(Folders, CommandTest):
    ending, good, bad = ".trawl", COUNTER, COUNTER.replace("limit = 2", "limit = 3")

    def run_on(self, *arguments, status):
        return self.trawl("test", *arguments, status=status)

    def failing_files(self, report):
        return [variant["model"] for variant in report["variants"] if variant["outcome"] == "unmet"]


class ManifestFoldersTest(Folders, ManifestsTest):
    ending, good, bad = ".yaml", FINE.replace("web", "api"), STUCK

    def run_on(self, *arguments, status):
        return self.trawl("manifests", *arguments, "--rule", "rollout-stuck", status=status)

    def failing_files(self, report):
        return [finding["file"] for finding in report["findings"]]

    def test_the_output_of_a_command_that_failed_is_refused_beside_another_path(self):
        root = str(self.folder / "root")
        for text in "", "---\n# nothing\n", "Error: no such chart\n":
            done = self.piped(text, root)
            self.assertEqual(done.returncode, 2)
            self.assertIn("<stdin> holds no Kubernetes object", done.stderr)
        self.assertEqual(self.piped("{apiVersion: v1, kind: List, items: []}", root).returncode, 0)
        self.run_on("root", self.write("\n", "rendered.yaml"), status=2)
        self.run_on("root", self.write("# not needed here\n", "disabled.yaml"), status=0)
