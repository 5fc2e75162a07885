"""A closed pipe, a full disk and a want of memory end every command with a message, and never in a pass."""
import json
import os
import re
import unittest

from commands.case import COUNTER, ENDLESS, LEASE
from commands.conform.conform_test import INCIDENT
from commands.manifests.report_case import FINE, STUCK

from .case import MIB, SANITIZED, CappedTest

INITIALIZE = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}})
GIVEN = {"fmt": COUNTER, "lsp": f"Content-Length: {len(INITIALIZE)}\r\n\r\n{INITIALIZE}"}
COMMANDS = [
    ["check", "model.trawl"],
    ["check", "model.trawl", "--format", "json"],
    ["test", "model.trawl"],
    ["review", "model.trawl", "model.trawl"],
    ["explain", "model.trawl"],
    ["solve", "lease.trawl"],
    ["replay", "trace.json", "model.trawl", "-D", "limit=2"],
    ["simulate", "model.trawl", "--runs", "2"],
    ["manifests", "fine.yaml", "--rule", "never-ready"],
    ["conform", *INCIDENT, "--max-states", "1"],
    ["new", "fresh.trawl"],
    ["fmt"],
    ["lsp"],
    ["completion", "bash"],
    ["man"],
    ["--help"],
    ["--version"],
]


class ShortageTest(CappedTest):
    def setUp(self):
        super().setUp()
        self.check(COUNTER, "-D", "limit=3", "--trace", "trace.json", status=1)
        self.write(LEASE, "lease.trawl")
        self.write(FINE, "fine.yaml")

    def attempt(self, command, **caps):
        (self.folder / "fresh.trawl").unlink(missing_ok=True)
        return self.capped(*command, given=GIVEN.get(command[0], ""), **caps)


class OutputTest(ShortageTest):
    def assert_every_command_says(self, reason, **caps):
        for command in COMMANDS:
            with self.subTest(command):
                self.assert_ends(self.attempt(command, **caps), 2, f"error: cannot write .*: {reason}")

    def test_no_command_is_left_out(self):
        listed = re.findall(r"^  ([a-z]+)  ", self.trawl("--help", status=0).stdout, re.M)
        # `run` needs a control plane before it has a report to write.
        tried = {command[0] for command in COMMANDS} - {"--help", "--version"}
        self.assertEqual(set(listed) - {"run"}, tried)

    def test_a_closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.assert_every_command_says("Broken pipe", stdout=writer)

    def test_a_full_disk(self):
        with open("/dev/full", "w") as full:
            self.assert_every_command_says("No space left", stdout=full)

    def test_a_limit_on_the_size_of_files(self):
        with open(self.folder / "report", "w") as report:
            self.assert_every_command_says("File too large", stdout=report, file_bytes=0)

    def test_a_file_that_does_not_fit_is_not_left_in_part(self):
        self.write(STUCK, "stuck.yaml")
        self.write(COUNTER.replace("  ", "     "), "untidy.trawl")
        failing = ["model.trawl", "-D", "limit=3"]
        stuck = ["manifests", "stuck.yaml", "--rule", "rollout-stuck"]
        before = self.contents()
        for command in [["check", *failing, "--trace", "new.html"],
                        ["check", *failing, "--graph", "new.dot"],
                        ["check", "model.trawl", "--max-states", "1", "--checkpoint", "new"],
                        ["test", *failing, "--traces", "traces"],
                        ["simulate", *failing, "--trace", "new.json"],
                        ["replay", "trace.json", "--trace", "new.md"],
                        [*stuck, "--emit-model", "models"],
                        [*stuck, "--trace", "new.md"],
                        ["conform", *INCIDENT, "--max-states", "1", "--emit-model", "models"],
                        ["new", "fresh.trawl"],
                        ["fmt", "untidy.trawl"]]:
            with self.subTest(command):
                self.assert_ends(self.attempt(command, file_bytes=10), 2, "error: cannot .*File too large")
                self.assertEqual(self.contents(), before)

    def contents(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}


@unittest.skipIf(SANITIZED, "AddressSanitizer cannot start under a cap on addresses")
class MemoryTest(ShortageTest):
    def least_to_start(self):
        """With less, it is the system's loader that fails."""
        too_little, enough = 0, 1024 * MIB
        while enough - too_little > MIB // 4:
            middle = (too_little + enough) // 2
            if self.capped("--version", memory=middle).returncode == 0:
                enough = middle
            else:
                too_little = middle
        return enough

    def assert_out_of_memory(self, done):
        self.assert_ends(done, 3, "out of memory")
        self.assertNotRegex(done.stdout, r'^holds|\n  "verdict": "holds"')

    def test_every_command_finishes_or_says_why_not(self):
        least = self.least_to_start()
        for command in COMMANDS:
            usual = self.attempt(command, memory=-1).returncode
            for spare in 1, 10, 24:
                with self.subTest(command=command, spare=spare):
                    done = self.attempt(command, memory=least + spare * MIB)
                    if done.returncode != usual:
                        self.assert_out_of_memory(done)

    def test_a_search_that_outgrows_memory(self):
        least = self.least_to_start()
        self.write(ENDLESS + "invariant in_all: sum(i in 0..39: cells[i]) < 999", "endless.trawl")
        self.write(ENDLESS + "symbolic most: 3..9\ninvariant small: cells[1] <= most", "symbolic.trawl")
        for command in [["check", "endless.trawl"], ["check", "endless.trawl", "--engine", "native"],
                        ["check", "endless.trawl", "--por", "on"], ["test", "endless.trawl"],
                        ["review", "endless.trawl", "endless.trawl"], ["explain", "endless.trawl"],
                        ["solve", "symbolic.trawl"]]:
            with self.subTest(command):
                self.assert_out_of_memory(self.capped(*command, "--threads", "2", memory=least + 30 * MIB))
