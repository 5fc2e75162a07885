"""Replays the fuzzers' finds. Each input of tests/sanitizers/fuzz/found/READER/ once crashed a command."""
from support import ROOT

from .case import CappedTest

SHORT = ["--max-states", "50", "--threads", "1"]
COMMANDS = {
    "model": [["check", "input", *SHORT], ["fmt", "input"]],
    "trace": [["replay", "input", *SHORT]],
    "checkpoint": [["check", ROOT / "tests/commands/large_runs/fixtures/format_1.trawl", "--keep-going",
                    "--checkpoint", "input", "--resume"]],
    "manifest": [["manifests", "input", *SHORT]],
    "history": [["conform", "input", "--max-states", "50"]],
}


class FoundTest(CappedTest):
    def test_each_input_gets_a_verdict_or_a_refusal(self):
        inputs = sorted((ROOT / "tests/sanitizers/fuzz/found").glob("*/*"))
        self.assertTrue(inputs)
        for path in inputs:
            for command in COMMANDS[path.parent.name]:
                with self.subTest(path=path.name, command=command[0]):
                    self.write(path.read_bytes(), "input")
                    done = self.capped(*command)
                    self.assertIn(done.returncode, range(4), done.stderr)
                    self.assertNotIn("out of memory", done.stderr)
